"""A typed problem, typeset beneath the box that it is typed in."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.problems.function.typed import Typed
from engine.viewmodels.statement import Outlines, typeset_pieces
from engine.viewmodels.typesetting import uncached_outline
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import with_tooltip
from gui.views.readouts.formula_lines import FormulaLines

MATH_SIZE, MIN_HEIGHT, MARGIN = 1.15, 4.6, 2.4
"""These are in ems. The height holds two lines or a message, so that typing moves nothing."""
MAX_CONSTRAINTS = 6


class TypesetRows(NamedTuple):
    """TypesetRows holds an objective and its first constraints, and the words that go with them."""

    formulas: tuple[Outlines, ...] = ((),)
    words: tuple[str, ...] = ()
    """These stand before the first rows."""
    rest: str = ""


def typeset_rows(typed: Typed) -> TypesetRows:
    relations = typed.formula.stated
    shown = relations if len(relations) <= MAX_CONSTRAINTS else relations[: MAX_CONSTRAINTS - 1]
    objective = typeset_pieces(typed.formula.latex, uncached_outline)
    verb = "max" if typed.is_maximized else "min"
    return TypesetRows(
        (objective, *(typeset_pieces(each.latex) for each in shown)),
        (verb, "s.t.") if relations else (verb,) * typed.is_maximized,
        f"and {len(relations) - len(shown)} more" * (len(shown) < len(relations)),
    )


class Typeset(Guarded, QWidget):
    """A Typeset widget draws a problem, each of its formulas over as many lines as it needs."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.shown = TypesetRows()
        self.rows = [FormulaLines((), 1, 1)]
        self._workspace, self._left, self._height = workspace, 0.0, 0.0
        with_tooltip(self, "The formula, typeset", "How Talweg reads what you typed")
        workspace.restyled.connect(self._lay_out)

    @property
    def lines(self) -> FormulaLines:
        """The objective's lines."""
        return self.rows[0]

    def show_rows(self, shown: TypesetRows) -> None:
        self.shown = shown
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        theme, shown = self._workspace.theme, self.shown
        self._left = MARGIN * theme.em * bool(shown.words)
        size, width = MATH_SIZE * theme.em, self.width() - self._left
        self.rows = [FormulaLines(each, size, width) for each in shown.formulas]
        self._height = sum(each.height for each in self.rows) + 1.4 * theme.em * bool(shown.rest)
        self.setMinimumHeight(max(math.ceil(self._height), theme.px(MIN_HEIGHT)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, top = self._workspace.theme, (self.height() - self._height) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(0.9))
            for place, row in enumerate(self.rows):
                row.draw(painter, QPointF(self._left, top), theme.ink)
                painter.setPen(QColor(theme.quiet))
                for word in self.shown.words[place : place + 1]:
                    painter.drawText(QPointF(0, top + row.lines[0][0].origin.y()), word)
                top += row.height
            baseline = top + QFontMetricsF(painter.font()).ascent()
            painter.drawText(QPointF(self._left, baseline), self.shown.rest)
