"""The current Scene, its results and the cursor, which every view observes."""

import math
from collections.abc import Callable
from dataclasses import replace as replace_field
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.formatting import status_words
from engine.core.solver import UnsuitableSolver
from engine.lessons.sliders import exposable
from engine.problems.catalog import spec_for_table
from engine.problems.spec import ProblemSpec
from engine.problems.tabular.model import Model
from engine.problems.tabular.remedies import l2_remedy
from engine.running.run import Run, drive
from engine.scene.changes import remodelled, with_other_problem, without_unsuited
from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from engine.scene.views import PageName
from engine.tables.source import Source
from engine.viewmodels.landscape.step_explanation import StepExplanation
from gui.state.explainer import Explainer
from gui.state.playback import Playback
from gui.state.prefetch import Prefetcher
from gui.state.solving import explain_if_quick, is_steered, start_runs, try_start_runs
from gui.state.worker import Task, Worker
from gui.toolkit.theme import LIGHT, Theme

Edit = Callable[[Scene], Scene]
"""An Edit returns a Scene with its problem edited. Applying it twice changes nothing more."""

POLL_MS = 80
STEERING_MS = 200
STEERING_DELAY_SECONDS = 0.04
"""A steered run waits this long before it goes on, as the next drag will likely cancel it."""


class Workspace(QObject):
    """A Workspace holds the current Scene, its results and the cursor, for every view to observe.

    Views and forms never call one another. They read the workspace, redraw when it emits a signal,
    and request changes with `change`, `change_views` or `edit_problem`. A request returns at once:
    it is solved on a background thread, and then `changed` is emitted, or `refused` if it failed.

    Parameters
    ----------
    scene : Scene
        The first Scene. Nothing is solved until `load` or `go_to` is called.

    Attributes
    ----------
    scene : Scene
        The last Scene requested, which may be ahead of ``results.scene``.
    results : Results or None
        The problem and the runs to draw. It is None until the first Scene is ready.
    playback : Playback
        The cursor. It emits ``moved`` when the step changes.
    theme : Theme
        The colours and the type size. `restyled` is emitted when it changes.

    Examples
    --------
    A read-out that shows the step that the focused run has reached:

    >>> class StepLabel(QLabel):
    ...     def __init__(self, workspace):
    ...         super().__init__()
    ...         self.workspace = workspace
    ...         workspace.changed.connect(self.refresh)
    ...         workspace.playback.moved.connect(self.refresh)
    ...
    ...     def refresh(self):
    ...         if results := self.workspace.results:
    ...             self.setText(f"Step {self.workspace.step_of(results.focus)}")
    """

    playback_type = Playback

    changed = Signal()
    """Emitted when there are new results, or a change was refused and the old ones stand."""
    scene_requested = Signal(object)
    """Emitted with each Scene that the user asks for, before its guesses are filled in."""
    runs_advanced = Signal()
    """Emitted when the runs have more steps, or have ended."""
    activity_changed = Signal()
    """Emitted when solving begins, makes progress or ends."""
    restyled = Signal()
    closing = Signal()
    closed = Signal()
    """Emitted once the worker threads have ended."""
    refused = Signal(object, object)
    """Emitted with an InputError, and the Scene that led to it or None."""
    accepted = Signal()
    """Emitted when the last error no longer applies, so that its message can go."""
    replaced = Signal()
    """Emitted when another scene or problem is opened, so that forms drop their drafts."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene
        """This is the last Scene requested. If solving it fails, it reverts to the results'."""
        self.results: Results | None = None
        self.theme = LIGHT
        self.playback = self.playback_type(self)
        self.workers: list[Worker] = []
        self.solving = Worker("solver", self)
        self.solving.failed.connect(self._revert)
        self.solving.idle.connect(self._poll)
        self.explainer = Explainer(self.playback, self.worker("explainer"), lambda: self.results)
        self.prefetcher = Prefetcher(self.worker("prefetch"))
        self.edit_error: InputError | None = None
        """This error says why the last edit of the problem was refused, if it was."""
        self._edit: Edit | None = None
        """A refused edit is kept here, and tried again with each change of the set-up."""
        self._solved_set_up: Scene | None = None
        """The results were requested with this set-up, which may lack their guesses."""
        self._pending_step: float | None = None
        """The cursor goes to this step once the requested Scene is ready."""
        self._step_before_results: int | None = None
        self._last_progress: object = None
        self._steering_task: Task | None = None
        """A newer steered Scene waits for this task, which is about to show its runs."""
        self._steering_timer = QTimer(self, interval=STEERING_MS, singleShot=True)
        self._steering_timer.timeout.connect(self.runs_advanced)
        self._poll_timer = QTimer(self, interval=POLL_MS)
        self._poll_timer.timeout.connect(self._poll)

    def worker(self, name: str) -> Worker:
        """Return a new worker thread for a view's computations. It ends with the workspace."""
        worker = Worker(name, self)
        worker.failed.connect(lambda error: self.refused.emit(error, None))
        self.workers.append(worker)
        return worker

    def close(self) -> None:
        self.closing.emit()
        self._poll_timer.stop()
        self._steering_timer.stop()
        self.playback.pause()
        for worker in (self.solving, *self.workers):
            worker.cancel()
        for worker in (self.solving, *self.workers):
            worker.close()
        self.closed.emit()

    def row_of(self, run: Run) -> Floats:
        """Return a run's loss, gradient norm and x at the cursor, or at its end if sooner."""
        return run.trace.row(self.step_of(run))

    def step_of(self, run: Run) -> int:
        """Return the cursor's step, or the run's last step if it ended sooner."""
        return min(self.playback.step, run.trace.last)

    def status_of(self, run: Run) -> str:
        if run.outcome:
            return status_words(run.outcome.status)
        return "running" if self.solving.task else "stopped"

    @property
    def fitted(self) -> Results | None:
        """Return the results if they are a table's, for views that need the capability `TABLE`."""
        return self.results if self.results and self.results.scene.problem.table else None

    @property
    def is_steering(self) -> bool:
        """Return whether the user is dragging the start or a slider, or was a moment ago."""
        return self._steering_timer.isActive()

    @property
    def is_loading(self) -> bool:
        """Return whether another problem or scene has been requested, and is not yet shown."""
        return self._pending_step is not None

    @property
    def opening(self) -> bool:
        """Return whether the table or the kind of problem shown differs from the requested one."""
        requested, shown = self.scene.problem, self.results and self.results.scene.problem
        return not shown or (shown.kind, shown.table) != (requested.kind, requested.table)

    def has_results_for(self, scene: Scene) -> bool:
        """Return whether the results are of this Scene's set-up, and no other is being solved."""
        if self.results is None or self.results.scene.set_up != self.scene.set_up:
            return False
        return scene.set_up in (self._solved_set_up, self.scene.set_up)

    def restyle(self, theme: Theme) -> None:
        if theme != self.theme:
            self.theme = theme
            self.restyled.emit()

    def open(self, source: Source, model: Model | None = None) -> None:
        self.open_problem(spec_for_table(source, model))

    def open_problem(self, spec: ProblemSpec) -> None:
        """Show another problem. If it has a table, that is read afresh."""
        self.scene_requested.emit(scene := with_other_problem(self.scene, spec))
        if spec.table:
            self.accepted.emit()
            self.prefetcher.clear()
            self.load(scene, math.inf if scene.views.page == "results" else 0)
        else:
            self.go_to(scene, 0)

    def edit_problem(self, edit: Edit) -> None:
        """Apply what the user has typed into the problem's form."""
        self._edit, self.edit_error = edit, None
        self.request_scene(edit(self.scene))

    def forget_edit(self) -> None:
        """Discard the last edit of the problem, and its error."""
        if self.edit_error:
            self.accepted.emit()
        self._edit = self.edit_error = None

    def move_slider(self, name: str, value: float) -> None:
        """Set any number that can be a slider, by the name that a lesson gives it."""
        if self.results and (slider := exposable(self.results).get(name)):
            self.request_scene(slider.moved(self.scene, self.results, value))

    def load(self, scene: Scene, step: float | None = 0) -> None:
        """Solve a Scene from scratch, reusing neither the table nor any run."""
        self._start_loading(step)
        self._solve(scene, before=None)

    def go_to(self, scene: Scene, step: float | None) -> None:
        """Show any Scene, reusing what is computed, and move the cursor unless `step` is None."""
        self.accepted.emit()
        self._start_loading(step)
        if self.has_results_for(scene):
            assert self.results
            self._activate(scene, self.results)
        elif ready := self.prefetcher.get(scene):
            self.solving.submit(lambda task: drive(ready.runs, task.progress))
            self._poll_timer.start()
            self._solved_set_up = scene.set_up
            self._activate(scene, ready)
        else:
            self._solve(scene, self.results)

    def attempt(self, act: Callable[[], object]) -> None:
        """Call `act`. If it raises an InputError, report that and restore the controls."""
        try:
            act()
        except InputError as error:
            self.refused.emit(error, None)
            self.changed.emit()

    def change_views(self, **fields: Any) -> None:
        self.change(views=self.scene.views.changed(**fields))

    def change_stop(self, **fields: Any) -> None:
        self.change(stop=replace(self.scene.stop, **fields))

    def change_model(self, **fields: Any) -> None:
        if self.scene.table_name:  # or a problem with no table is on its way
            self.request_scene(remodelled(self.scene, **fields))

    def change(self, **fields: Any) -> None:
        """Request the current Scene with these fields replaced."""
        self.request_scene(replace(self.scene, **fields))

    def request_scene(self, scene: Scene) -> None:
        """Request an edited Scene of the open problem. A change of views alone reruns nothing."""
        if self.opening or self.results is None:
            return  # the controls still show the previous problem
        if scene == self.scene:
            return
        self.scene_requested.emit(scene)
        self._turn_page(self.scene.views.page, scene.views.page)
        if scene.set_up == self.scene.set_up:
            self.scene = scene
            self._show(self.results)
            return
        self.accepted.emit()
        if (task := self._steering_task) and not task.cancelled and is_steered(self.scene, scene):
            self.scene = scene  # or a continuous drag would cancel every run before it is drawn
        else:
            self._solve(scene, self.results)

    def _turn_page(self, old: PageName, new: PageName) -> None:
        """Open Results at the last step. Leaving it there returns to the step that was on show."""
        if new == "results" != old:
            self._step_before_results = None if self.playback.is_at_the_end else self.playback.step
            self.playback.go_to(math.inf)
        elif old == "results" != new:
            step, self._step_before_results = self._step_before_results, None
            if step is not None and self.playback.is_at_the_end:
                self.playback.go_to(step)

    def stop(self) -> None:
        """Cancel the work under way. Runs keep the steps that they have taken."""
        self.solving.submit(lambda task: None)  # idle comes once the runs have really stopped
        if self.results and self.scene != self.results.scene:
            self.scene, self._pending_step = self.results.scene, None
            self.scene_requested.emit(self.scene)
        self.changed.emit()

    def penalize(self) -> None:
        if self.fitted:
            self.change_model(**l2_remedy(self.fitted.fit).problem)

    def replace_unsuited(self, scene: Scene, error: UnsuitableSolver) -> None:
        """Request a refused Scene again, with a suitable solver in place of the unsuitable one."""
        self.scene_requested.emit(scene := without_unsuited(scene, error))
        self.go_to(scene, None)

    def focus_next(self) -> None:
        if self.results:
            self.change_views(focus=(self.results.focus_place + 1) % len(self.results.runs))

    def resume(self) -> None:
        self._solve(self.scene, self.results)

    def _start_loading(self, step: float | None) -> None:
        self._pending_step, self._step_before_results = step, None
        self.forget_edit()
        self.replaced.emit()

    def _solve(self, scene: Scene, before: Results | None, retry: bool = True) -> None:
        """Solve a Scene in the background, with the refused edit applied if that now works."""
        step = self.playback.step
        edited = self._edit(scene) if retry and self._edit and self.edit_error else None
        steered = before is not None and not self.is_loading and is_steered(before.scene, scene)

        def job(task: Task) -> None:
            if edited and (ready := try_start_runs(edited, before, task.progress)):
                task.post(partial(self._receive_edited, edited), ready)
                drive(ready.runs, task.progress)
                return
            results = start_runs(scene, before, task.progress)
            explanation = explain_if_quick(results, step) if steered else None
            task.post(partial(self._receive, scene, explanation), results)
            task.wait(STEERING_DELAY_SECONDS * (steered and not results.finished))
            drive(results.runs, task.progress)

        self.scene = scene
        self.solving.submit(job)
        self._steering_task = self.solving.task if steered else None
        if steered:
            self._steering_timer.start()
        self._poll_timer.start()
        self.activity_changed.emit()

    def _receive_edited(self, edited: Scene, results: Results) -> None:
        self.scene_requested.emit(scene := self._edit(self.scene) if self._edit else self.scene)
        self.scene = scene
        self.forget_edit()
        self._receive(edited, None, results)

    def _receive(self, scene: Scene, explanation: StepExplanation | None, results: Results) -> None:
        self._steering_task, self._solved_set_up = None, scene.set_up
        if explanation:
            self.explainer.set_explanation(explanation)
        if scene.set_up == self.scene.set_up:
            self._activate(self.scene, results)
        else:
            self._solve(self.scene, results)
            self._show(results)

    def _activate(self, scene: Scene, results: Results) -> None:
        step, self._pending_step = self._pending_step, None
        self.scene = results.scene.shown_as(scene)
        if step is not None:
            self.playback.go_to(step, quietly=True)
            self.explainer.reset()
        self._show(results)

    def _show(self, results: Results) -> None:
        self.results = replace_field(results, scene=results.scene.shown_as(self.scene))
        self._last_progress = self._progress()
        self.explainer.follow()
        self.changed.emit()
        self._extend_playback()
        self.activity_changed.emit()

    def _revert(self, error: InputError) -> None:
        """Return to the last good Scene after an error, or to the penguins if there is none."""
        failed, results, self._steering_task = self.scene, self.results, None
        self._pending_step = None
        if (edit := self._edit) and results and not self.opening:
            shown = results.scene
            if edit(failed) == failed and edit(shown) != shown:
                self.edit_error = error
        penguins = Scene(spec_for_table(Source("penguins")))
        if results is None and failed != penguins:
            self.load(penguins)
        elif results and results.scene != failed:
            self._solve(results.scene, results, retry=False)
        self.refused.emit(error, failed)

    def _poll(self) -> None:
        if self.solving.task is None:
            self._poll_timer.stop()
        if (progress := self._progress()) != self._last_progress:
            self._last_progress = progress
            self.runs_advanced.emit()
            self._extend_playback()
        self.activity_changed.emit()

    def _progress(self) -> object:
        if not (results := self.results):
            return None
        runs = [(run, run.trace.last, run.outcome) for run in results.runs]
        return runs, results.finished or self.solving.task is None

    def _extend_playback(self) -> None:
        assert self.results
        self.playback.extend(self.results.last, self.results.finished or not self.solving.task)
