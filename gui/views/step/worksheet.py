"""This module paints a Worksheet. It scrolls by whole lines and columns, so no number is cut."""

import html
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from engine.common.formatting import format_to_fit, typeset
from engine.core.worksheet import Heading, Line, Worksheet
from engine.viewmodels.typesetting import GlyphOutline
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import LIGHT, Theme
from gui.toolkit.widgets.basics import with_tooltip
from gui.views.base.mathematics import draw_outline
from gui.views.base.step_colours import Tones

# In ems.
HEAD, LINE, GAP, MAX_NOTE = 2.25, 1.2, 0.75, 7.0
TYPE, SMALL, MATHEMATICS = 0.9, 0.8, 1.2
MAX_SPREAD = 2.1
"""Spare room widens the columns, and spaces the lines, by no more than this factor."""
LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


class WorksheetWidget(Guarded, QAbstractScrollArea):
    """A WorksheetWidget shows a Worksheet, whose lines may be one page of very many."""

    clicked = Signal(int)
    """Emitted with the index of a line, among all of them."""
    scrolled = Signal()
    """Emitted when other lines are to be in view."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.sheet = Worksheet("", (), ())
        self.outlines: Mapping[str, GlyphOutline] = {}
        self.first = self.total = 0
        """If the sheet is one page, these are the index of its first line and the count of all."""
        self.marked: int | None = None
        self.widest_label = ""
        """The labels get this text's width, if there is one, so that the columns stay put."""
        self._theme, self._tones = LIGHT, Tones()
        self._widths, self._room = [0.0], self.maximumViewportSize()
        self._measured: dict[object, list[float]] = {}
        with_tooltip(
            self, name, "Point at a heading for its meaning, or at a number for more digits"
        )
        self.setObjectName("plain")
        self.viewport().setObjectName("plain")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.verticalScrollBar().valueChanged.connect(self.scrolled)

    def show_sheet(self, sheet: Worksheet, theme: Theme, tones: Tones) -> None:
        self.sheet, self._theme, self._tones = sheet, theme, tones
        self._set_ranges()
        self.viewport().update()

    def size_of(self, sheet: Worksheet, theme: Theme) -> QSizeF:
        """Return the size in ems at which all of a sheet is seen."""
        width, lines = sum(self._measure(sheet, theme)), len(sheet.lines) + len(sheet.summary)
        return QSizeF(width / theme.em + 0.2, HEAD + LINE * lines + 0.1)

    @property
    def capacity(self) -> int:
        """Return how many lines there is room for."""
        return max(int((self._room.height() / self._theme.em - HEAD) / LINE + 0.1), 1)

    def lines_in_view(self) -> list[tuple[int, Line]]:
        """Return the lines from the top down, with their indices. The summary's follow the rest."""
        lines, summary = self.sheet.lines, [*enumerate(self.sheet.summary, self._count)]
        if self.total:
            return [*enumerate(lines, self.first)][: self.capacity]
        top, pinned = self.verticalScrollBar().value(), self._pinned
        moving = [*enumerate(lines), *summary[: len(summary) - pinned]]
        return moving[top : top + self.capacity - pinned] + summary[len(summary) - pinned :]

    def columns_in_view(self) -> list[tuple[int, float, float]]:
        """Return the index, the left and the right of each column that is drawn."""
        first, start = self.horizontalScrollBar().value(), self._widths[0]
        room = self._room.width() - start - 1
        edges = [*accumulate(self._widths[1 + first :], initial=0.0)]
        edges = [edge for place, edge in enumerate(edges) if edge <= room + 1 or place == 1]
        spread = min(room / (edges[-1] or 1), MAX_SPREAD)
        return [
            (j, start + spread * left, start + spread * right)
            for j, (left, right) in enumerate(pairwise(edges), first)
        ]

    @property
    def omission(self) -> str:
        """Return words on what is out of view, if anything is."""
        lines = sum(index < self._count for index, _ in self.lines_in_view())
        counts = [(len(self.columns_in_view()), len(self.sheet.headings), "columns")]
        counts += [(lines, self._count, "rows")] * (not self.total)
        return ", ".join(f"{n:,} of {all_:,} {noun}" for n, all_, noun in counts if n < all_)

    @property
    def _count(self) -> int:
        return self.total or len(self.sheet.lines)

    @property
    def _pinned(self) -> int:
        return len(self.sheet.summary) * (len(self.sheet.summary) + 2 <= self.capacity)

    def _measure(self, sheet: Worksheet, theme: Theme) -> list[float]:
        """Return the least widths of the labels and of each column."""
        em, figures = theme.em, QFontMetricsF(theme.figures(TYPE))
        small = QFontMetricsF(theme.figures(SMALL))
        longest = sorted((line.label for line in sheet.lines), key=len)[-4:]
        if self.widest_label:
            longest = [self.widest_label]
        if widths := self._measured.get(key := (theme, sheet.corner, *longest, *sheet.headings)):
            return widths
        label = max(
            [small.horizontalAdvance(sheet.corner), *map(figures.horizontalAdvance, longest)]
        )
        widths, digit = [label + 0.4 * em], figures.horizontalAdvance("0")
        for heading in sheet.headings:
            title = figures.horizontalAdvance(heading.title)
            if heading.latex:
                title = MATHEMATICS * em * self.outlines[heading.latex].width
            note = min(small.horizontalAdvance(heading.note) + 1, MAX_NOTE * em)
            widths.append(max(title, note, (heading.width + 0.4) * digit) + _margin(heading) * em)
        self._measured = dict([*self._measured.items()][-3:]) | {key: widths}
        return widths

    def _label_width(self, lines: Sequence[Line], least: float) -> float:
        advance = QFontMetricsF(self._theme.figures(TYPE)).horizontalAdvance
        return max([least, *(advance(line.label) + 0.4 * self._theme.em for line in lines)])

    def _set_ranges(self) -> None:
        """Work out the room that any scroll bars leave, and how far each of them goes."""
        self._room, lines = self.maximumViewportSize(), self._count + len(self.sheet.summary)
        self._widths = self._measure(self.sheet, self._theme)
        whole, bar_width = self.maximumViewportSize(), self.verticalScrollBar().sizeHint().width()
        for _ in range(2):  # either bar may call for the other
            self._room.setWidth(whole.width() - bar_width * (lines > self.capacity))
            is_cut = sum(self._widths) > self._room.width()
            self._room.setHeight(whole.height() - bar_width * is_cut)
        if is_cut:  # the summary's labels can't count on blank cells to run into
            self._widths = [
                self._label_width(self.sheet.summary, self._widths[0]),
                *self._widths[1:],
            ]
        room = self._room.width() - self._widths[0]
        fitting = sum(edge <= room for edge in accumulate(reversed(self._widths[1:])))
        for bar, count, seen in (
            (self.horizontalScrollBar(), len(self._widths) - 1, max(fitting, 1)),
            (self.verticalScrollBar(), lines, self.capacity),
        ):
            bar.setRange(0, max(count - seen, 0))
            bar.setPageStep(seen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_ranges()
        self.scrolled.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if hit := self._line_at(event.position().toPoint()):
            self.clicked.emit(hit[0])

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            tip = html.escape(self.tip_at(event.pos()))
            QToolTip.showText(event.globalPos(), tip and f"<qt>{tip}</qt>", self)
            return True
        return super().viewportEvent(event)

    def tip_at(self, place: QPoint) -> str:
        """Return a heading's explanation, a whole label, or a number with more of its digits."""
        hit = self._line_at(place)
        j = next((j for j, left, right in self.columns_in_view() if left <= place.x() < right), -1)
        if j < 0:
            return hit[1].label if hit else self.sheet.caption
        if hit and j < len(hit[1].values) and (value := hit[1].values[j]) is not None:
            return typeset(value, 15)
        return self.sheet.headings[j].tip or self.sheet.headings[j].title

    def _line_at(self, place: QPoint) -> tuple[int, Line] | None:
        return next(((i, line) for i, line, box in self._boxes() if box.contains(place)), None)

    def _boxes(self) -> Iterator[tuple[int, Line, QRectF]]:
        em, columns = self._theme.em, self.columns_in_view()
        right = columns[-1][2] if columns else 0
        count = self.capacity if self.total else self._count + len(self.sheet.summary)
        pitch = min(max((self._room.height() / em - HEAD) / (count or 1), LINE), MAX_SPREAD * LINE)
        for place, (index, line) in enumerate(self.lines_in_view()):
            yield index, line, QRectF(0, (HEAD + pitch * place) * em, right + 1, pitch * em)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, columns, boxes = self._theme, self.columns_in_view(), [*self._boxes()]
        if not columns:
            return
        rule, head = QColor(theme.rule), HEAD * theme.em
        bottom = boxes[-1][2].bottom() if boxes else head
        with QPainter(self.viewport()) as painter:
            for index, line, box in boxes:
                if index == self.marked:
                    painter.fillRect(box, QColor(theme.hover))
                if line.is_result:
                    painter.fillRect(QRectF(0, round(box.top()), box.width(), 1), rule)
                self._paint_line(painter, line, box, columns, index == self.marked)
            painter.fillRect(QRectF(0, round(head) - 1, columns[-1][2], 1), rule)
            for j, left, _ in columns[1:]:
                if self.sheet.headings[j].begins_group:
                    painter.fillRect(QRectF(round(left + GAP * theme.em * 0.7), 0, 1, bottom), rule)
            self._paint_headings(painter, columns)

    def _paint_headings(self, painter: QPainter, columns: list[tuple[int, float, float]]) -> None:
        theme, half = self._theme, HEAD * self._theme.em / 2 - 1
        corner = QRectF(0.2 * theme.em, half, self._widths[0], half)
        self._write(painter, self.sheet.corner, corner, LEFT, SMALL, theme.quiet)
        for j, left, right in columns:
            heading = self.sheet.headings[j]
            colour, left = self._colour(heading), left + _margin(heading) * theme.em
            if heading.latex:
                outline, size = self.outlines[heading.latex], MATHEMATICS * theme.em
                origin = QPointF(right - size * outline.width, 1.6 * theme.em)
                draw_outline(painter, outline, origin, size, colour)
            else:
                box = QRectF(left, 0, right - left, half)
                self._write(painter, heading.note, box, RIGHT, SMALL, theme.quiet)
                self._write(painter, heading.title, box.translated(0, half), RIGHT, TYPE, colour)

    def _paint_line(
        self,
        painter: QPainter,
        line: Line,
        box: QRectF,
        columns: list[tuple[int, float, float]],
        is_marked: bool,
    ) -> None:
        theme, is_bold = self._theme, line.is_result or is_marked
        label = QRectF(0.2 * theme.em, box.top(), box.width(), box.height())
        self._write(painter, line.label, label, LEFT, TYPE, theme.ink if is_bold else theme.quiet)
        painter.setFont(font := theme.figures(TYPE, is_bold))
        digit = QFontMetricsF(font).horizontalAdvance("0")
        for j, left, right in columns:
            if j < len(line.values) and (value := line.values[j]) is not None:
                heading, cell = self.sheet.headings[j], QRectF(left, box.top(), 0, box.height())
                cell.setRight(right)
                sign = "+" * (heading.is_signed and value > 0)
                room = max(
                    int((right - left - _margin(heading) * theme.em) / digit - 0.3), heading.width
                )
                text = format_to_fit(value, room - len(sign), heading.digits)
                painter.setPen(QColor(self._colour(heading)))
                painter.drawText(
                    cell, RIGHT, sign + (typeset(value) if math.isinf(value) else text)
                )

    def _colour(self, heading: Heading) -> str:
        return self._tones[heading.tone] if heading.tone else self._theme.ink

    def _write(
        self,
        painter: QPainter,
        text: str,
        box: QRectF,
        side: Qt.AlignmentFlag,
        size: float,
        colour: str,
    ) -> None:
        painter.setFont(font := self._theme.figures(size))
        painter.setPen(QColor(colour))
        shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width() + 1)
        painter.drawText(box, side | Qt.TextFlag.TextDontClip, shown)


def _margin(heading: Heading) -> float:
    """Return the ems that stay blank at a column's left."""
    return GAP * (1.4 if heading.begins_group else 1)
