"""This module lists the iterates of the run in focus, a page at a time, around the cursor."""

import time
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt

from engine.core.worksheet import Line, Worksheet
from engine.scene.pipeline import Results
from engine.scene.view_settings import IterateSettings
from engine.viewmodels.iterates import Iterates
from gui.state.worker import Task
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import button
from gui.toolkit.widgets.export_mode import is_on_a_slide
from gui.views.step.worksheet_view import WorksheetView

PATIENCE_SECONDS = 0.1
"""A page that takes longer is shown line by line, and a newer request may cut it short."""
MAX_COPIED_STEPS, MAX_COPIED_CELLS, MAX_COPIED_WORK = 10_001, 500_000, 2_000_000_000


class IteratesView(WorksheetView):
    """An IteratesView has a line for each step. A click on one moves the cursor there."""

    def __init__(self, workspace: Workspace) -> None:
        tips = {
            "solver": ("Standardized", "The numbers that the solver works with"),
            "table": ("Table’s units", "Undo the scaling, as Coefficients does"),
        }
        self.unit_buttons = {
            units: button(title, partial(self._choose, units), "mode", tip)
            for units, (title, tip) in tips.items()
        }
        tip = "Copy the steps with all their digits, for a spreadsheet"
        super().__init__(workspace, "Iterates", tip, *self.unit_buttons.values())
        self._iterates: Iterates | None = None
        self._source: object = None
        self._followed: object = None
        self._wanted = range(0)
        self._known: dict[int, Line] = {}
        """The lines of the last page, which the next is likely to share."""
        for each in self.unit_buttons.values():
            each.setCheckable(True)
        self.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.table.clicked.connect(workspace.playback.go_to)
        self.table.scrolled.connect(self.follow)

    def request(self, results: Results) -> None:
        run, units = results.focus, results.scene.views[IterateSettings].units
        if (run, units) != self._source or self._iterates is None:
            self._source, self._known = (run, units), {}
            self._iterates = Iterates(run, units == "table")
            self.unit_buttons["solver"].setText(run.problem.solver_units.split(" ")[0].capitalize())
        for name, each in self.unit_buttons.items():
            each.setChecked(name == units)
            each.setHidden(run.problem.unscaling is None or is_on_a_slide(self))
        step, count, room = self.workspace.step_of(run), self._count(results), self.table.capacity
        self.table.total, self.table.widest_label = count, f"{max(count, 100):,}"
        bar = self.table.verticalScrollBar()
        top = bar.value()
        if (run, step, room) != self._followed:  # keep the step after the cursor in view too
            self._followed, top = (run, step, room), min(max(top, step + 2 - room), step)
        top = max(min(top, count - room), 0)
        with QSignalBlocker(self.table):
            bar.setMaximum(max(count - room, 0))
            bar.setValue(top)
        self._wanted = steps = range(top, min(top + room, count))
        job = partial(self._fill, self._iterates, results.focus_label, steps, step)
        self.worker.request((self._iterates, results.focus_label, steps, step), job)

    def copy(self) -> None:
        """Copy every step or, of a long run, as many as is quick, from those in view on."""
        if not ((results := self.workspace.results) and (iterates := self._iterates)):
            return
        count, objective = self._count(results), results.problem.objective
        limits = MAX_COPIED_CELLS // objective.size, MAX_COPIED_WORK // objective.work
        most = max(min(MAX_COPIED_STEPS, *limits), len(self._wanted))
        first = max(min(self._wanted.start, count - most), 0)
        steps = range(first, min(first + most, count))
        what = f"steps {first:,} to {steps[-1]:,}" + "; export a CSV for all" * (most < count)

        def make(task: Task) -> Worksheet:
            lines = []
            for line in iterates.lines(steps, denoise=False):
                task.progress("", None)
                lines.append(line)
            return iterates.sheet("", lines)

        self.put_on_clipboard(make, iterates.units, what)

    def _choose(self, units: str) -> None:
        self.workspace.change_views(units=units)
        self.follow()  # a click on the chosen one would leave neither checked

    def _count(self, results: Results) -> int:
        run, is_secret = results.focus, results.scene.views.hides_ahead
        return 1 + (self.workspace.step_of(run) if is_secret else run.trace.last)

    def _fill(self, iterates: Iterates, label: str, steps: range, cursor: int, task: Task) -> None:
        """Work out a page in the background, beginning with the cursor's line."""
        known = self._known if iterates is self._iterates else {}
        lines = {step: known[step] for step in steps if step in known}
        began = time.perf_counter()

        def post() -> None:
            page = [lines.get(step) or Line(f"{step:,}", ()) for step in steps]
            show = partial(self._show, iterates, dict(lines), steps.start, cursor)
            task.post(show, iterates.sheet(label, page))

        for step in sorted(set(steps) - set(lines), key=lambda step: step != cursor):
            [lines[step]] = iterates.lines(range(step, step + 1))
            if time.perf_counter() - began > PATIENCE_SECONDS:
                task.progress("", None)
                post()
                if (iterates, steps) != (self._iterates, self._wanted):
                    return
        post()

    def _show(
        self,
        iterates: Iterates,
        lines: dict[int, Line],
        first: int,
        cursor: int,
        sheet: Worksheet,
    ) -> None:
        if iterates is self._iterates:
            self._known = lines
        self.table.first, self.table.marked = first, cursor
        self.receive(sheet)
        self.follow()  # the sheet's theme or its width may leave room for other lines
