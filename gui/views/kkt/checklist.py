"""This module ticks off the four KKT conditions, above a verdict and the constraints' numbers."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.common.formatting import typeset
from engine.core.problem import Problem
from engine.viewmodels.kkt.conditions import KktPoint
from engine.viewmodels.kkt.words import (
    ConditionLine,
    condition_lines,
    constraint_name,
    listed,
    numbered,
    verdict,
)
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import with_tooltip
from gui.toolkit.widgets.text_box import draw_fitted_text

TIP = (
    "Each constraint is written as cᵢ ≤ 0 or cᵢ = 0. The multipliers λᵢ are those with which the "
    "gradients of the active constraints come nearest to balancing ∇f. A minimum meets all four "
    "conditions, as long as those gradients are independent"
)
LINE, INDENT = 1.35, 1.5
"""In ems: the height of a line, and the room for a tick."""
WIDE, NARROW = 31, 21
"""A line has room for its formula from the first of these widths, and for its full name from the
second."""
MAX_ZOOM = 1.3
UNDEFINED = "A value or a gradient is undefined here, so the conditions can’t be tested."
LEFT, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class Checklist(Guarded, QWidget):
    """A Checklist shows as much as it has room for, and keeps its lines in place."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[Problem, KktPoint] | None = None
        self.lines: list[ConditionLine] = []
        self.verdict = ""
        with_tooltip(self, "The KKT conditions", TIP)

    def show_point(self, problem: Problem, at: KktPoint | None) -> None:
        self._shown = (problem, at) if at else None
        self.lines = condition_lines(problem, at) if at else []
        self.verdict = verdict(problem, at) if at else UNDEFINED
        states = (f"{e.name} {'holds' if e.holds else 'fails'}: {e.figure}." for e in self.lines)
        self.setAccessibleDescription(" ".join([*states, self.verdict]))
        self.update()

    @staticmethod
    def ems_for(width: float, constraints: int) -> float:
        """Return the height of the conditions and the verdict, with so many constraints beneath."""
        verdict_lines = 1 if width > 50 else 2 if width > 27 else 3
        return (4 + verdict_lines) * LINE + 0.4 + (constraints * LINE + 0.6) * bool(constraints)

    @property
    def _theme(self) -> Theme:
        """The theme, with larger type if there is room to spare."""
        theme, count = self._workspace.theme, len(self._shown[1].multipliers) if self._shown else 0
        labels = self._shown[0].objective.constraints.labels if self._shown else ()
        ems = max([19.5, *(12.5 + 0.56 * len(each) for each in labels)])
        fits = min(self.width() / ems, self.height() / (self.ems_for(0, min(count, 12)) + 7.5))
        return replace(theme, em=int(min(max(fits, theme.em), MAX_ZOOM * theme.em)))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._theme
        width, height = self.width() / theme.em, self.height() / theme.em
        count = len(self._shown[1].multipliers) if self._shown else 0
        spare = height - self.ems_for(width, min(count, 5))
        is_double = width < WIDE and spare > 4 * LINE
        pitch = LINE * (1 + is_double) + min(max(spare / 4 - LINE * is_double, 0), 0.45)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, line in enumerate(self.lines):
                self._draw_condition(painter, line, place * pitch, is_double)
            top = len(self.lines) * pitch + 0.3
            room = min(self.ems_for(width, 0) - 4 * LINE - 0.3, height - top)
            if room > 2 or room > self.ems_for(width, 0) - 4 * LINE - 1:
                box = QRectF(0, top * theme.em, self.width(), room * theme.em)
                draw_fitted_text(painter, theme, self.verdict, box, 1.0)
            self._draw_constraints(
                painter, top + room + 0.5, int((height - top - room - 0.4) / LINE)
            )

    def _write(
        self,
        painter: QPainter,
        text: str,
        colour: str,
        span: tuple[float, float],
        top: float,
        side: Qt.AlignmentFlag = LEFT,
    ) -> float:
        """Write within a span of ems, in the painter's font, and return the ems that it took."""
        em, metrics = self._theme.em, QFontMetricsF(painter.font())
        box = QRectF(span[0] * em, top * em, (span[1] - span[0]) * em, LINE * em)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        painter.setPen(QColor(colour))
        painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, text)
        return metrics.horizontalAdvance(text) / em

    def _draw_condition(
        self, painter: QPainter, line: ConditionLine, top: float, is_double: bool
    ) -> None:
        theme = self._theme
        width, colour = self.width() / theme.em, theme.ink if line.holds else theme.alarm
        self._draw_tick(painter, line.holds, QPointF(0.55, top + LINE / 2))
        painter.setFont(theme.figures())
        second = top + LINE * is_double
        taken = self._write(painter, line.figure, colour, (INDENT, width), second, RIGHT)
        if is_double or width >= WIDE:
            span = INDENT if is_double else 15.5, width - taken
            self._write(painter, line.formula, theme.quiet, span, second)
        painter.setFont(theme.font(bold=True))
        is_short = width < NARROW + 1 and not is_double
        name = line.name.replace("Complementary", "Compl.") if is_short else line.name
        self._write(painter, name, colour, (INDENT, width - taken * (not is_double)), top)

    def _draw_tick(self, painter: QPainter, holds: bool, middle: QPointF) -> None:
        theme = self._theme
        colour = QColor(theme.series[3] if holds else theme.alarm)
        painter.setPen(
            QPen(colour, 0.16 * theme.em, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        )
        tick = [[(-0.36, 0.02), (-0.1, 0.3), (0.38, -0.3)]]
        cross = [[(-0.28, -0.28), (0.28, 0.28)], [(-0.28, 0.28), (0.28, -0.28)]]
        for stroke in tick if holds else cross:
            painter.drawPolyline([(middle + QPointF(*each)) * theme.em for each in stroke])

    def _draw_constraints(self, painter: QPainter, top: float, lines: int) -> None:
        """List each constraint's value and multiplier, or those of the binding ones first."""
        if not self._shown or lines < 1 + (len(self._shown[1].multipliers) > 1):
            return
        (problem, at), theme = self._shown, self._theme
        width, count = self.width() / theme.em, len(at.multipliers)
        painter.setPen(QPen(QColor(theme.rule), theme.hair))
        painter.drawLine(0, theme.px(top - 0.25), self.width(), theme.px(top - 0.25))
        painter.setFont(theme.figures())
        rows = listed(at, lines - (count > lines))
        prices = [f"{numbered('λ', i)} = {typeset(at.multipliers[i] + 0.0, 3)}" for i in rows]
        widest = max(map(QFontMetricsF(painter.font()).horizontalAdvance, prices)) / theme.em
        right = width - max(widest, 4.6) - 0.8
        for place, (i, price) in enumerate(zip(rows, prices, strict=True)):
            y, colour = top + place * LINE, theme.ink if at.is_binding[i] else theme.quiet
            value = f"{numbered('c', i)} = {typeset(at.linear.values[i], 3)}"
            inks = [theme.alarm if bad[i] else colour for bad in (at.is_broken, at.is_negative)]
            self._write(painter, price, inks[1], (0, width), y, RIGHT)
            span = 0, right - self._write(painter, value, inks[0], (0, right), y, RIGHT) - 0.5
            self._write(painter, constraint_name(problem, i), colour, span, y)
        if left := count - len(rows):
            active = int(at.is_binding.sum() - at.is_binding[rows].sum())
            words = f"and {left} more, " + (f"{active} with no slack" if active else "all inactive")
            self._write(painter, words, theme.quiet, (0, width), top + len(rows) * LINE)
