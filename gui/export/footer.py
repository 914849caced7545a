"""The foot of an exported page: the step that it shows, any notes, and the data's credit."""

from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter

from gui.toolkit.theme import Theme

# In ems.
LINE, CREDIT_LINE = 1.7, 1.1
TYPE, CREDIT_TYPE, MIN_TYPE = 0.92, 0.75, 0.5
MIDDLE = Qt.AlignmentFlag.AlignVCenter


class PageFooter(NamedTuple):
    note: str
    step: str
    credit: str

    def height(self, theme: Theme) -> int:
        return theme.px(LINE + CREDIT_LINE * bool(self.note and self.credit))

    def draw(self, painter: QPainter, theme: Theme, page: QRect) -> None:
        top = page.bottom() + 1 - self.height(theme)
        line = QRect(page.left() + theme.em, top, page.width() - 2 * theme.em, theme.px(LINE))
        painter.setFont(theme.figures(TYPE))
        painter.setPen(QColor(theme.quiet))
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | MIDDLE, self.step)
        taken = painter.fontMetrics().horizontalAdvance(self.step) + theme.em
        beside, below = line.adjusted(0, 0, -taken, 0), line.translated(0, theme.px(CREDIT_LINE))
        _write(painter, theme, self.note, TYPE, beside)
        _write(painter, theme, self.credit, CREDIT_TYPE, below if self.note else beside)


def _write(painter: QPainter, theme: Theme, text: str, ems: float, box: QRect) -> None:
    """Write a line, in smaller type if it is too long for its box."""
    painter.setFont(theme.figures(ems))
    if (width := painter.fontMetrics().horizontalAdvance(text)) > box.width():
        painter.setFont(theme.figures(max(0.95 * ems * box.width() / max(width, 1), MIN_TYPE)))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideLeft, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignLeft | MIDDLE, text)
