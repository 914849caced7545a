"""This module draws the key beneath a plot, whose entries flow on to further lines."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import Badge
from gui.views.base.marks import draw_markers

LINE, GAP, SPACE = 1.45, 1.0, 0.35
"""In ems: the height of a line, and the room between entries and within one."""
MAX_NAMED_PATHS = 4
"""The paths of a larger race are named in a key, since they share too much of their way."""
ROOMY = 22
"""A card needs this many ems of height to have room for the key of a race."""


class Entry(NamedTuple):
    """An Entry of a key is a swatch that is so many ems wide, with words after it and before."""

    ems: float
    draw: Callable[[QPainter, QRectF], None]
    after: str
    before: str = ""


class Key(Guarded, QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Key")
        self._workspace = workspace
        self._entries: list[Entry] = []
        workspace.restyled.connect(self._fit)
        self._fit()

    def show_entries(self, entries: list[Entry]) -> None:
        self._entries = entries
        self.setAccessibleDescription(", ".join(entry.after for entry in entries))
        self._fit()

    def _places(self) -> list[QPointF]:
        """Return where each entry's swatch begins."""
        theme, places, x, y = self._workspace.theme, [], 0.0, 0.0
        width_of = QFontMetricsF(theme.font(0.92)).horizontalAdvance
        for ems, _, after, before in self._entries:
            lead = width_of(before) + SPACE * theme.em * bool(before)
            width = lead + (ems + SPACE) * theme.em + width_of(after)
            if x and x + width > self.width():
                x, y = 0.0, y + theme.px(LINE)
            places.append(QPointF(x + lead, y))
            x += width + GAP * theme.em
        return places

    def _fit(self) -> None:
        lowest = max((place.y() for place in self._places()), default=0)
        self.setFixedHeight(round(lowest) + self._workspace.theme.px(LINE))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, middle = self._workspace.theme, Qt.AlignmentFlag.AlignVCenter
        em, line = theme.em, theme.px(LINE)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(0.92))
            for (ems, draw, after, before), at in zip(self._entries, self._places(), strict=True):
                box = QRectF(QRectF(at.x(), at.y() + (line - em) / 2, ems * em, em).toRect())
                draw(painter, box)
                painter.setPen(QColor(theme.quiet))
                left = QRectF(0, at.y(), at.x() - SPACE * em + 1, line)
                painter.drawText(left, middle | Qt.AlignmentFlag.AlignRight, before)
                right = QRectF(box.right() + SPACE * em, at.y(), self.width(), line)
                painter.drawText(right, middle, after)


class RaceKey(Key):
    """A RaceKey names the solvers of a race that is too large for its paths to be labelled."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown: object = None
        self.hide()

    def follow(self) -> None:
        results, theme, card = self._workspace.results, self._workspace.theme, self.parentWidget()
        if not (results and card):
            return
        self.setVisible(len(results.runs) > MAX_NAMED_PATHS and card.height() > ROOMY * theme.em)
        if self.isHidden():
            return
        shown = [*zip(theme.badges(results.scene.solvers), results.brief_labels, strict=True)]
        if shown != self._shown:
            self._shown = shown
            self.show_entries(
                [Entry(0.9, partial(_draw_badge, each), name) for each, name in shown]
            )


def _draw_badge(badge: Badge, painter: QPainter, box: QRectF) -> None:
    draw_markers(painter, np.array([box.center().toTuple()]), badge, 0.3 * box.height())
