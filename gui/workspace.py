"""The current Scene, its results and the cursor, which every view observes."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace as replace_field
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from engine.arrays import Floats
from engine.data.datasets import preset_model
from engine.data.sample import Sample, choose_sample
from engine.data.table import Table
from engine.data.target import Undecided
from engine.errors import InputError
from engine.pictures.telling import Told, tell
from engine.pipeline import Results, prepare
from engine.progress import Progress
from engine.running.advice import penalty
from engine.running.driver import Run, drive
from engine.scene import Entry, Model, Scene, Source, Views
from engine.solvers.catalog import SOLVERS
from engine.solvers.solver import Unsuited
from engine.warming import warm
from engine.wording import status_words
from gui.explainer import Explainer
from gui.playback import Playback
from gui.theme import LIGHT, Theme
from gui.worker import Task, Worker

POLL_MS = 80
HAND_MS = 200
HEAD_START_STEPS, HEAD_START_SECONDS = 1_000, 0.012
"""Runs get this far, or this long, before they are shown, so that a path doesn't flicker."""
REST_SECONDS = 0.04
"""Then a steered run waits, as the hand will likely have moved on before it could end."""
QUICK_WORK = 100_000


class Workspace(QObject):
    changed = Signal()
    """There is a new Scene with its results, or a change was refused and the old one stands."""
    grew = Signal()
    """The runs have more steps, or have ended."""
    worked = Signal()
    """Work has begun, gone on or ended."""
    restyled = Signal()
    refused = Signal(object, object)
    """An InputError, and the Scene that led to it, if one did."""
    accepted = Signal()
    """The user has moved on from whatever was refused."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene
        """What was last asked for. The results catch up with it, or it falls back to theirs."""
        self.results: Results | None = None
        self.theme = LIGHT
        self.playback = Playback(self)
        self.workers: list[Worker] = []
        self.solving = Worker("solving", self)
        self.solving.failed.connect(self._fall_back)
        self.solving.idle.connect(self._poll)
        self.explainer = Explainer(self.playback, self.worker("explaining"), lambda: self.results)
        self._seen: object = None
        self._steering: Task | None = None
        """A job that is about to show its runs, which a newer Scene waits for."""
        self._hand = QTimer(self, interval=HAND_MS, singleShot=True)
        self._hand.timeout.connect(self.grew)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    def worker(self, name: str) -> Worker:
        """A thread for a view's own computations, which ends with the workspace."""
        worker = Worker(name, self)
        worker.failed.connect(lambda error: self.refused.emit(error, None))
        self.workers.append(worker)
        return worker

    def close(self) -> None:
        self._timer.stop()
        self._hand.stop()
        self.playback.pause()
        for worker in (self.solving, *self.workers):
            worker.cancel()
        for worker in (self.solving, *self.workers):
            worker.close()

    def row_of(self, run: Run) -> Floats:
        """A run's loss, gradient norm and x at the cursor, or at its end if that came sooner."""
        return run.trace.row(self.step_of(run))

    def step_of(self, run: Run) -> int:
        return min(self.playback.step, run.trace.last)

    def status_of(self, run: Run) -> str:
        if run.outcome:
            return status_words(run.outcome.status)
        return "running" if self.solving.task else "stopped"

    @property
    def is_steering(self) -> bool:
        """Whether a hand is moving the start or a slider, or was a moment ago."""
        return self._hand.isActive()

    @property
    def opening(self) -> bool:
        """Whether the table on show is not the one that was asked for."""
        return self.results is None or self.results.scene.source != self.scene.source

    def restyle(self, theme: Theme) -> None:
        if theme != self.theme:
            self.theme = theme
            self.restyled.emit()

    def open(self, source: Source, model: Model | None = None) -> None:
        """Read a table afresh. For another table the solvers stay, but not their settings."""
        scene = Scene(source, model or preset_model(source.name))
        if source.name == self.scene.source.name:
            scene = replace(scene, solvers=self.scene.solvers, stop=self.scene.stop)
        else:
            scene = replace(scene, solvers=tuple(Entry(each.name) for each in self.scene.solvers))
        self.accepted.emit()
        self.load(scene)

    def load(self, scene: Scene) -> None:
        self._solve(scene, before=None)

    def attempt(self, act: Callable[[], object]) -> None:
        """Act on what the user typed. If it won't do, say why and put the controls back."""
        try:
            act()
        except InputError as error:
            self.refused.emit(error, None)
            self.changed.emit()

    def change_views(self, **fields: Any) -> None:
        self.change(views=replace(self.scene.views, **fields))

    def change_stop(self, **fields: Any) -> None:
        self.change(stop=replace(self.scene.stop, **fields))

    def change_model(self, **fields: Any) -> None:
        self.adopt(self.scene.remodelled(**fields))

    def change(self, **fields: Any) -> None:
        self.adopt(replace(self.scene, **fields))

    def adopt(self, scene: Scene) -> None:
        """Go on to another Scene of this table. A change of views alone reruns nothing."""
        if self.opening or self.results is None:
            return  # the controls still speak of the table before
        if replace(scene, views=self.scene.views) != self.scene:
            self.accepted.emit()
            if self._steering and not self._steering.cancelled and _is_steered(self.scene, scene):
                self.scene = scene  # or a hand that kept moving would never see a path
            else:
                self._solve(scene, self.results)
        elif scene != self.scene:
            self.scene = scene
            self._show(self.results, scene.views)

    def stop(self) -> None:
        """Cancel the work under way. Runs keep the steps that they have taken."""
        self.solving.submit(lambda task: None)  # idle comes once the runs have really stopped
        if self.results:
            self.scene = self.results.scene
        self.changed.emit()

    def penalize(self) -> None:
        if self.results:
            self.change_model(**penalty(self.results.problem).model)

    def replace_unsuited(self, scene: Scene, error: Unsuited) -> None:
        """Go on to a Scene that was refused, with a solver in place of those that can't take it."""
        is_cornered = SOLVERS[error.instead].takes_corners and not SOLVERS[error.name].takes_corners
        kept = [
            entry
            for entry in scene.solvers
            if entry.name != error.name and (SOLVERS[entry.name].takes_corners or not is_cornered)
        ]
        kept = [Entry(error.instead)] * all(entry.name != error.instead for entry in kept) + kept
        self.accepted.emit()
        self._solve(replace(scene, solvers=tuple(kept)), self.results)

    def focus_next(self) -> None:
        if self.results:
            self.change_views(focus=(self.results.focus_place + 1) % len(self.results.runs))

    def resume(self) -> None:
        self._solve(self.scene, self.results)

    def _solve(self, scene: Scene, before: Results | None) -> None:
        step, is_steered = self.playback.step, bool(before and _is_steered(before.scene, scene))

        def job(task: Task) -> None:
            if before and before.scene.solvers != scene.solvers:
                warm(before.problem.sample.family.name, _solver_names(scene), task.progress)
            results = prepare(scene, before, task.progress, partial(_choose, scene, task.progress))
            problem = results.problem  # these are too slow for the window's thread
            _ = problem.condition_number, problem.notes, problem.bowl.curvatures
            _give_a_head_start(results.runs)
            told = _tell_if_quick(results, step) if is_steered else None
            task.post(partial(self._receive, scene, before is None, told), results)
            rest = time.perf_counter() + REST_SECONDS * (is_steered and not results.finished)
            while time.perf_counter() < rest and not task.cancelled:
                time.sleep(0.001)
            drive(results.runs, task.progress)

        self.scene = scene
        self.solving.submit(job)
        self._steering = self.solving.task if is_steered else None
        if is_steered:
            self._hand.start()
        self._timer.start()
        self.worked.emit()

    def _receive(
        self, asked: Scene, is_new_table: bool, told: Told | None, results: Results
    ) -> None:
        wanted, self._steering = self.scene, None
        if replace(asked, views=wanted.views) == wanted:
            self.scene = replace(results.scene, views=wanted.views)
        else:
            self._solve(wanted, results)
        if is_new_table:
            self.playback.go_to(0)
        self.explainer.told = told or self.explainer.told
        self._show(results, wanted.views)

    def _show(self, results: Results, views: Views) -> None:
        self.results = replace_field(results, scene=replace(results.scene, views=views))
        self._seen = self._progress_made()
        self.explainer.follow()
        self.changed.emit()
        self._extend_playback()
        self.worked.emit()

    def _fall_back(self, error: InputError) -> None:
        """Keep what was on show, and let its runs go on. With nothing, open the penguins."""
        failed, results, self._steering = self.scene, self.results, None
        penguins = Scene(Source("penguins"), preset_model("penguins"))
        if results is None and failed != penguins:
            self.load(penguins)
        elif results and results.scene != failed:
            self._solve(results.scene, results)
        self.refused.emit(error, failed)

    def _poll(self) -> None:
        if self.solving.task is None:
            self._timer.stop()
        if (seen := self._progress_made()) != self._seen:
            self._seen = seen
            self.grew.emit()
            self._extend_playback()
        self.worked.emit()

    def _progress_made(self) -> object:
        if not (results := self.results):
            return None
        runs = [(run, run.trace.last, run.outcome) for run in results.runs]
        return runs, results.finished or self.solving.task is None

    def _extend_playback(self) -> None:
        assert self.results
        self.playback.extend(self.results.last, self.results.finished or not self.solving.task)


def _is_steered(before: Scene, after: Scene) -> bool:
    """Whether only the start or some settings differ."""
    rest = replace(after, start=before.start, solvers=before.solvers, views=before.views)
    return rest == before and _solver_names(before) == _solver_names(after)


def _give_a_head_start(runs: Sequence[Run]) -> None:
    deadline = time.perf_counter() + HEAD_START_SECONDS
    while time.perf_counter() < deadline and (
        behind := [run for run in runs if not run.outcome and run.trace.last < HEAD_START_STEPS]
    ):
        for run in behind:
            run.advance()


def _tell_if_quick(results: Results, step: int) -> Told | None:
    """So that a steered path and its step appear in one frame."""
    run = results.focus
    if run.trace.last == 0 or run.problem.objective.work > QUICK_WORK:
        return None
    return tell(run, min(step, run.trace.last - 1))


def _solver_names(scene: Scene) -> list[str]:
    return [entry.name for entry in scene.solvers]


def _choose(scene: Scene, progress: Progress, table: Table, model: Model) -> Sample:
    """Where the command line would ask what is meant, the window shows the likeliest."""
    try:
        sample = choose_sample(table, model)
    except Undecided as undecided:
        sample = replace_field(choose_sample(table, undecided.likeliest), guessed=True)
    warm(sample.family.name, _solver_names(scene), progress)
    return sample
