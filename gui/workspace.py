"""The current Scene, its results and the cursor, which every view observes."""

import time
from collections.abc import Callable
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
from engine.pipeline import Results, prepare
from engine.progress import Progress
from engine.running.advice import penalty
from engine.running.driver import Run, drive
from engine.scene import Entry, Model, Scene, Source, Views
from engine.warming import warm
from engine.wording import status_words
from gui.playback import Playback
from gui.theme import LIGHT, Theme
from gui.worker import Task, Worker

POLL_MS = 80
HEAD_START_SECONDS = 0.008
"""Runs get this long before they are shown, so that a path doesn't flicker as it is steered."""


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
        self._seen: object = None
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

    def resume(self) -> None:
        self._solve(self.scene, self.results)

    def _solve(self, scene: Scene, before: Results | None) -> None:
        def job(task: Task) -> None:
            if before and before.scene.solvers != scene.solvers:
                warm(before.problem.sample.family.name, _solver_names(scene), task.progress)
            results = prepare(scene, before, task.progress, partial(_choose, scene, task.progress))
            _ = results.problem.condition_number, results.problem.notes  # too slow for the window
            deadline = time.perf_counter() + HEAD_START_SECONDS
            while not results.finished and time.perf_counter() < deadline:
                for run in results.runs:
                    if not run.outcome:
                        run.advance()
            task.post(partial(self._receive, before is None), results)
            drive(results.runs, task.progress)

        self.scene = scene
        self.solving.submit(job)
        self._timer.start()
        self.worked.emit()

    def _receive(self, is_new_table: bool, results: Results) -> None:
        self.scene = replace(results.scene, views=self.scene.views)
        if is_new_table:
            self.playback.go_to(0)
        self._show(results, self.scene.views)

    def _show(self, results: Results, views: Views) -> None:
        self.results = replace_field(results, scene=replace(results.scene, views=views))
        self.changed.emit()
        self._poll()

    def _fall_back(self, error: InputError) -> None:
        """Keep what was on show, and let its runs go on. With nothing, open the penguins."""
        failed, results = self.scene, self.results
        penguins = Scene(Source("penguins"), preset_model("penguins"))
        if results is None and failed != penguins:
            self.load(penguins)
        elif results and results.scene != failed:
            self._solve(results.scene, results)
        self.refused.emit(error, failed)

    def _poll(self) -> None:
        if self.solving.task is None:
            self._timer.stop()
        results, idle = self.results, self.solving.task is None
        seen = results and ([(run, run.trace.last, run.outcome) for run in results.runs], idle)
        if results and seen != self._seen:
            self._seen = seen
            self.grew.emit()
            self.playback.extend(results.last, results.finished or idle)
        self.worked.emit()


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
