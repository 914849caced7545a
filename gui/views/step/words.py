"""This module draws the words of a step: those beside its numbers, and those beneath them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from engine.viewmodels.typesetting import GlyphOutline
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.text_box import draw_fitted_text
from gui.views.base.mathematics import draw_outline

FOOT_LINE = 1.35
"""The height of a line beneath the table, in ems."""
REMARK = 25
"""A remark stands beside the title if that leaves it this many ems."""
SIZES, MIN_SENTENCE = (1.0, 0.92, 0.85, 0.78, 0.72), 0.9
"""All the words shrink, until the sentence fits in type of this share of the title's size."""
WRAP = Qt.TextFlag.TextWordWrap


def draw_words(
    painter: QPainter, box: QRectF, theme: Theme, title: str, remark: str, sentence: str
) -> None:
    """Draw a title, a remark and a sentence. In a wide box the first two share a line."""
    for size in SIZES:
        headings, rest = _headings(painter, box, theme, title, remark, size)
        painter.setFont(theme.font(MIN_SENTENCE * size))
        if painter.boundingRect(rest, WRAP, sentence).height() <= rest.height():
            break
    for text, font, colour, line in headings:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(line, WRAP, text)
    draw_fitted_text(painter, theme, sentence, rest, 1.1 * size)


def _headings(
    painter: QPainter, box: QRectF, theme: Theme, title: str, remark: str, size: float
) -> tuple[list[tuple[str, QFont, str, QRectF]], QRectF]:
    """Return the title and the remark, each with its font, colour and box, and the room left."""
    line, headings = QRectF(box), []
    for text, font, colour in (
        (title, theme.figures(size, bold=True), theme.ink),
        (remark or " ", theme.figures(0.9 * size), theme.quiet),
    ):
        painter.setFont(font)
        used = painter.boundingRect(line, WRAP, text)
        headings.append((text, font, colour, QRectF(line)))
        if box.width() - used.width() > REMARK * theme.em:
            line.adjust(used.width() + theme.em, 0.08 * theme.em, 0, 0)
        else:
            line.setTop(used.bottom())
    return headings, box.adjusted(0, used.bottom() - box.top() + 0.15 * theme.em, 0, 0)


def draw_foot(
    painter: QPainter, table: QRectF, theme: Theme, text: str, where: GlyphOutline | None
) -> None:
    """Draw a line of text beneath the table, and then what the formula's symbols stand for."""
    box = QRectF(0.2 * theme.em, table.bottom(), table.width(), FOOT_LINE * theme.em)
    draw_fitted_text(painter, theme, text, box, 0.9, centred=True)
    if where:
        origin = QPointF(box.left(), box.bottom() + 0.95 * theme.em)
        draw_outline(painter, where, origin, min(theme.em, box.width() / where.width), theme.quiet)
