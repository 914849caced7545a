"""The two loops that take steps: a compiled one for update rules, a Python one for procedures.

Each fills `rows` with one row for each step it takes: the loss, the gradient's norm, then x.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.compiling import MATRIX, VECTOR, inlined, kernel
from engine.intrinsics import borrowed
from engine.objectives.objective import DATA, EVALUATE, Data, Evaluate, Objective, Point, lent
from engine.objectives.primitives import dot
from engine.running.stopping import (
    AT_REST,
    GOING,
    LIMITS,
    Headway,
    Limits,
    PlainLimits,
    judge_point,
    judge_step,
)
from engine.solvers.settings import Settings
from engine.solvers.solver import UPDATE, Procedure, Rule, State, Update

LOSS, GRADIENT_NORM, X = 0, 1, 2
"""The columns of a row. The parameters run from X to the end."""


class Checkpoint(NamedTuple):
    """A run as it stands at a step. Going on from it always gives the same steps."""

    step: int
    state: State
    headway: Headway = Headway()


class Stepper(NamedTuple):
    """A method, bound to all that stays the same during a run."""

    method: Rule | Procedure
    objective: Objective
    settings: Settings
    limits: Limits

    def record(self, state: State, row: Floats) -> int:
        """Write an iterate into a row, and return the verdict on it."""
        x, loss, gradient = state.point
        row[LOSS], row[GRADIENT_NORM], row[X:] = loss, math.sqrt(gradient @ gradient), x
        gauged = self.limits.gauge @ gradient if len(self.limits.gauge) else gradient
        size = math.sqrt(gauged @ gauged)
        return judge_point(self.limits, loss, row[GRADIENT_NORM], size, state.change)

    def advance(self, start: Checkpoint, rows: Floats) -> tuple[Checkpoint, int]:
        """Take a step for each row, or fewer if the verdict that is returned says to stop."""
        if isinstance(self.method, Rule):
            return self._apply(self.method, start, rows)
        with np.errstate(all="ignore"):  # a run that overflows is judged, not warned of
            return self._follow(self.method, start, rows)

    def _follow(self, method: Procedure, at: Checkpoint, rows: Floats) -> tuple[Checkpoint, int]:
        for row in rows:
            state = method.step(self.objective, at.state, self.settings)
            if verdict := judge_step(self.limits, state.length):
                return at, verdict
            at = Checkpoint(at.step + 1, state, at.headway.after(state, self.limits))
            if verdict := self.record(state, row):
                return at, verdict
            if self.limits.rest and at.headway.is_spent(method.patience(self.objective.size)):
                return at, AT_REST
        return at, GOING

    def _apply(self, rule: Rule, at: Checkpoint, rows: Floats) -> tuple[Checkpoint, int]:
        (x, loss, gradient), memory = at.state.point, at.state.memory.copy()
        x, gradient = x.copy(), gradient.copy()
        settings = np.array([*self.settings.values()], dtype=float)
        count, verdict, loss = apply_rule(
            self.objective.evaluate,
            rule.update,
            self.objective.data,
            settings,
            self.limits[:],
            (at.step, x, loss, gradient, memory),
            rows,
        )
        return Checkpoint(at.step + count, State(Point(x, loss, gradient), memory)), verdict


@kernel(
    f"Tuple((int64, int64, float64))(FunctionType({EVALUATE}), FunctionType({UPDATE}), {DATA}, "
    f"{VECTOR}, {LIMITS}, Tuple((int64, {VECTOR}, float64, {VECTOR}, {MATRIX})), {MATRIX})"
)
def apply_rule(
    evaluate: Evaluate,
    update: Update,
    data: Data,
    settings: Floats,
    limits: PlainLimits,
    state: tuple[int, Floats, float, Floats, Floats],
    rows: Floats,
) -> tuple[int, int, float]:
    """Returns the steps taken, the verdict and the loss. The state's arrays change in place."""
    first, x, loss, gradient, memory = state
    x, gradient, memory = borrowed(x), borrowed(gradient), borrowed(memory)
    data, settings, rows = lent(data), borrowed(settings), borrowed(rows)
    gauge, no_hessian = borrowed(limits[0]), rows[:0]
    for i in range(len(rows)):
        proposed = update(x, gradient, memory, settings, first + i)
        verdict = judge_step(limits, _distance(proposed, x))
        if verdict != GOING:
            return i, verdict, loss
        for j in range(len(x)):
            x[j] = rows[i, X + j] = proposed[j]
        before, loss = loss, evaluate(x, gradient, no_hessian, data)
        norm, gauged = math.sqrt(dot(gradient, gradient)), 0.0
        for j in range(len(gauge)):
            gauged += dot(gauge[j], gradient) ** 2
        rows[i, LOSS], rows[i, GRADIENT_NORM] = loss, norm
        verdict = judge_point(limits, loss, norm, math.sqrt(gauged), abs(loss - before))
        if verdict != GOING:
            return i + 1, verdict, loss
    return len(rows), GOING, loss


@inlined()
def _distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += (a[j] - b[j]) * (a[j] - b[j])
    return math.sqrt(total)
