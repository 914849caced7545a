"""This module lays out the rates view: two plots, over a table of the rates in words."""

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout

from engine.scene.pipeline import Results
from engine.viewmodels.rates import Errors, errors_of
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, column, label, row, with_tooltip
from gui.toolkit.widgets.card import Card
from gui.views.rates.plots import ErrorPlot, Measured, RatioPlot
from gui.views.readouts.solver_table import SolverTable, TableColumn, TableRow

COLUMNS = (
    TableColumn(
        "observed rate",
        8,
        "How the distance to the minimum fell in the run’s tail. ×0.9 means that each step leaves "
        "0.9 of it, and so about 0.81 of the optimality gap",
        is_text=True,
    ),
    TableColumn(
        "in theory",
        18,
        "A bound holds at every step. One proved in the H-norm, √(eᵀHe), gains a factor √κ in the "
        "2-norm that is drawn. An asymptotic rate holds only in the limit, near the minimum",
        is_text=True,
    ),
)
NO_LIMIT = "No run approaches a known minimum, so there is no error to measure."
MAX_RATIOS = 4
"""With more runs than this, only the ratios of the one in focus are drawn."""
LEAST_AREA = 380
"""A view of fewer square ems than this has the errors alone."""
LEAST_PLOT = 9
"""A plot needs this many ems of height, and the table gives way to that."""


class RatesView(Panel):
    """A RatesView shows how fast each run approaches its minimum, beside what theory says."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace, self._worker = workspace, CoalescingWorker(workspace.worker("rates"))
        self._computed: tuple[Results, list[Errors | None]] | None = None
        self.errors = ErrorPlot(workspace, "Distance to the minimum")
        self.ratios = RatioPlot(workspace, "Ratio of successive errors")
        self.plots = self.errors, self.ratios
        self.remark, self.table = label(wrap=True), SolverTable()
        self.table.setAccessibleName("The rates")
        self.table.chosen.connect(lambda place: workspace.change_views(focus=place))
        self._both = row((self.errors, 6), (self.ratios, 5))
        self.setLayout(column((self._both, 1), self.remark, self.table))
        with_tooltip(self.remark, "The rate", ". ".join(each.tip for each in COLUMNS))
        self.card = Card("Rates of convergence", self)
        for signal in (workspace.changed, workspace.runs_advanced, workspace.restyled):
            signal.connect(self._follow)
        workspace.playback.moved.connect(self._follow_cursor)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def _follow_cursor(self) -> None:
        if self._workspace.scene.views.hides_ahead:
            self._show()

    def _follow(self) -> None:
        if not ((results := self._workspace.results) and self.isVisible()):
            return
        self._worker.request(
            [(run, run.trace.last, run.outcome) for run in results.runs],
            lambda task: task.post(self._receive, (results, [*map(errors_of, results.runs)])),
        )
        if self._computed and self._computed[0].runs == results.runs:
            self._receive((results, self._computed[1]))

    def _receive(self, computed: tuple[Results, list[Errors | None]]) -> None:
        self._computed = computed
        self._show()

    def _show(self) -> None:
        if not (self._computed and self.isVisible()):
            return
        (results, found), theme = self._computed, self._workspace.theme
        badges, focus = theme.badges(results.scene.solvers), results.focus_place
        is_hidden, runs, rows = self._workspace.scene.views.hides_ahead, [], []
        for place, (errors, badge) in enumerate(zip(found, badges, strict=True)):
            title, brief = results.labels[place], results.brief_labels[place]
            cells = "no minimum in sight", "no rate is claimed"
            if errors:
                runs.append(Measured(errors, brief, badge, place == focus))
                cells = errors.observed_words, errors.theory_words
            cells = "hidden" if is_hidden else cells[0], cells[1]
            rows.append(TableRow(title, badge, cells, place == focus, brief))
        self._arrange(rows, has_plots=bool(runs))
        if runs:
            letter = "β" if "beta" in results.problem.vocabulary.point else "x"
            focused = [each for each in runs if each.is_focus] * (len(runs) > MAX_RATIOS)
            self.errors.show_runs(runs, letter)
            self.ratios.show_runs(focused or runs, letter)

    def _arrange(self, rows: list[TableRow], has_plots: bool) -> None:
        """Put the plots side by side or one above the other. Short of room, describe one run."""
        theme = self._workspace.theme
        width, height = self.width() / theme.em, self.height() / theme.em
        is_wide = width > 1.25 * height
        direction = QBoxLayout.Direction
        self._both.setDirection(direction.LeftToRight if is_wide else direction.TopToBottom)
        self.table.make_room(theme, len(rows))
        self.table.show_rows(COLUMNS, rows)
        self.table.resize(self.width(), self.table.height())
        has_room = height - 1.4 * (len(rows) + 1) >= LEAST_PLOT * (1 if is_wide else 2)
        is_listed = len(rows) > 1 and has_room and self.table.is_whole
        ((_, _, (observed, theory), _, title),) = (each for each in rows if each.is_chosen)
        words = f"{title}. " * (len(rows) > 1) + f"Observed: {observed}.\nIn theory, {theory}."
        self.remark.setText(words if has_plots else NO_LIMIT)
        self.remark.setVisible(not (is_listed and has_plots))
        self.table.setVisible(is_listed and has_plots)
        self.errors.setVisible(has_plots)
        self.ratios.setVisible(has_plots and width * height >= LEAST_AREA)
