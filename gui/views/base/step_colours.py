"""This module colours a step's parts alike in its arrows, its formula and its graph."""

from PySide6.QtGui import QColor

from engine.core.anatomy import Tone
from engine.scene.pipeline import Results
from gui.toolkit.theme import GREY_SLOT, Badge, Theme

Tones = dict[Tone, str]


def focus_badge(theme: Theme, results: Results) -> Badge:
    return theme.badges(results.scene.solvers)[results.focus_place]


def tones_for(theme: Theme, results: Results) -> Tones:
    """Return each tone's colour. Blue contrasts with a warm solver, and amber with a cool one."""
    own = focus_badge(theme, results).colour
    if own == theme.series[GREY_SLOT]:  # which ink would be taken for
        return {
            "own": own,
            "ink": theme.positive.colour,
            "other": theme.negative.colour,
            "quiet": theme.quiet,
        }
    is_cool = 140 < QColor(own).hue() < 300
    other = theme.negative if is_cool else theme.positive
    return {"own": own, "ink": theme.ink, "other": other.colour, "quiet": theme.quiet}
