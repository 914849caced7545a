"""The driver: it owns step 0, the pace of a run, its cancellation and its outcome."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.common.threads import LONG
from engine.core.anatomy import Anatomy
from engine.core.config import MOST_STEPS, SolverConfig, StopConfig
from engine.core.objective import Objective
from engine.core.problem import Problem
from engine.core.settings import Settings
from engine.core.solver import Procedure, Rule, Solver, State, Step
from engine.jit.kernels import Kernel
from engine.running.outcome import Outcome, conclude
from engine.running.stepper import Stepper, X, apply_rule
from engine.running.stopping import DIVERGED, GOING, OUT_OF_STEPS, limits_for, most_steps
from engine.running.symptoms import FinishedRun
from engine.running.trace import Trace

CHUNK_SECONDS = 0.004
"""The time between checkpoints, which is what looking at a step costs, unless they are thinned."""
FIRST_CHUNK_WORK = 100_000


class Run:
    """A Run is one solver at work on one problem. It begins at step 0, and `advance` takes it on.

    Parameters
    ----------
    problem : Problem
    solver : Solver
    entry : SolverConfig
        The settings that the user chose. The others take their defaults.
    start : ndarray
        The first iterate.
    stop : StopConfig
        The stop rule, its tolerance and the most steps.

    Attributes
    ----------
    trace : Trace
        The steps so far.
    channels : dict of str to Channel
        What the problem and the solver have the trace record, besides the loss.
    outcome : Outcome or None
        How it ended, once it has.

    Examples
    --------
    >>> run = Run(problem, BFGS, SolverConfig("bfgs"), start, StopConfig())  # doctest: +SKIP
    >>> drive([run])  # doctest: +SKIP
    >>> run.outcome.status  # doctest: +SKIP
    'converged'
    """

    printed = ""
    """What a solver file has printed."""
    _trace_kind = Trace

    def __init__(
        self, problem: Problem, solver: Solver, entry: SolverConfig, start: Floats, stop: StopConfig
    ) -> None:
        self.problem, self.solver, self.entry = problem, solver, entry
        self.start, self.stop = start, stop
        self.channels = {each.name: each for each in (*problem.channels, *solver.channels)}
        solver.check(problem)
        objective, chosen = solver.view_of(problem.objective), solver.chosen(entry)
        steps = None if stop == StopConfig() else stop.max_steps
        self.defaults = solver.defaults(objective, chosen, steps, problem.seed)
        self.settings: Settings = self.defaults | chosen
        solver.check_order(self.settings)
        self.method = solver.method_for(self.settings)
        own_limit = solver.step_limit(objective, self.settings, stop)
        self.most_steps = min(most_steps(stop, problem), own_limit)
        self.outcome: Outcome | None = None

        point = objective.at(start)
        limits = limits_for(stop, problem, objective, point.loss)
        self._stepper = Stepper(self.method, objective, self.settings, limits)
        work = FIRST_CHUNK_WORK * (30 if isinstance(self.method, Rule) else 1)
        self._chunk_size = max(work // objective.work, 1)
        if len(problem.objective.constraints):  # a step solves a subproblem, whatever f costs
            self._chunk_size = min(self._chunk_size, 8)
        # A thread's own clock leaves out its waits for the window, but Windows's is too coarse.
        is_alone = objective.row_count <= LONG and objective.size < 64 and sys.platform != "win32"
        self.clock = time.thread_time if is_alone else time.perf_counter
        self._load_kernels()
        row = np.empty(X + len(start))
        first, verdict = self._stepper.begin(point, row)
        if verdict == DIVERGED or not abs(point.loss) < np.inf:
            raise InputError(problem.vocabulary.bad_start)
        self.trace = self._trace_kind(self._stepper, first, row, self.channels)
        self._settle(verdict)

    def is_for(
        self, problem: Problem, entry: SolverConfig, start: Floats, stop: StopConfig
    ) -> bool:
        same = (self.problem, self.entry, self.stop) == (problem, entry, stop)
        return same and np.array_equal(self.start, start) and not self.is_stale

    @property
    def is_stale(self) -> bool:
        """Whether its solver has changed since it began, as a solver file can."""
        return False

    @property
    def is_waiting(self) -> bool:
        """Whether its next steps are being taken in another process."""
        return False

    @property
    def activity(self) -> str:
        return f"{self.solver.title}: step {self.trace.last:,}"

    def wait(self) -> None:
        """Wait for steps from another process, but no longer than `CHUNK_SECONDS`."""

    def release(self) -> None:
        """Release any process that takes its steps, as `advance` may not be called again."""

    def advance(self, until: int = MOST_STEPS) -> None:
        """Take about `CHUNK_SECONDS` of steps, or one step if that takes longer."""
        before = self.trace.end
        last = self._stepper.next_recorded(before.step + self._chunk_size)
        rows = np.empty((min(last, self.most_steps, until) - before.step, X + len(self.start)))
        step_seconds = self._stepper.time_own_step(before, len(rows), self.clock)
        stepper, states = self._stepper, list[State]()
        if self.channels and isinstance(self.method, Procedure):
            stepper = stepper._replace(method=_collecting(self.method, states))
        began = self.clock()
        after, verdict = stepper.advance(before, rows)
        seconds = max(self.clock() - began, 1e-9)
        self._chunk_size = max(1, min(int(len(rows) * CHUNK_SECONDS / seconds), 32 * len(rows)))
        if taken := after.step - before.step:
            own = (
                seconds - after.recording_seconds if step_seconds is None else taken * step_seconds
            )
            self.trace.append(after, rows[:taken], max(own, 1e-9), states)
        self._settle(verdict)

    def explain(self, k: int) -> Anatomy:
        """Return the anatomy of step k, which leads from iterate k to iterate k + 1."""
        objective, symbols = self._stepper.objective, self.problem.symbols
        step = Step(objective, self.settings, symbols, k, *self.trace.states(k))
        with np.errstate(all="ignore"):
            return self.method.explain(step)

    def _load_kernels(self) -> None:
        """Load the method's kernels now, so that loading them isn't timed as computing."""
        looped = (apply_rule, self._stepper.objective.evaluate) * isinstance(self.method, Rule)
        for each in (*self.method.code, *looped):
            if isinstance(each, Kernel):
                _ = each.compiled

    def _settle(self, verdict: int) -> None:
        if verdict == GOING and self.trace.last == self.most_steps:
            verdict = OUT_OF_STEPS
        if verdict != GOING:
            self.outcome = self._conclude(verdict)

    def _conclude(self, verdict: int) -> Outcome:
        return conclude(self._finished, verdict)

    @property
    def _finished(self) -> FinishedRun:
        return FinishedRun(self.problem, self.solver, self.settings, self.stop, self.trace)


def _collecting(method: Procedure, states: list[State]) -> Procedure:
    """Return the same method, made to append the state after each step to a list."""

    def step(objective: Objective, state: State, settings: Settings) -> State:
        states.append(method.step(objective, state, settings))
        return states[-1]

    return replace(method, step=step)


def take_turns(runs: Sequence[Run], until: int = MOST_STEPS) -> None:
    """Advance each run once. Wait for another process only if there is nothing else to do."""
    if all(run.is_waiting for run in runs):
        runs[0].wait()
    for run in runs:
        run.advance(until)


@contextmanager
def driving(runs: Sequence[Run]) -> Iterator[None]:
    """Release the runs' processes on leaving the block, however it is left."""
    try:
        yield
    finally:
        for run in runs:
            run.release()


def drive(runs: Sequence[Run], progress: Progress = no_progress) -> None:
    """Take the runs to their ends, in turns. If it is cancelled, it can be called again."""
    with driving(runs):
        while going := [run for run in runs if run.outcome is None]:
            slowest = min(going, key=lambda run: run.trace.last)
            progress(slowest.activity, slowest.trace.last / slowest.most_steps)
            take_turns(going)
