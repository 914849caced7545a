"""This module shows the race as a table, with a row for each run."""

from PySide6.QtGui import QShowEvent

from engine.running.run import Run
from engine.scene.pipeline import Results
from engine.viewmodels.race import RaceRow, race_row
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, column
from gui.views.readouts.solver_table import SolverTable, TableColumn, TableRow

COLUMNS = (
    TableColumn("status", 6.2, "How the run ended", is_text=True),
    TableColumn("steps", 4.4, "The updates made"),
    TableColumn(
        "evaluations",
        5.4,
        "Of the loss, with or without its gradient, and of the Hessian. "
        "A minibatch is a share of one",
        spare=1,
    ),
    TableColumn("time", 4.0, "The time spent computing, on this machine", spare=3),
    TableColumn("final gap", 4.4, "The optimality gap |f − f*|. With <, it is lost in rounding"),
    TableColumn(
        "rate of the gap",
        9.0,
        "How the optimality gap fell in the run’s tail. With ×0.9, a step leaves 0.9 of it",
        is_text=True,
    ),
    TableColumn(
        "in theory",
        9.0,
        "How the optimality gap should fall near the optimum. ≤ marks a worst case",
        is_text=True,
        spare=2,
    ),
)
AT_THE_CURSOR = tuple(
    each._replace(heading="gap") if each.heading == "final gap" else each for each in COLUMNS
)


class RacePanel(Panel):
    """A RacePanel compares the runs at their ends, or at the cursor while the rest is hidden."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace = workspace
        self._rows: dict[tuple[Run, int], RaceRow] = {}
        self._is_stale = False
        self._worker = workspace.worker("race")
        self._worker.idle.connect(self._catch_up)
        self.table = SolverTable()
        self.table.setAccessibleName("The race")
        self.table.chosen.connect(lambda place: workspace.change_views(focus=place))
        self.setLayout(column(self.table))
        for signal in (workspace.changed, workspace.runs_advanced, workspace.restyled):
            signal.connect(self._follow)
        workspace.playback.moved.connect(self._follow_cursor)
        self._make_room()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _make_room(self) -> None:
        self.table.make_room(self._workspace.theme, len(self._workspace.scene.solvers))

    def _follow_cursor(self) -> None:
        if self._workspace.scene.views.hides_ahead:
            self._follow()

    def _follow(self) -> None:
        if self.isVisible():
            self._make_room()
            self._is_stale = True
            self._catch_up()

    def _catch_up(self) -> None:
        """Compute the rows. Work under way is left to finish, or a drag would show nothing."""
        results, known = self._workspace.results, self._rows
        if not (results and self._is_stale and self.isVisible()):
            return
        if results.scene.views.hides_ahead and self.table.columns is COLUMNS:
            self.table.show_rows(AT_THE_CURSOR, [])
        if self._worker.task:
            return
        self._is_stale, hides = False, results.scene.views.hides_ahead
        wanted = [
            (run, self._workspace.step_of(run) if hides else run.trace.last) for run in results.runs
        ]
        self._worker.compute(
            lambda: {each: known.get(each) or race_row(*each) for each in wanted},
            lambda race_rows: self._show(results, race_rows),
        )

    def _show(self, results: Results, race_rows: dict[tuple[Run, int], RaceRow]) -> None:
        workspace, hides = self._workspace, results.scene.views.hides_ahead
        self._rows = {key: each for key, each in race_rows.items() if key[0].outcome}
        if hides != workspace.scene.views.hides_ahead:
            return
        badges, rows = workspace.theme.badges(results.scene.solvers), []
        for run, label, brief, badge, each in zip(
            results.runs,
            results.labels,
            results.brief_labels,
            badges,
            race_rows.values(),
            strict=True,
        ):
            is_over = run.outcome and each.steps == run.trace.last
            status = "under way" if hides and not is_over else workspace.status_of(run)
            rows.append(TableRow(label, badge, (status, *each.cells), run is results.focus, brief))
        self.table.show_rows(AT_THE_CURSOR if hides else COLUMNS, rows)
