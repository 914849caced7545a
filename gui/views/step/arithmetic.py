"""This module shows the arithmetic of the step at the cursor, row by row."""

from dataclasses import replace

from engine.core.worksheet import Worksheet
from engine.scene.pipeline import Results
from engine.scene.views import VIEWS
from engine.viewmodels.arithmetic import step_arithmetic
from engine.viewmodels.step_layout import MAX_SCALE
from gui.state.workspace import Workspace
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.export_mode import is_on_a_slide
from gui.views.step.worksheet_view import WorksheetView

MIN_SCALE = 0.85
"""Type shrinks this far if that lets every column be seen."""


class ArithmeticView(WorksheetView):
    """An ArithmeticView has each row's share of the gradient, their sum, and the update."""

    height_in_ems = 18.2

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Arithmetic", "Copy the table with all its digits")
        workspace.explainer.changed.connect(self.follow)

    def request(self, results: Results) -> None:
        if not VIEWS["arithmetic"].suits(results.problem):
            return
        run, with_update = results.focus, not self.workspace.explainer.is_hidden
        step = self.workspace.step_of(run)
        self.worker.request(
            (run, step, with_update, step < run.trace.last),
            lambda task: task.post(self.receive, step_arithmetic(run, step, with_update)),
        )

    def copy(self) -> None:
        if results := self.workspace.results:
            sheet = self.table.sheet
            self.put_on_clipboard(lambda _: sheet, results.problem.solver_units, "")

    def sheet_theme(self, sheet: Worksheet) -> Theme:
        """Return the theme with the size of type at which the sheet best fills the view."""
        theme, room = self.workspace.theme, self.table.maximumViewportSize()
        whole = self.table.size_of(sheet, theme)
        across, down = 0.98 * room.width() / whole.width(), room.height() / whole.height()
        if across < MIN_SCALE * theme.em:
            return theme
        most = MAX_SCALE if is_on_a_slide(self) else 1
        return replace(theme, em=int(min(across, max(down, theme.em), most * theme.em)))
