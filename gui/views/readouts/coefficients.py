"""This module shows each solver's coefficients at the cursor, beside the optimum."""

import numpy as np
from PySide6.QtGui import QShowEvent

from engine.common.arrays import Floats
from engine.common.formatting import denoised
from engine.core.problem import Problem
from engine.running.run import Run
from engine.running.stepper import LOSS, X
from engine.viewmodels.evaluation.coefficients import (
    IN_TABLE_UNITS,
    Coefficients,
    best_coefficients,
    coefficients_at,
    scaled_title,
    shown_loss,
)
from engine.viewmodels.evaluation.glossary import GLOSSARY
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, column, with_tooltip
from gui.views.readouts.term_table import Series, TermTable


class CoefficientsView(Panel):
    """A CoefficientsView lists each run's parameters at the cursor, beside the optimum."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace = workspace
        self._best: list[Series] = []
        self.table = TermTable()
        self.setLayout(column(self.table))
        workspace.changed.connect(self._follow)
        workspace.restyled.connect(self._follow)
        workspace.playback.moved.connect(self._show_step)
        self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()

    def terms_in_view(self) -> tuple[int, int]:
        """Return how many of the terms can be seen, and how many there are."""
        return self.table.rows_in_view - 1, len(self.table.headings) - 1

    def _follow(self) -> None:
        if self.isVisible():
            self._lay_out()

    def _lay_out(self) -> None:
        results, theme = self._workspace.results, self._workspace.theme
        if not results:
            return
        problem, reference = results.problem, results.problem.reference
        is_unknown = reference.minimum == "unknown"
        title = "Optimum" if reference.exists or is_unknown else "Limit"
        best = best_coefficients(problem)
        best = Coefficients(
            *(np.where(problem.infinite & np.isnan(each), np.inf, each) for each in best)
        )
        least = np.nan if is_unknown else reference.loss
        self._best = _series(problem, title, theme.ink, least, best, is_minor=True)
        names = [problem.label(name) for name in problem.all_names]
        if problem.solver_units:
            names = [f"{problem.symbol(j)}  {name}" for j, name in enumerate(names)]
        units = (
            f"{each.capitalize()}: {GLOSSARY[each].lower()}."
            for each in (scaled_title(problem), IN_TABLE_UNITS)
            if each
        )
        tip = " ".join(units) if problem.solver_units else ""
        with_tooltip(self.table, "Each solver at the cursor", tip)
        self._show_step()
        self.table.lay_out(
            theme, [problem.loss_title if problem.solver_units else problem.vocabulary.loss, *names]
        )

    def _show_step(self) -> None:
        workspace, results = self._workspace, self._workspace.results
        if not (results and self._best) or not self.isVisibleTo(self.window()):
            return
        problem, lines = results.problem, []
        badges = workspace.theme.badges(results.scene.solvers)
        for run, name, badge in zip(results.runs, results.labels, badges, strict=True):
            row, is_minor = workspace.row_of(run), run is not results.focus
            values = coefficients_at(problem, self._iterate(run, row[X:]))
            lines += _series(problem, name, badge.colour, row[LOSS], values, is_minor)
        self.table.show_lines([*lines, *self._best], f"Step {workspace.playback.step:,}")

    def _iterate(self, run: Run, x: Floats) -> Floats:
        """Return x, with 0 where its step cancelled all but rounding. Playing skips that check."""
        step = self._workspace.step_of(run)
        if not step or self._workspace.playback.rate:
            return x
        with np.errstate(all="ignore"):
            return denoised(x, np.abs(run.trace.row(step - 1)[X:]))


def _series(
    problem: Problem, title: str, colour: str, loss: float, values: Coefficients, is_minor: bool
) -> list[Series]:
    """Return a point's columns: in the solver's units if those differ, and in the user's."""
    units = IN_TABLE_UNITS if problem.solver_units else ""
    loss = shown_loss(problem, loss)
    table = Series(title, colour, units, [loss, *values.table.tolist()])
    if not (scaled := scaled_title(problem)):
        return [table]
    return [Series(title, colour, scaled, [loss, *values.scaled.tolist()], is_minor), table]
