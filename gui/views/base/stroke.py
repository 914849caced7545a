"""This module reduces a path to what can be seen, so that any part of it is quick to draw."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.common.arrays import Floats, Integers
from engine.viewmodels.segments import (
    FIRST_SEGMENTS,
    clip_segments,
    first_of_each,
    points_along,
    zigzag,
)
from gui.toolkit.pyside_internals import draw_segments

TURN = 0.05
"""Radians that a path may bend between two corners that are kept."""
LONGEST_CHORD = 12
SPACING = 4
"""The pixels between the strokes of a zigzag, below which they are thin, to keep it open."""
MAX_THICK_LENGTH = 25_000
"""Pixels of line beyond which a thick pen is slow, and would paint the plot solid besides."""


class Stroke:
    """A Stroke is a polyline, simplified and clipped, that can be drawn whole or up to a step.

    Parameters
    ----------
    steps
        The step at each point, in increasing order.
    pixels
        The points, as rows of x and y. Those that aren't finite are left out.
    view
        The visible rectangle.
    keeps_open
        Whether strokes of a zigzag are left out where they would merge into a block.
    """

    def __init__(
        self, steps: Integers, pixels: Floats, view: QRectF, keeps_open: bool = False
    ) -> None:
        if not np.isfinite(pixels).all():
            finite = np.isfinite(pixels).all(axis=1)
            steps, pixels = steps[finite], pixels[finite]
        kept = corners(pixels)
        self._steps, self._pixels = steps[kept], pixels.take(kept, axis=0)
        self._view = view.adjusted(-10, -10, 10, 10)
        segments, visible = clipped(np.hstack([self._pixels[:-1], self._pixels[1:]]), self._view)
        retraces, is_spare = zigzag(self._pixels, SPACING * max(view.height() / 500, 1))
        self._is_spare = is_spare & keeps_open
        if self._is_spare.any():
            segments, visible = segments[~is_spare[visible]], visible[~is_spare[visible]]
        if len(segments) > 1_000:  # an oscillation covers the same pixels again and again
            first = first_of_each(segments + 16)
            segments, visible = segments.take(first, axis=0), visible[first]
        self._segments, self._ends = segments, self._steps[1:][visible]
        self._is_thin = retraces[visible]
        start, end = _as_complex(segments).reshape(-1, 2).T
        moves = end - start
        if (np.abs(moves.real) + np.abs(moves.imag)) @ ~self._is_thin > MAX_THICK_LENGTH:
            self._is_thin[FIRST_SEGMENTS:] = True

    @cached_property
    def along(self) -> Floats:
        """Return evenly spaced points on the visible path, for labels to keep clear of."""
        return points_along(self._segments) if len(self._segments) else self._pixels[:1]

    @property
    def label_positions(self) -> list[QPointF]:
        """Return the points on the path where its label could go, the best first."""
        return [QPointF(*point) for point in anchors_on(self.along).tolist()]

    def __len__(self) -> int:
        return len(self._segments)

    def draw(self, painter: QPainter, colour: QColor, width: float) -> None:
        self._draw(painter, len(self._segments), colour, width)

    def draw_to(
        self, painter: QPainter, step: int, place: Floats, colour: QColor, width: float
    ) -> None:
        """Draw as far as a step, which is at this place in pixels."""
        self._draw(painter, int(self._ends.searchsorted(step, "right")), colour, width)
        corner = self._steps.searchsorted(step, "right") - 1
        if corner > 0 and self._is_spare[corner - 1]:  # the last step is always drawn
            last = self._pixels[corner - 1 : corner + 1].reshape(1, 4)
            draw_segments(painter, clipped(last, self._view)[0])
        if corner >= 0 and self._steps[corner] < step and np.isfinite(place).all():
            draw_segments(painter, clipped(np.r_[self._pixels[corner], place][None], self._view)[0])

    def _draw(self, painter: QPainter, count: int, colour: QColor, width: float) -> None:
        segments, is_thin = self._segments[:count], self._is_thin[:count]
        painter.setPen(QPen(colour, 0))
        draw_segments(painter, segments[is_thin])
        # Round caps make good joins, but cost more, and show as beads when they are translucent.
        rounded = colour.alpha() == 255 and np.count_nonzero(~self._is_thin) < 200
        cap = Qt.PenCapStyle.RoundCap if rounded else Qt.PenCapStyle.FlatCap
        painter.setPen(QPen(colour, width, c=cap))
        draw_segments(painter, segments[~is_thin])


def anchors_on(points: Floats) -> Floats:
    """Return a few of a line's points where its label could go, the best first."""
    shares = np.array([0.6, 0.45, 0.75, 0.3, 0.9, 0.18, 0.97, 0.06] if len(points) else [])
    return np.asarray(points[(shares * len(points)).astype(int)])


def draw_line(
    painter: QPainter, pixels: Floats, view: QRectF, colour: QColor, width: float
) -> None:
    Stroke(np.arange(len(pixels)), pixels, view).draw(painter, colour, width)


def corners(pixels: Floats) -> Integers:
    """Return the indices of the points to keep: those that move a pixel and bend the path."""
    if len(pixels) < 3:
        return np.arange(len(pixels))
    cells, is_kept = _as_complex(np.rint(pixels)), np.ones(len(pixels), dtype=bool)
    is_kept[1:-1] = cells[1:-1] != cells[:-2]
    apart = np.flatnonzero(is_kept)
    points = _as_complex(pixels)[apart]
    moves = points[1:] - points[:-1]
    turned = np.floor(np.abs(np.angle(moves[1:] * moves[:-1].conj())).cumsum() / TURN)
    travelled = np.floor(np.minimum(np.abs(moves[:-1]), 1e3).cumsum() / LONGEST_CHORD)
    marks = np.concatenate([[0], turned + travelled])
    return apart.compress(np.concatenate([[True], marks[1:] > marks[:-1], [True]]))


def _as_complex(pixels: Floats) -> NDArray[np.complex128]:
    """Return each x and y as one complex number, since numpy is slow along rows of two."""
    return np.ascontiguousarray(pixels, dtype=float).view(np.complex128).ravel()


def clipped(segments: Floats, view: QRectF) -> tuple[Floats, Integers]:
    """Clip segments to the view. Return the visible ones and their indices."""
    points = _as_complex(segments)
    if len(points) and all(
        low < each.min() and each.max() < high
        for each, low, high in (
            (points.real, view.left(), view.right()),
            (points.imag, view.top(), view.bottom()),
        )
    ):
        return segments, np.arange(len(segments))
    return clip_segments(segments, view.topLeft().toTuple(), view.bottomRight().toTuple())
