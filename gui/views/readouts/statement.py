"""This module states the problem in two lines, above the plots."""

from bisect import bisect
from functools import partial
from itertools import accumulate

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.common.errors import pluralize
from engine.viewmodels.statement import Outlines, TypesetStatement, typeset_statement
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import with_tooltip
from gui.views.base.mathematics import draw_outline

# In ems.
HEIGHT, BASELINE, SECOND_BASELINE, GAP = 3.3, 1.3, 3.0, 0.6
SIZES = (1.2, 1.1, 1.0)


class StatementWidget(Guarded, QWidget):
    """A StatementWidget holds the statement of the problem on show, which a worker typesets."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.typeset: TypesetStatement | None = None
        self.workspace, self._worker = workspace, workspace.worker("statement")
        self._problem: object = None
        workspace.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        results = self.workspace.results
        if results and self.isVisible() and results.problem is not self._problem:
            self._problem = results.problem
            self._worker.compute(partial(typeset_statement, results.problem), self.receive)

    def receive(self, typeset: TypesetStatement) -> None:
        self.typeset = typeset
        self.setAccessibleDescription("\n".join(typeset.words.lines))
        self.update()


class StatementLine(StatementWidget):
    """A StatementLine has the name and the objective over the symbols, and never changes height.

    Where room is short the definitions go first, then the last constraints, and then the end of the
    objective.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        tip = (
            "The objective f and any constraints. A shadow price is the optimum’s change for a "
            "unit added to a constraint’s right side"
        )
        with_tooltip(self, "What is minimized", tip)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        workspace.restyled.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        return QSize(0, self.workspace.theme.px(HEIGHT))

    @property
    def summary(self) -> str:
        """Return the fullest wording of the symbols that fits."""
        metrics = QFontMetricsF(self.workspace.theme.font(0.9))
        summaries = (self.typeset.words.summaries if self.typeset else ()) or ("",)
        fitting = (each for each in summaries if metrics.horizontalAdvance(each) <= self.width())
        briefest = metrics.elidedText(summaries[-1], Qt.TextElideMode.ElideRight, self.width())
        return next(fitting, briefest)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (typeset := self.typeset):
            return
        theme = self.workspace.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(1.15, bold=True))
            painter.setPen(QColor(theme.ink))
            x = self._write(painter, typeset.words.name, 0) + GAP * theme.em
            painter.setFont(theme.font(0.9))
            painter.setPen(QColor(theme.quiet))
            painter.drawText(QPointF(0, SECOND_BASELINE * theme.em), self.summary)
            self._draw_equations(painter, typeset, self._write(painter, typeset.words.verb, x))

    def _draw_equations(self, painter: QPainter, typeset: TypesetStatement, x: float) -> None:
        em, count = self.workspace.theme.em, len(typeset.words.constraints)
        counted = f"subject to {pluralize(count, 'constraint')}"
        spare = bool(count) * (painter.fontMetrics().horizontalAdvance(counted) + 2 * GAP * em)
        room = self.width() - x - spare
        where = painter.fontMetrics().horizontalAdvance("where") + 3 * GAP * em
        options = [
            (shown, size * em)
            for shown in ((typeset.objective, *typeset.definitions), (typeset.objective,))
            for size in SIZES[bool(count) :]
        ]
        fitting = (
            (shown, size)
            for shown, size in options
            if size * sum(map(_width, shown)) + where * (len(shown) - 1) <= room
        )
        (objective, *definitions), size = next(fitting, options[-1])
        if _width(objective) * size > room:
            while objective and (_width(objective) + typeset.ellipsis.width) * size > room:
                objective = objective[:-1]
            objective += (typeset.ellipsis,)
        x = self._draw_pieces(painter, objective, x, size)
        for definition in definitions:
            x = self._write(painter, "where", x + 2 * GAP * em)
            x = self._draw_pieces(painter, definition, x, size)
        if count:
            self._draw_constraints(painter, typeset, x + 2 * GAP * em, size, counted)

    def _draw_constraints(
        self, painter: QPainter, typeset: TypesetStatement, x: float, size: float, counted: str
    ) -> None:
        """Draw as many constraints as fit, and count the rest."""
        gap, count = GAP * self.workspace.theme.em, len(typeset.words.constraints)
        advance = painter.fontMetrics().horizontalAdvance
        room = self.width() - x - advance("subject to") - gap
        ends = [
            *accumulate(_width(each) * size + advance(",") + gap for each in typeset.constraints)
        ]
        if len(ends) < count or ends[-1] > room:
            room -= advance(f"and {count} more")
        shown = typeset.constraints[: bisect(ends, room)]
        x = self._write(painter, "subject to" if shown else counted, x)
        for place, constraint in enumerate(shown, 1):
            x = self._draw_pieces(painter, constraint, x, size)
            x = self._write(painter, "," * (place < count), x)
        if 0 < len(shown) < count:
            self._write(painter, f"and {count - len(shown)} more", x)

    def _draw_pieces(self, painter: QPainter, pieces: Outlines, x: float, size: float) -> float:
        theme = self.workspace.theme
        for piece in pieces:
            fitted = min(size, BASELINE * theme.em / max(piece.ascent, 1))
            draw_outline(painter, piece, QPointF(x, BASELINE * theme.em), fitted, theme.ink)
            x += piece.width * fitted
        return x

    def _write(self, painter: QPainter, text: str, x: float) -> float:
        """Write on the first line, and return where the next thing goes."""
        em, metrics = self.workspace.theme.em, QFontMetricsF(painter.font())
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width() / 3)
        painter.drawText(QPointF(x, BASELINE * em), text)
        return x + metrics.horizontalAdvance(text) + GAP * em


def _width(pieces: Outlines) -> float:
    return sum(piece.width for piece in pieces)
