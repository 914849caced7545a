"""This module marks and names a landscape's minima, saddles and maxima."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtGui import QPainter

from engine.common.arrays import Floats
from engine.scene.pipeline import Results
from engine.viewmodels.landscape import framing
from engine.viewmodels.landscape.stationary import Kind, StationaryPoint
from gui.toolkit.theme import Badge, Theme
from gui.views.base.labels import MAX_NAMED, Label, LabelPlacer
from gui.views.base.marks import draw_markers
from gui.views.base.shapes import draw_optima, name_ends
from gui.views.landscape.chord import ChordOverlay

SHAPES: dict[Kind, str] = {"saddle": "diamond", "inflection": "diamond", "maximum": "triangle"}
MAX_DESCRIBED = 6
"""Of more saddles and maxima, only one of each kind is labelled."""


class Landmarks:
    """Landmarks are the marked points of one view. Of several on one spot, the first is marked."""

    def __init__(
        self,
        results: Results,
        points: Sequence[StationaryPoint],
        pixels_of: Callable[[Floats], Floats],
        theme: Theme,
    ) -> None:
        optima, self._name = framing.optima(results)
        lowest, local = pixels_of(optima), pixels_of(framing.local_minima(results))
        others = pixels_of(np.reshape([point.x for point in points], (-1, optima.shape[1])))
        self._lowest, self._local = lowest[_apart(lowest, theme)], local[_apart(local, theme)]
        self._others = [(points[j], others[j, None]) for j in _apart(others, theme)]
        self._theme = theme

    def draw(self, painter: QPainter) -> None:
        theme = self._theme
        draw_optima(painter, self._lowest, theme)
        draw_optima(painter, self._local, theme, 0.55)
        for kind, shape in SHAPES.items():
            if places := [pixels for point, pixels in self._others if point.kind == kind]:
                hollow = Badge(theme.card, shape)
                draw_markers(painter, np.vstack(places), hollow, 0.36 * theme.em, theme.ink)

    def name(self, labels: LabelPlacer, start: Floats, chord: ChordOverlay) -> None:
        theme, described = self._theme, self._others
        labels.keep_clear(self._local, 0.52)
        labels.keep_clear(np.reshape([pixels for _, pixels in described], (-1, 2)), 0.62)
        chord.keep_clear(labels)
        name_ends(labels, theme, start, self._lowest, self._name)
        chord.name_ends(labels)
        if len(described) > MAX_DESCRIBED:
            described = [*{each[0].kind: each for each in reversed(described)}.values()]
        for point, pixels in described:
            labels.place(Label(point.label, pixels, theme.ink, bold=False, gap=0.82, size=0.9))
        if len(self._local) + len(self._lowest) <= MAX_NAMED:
            for mark in self._local[:, None]:
                labels.place(Label("local minimum", mark, theme.quiet, False, 0.7, 0.9))


def _apart(pixels: Floats, theme: Theme) -> list[int]:
    """Return the indices of the points that are clear of all those before them."""
    with np.errstate(all="ignore"):
        is_near = np.abs(pixels[:, None] - pixels).max(axis=2) < 0.6 * theme.em
    return [*np.flatnonzero(~np.tril(is_near, -1).any(axis=1))]
