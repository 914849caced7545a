"""This module finds where on its line each contour's value can be written."""

import numpy as np

from engine.common.arrays import Floats
from engine.viewmodels.landscape.contours import FINE, Contours
from gui.views.base.frame import Frame

LINES_EACH, ANCHORS, MAX_VALUES = 2, 24, 22
"""Of each level's lines, the longest few are labelled, each at the best of so many places."""
SHORTEST_EMS, SIZE = 7, 0.8
MAX_BANDS = 1.8
"""A value that reached across more bands would touch the lines beside its own."""

Value = tuple[str, Floats, Floats]
"""The text, the places where it could go, and the bands that it would reach across at each."""


def contour_values(contours: Contours, frame: Frame, em: int) -> list[Value]:
    """Return the values to write, with one for every level before a second for any."""
    ranked: list[tuple[int, Value]] = []
    for name, lines in zip(contours.names, contours.levels, strict=False):
        half = SIZE * em * np.array([0.3 * len(name) + 0.1, 0.45])
        for rank, line in enumerate(sorted(lines, key=len, reverse=True)[:LINES_EACH]):
            if np.hypot(*np.diff(frame.pixels(line), axis=0).T).sum() < SHORTEST_EMS * em:
                continue
            places = line[np.linspace(0, len(line) - 1, ANCHORS).astype(int)]
            corners = frame.pixels(places)[:, None] + half * [(1, 1), (1, -1), (-1, 1), (-1, -1)]
            cells = np.rint(corners / (frame.width, frame.height) * (FINE - 1)).astype(int)
            x, y = np.moveaxis(cells.clip(0, FINE - 1), -1, 0)
            reach = np.ptp(contours.bands[::-1][y, x], axis=1)
            fits = (reach < MAX_BANDS) & ~contours.blank[::-1][y, x].any(axis=1)
            if fits.any():
                ranked.append((rank, (name, places[fits], reach[fits])))
    return [value for _, value in sorted(ranked, key=lambda each: each[0])][:MAX_VALUES]
