"""Every colour and size, in light and dark."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtGui import QColor, QFont

from engine.core.config import SolverConfig
from gui.toolkit.colour_vision import separations

MARKERS = ("circle", "square", "wedge", "triangle", "diamond", "pentagon", "star", "spark")
SLOT_SOLVERS = (
    ("gradient-descent", "fletcher-reeves"),
    ("momentum", "conjugate-gradient"),
    ("rmsprop", "trust-region"),
    ("nesterov", "pure-newton", "nelder-mead"),
    ("sgd", "newton", "proximal-gradient"),
    ("adagrad", "fisher-scoring", "coordinate-descent"),
    ("bfgs",),
    ("adam", "l-bfgs"),
)
"""The solvers that usually have each badge. Those that share one are seldom raced together."""
USUAL_SLOTS = {name: slot for slot, names in enumerate(SLOT_SOLVERS) for name in names}
GREY_SLOT = 6
SPARE_SLOTS = (4, 2, 3, 7, 1, 5, 6, 0)
"""Any other solver takes the free badge that is least like those in use, or else the first here."""


class Badge(NamedTuple):
    """A Badge is the colour and the marker that identify a solver or a class in every view."""

    colour: str
    marker: str


@dataclass(frozen=True)
class Theme:
    """A Theme holds every colour of the window, and the size of its text."""

    name: str
    page: str
    card: str
    rule: str
    ink: str
    quiet: str
    hover: str
    alarm: str
    alarm_ground: str
    series: tuple[str, ...]
    """The solvers' colours, which stay distinct under every common colour blindness."""
    heights: tuple[str, ...]
    """The landscape's colours, from the valley up."""
    contour: str
    odds: tuple[str, ...]
    """The map's colours, from certainly negative to certainly positive."""
    amounts: tuple[str, ...]
    """The map's colours for counts and measurements, from low to high."""
    positive: Badge
    negative: Badge
    em: int = 14
    """The height of ordinary text in pixels. Every other size is a multiple of it."""

    least_px: int = 1
    """The least height of any text, in pixels."""

    def text_px(self, ems: float) -> int:
        return max(self.px(ems), self.least_px)

    def px(self, ems: float) -> int:
        return max(1, round(ems * self.em))

    @property
    def hair(self) -> int:
        """Return the width of the finest line, in pixels."""
        return self.px(0.055)

    def font(self, ems: float = 1.0, bold: bool = False) -> QFont:
        font = QFont("Inter")
        font.setPixelSize(self.text_px(ems))
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        return font

    def figures(self, ems: float = 1.0, bold: bool = False) -> QFont:
        """Return a font whose digits have one width, so that changing numbers stay in place."""
        font = self.font(ems, bold)
        font.setFeature(QFont.Tag("tnum"), 1)
        return font

    def badges(self, entries: Sequence[SolverConfig]) -> list[Badge]:
        """Return a badge for each solver: its usual one, unless an earlier solver has taken it."""
        slots = _slots(tuple(entry.name for entry in entries))
        return [Badge(self.series[slot], MARKERS[slot]) for slot in slots]


@lru_cache(maxsize=64)
def _slots(names: tuple[str, ...]) -> list[int]:
    """Return each solver's badge by number. Adding a solver changes none of the earlier ones."""
    slots: list[int] = []
    for name in names:
        free = [slot for slot in SPARE_SLOTS if slot not in slots]
        if (slot := USUAL_SLOTS.get(name, -1)) not in free:
            slot = free[separations(LIGHT.series)[free][:, slots].min(axis=1, initial=100).argmax()]
        slots.append(slot)
    return slots


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def for_projection(theme: Theme, width: int, height: int, zoom: float = 1.0) -> Theme:
    """Return the theme for a slide, with no text under a 45th of its height: 24 px at 1080p."""
    least = max(round(zoom * min(height / 45, width / 56)), 1)
    em = max(round(zoom * min(height / 41, width / 66)), least)
    return replace(theme, em=em, least_px=least)


def em_for(width: int, height: int) -> int:
    """Return the height of ordinary text, in pixels, for a window of this size."""
    return max(13, min(width // 104, height // 56))


LIGHT = Theme(
    name="Light",
    page="#f3f4f7",
    card="#ffffff",
    rule="#d9dde4",
    ink="#1b2230",
    quiet="#596478",
    hover="#eceef3",
    alarm="#a1260d",
    alarm_ground="#fdeee9",
    series=("#e65a10", "#5912a4", "#b93c93", "#286656", "#394afd", "#693400", "#1d2230", "#008ce1"),
    heights=("#f8faf1", "#e2f0e8", "#cbe4e6", "#aacddf", "#829fcc"),
    contour="#4d6785",
    odds=("#f5d7a4", "#ffffff", "#b2d1ee"),
    amounts=("#fdf6d0", "#bfe3b4", "#62bcc0", "#4a83c4"),
    positive=Badge("#0b62a4", "circle"),
    negative=Badge("#a06600", "triangle"),
)
DARK = Theme(
    name="Dark",
    page="#11151c",
    card="#1b212b",
    rule="#353e4d",
    ink="#edf0f5",
    quiet="#a2adbf",
    hover="#29313e",
    alarm="#ffb09c",
    alarm_ground="#3d211d",
    series=("#fc931f", "#a971ff", "#ff4a79", "#0fe5b2", "#b5baff", "#ffdf00", "#f6fafa", "#12a2b1"),
    heights=("#3f6366", "#31535e", "#27435a", "#1f3150", "#171d38"),
    contour="#9dbbd6",
    odds=("#5c4318", "#1b212b", "#1d4670"),
    amounts=("#221f47", "#274f78", "#25807b", "#7da53f"),
    positive=Badge("#7cc0ff", "circle"),
    negative=Badge("#f2b84b", "triangle"),
)
HIGH_CONTRAST = replace(
    LIGHT,
    name="High contrast",
    page="#ffffff",
    rule="#555555",
    ink="#000000",
    quiet="#222222",
    hover="#dddddd",
    series=("#cf470f", "#3e0180", "#a12d85", "#195445", "#2d16f4", "#4e1f00", "#000000", "#0178cc"),
    heights=("#ffffff", "#e4f3e6", "#b7e0e4", "#8bbde6", "#7391dc"),
    contour="#000820",
    odds=("#ffbb55", "#ffffff", "#7db8f5"),
    positive=Badge("#003a8c", "circle"),
    negative=Badge("#6b3a00", "triangle"),
)
"""This theme is for a projector that washes colours out."""
THEMES = {theme.name: theme for theme in (LIGHT, DARK, HIGH_CONTRAST)}
