"""This module flows the typeset pieces of a formula into lines, and draws them."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from engine.viewmodels.typesetting import GlyphOutline
from gui.views.base.mathematics import draw_outline

# In ems of the mathematics.
INDENT, LEADING, LEAST_ASCENT, LEAST_DESCENT = 1.0, 0.2, 0.8, 0.3


class PlacedPiece(NamedTuple):
    outline: GlyphOutline
    origin: QPointF
    size: float


class FormulaLines:
    """FormulaLines lays out a formula in a width, with `size` pixels to an em.

    A piece that is wider than a whole line is the only one that shrinks.
    """

    def __init__(self, outlines: Sequence[GlyphOutline], size: float, width: float) -> None:
        self.lines: list[list[PlacedPiece]] = []
        self.width = self.height = 0.0
        x = width
        for outline in outlines:
            if not self.lines or x + outline.width * size > width:
                x = INDENT * size * bool(self.lines)
                self.lines.append([])
            fitted = min(size, max(width - x, 1) / outline.width)
            self.lines[-1].append(PlacedPiece(outline, QPointF(x, 0), fitted))
            x += outline.width * fitted
            self.width = max(self.width, x)
        for line in self.lines:
            ascent = max(LEAST_ASCENT * size, *(each.outline.ascent * each.size for each in line))
            below = max(LEAST_DESCENT * size, *(each.outline.descent * each.size for each in line))
            for each in line:
                each.origin.setY(self.height + ascent)
            self.height += ascent + below + LEADING * size

    def draw(self, painter: QPainter, corner: QPointF, colour: str) -> None:
        for line in self.lines:
            for outline, origin, size in line:
                draw_outline(painter, outline, corner + origin, size, colour)
