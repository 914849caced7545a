"""Taking a run's steps: a Rule's in the compiled loop, and a Procedure's in Python.

Either fills `rows` with one row for each step it takes: the loss, the gradient's norm, the
evaluations so far, then x.
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from engine.common.arrays import Floats, Integers, Mask
from engine.core.objective import Objective, Point
from engine.core.settings import Settings
from engine.core.solver import Method, Procedure, Rule, State, UpdateInputs
from engine.core.vectors import length
from engine.running.counting import CountingObjective
from engine.running.loop import EVALUATIONS as EVALUATIONS
from engine.running.loop import GRADIENT_NORM as GRADIENT_NORM
from engine.running.loop import LOSS as LOSS
from engine.running.loop import UNRECORDED as UNRECORDED
from engine.running.loop import Runs, Schedule, record_row, run_rule
from engine.running.loop import X as X
from engine.running.loop import apply_rule as apply_rule
from engine.running.stopping import (
    AT_REST,
    DIVERGED,
    GOING,
    RULE_MET,
    Limits,
    StallDetector,
    judge_step,
)

MANY_ROWS = 10_000
"""Past this, a minibatch method's full loss is taken only at intervals, as it costs so much."""
TIMED_STEPS = 2_000

EVERY_STEP = np.empty(0, dtype=bool)


class Checkpoint(NamedTuple):
    """A Checkpoint is a run as it stands at a step. Going on from it gives the same steps."""

    step: int
    state: State
    evaluations: float
    """The evaluations since the start's. A minibatch counts as its share of one."""
    stall: StallDetector = StallDetector()
    recording_seconds: float = 0.0
    """The time since the checkpoint before that went on the record, and not on the method."""


class Stepper(NamedTuple):
    """A Stepper is a method, bound to all that stays the same during a run."""

    method: Method
    objective: Objective
    settings: Settings
    limits: Limits

    def begin(self, point: Point, row: Floats) -> tuple[Checkpoint, int]:
        """Write step 0 into the row, and return it with the verdict on it."""
        meter = CountingObjective(self.objective, 0.0)
        with np.errstate(all="ignore"):
            state = self.method.begin(cast(Objective, meter), point, self.settings)
            verdict = judge_and_record(row, point, meter.count, math.inf, self.limits)
        return Checkpoint(0, state, meter.count), verdict

    def advance(self, start: Checkpoint, rows: Floats) -> tuple[Checkpoint, int]:
        """Take a step for each row, or fewer if the verdict that is returned says to stop."""
        with np.errstate(all="ignore"):  # a run that overflows is judged, not warned of
            if isinstance(self.method, Rule):
                return self._apply_until_optimal(self.method, start, rows)
            return self._follow(self.method, start, rows)

    def time_own_step(
        self, start: Checkpoint, count: int, clock: Callable[[], float]
    ) -> float | None:
        """Return the seconds that a step takes with no record, if the record needs extra gradients.

        Some of the next `count` steps are taken and thrown away to find that.
        """
        rule = self.method
        if not (isinstance(rule, Rule) and (rule.ahead or rule.batches)):
            return None
        rows = np.empty((min(count, max(TIMED_STEPS, count // 8)), X + self.objective.size))
        began = clock()
        taken = (
            self._run_kernel(rule, start, rows, np.zeros(len(rows), dtype=bool))[0].step
            - start.step
        )
        return (clock() - began) / max(taken, 1)

    def next_recorded(self, step: int) -> int:
        """Return the first step from this one on whose full loss is taken as the run goes."""
        interval = int(self._intervals(np.array(step)))
        return -(-step // interval) * interval

    def complete(self, row: Floats) -> Point:
        """Work out the loss and the gradient that a row was recorded without."""
        point = self.objective.at(row[X:].copy())
        row[LOSS], row[GRADIENT_NORM] = point.loss, length(self.objective.steepest(point).gradient)
        return point

    def _intervals(self, steps: Integers) -> Integers:
        """Return the steps between full losses: up to ⅛ of the run so far, and half an epoch."""
        limits, rows = self.limits, self.objective.row_count
        is_watched = limits.change or (
            limits.gradient and not limits.stop_metric.size
        )  # by a stop rule
        if (
            not (isinstance(self.method, Rule) and self.method.batches)
            or rows <= MANY_ROWS
            or is_watched
            or limits.optimality
        ):
            return np.ones_like(steps)
        most = np.minimum(steps / 8, rows / self.settings["batch_size"] / 2)
        return np.asarray(2 ** np.log2(np.maximum(most, 1)).astype(np.int64))

    def _recorded(self, first: int, count: int) -> Mask:
        if self._intervals(np.array(first + count)) == 1:
            return EVERY_STEP
        steps = np.arange(first + 1, first + count + 1)
        return np.asarray(steps % self._intervals(steps) == 0)

    def _follow(self, method: Procedure, at: Checkpoint, rows: Floats) -> tuple[Checkpoint, int]:
        (step, state, evaluations, stall, _), verdict = at, GOING
        meter, limits = CountingObjective(self.objective, evaluations), self.limits
        objective, patience = cast(Objective, meter), method.patience(self.objective.size)
        for row in rows:
            after = method.step(objective, state, self.settings)
            if verdict := judge_step(limits.plain, after.length):
                break
            step, state, evaluations = step + 1, after, meter.count
            stall = stall.after(state, limits)
            if verdict := judge_and_record(row, state.point, evaluations, state.change, limits):
                break
            if limits.rest and stall.has_stalled(patience, limits.best_loss):
                verdict = AT_REST
                break
        return Checkpoint(step, state, evaluations, stall, meter.recording_seconds), verdict

    def _apply_until_optimal(
        self, rule: Rule, at: Checkpoint, rows: Floats
    ) -> tuple[Checkpoint, int]:
        """Apply a rule. A measure that only Python can take is then taken at each new iterate."""
        end, verdict = self._apply(rule, at, rows)
        if self.limits.optimality is None:
            return end, verdict
        began, known = time.thread_time(), at
        for i in range(end.step - at.step - (verdict == DIVERGED)):
            if self.limits.is_optimal(self.objective.at(rows[i, X:].copy())):
                known = self._apply(rule, known, rows[known.step - at.step : i + 1])[0]
                move = rule.next_move(self.objective, self.settings, known.state, known.step)
                if not (len(known.state.memory) and length(move) > self.limits.coasting):
                    end, verdict = known, RULE_MET
                    break
        return end._replace(recording_seconds=time.thread_time() - began), verdict

    def _apply(self, rule: Rule, at: Checkpoint, rows: Floats) -> tuple[Checkpoint, int]:
        end, verdict = self._run_kernel(rule, at, rows, self._recorded(at.step, len(rows)))
        if end is at or rows[end.step - at.step - 1, GRADIENT_NORM] != UNRECORDED:
            return end, verdict
        point = self.complete(rows[end.step - at.step - 1])
        end = end._replace(state=end.state._replace(point=point))
        return end, verdict if point.loss <= self.limits.loss_ceiling else DIVERGED

    def _run_kernel(
        self, rule: Rule, at: Checkpoint, rows: Floats, recorded: Mask
    ) -> tuple[Checkpoint, int]:
        objective, limits, (x, loss, gradient) = self.objective, self.limits, at.state.point
        settings = self.settings | rule.derived(objective, self.settings)
        status = np.array([at.step, GOING, loss, limits.loss_floor, limits.loss_ceiling])
        x, gradient, given, memory = (
            np.frombuffer(each).copy() for each in (x, gradient, gradient, at.state.memory)
        )
        runs = Runs(x, gradient, memory, given, status[:, None])
        batches = rule.batches and rule.batches(objective, self.settings, at.step, len(rows))
        schedule = Schedule(at.step, len(rows), at.evaluations, recorded, *batches or ())
        run_rule(rule, objective.evaluate, objective.data, settings, limits, runs, schedule, rows)
        step, verdict, loss = status[:3].tolist()
        if (count := int(step) - at.step) == 0:
            return at, int(verdict)
        seen = batches.rows[slice(*batches.edges[count - 1 : count + 1])] if batches else ()
        parts = UpdateInputs(given, settings, np.array(seen, dtype=np.int64))
        state = State(Point(x, loss, gradient), rule.update.named(memory), parts=parts)
        return Checkpoint(int(step), state, float(rows[count - 1, EVALUATIONS])), int(verdict)


def judge_and_record(
    row: Floats, point: Point, evaluations: float, change: float, limits: Limits
) -> int:
    """Write an iterate into a row, and return the whole stop test's verdict on it."""
    verdict = record_row(row, *point, evaluations, change, limits.plain)
    return RULE_MET if verdict == GOING and limits.is_optimal(point) else verdict
