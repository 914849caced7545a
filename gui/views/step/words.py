"""This module draws the words of a step: those beside its numbers, and those beneath them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.viewmodels.typesetting import GlyphOutline
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.text_box import draw_fitted_text
from gui.views.base.mathematics import draw_outline

FOOT_LINE = 1.35
"""The height of a line beneath the table, in ems."""


def draw_words(
    painter: QPainter, box: QRectF, theme: Theme, title: str, remark: str, sentence: str
) -> None:
    """Draw a title, a remark and a sentence. The first two share a line if they fit on one."""
    bold, plain = theme.figures(1.0, bold=True), theme.figures(0.9)
    indent = QFontMetricsF(bold).horizontalAdvance(title) + theme.em
    is_shared = indent + QFontMetricsF(plain).horizontalAdvance(remark) < box.width()
    line = QRectF(box.left(), box.top(), box.width(), 1.25 * theme.em)
    after = line.adjusted(indent, 0, 0, 0) if is_shared else line.translated(0, line.height())
    for text, font, colour, room in (
        (title, bold, theme.ink, line),
        (remark, plain, theme.quiet, after),
    ):
        painter.setFont(font)
        painter.setPen(QColor(colour))
        shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideLeft, room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, shown)
    rest = box.adjusted(0, after.bottom() - box.top() + 0.1 * theme.em, 0, 0)
    draw_fitted_text(painter, theme, sentence, rest, 1.1)


def draw_foot(
    painter: QPainter, table: QRectF, theme: Theme, text: str, where: GlyphOutline | None
) -> None:
    """Draw a line of text beneath the table, and then what the formula's symbols stand for."""
    box = QRectF(0.2 * theme.em, table.bottom(), table.width(), FOOT_LINE * theme.em)
    draw_fitted_text(painter, theme, text, box, 0.9, centred=True)
    if where:
        origin = QPointF(box.left(), box.bottom() + 0.95 * theme.em)
        draw_outline(painter, where, origin, min(theme.em, box.width() / where.width), theme.quiet)
