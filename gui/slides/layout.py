"""This module divides a slide's room among its views, and leaves none of it over."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QRect

from engine.scene.views import VIEWS, ViewName

MAX_STRIPS_FRACTION = 0.55
ROOMY_HEIGHT = 29
"""Plots that have this many ems of height can be stacked."""
WEIGHTS: dict[ViewName, float] = {"landscape": 1.17, "pairs": 1.7}


def boxes_for(
    names: Sequence[ViewName],
    room: QRect,
    gap: int,
    em: int,
    height_of: Callable[[ViewName, float], int],
) -> dict[ViewName, QRect]:
    """Return a box for each view: the plots side by side, and each strip across beneath them.

    `height_of(strip, most)` is the height that a strip asks for, if it can't have more than `most`.
    """
    plots = [name for name in names if not VIEWS[name].is_strip]
    strips = [name for name in names if VIEWS[name].is_strip]
    most = room.height() * (MAX_STRIPS_FRACTION if plots else 1) / max(len(strips), 1)
    heights = [max(height_of(name, most), 1) for name in strips]
    if not plots:
        return dict(zip(strips, _rows(room, heights, gap), strict=True))
    left_over = max(room.height() - sum(heights) - gap * len(strips), 1)
    above, *below = _rows(room, [left_over, *heights], gap)
    boxes = dict(zip(strips, below, strict=True))
    columns = _columns(plots, is_roomy=above.height() >= ROOMY_HEIGHT * em)
    weights = [WEIGHTS.get(column[0], 1.0) for column in columns]
    for column, box in zip(columns, _rows(_flipped(above), weights, gap), strict=True):
        boxes.update(zip(column, _rows(_flipped(box), [1] * len(column), gap), strict=True))
    return boxes


def _columns(plots: list[ViewName], is_roomy: bool) -> list[list[ViewName]]:
    if len(plots) <= 2 or (len(plots) == 3 and not is_roomy):
        return [[name] for name in plots]
    odd = len(plots) % 2
    return [plots[:1]] * odd + [plots[i : i + 2] for i in range(odd, len(plots), 2)]


def _rows(room: QRect, weights: Sequence[float], gap: int) -> Iterator[QRect]:
    """Divide a box from top to bottom, with heights in proportion to the weights."""
    height = room.height() - gap * (len(weights) - 1)
    edges = [0, *(round(height * reached / sum(weights)) for reached in accumulate(weights))]
    for place, (top, bottom) in enumerate(pairwise(edges)):
        yield QRect(room.left(), room.top() + top + gap * place, room.width(), bottom - top)


def _flipped(box: QRect) -> QRect:
    return QRect(box.top(), box.left(), box.height(), box.width())
