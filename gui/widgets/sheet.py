"""A small table of text that is cheap enough to change in every frame."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.theme import LIGHT, Theme


class Line(NamedTuple):
    title: str
    colour: str
    cells: Sequence[str]


class Sheet(QWidget):
    """Its columns have fixed widths, so nothing jumps about as the numbers change."""

    def __init__(self) -> None:
        super().__init__()
        self.headings: Sequence[str] = ()
        self.lines: Sequence[Line] = ()
        self._theme = LIGHT
        self._widths: list[int] = []

    def lay_out(self, theme: Theme, titles: Sequence[str], headings: Sequence[str]) -> None:
        metrics, self._theme, self.headings = (
            QFontMetrics(theme.font(0.9, bold=True)),
            theme,
            headings,
        )
        least = [theme.px(0.8) + metrics.horizontalAdvance(text) for text in headings]
        first = max(map(metrics.horizontalAdvance, titles)) + 2
        self._widths = [first, *(min(max(width, theme.px(5.6)), theme.px(12)) for width in least)]
        self.setMinimumSize(QSize(sum(self._widths), (len(titles) + 1) * self._line_height))
        self.update()

    def show_lines(self, lines: Sequence[Line]) -> None:
        if lines != self.lines:
            self.lines = lines
            self.update()

    @property
    def _line_height(self) -> int:
        return self._theme.px(1.4)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, height = self._theme, self._line_height
        stretch = max(self.width() / max(sum(self._widths), 1), 1)
        with QPainter(self) as painter:
            painter.fillRect(0, height - 1, self.width(), 1, QColor(theme.rule))
            for place, line in enumerate([Line("", theme.quiet, self.headings), *self.lines]):
                painter.setFont(theme.font(0.9, bold=True))
                painter.setPen(QColor(line.colour))
                painter.drawText(
                    QRectF(0, place * height, self.width(), height),
                    Qt.AlignmentFlag.AlignVCenter,
                    line.title,
                )
                painter.setFont(theme.figures(0.9) if place else theme.font(0.9))
                painter.setPen(QColor(theme.ink if place else theme.quiet))
                left = stretch * self._widths[0] if self._widths else 0
                for text, width in zip(line.cells, self._widths[1:], strict=False):
                    box = QRectF(left, place * height, stretch * width, height)
                    left += stretch * width
                    if box.intersects(event.rect()):
                        shown = (
                            text
                            if place
                            else painter.fontMetrics().elidedText(
                                text, Qt.TextElideMode.ElideMiddle, width - 4
                            )
                        )
                        painter.drawText(
                            box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, shown
                        )
