"""A map's colours, and the patterns that tell its fates apart without them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.maps.atlas import Atlas
from engine.maps.fates import Fate
from gui.plots.marks import ramp
from gui.theme import Theme, faded

Pixels = NDArray[np.uint32]

SHADES = 128
HUES = ("#3a9fe0", "#eda72c", "#1fa886", "#cf78b0", "#d9d048", "#5566cf", "#dc6b3c", "#5fd0d6")
"""For basins, after Okabe and Ito's colours for colour-blind viewers."""
PACES = {
    False: ("#fdf8c2", "#b9e3a0", "#5cc4b4", "#3a91c2", "#3b56a6"),
    True: ("#f3ec8a", "#7ccb7e", "#2ba39a", "#2a6f9e", "#303a7c"),
}
"""From few steps to many, by whether the theme is dark."""
PATTERNS = {
    Fate.DIVERGED: ((1, -1),),
    Fate.RESTLESS: ((1, 0.5),),
    Fate.FALLING: ((1, 1),),
    Fate.UNDEFINED: ((1, 1), (1, -1)),
    Fate.SHORT: ((1, 0),),
}
"""The directions of the lines that a fate is hatched with."""


def _is_dark(theme: Theme) -> bool:
    return QColor(theme.card).lightnessF() < 0.5


def _mixed(first: str, second: str, share: float) -> str:
    return QColor(int(ramp((first, second), 101)[round(100 * share)])).name()


def basin_colours(theme: Theme, hue: str) -> tuple[str, ...]:
    """From few steps to many."""
    if _is_dark(theme):
        return (
            _mixed(hue, "#ffffff", 0.3),
            _mixed(hue, theme.card, 0.3),
            _mixed(hue, "#0c1018", 0.72),
        )
    return _mixed(hue, "#ffffff", 0.82), _mixed(hue, "#ffffff", 0.3), _mixed(hue, "#1b2230", 0.3)


def fate_colours(theme: Theme, fate: Fate) -> tuple[str, ...]:
    if fate == Fate.MINIMUM:
        return PACES[_is_dark(theme)]
    if fate == Fate.SADDLE:
        return theme.ink, theme.ink
    if fate == Fate.DIVERGED:
        return theme.alarm_ground, _mixed(theme.alarm_ground, theme.alarm, 0.45)
    if fate == Fate.RESTLESS:
        return _mixed(theme.card, theme.negative.colour, 0.1), _mixed(
            theme.card, theme.negative.colour, 0.25
        )
    if fate in (Fate.PENDING, Fate.UNDEFINED):
        return theme.card, theme.card
    low, high = (0.3, 0.05) if _is_dark(theme) else (0.1, 0.42)
    return _mixed(theme.card, theme.quiet, low), _mixed(theme.card, theme.quiet, high)


def has_basins(atlas: Atlas) -> bool:
    return bool(atlas.sweep.axes) and len(atlas.minima) > 1


@cache
def _palette(theme: Theme) -> Pixels:
    """A row of shades for each fate, and then for each hue."""
    fates = [fate_colours(theme, fate) for fate in Fate]
    basins = [basin_colours(theme, hue) for hue in HUES]
    return np.array([ramp(colours, SHADES) for colours in (*fates, *basins)])


def coloured(atlas: Atlas, theme: Theme) -> Pixels:
    """A pixel for each cell, from the top row."""
    rows = atlas.cells["fate"]
    if has_basins(atlas):
        own = np.zeros(len(atlas.landmarks) + 1, dtype=int)
        own[atlas.minima] = len(Fate) + np.array(atlas.hues(len(HUES)))
        rows = np.maximum(rows, own[atlas.cells["mark"]])
    shades = (atlas.shades * (SHADES - 1)).astype(int)
    return np.ascontiguousarray(_palette(theme).take((rows * SHADES + shades)[::-1]))


def hatch(painter: QPainter, box: QRectF, theme: Theme, fate: Fate) -> None:
    """The painter must be clipped to the box, or to less."""
    ink = theme.alarm if fate == Fate.DIVERGED else theme.quiet
    painter.setPen(QPen(faded(ink, 0.35), 0.08 * theme.em, c=Qt.PenCapStyle.FlatCap))
    reach, gap = box.width() + box.height(), 0.6 * theme.em
    for direction in PATTERNS.get(fate, ()):
        along, first = QPointF(*direction) * reach, box.topLeft()
        middles = (first + QPointF(0, y) for y in np.arange(-reach, reach, gap).tolist())
        painter.drawLines([QLineF(middle - along, middle + along) for middle in middles])
