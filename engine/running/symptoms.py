"""These tests read a finished run's trace for signs of what went wrong."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.config import StopConfig
from engine.core.objective import Objective
from engine.core.problem import NEAR, Problem
from engine.core.settings import Settings
from engine.core.solver import Solver
from engine.core.vectors import length
from engine.running.stepper import GRADIENT_NORM, LOSS, X
from engine.running.trace import Trace


class FinishedRun(NamedTuple):
    """A FinishedRun holds all that is needed to judge how a run ended."""

    problem: Problem
    solver: Solver
    settings: Settings
    stop: StopConfig
    trace: Trace

    @property
    def objective(self) -> Objective:
        """The solver sees this objective, whose gradient may leave out an L1 penalty."""
        return self.solver.view_of(self.problem.objective)


def goes_uphill(run: FinishedRun) -> bool:
    """Return whether the loss has risen, and each of the first moves set out up the slope."""
    objective, trace = run.problem.objective, run.trace
    may_climb = "batch_size" in run.settings or run.solver.seeks_stationary_point
    if may_climb or len(objective.constraints) or trace.end.state.point.loss <= trace.row(0)[LOSS]:
        return False
    places = trace.iterates(0, min(trace.last, 10)).rows[:, X:]
    slopes = [objective.at(x.copy()).gradient @ (onward - x) for x, onward in pairwise(places)]
    return any(slope > 0 for slope in slopes) and not any(slope < 0 for slope in slopes)


def crosses_a_corner(run: FinishedRun) -> bool:
    """Return whether the last steps cross a corner, or circle a minimum that is a cusp or a tip."""
    problem, trace = run.problem, run.trace
    places = trace.iterates(max(trace.last - 6, 0), trace.last).rows[:, X:]
    if any(_gradient_jumps(run, a, b) for a, b in pairwise(places)):
        return True
    if not (problem.objective.is_smooth and problem.reference.exists) or problem.spectrum.most:
        return False
    best, norms = problem.reference.parameters, trace.decimated.rows[:, GRADIENT_NORM]
    beside = run.objective.at(best + 1e-7 * problem.reference.size).gradient
    return bool(np.linalg.norm(beside) > 0.05 * np.median(norms[-20:]))


def is_on_a_crease(run: FinishedRun) -> bool:
    """Return whether the gradient jumps within the tolerance of the run's last point."""
    x = run.trace.end.state.point.x
    reaches = NEAR * run.problem.reference.size * np.eye(2, len(x))[: len(x)]
    return any(_gradient_jumps(run, x - 0.7 * reach, x + reach) for reach in reaches)


def _gradient_jumps(run: FinishedRun, a: Floats, b: Floats) -> bool:
    """Return whether much of the gradient's change from a to b survives bisection."""
    at_a, at_b = (run.objective.at(x.copy()).gradient for x in (a, b))
    whole = max(math.dist(at_a, at_b), 1e-3 * length(at_a))
    for _ in range(24):
        if not whole / 10 < math.dist(at_a, at_b) < 10 * whole:
            return False
        middle = (a + b) / 2
        at_middle = run.objective.at(middle).gradient
        if math.dist(at_a, at_middle) > math.dist(at_middle, at_b):
            b, at_b = middle, at_middle
        else:
            a, at_a = middle, at_middle
    return True


def is_damping(run: FinishedRun) -> bool:
    """Return whether the loss's peaks in the last quarter are well below those in the second."""
    (numbers, rows), last = run.trace.decimated, run.trace.last
    gaps = rows[:, LOSS] - _best_loss(run)
    second = gaps[(numbers >= last // 4) & (numbers <= last // 2)]
    return bool(
        gaps[numbers >= 3 * last // 4].max() < second.max() / (10 if run.solver.hovers else 2)
    )


def is_oscillating(run: FinishedRun) -> bool:
    """Return whether the loss rose in the run's second half, or its last steps swung to and fro.

    Just above the largest safe step size, bursts come between long calm descents.
    """
    trace = run.trace
    numbers, rows = trace.decimated
    losses = rows[numbers >= trace.last // 2, LOSS]
    if "epochs" in run.settings:  # minibatches always jostle, which matters only near the floor
        return bool((np.diff(losses) > 0.05 * (losses[-1] - _best_loss(run))).any())
    return bool((np.diff(losses) > 1e-8 * abs(losses[-1])).any()) or goes_back_and_forth(run)


def goes_back_and_forth(run: FinishedRun) -> bool:
    """Return whether the last steps have all but cancelled."""
    last = run.trace.last
    moves = np.diff(run.trace.iterates(max(last - 20, 0), last).rows[:, X:], axis=0)
    return bool(np.linalg.norm(moves.sum(axis=0)) < 0.1 * np.linalg.norm(moves, axis=1).sum())


def _best_loss(run: FinishedRun) -> float:
    """Return the reference's loss or, where the optimum is unknown, the run's own least."""
    reference, losses = run.problem.reference, run.trace.decimated.rows[:, LOSS]
    return float(np.nanmin(losses)) if reference.minimum == "unknown" else reference.loss
