"""A table with a row for each term, which flows into as many blocks as there is room for."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from engine.common.formatting import format_to_fit
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import LIGHT, Theme
from gui.toolkit.widgets.grid import LEFT, RIGHT

SIZES = (1.7, 1.45, 1.2, 1.0, 0.9, 0.8)
USUAL_SIZE = 0.9
MIN_BLOCK_ROWS, MAX_STRIP_ROWS = 5, 11
LINE, GUTTER, NUMBER, WIDEST_NUMBER, WIDEST_NAME = 1.3, 1.4, 5.2, 11.0, 18.0
"""These lengths are in ems of the table's own type."""
UNITS_SIZE = 0.85


class Series(NamedTuple):
    """A Series is a column of numbers. Neighbours with one title share that heading."""

    title: str
    colour: str
    units: str
    cells: Sequence[float]
    is_minor: bool = False
    """A minor series is left out if that makes room for more terms."""


class Arrangement(NamedTuple):
    """An Arrangement says how the table is divided. Its lengths are in pixels."""

    size: float
    has_minors: bool
    names: float
    number: float
    title_lines: int
    heading: float
    line: float
    rows: int
    blocks: int


class TermTable(Guarded, QAbstractScrollArea):
    """A TermTable is cheap enough to change in every frame. It scrolls by whole blocks."""

    def __init__(self) -> None:
        super().__init__()
        self.headings: Sequence[str] = ()
        """These name the rows."""
        self.lines: Sequence[Series] = ()
        self._corner, self._theme = "", LIGHT
        self._arranged: Arrangement | None = None
        self._wanted_height = 0
        self.setObjectName("plain")
        self.viewport().setObjectName("plain")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def rows_in_view(self) -> int:
        arranged = self._arranged
        return min(arranged.rows * arranged.blocks, len(self.headings)) if arranged else 0

    def show_lines(self, lines: Sequence[Series], corner: str) -> None:
        self.lines, self._corner = lines, corner
        self.viewport().update()

    def lay_out(self, theme: Theme, headings: Sequence[str]) -> None:
        """Choose the largest type at which all fits, or else show as many terms as possible."""
        self._theme, self.headings = theme, headings
        if not (headings and self.lines):
            return
        count, room = len(headings), self.height() - theme.px(0.5)
        sizes = [size for size in SIZES if size <= USUAL_SIZE or room > self._wanted_height]
        ways = [(size, True) for size in sizes[:-1]] + [(size, False) for size in sizes[-2:]]
        options = [self._arrange(size, has_minors, room) for size, has_minors in ways]
        self._arranged = arranged = next(
            (each for each in options if each.rows * each.blocks >= count and self._is_roomy(each)),
            options[-1],
        )
        beyond = max(math.ceil(count / arranged.rows) - arranged.blocks, 0)
        self.horizontalScrollBar().setRange(0, beyond)
        self.horizontalScrollBar().setPageStep(arranged.blocks)
        usual = self._arrange(USUAL_SIZE, True, 0)
        rows = min(max(math.ceil(count / usual.blocks), MIN_BLOCK_ROWS), MAX_STRIP_ROWS, count)
        height = math.ceil(usual.heading + rows * LINE * theme.text_px(USUAL_SIZE)) + theme.px(0.5)
        if height != self._wanted_height:
            self._wanted_height = height
            self.updateGeometry()
        self.viewport().update()

    def _series(self, has_minors: bool) -> list[Series]:
        return [each for each in self.lines if has_minors or not each.is_minor]

    def _least_number(self, size: float) -> float:
        metrics = QFontMetricsF(self._theme.font(UNITS_SIZE * size))
        em, units = self._theme.text_px(size), {each.units for each in self.lines}
        return max(NUMBER * em, *(metrics.horizontalAdvance(each) + 0.5 * em for each in units))

    def _is_roomy(self, arranged: Arrangement) -> bool:
        return arranged.number >= self._least_number(arranged.size) - 0.01

    def _arrange(self, size: float, has_minors: bool, height: float) -> Arrangement:
        theme, series, count = self._theme, self._series(has_minors), len(self.headings)
        em, metrics = theme.text_px(size), QFontMetricsF(theme.font(size))
        longest = sorted([*self.headings, "Step 000,000"], key=len)[-10:]
        names = min(
            max(map(metrics.horizontalAdvance, longest)) + 2, WIDEST_NAME * em, 0.4 * self.width()
        )
        least, width = self._least_number(size), self.width() + GUTTER * em
        blocks = max(int(width / (names + len(series) * least + GUTTER * em)), 1)
        bold = QFontMetricsF(theme.font(size, bold=True))
        titles = [(title, len([*own])) for title, own in groupby(each.title for each in series)]
        for title_lines in (1, 2):
            heading = (title_lines + bool(series[0].units)) * LINE * em + 0.2 * em
            rows = max(int((height - heading) / (LINE * em) + 1e-6), 1)
            used = min(blocks, math.ceil(count / rows))
            number = min((width / used - names - GUTTER * em) / len(series), WIDEST_NUMBER * em)
            if all(
                bold.horizontalAdvance(text) < span * number - 0.5 * em for text, span in titles
            ):
                break
        rows = min(rows, math.ceil(count / used))
        line = min(max((height - heading) / rows, LINE * em), 3.2 * em)
        return Arrangement(size, has_minors, names, number, title_lines, heading, line, rows, used)

    def sizeHint(self) -> QSize:
        return QSize(0, self._wanted_height)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self._wanted_height, self._theme.px(5)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out(self._theme, self.headings)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (arranged := self._arranged):
            return
        series, em = self._series(arranged.has_minors), self._theme.text_px(arranged.size)
        width = arranged.names + len(series) * arranged.number
        with QPainter(self.viewport()) as painter:
            for block in range(arranged.blocks):
                first = (self.horizontalScrollBar().value() + block) * arranged.rows
                if rows := range(len(self.headings))[first : first + arranged.rows]:
                    self._draw_headings(painter, arranged, series, "" if block else self._corner)
                    self._draw_rows(painter, arranged, series, rows)
                    painter.translate(round(width + GUTTER * em), 0)

    def _draw_headings(
        self, painter: QPainter, arranged: Arrangement, series: list[Series], corner: str
    ) -> None:
        theme, left, number = self._theme, arranged.names, arranged.number
        em = theme.text_px(arranged.size)
        line, rule = LINE * em, arranged.heading - 0.15 * em
        painter.fillRect(QRectF(0, round(rule), left + len(series) * number, 1), QColor(theme.rule))
        painter.setFont(theme.font(arranged.size))
        painter.setPen(QColor(theme.quiet))
        _write(painter, QRectF(0, rule - line, left, line), LEFT, corner)
        painter.setFont(theme.font(UNITS_SIZE * arranged.size))
        for place, each in enumerate(series):
            _write(
                painter, QRectF(left + place * number, rule - line, number, line), RIGHT, each.units
            )
        painter.setFont(theme.font(arranged.size, bold=True))
        for (title, colour), own in groupby(series, key=lambda each: each[:2]):
            width = len([*own]) * number
            painter.setPen(QColor(colour))
            is_long = painter.fontMetrics().horizontalAdvance(title) >= width - 0.5 * em
            parts = _halves(title) if is_long and arranged.title_lines > 1 else [title]
            for place, part in enumerate(parts, arranged.title_lines - len(parts)):
                _write(
                    painter,
                    QRectF(left + 0.3 * em, place * line, width - 0.3 * em, line),
                    RIGHT,
                    part,
                )
            left += width

    def _draw_rows(
        self, painter: QPainter, arranged: Arrangement, series: list[Series], rows: range
    ) -> None:
        theme, number = self._theme, arranged.number
        digits = int(number / (0.63 * theme.text_px(arranged.size))) - 1
        tops = [arranged.heading + place * arranged.line for place in range(len(rows))]
        painter.setPen(QColor(theme.ink))
        painter.setFont(theme.font(arranged.size))
        for row, top in zip(rows, tops, strict=True):
            _write(painter, QRectF(0, top, arranged.names, arranged.line), LEFT, self.headings[row])
        painter.setFont(theme.figures(arranged.size))
        for place, each in enumerate(series):
            for value, top in zip(each.cells[rows.start : rows.stop], tops, strict=False):
                box = QRectF(arranged.names + place * number, top, number, arranged.line)
                painter.drawText(box, RIGHT, format_to_fit(value, digits))


def _halves(title: str) -> list[str]:
    """Split a title at the space nearest its middle."""
    spaces = [place for place, letter in enumerate(title) if letter == " "]
    cut = min(spaces, key=lambda place: abs(2 * place - len(title)), default=0)
    return [title[:cut], title[cut + 1 :]] if cut else [title]


def _write(painter: QPainter, box: QRectF, side: Qt.AlignmentFlag, text: str) -> None:
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, round(box.width()))
    painter.drawText(box, side, shown)
