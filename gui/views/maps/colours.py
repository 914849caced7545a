"""A map's colours, and the patterns that tell its outcomes apart without them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.core.basins import CellOutcome
from engine.running.sweeps.grid import SweepGrid
from gui.toolkit.theme import Theme, faded
from gui.views.base.marks import ramp

Pixels = NDArray[np.uint32]

SHADES = 128
HUES = ("#3a9fe0", "#eda72c", "#1fa886", "#cf78b0", "#d9d048", "#5566cf", "#dc6b3c", "#5fd0d6")
"""For basins, after Okabe and Ito's colours for colour-blind viewers."""
STEP_COLOURS = {
    False: ("#fdf8c2", "#b9e3a0", "#5cc4b4", "#3a91c2", "#3b56a6"),
    True: ("#f3ec8a", "#7ccb7e", "#2ba39a", "#2a6f9e", "#303a7c"),
}
"""From few steps to many, by whether the theme is dark."""
PATTERNS = {
    CellOutcome.DIVERGED: ((1, -1),),
    CellOutcome.RESTLESS: ((1, 0.5),),
    CellOutcome.FALLING: ((1, 1),),
    CellOutcome.UNDEFINED: ((1, 1), (1, -1)),
    CellOutcome.SHORT: ((1, 0),),
    CellOutcome.INFEASIBLE: ((0.5, 1),),
    CellOutcome.FAILED: ((1, 0), (1, 1), (1, -1)),
}
"""The directions of the lines that an outcome is hatched with."""
ALARMING = CellOutcome.DIVERGED, CellOutcome.FAILED, CellOutcome.INFEASIBLE


def _is_dark(theme: Theme) -> bool:
    return QColor(theme.card).lightnessF() < 0.5


def _mixed(first: str, second: str, share: float) -> str:
    return QColor(int(ramp((first, second), 101)[round(100 * share)])).name()


def basin_colours(theme: Theme, hue: str) -> tuple[str, ...]:
    """Return a basin's colours, from few steps to many."""
    if _is_dark(theme):
        return (
            _mixed(hue, "#ffffff", 0.3),
            _mixed(hue, theme.card, 0.3),
            _mixed(hue, "#0c1018", 0.72),
        )
    return _mixed(hue, "#ffffff", 0.82), _mixed(hue, "#ffffff", 0.3), _mixed(hue, "#1b2230", 0.3)


def outcome_colours(theme: Theme, outcome: CellOutcome) -> tuple[str, ...]:
    if outcome == CellOutcome.MINIMUM:
        return STEP_COLOURS[_is_dark(theme)]
    if outcome == CellOutcome.SADDLE:
        return theme.ink, theme.ink
    if outcome in ALARMING:
        return theme.alarm_ground, _mixed(theme.alarm_ground, theme.alarm, 0.45)
    if outcome == CellOutcome.RESTLESS:
        return _mixed(theme.card, theme.negative.colour, 0.1), _mixed(
            theme.card, theme.negative.colour, 0.25
        )
    if outcome in (CellOutcome.PENDING, CellOutcome.UNDEFINED):
        return theme.card, theme.card
    low, high = (0.3, 0.05) if _is_dark(theme) else (0.1, 0.42)
    return _mixed(theme.card, theme.quiet, low), _mixed(theme.card, theme.quiet, high)


def has_basins(grid: SweepGrid) -> bool:
    return bool(grid.sweep.axes) and len(grid.minima) > 1


@cache
def _palette(theme: Theme) -> Pixels:
    """Return a row of shades for each outcome, and then for each hue."""
    outcomes = [outcome_colours(theme, outcome) for outcome in CellOutcome]
    basins = [basin_colours(theme, hue) for hue in HUES]
    return np.array([ramp(colours, SHADES) for colours in (*outcomes, *basins)])


def cell_pixels(grid: SweepGrid, theme: Theme) -> Pixels:
    """Return a pixel for each cell, from the top row."""
    rows = grid.cells["outcome"]
    if has_basins(grid):
        own = np.zeros(len(grid.landmarks) + 1, dtype=int)
        own[grid.minima] = len(CellOutcome) + np.array(grid.hues(len(HUES)))
        rows = np.maximum(rows, own[grid.cells["mark"]])
    shades = (grid.shades * (SHADES - 1)).astype(int)
    return np.ascontiguousarray(_palette(theme).take((rows * SHADES + shades)[::-1]))


def hatch(painter: QPainter, box: QRectF, theme: Theme, outcome: CellOutcome) -> None:
    """Hatch a box with an outcome's pattern. The painter must be clipped to the box, or less."""
    ink = theme.alarm if outcome in ALARMING else theme.quiet
    painter.setPen(QPen(faded(ink, 0.35), 0.08 * theme.em, c=Qt.PenCapStyle.FlatCap))
    reach, gap = box.width() + box.height(), 0.6 * theme.em
    for direction in PATTERNS.get(outcome, ()):
        along, first = QPointF(*direction) * reach, box.topLeft()
        middles = (first + QPointF(0, y) for y in np.arange(-reach, reach, gap).tolist())
        painter.drawLines([QLineF(middle - along, middle + along) for middle in middles])
