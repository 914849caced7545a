"""This module paints a table with a row for each solver, which a click chooses."""

import html
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import LIGHT, Badge, Theme, faded
from gui.toolkit.widgets.focus_ring import UP_AND_DOWN
from gui.toolkit.widgets.grid import LEFT, RIGHT
from gui.views.base.marks import draw_markers

TIP = "Click a row, or press Up or Down, to follow that solver"
TYPE = 0.9
MANY_ROWS = 4
"""More rows than this are ruled, to lead the eye across."""
INDENT = 1.6
"""The ems before a row's title, where its badge is."""


class TableColumn(NamedTuple):
    heading: str
    ems: float
    """Its width, unless its cells need more or the table has less."""
    tip: str
    is_text: bool = False
    spare: int = 0
    """Short of room, a column is left out if this is above 0, the highest first."""


class TableRow(NamedTuple):
    title: str
    badge: Badge
    cells: Sequence[str]
    is_chosen: bool
    brief: str = ""
    """A shorter title, for a narrow table."""


class SolverTable(Guarded, QWidget):
    """A SolverTable paints a row of text for each solver, and emits the one that is chosen."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[TableColumn] = ()
        self.rows: Sequence[TableRow] = ()
        self._theme = LIGHT
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(TIP)

    def make_room(self, theme: Theme, count: int) -> None:
        self._theme = theme
        self.setFixedHeight(self.row_box(count).top())

    def show_rows(self, columns: Sequence[TableColumn], rows: Sequence[TableRow]) -> None:
        self.columns, self.rows = columns, rows
        self.update()

    def row_box(self, place: int) -> QRect:
        """Return a row's rectangle. The headings are at −1."""
        height = self._theme.px(1.4)
        return QRect(0, (place + 1) * height + 2 * (place >= 0), self.width(), height)

    def spans(self) -> dict[int, tuple[float, float]]:
        """Return the left and right of each column that is shown, by its index.

        Short of room, the titles become brief, and then the spare columns are left out.
        """
        theme, figures = self._theme, QFontMetrics(self._theme.figures(TYPE))
        gap, room = theme.px(0.8), self.width() - theme.px(0.4)
        needs = {
            j: max(map(figures.horizontalAdvance, [each.heading, *(r.cells[j] for r in self.rows)]))
            for j, each in enumerate(self.columns)
        }

        def left_over(widths: dict[int, int]) -> int:
            return room - sum(widths.values()) - gap * len(widths)

        briefs = self._width_of(row.brief or row.title for row in self.rows)
        for j in sorted(needs, key=lambda j: -self.columns[j].spare):
            if self.columns[j].spare and left_over(needs) < briefs:
                del needs[j]
        titles = self._width_of(row.title for row in self.rows)
        widths = {j: max(theme.px(self.columns[j].ems), need) for j, need in needs.items()}
        if left_over(widths) >= max(titles, theme.px(11)):
            titles = max(titles, theme.px(11))
        else:
            widths, titles = needs, titles if titles <= left_over(needs) else briefs
        titles = max(min(titles, left_over(widths)), theme.px(5))
        spacing = max(gap + (left_over(widths) - titles) / max(len(widths), 1), gap / 2)
        edges = accumulate((width + spacing for width in widths.values()), initial=float(titles))
        spans = [(left + spacing, right) for left, right in pairwise(edges)]
        return dict(zip(widths, spans, strict=True))

    @property
    def is_whole(self) -> bool:
        """Whether every title and every column that is shown has room."""
        spans = [*self.spans().values()]
        briefs = self._width_of(row.brief or row.title for row in self.rows)
        return briefs <= spans[0][0] and spans[-1][1] <= self.width()

    def _width_of(self, titles: Iterable[str]) -> int:
        bold = QFontMetrics(self._theme.font(TYPE, True))
        return max(map(bold.horizontalAdvance, titles), default=0) + self._theme.px(INDENT) + 2

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for place in range(len(self.rows)):
            if self.row_box(place).contains(event.position().toPoint()):
                self.chosen.emit(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in UP_AND_DOWN and self.rows:
            place = next(place for place, row in enumerate(self.rows) if row.is_chosen)
            self.chosen.emit((place + UP_AND_DOWN[event.key()]) % len(self.rows))
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            spans = self.spans().items()
            tips = [self.columns[j].tip for j, (left, _) in spans if left <= event.x()]
            tip = tips[-1] if tips else TIP
            QToolTip.showText(event.globalPos(), f"<qt>{html.escape(tip)}</qt>", self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.columns:
            return
        theme, spans, top = self._theme, self.spans(), self.row_box(-1)
        with QPainter(self) as painter:
            painter.fillRect(0, top.bottom(), self.width(), 1, QColor(theme.rule))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._write(painter, top, spans, [each.heading for each in self.columns], theme.quiet)
            for place, row in enumerate(self.rows):
                box = self.row_box(place)
                if place and len(self.rows) > MANY_ROWS:
                    painter.fillRect(0, box.top(), self.width(), 1, faded(theme.rule, 0.5))
                self._paint_title(painter, box, row, spans[0][0])
                self._write(painter, box, spans, row.cells, theme.ink)

    def _paint_title(self, painter: QPainter, box: QRect, row: TableRow, right: float) -> None:
        theme, px = self._theme, self._theme.px
        if row.is_chosen and len(self.rows) > 1:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.hover))
            painter.drawRoundedRect(box, px(0.25), px(0.25))
        middle = np.array([[px(0.8), box.top() + box.height() / 2]])
        draw_markers(painter, middle, row.badge, 0.33 * theme.em)
        painter.setFont(theme.font(TYPE, bold=True))
        painter.setPen(QColor(row.badge.colour))
        room = box.adjusted(px(INDENT), 0, int(right) - px(0.3) - box.width(), 0)
        fits = all(self._width_of([each.title]) <= right for each in self.rows)
        title = row.title if fits else row.brief or row.title
        text = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, room.width())
        painter.drawText(room, LEFT, text)

    def _write(
        self,
        painter: QPainter,
        box: QRect,
        spans: dict[int, tuple[float, float]],
        cells: Sequence[str],
        colour: str,
    ) -> None:
        painter.setFont(self._theme.figures(TYPE))
        painter.setPen(QColor(colour))
        for j, (left, right) in spans.items():
            cell = QRectF(left, box.top(), right - left + 1, box.height())
            painter.drawText(cell, LEFT if self.columns[j].is_text else RIGHT, cells[j])
