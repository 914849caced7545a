"""The driver: it owns step 0, the pace of a run, its cancellation and its outcome."""

import time
from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.problem import Problem
from engine.progress import Progress, quietly
from engine.running.loops import Checkpoint, Stepper, X
from engine.running.outcome import Outcome, conclude
from engine.running.stopping import GOING, OUT_OF_STEPS, limits_for, most_steps
from engine.running.trace import Trace
from engine.scene import Entry, Stop
from engine.solvers.catalog import solver_named
from engine.solvers.settings import Settings

CHUNK_SECONDS = 0.004
"""The time between checkpoints, which is also the most that looking at a step can cost."""


class Run:
    """One solver on one problem. It begins at step 0, and `advance` takes it on."""

    def __init__(self, problem: Problem, entry: Entry, start: Floats, stop: Stop) -> None:
        self.problem, self.entry, self.start, self.stop = problem, entry, start, stop
        self.solver = solver = solver_named(entry.name)
        self.defaults = solver.defaults(problem.objective)
        self.settings: Settings = self.defaults | solver.chosen(entry)
        self.most_steps = most_steps(stop, problem)
        self.outcome: Outcome | None = None

        point = problem.objective.at(start)
        if not np.isfinite([point.loss, *point.gradient]).all():
            raise InputError("The loss at this start is too large to compute. Start nearer to 0.")
        limits = limits_for(stop, problem, point.loss)
        self._stepper = Stepper(solver.method, problem.objective, self.settings, limits)
        self._chunk_size = 1
        row = np.empty(X + len(start))
        with np.errstate(all="ignore"):
            state = solver.method.begin(problem.objective, point, self.settings)
            verdict = self._stepper.record(state, row)
        self.trace = Trace(self._stepper, Checkpoint(0, state), row)
        self._settle(verdict)

    def is_for(self, problem: Problem, entry: Entry, start: Floats, stop: Stop) -> bool:
        same = (self.problem, self.entry, self.stop) == (problem, entry, stop)
        return same and np.array_equal(self.start, start)

    def advance(self) -> None:
        """Take about `CHUNK_SECONDS` of steps, or one step if that takes longer."""
        before = self.trace.end
        count = min(self._chunk_size, self.most_steps - before.step)
        rows = np.empty((count, X + len(self.start)))
        began = time.perf_counter()
        after, verdict = self._stepper.advance(before, rows)
        fitting = count * CHUNK_SECONDS / max(time.perf_counter() - began, 1e-9)
        self._chunk_size = max(1, min(int(fitting), 8 * count))
        if taken := after.step - before.step:
            self.trace.append(after, rows[:taken])
        self._settle(verdict)

    def _settle(self, verdict: int) -> None:
        if verdict == GOING and self.trace.last == self.most_steps:
            verdict = OUT_OF_STEPS
        if verdict != GOING:
            self.outcome = conclude(self.problem, self.solver, self.stop, self.trace, verdict)


def drive(runs: Sequence[Run], progress: Progress = quietly) -> None:
    """Take the runs to their ends, in turns. If it is cancelled, it can be called again."""
    while going := [run for run in runs if run.outcome is None]:
        slowest = min(going, key=lambda run: run.trace.last)
        step, most = slowest.trace.last, slowest.most_steps
        progress(f"{slowest.solver.title}: step {step:,}", step / most)
        for run in going:
            run.advance()
