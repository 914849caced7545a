"""The active-set method for a convex quadratic program treats a working set W as equalities.

    d = argmin f(x + d)  subject to  aᵢᵀd = 0 for i in W,    x ← x + t·d

t is 1 unless another constraint blocks the way, and that one then joins W. Where d = 0, the
constraint with the most negative multiplier leaves W, and with none the point is optimal. It has no
settings.

References
----------
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, algorithm 16.3.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core import capabilities as can
from engine.core.constraints import rounding_of
from engine.core.objective import Objective, Point
from engine.core.quadratic import Linearization, split_space
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.core.vectors import length
from engine.solvers.constrained.explanations.active_set import explain
from engine.solvers.constrained.feasible_start import enter

WorkingSet = tuple[int, ...]


class Change(NamedTuple):
    """A Change is a move with any constraint that blocked it, or a constraint that was dropped."""

    before: WorkingSet
    move: Floats
    t: float = 0.0
    added: int | None = None
    dropped: int | None = None
    is_ray: bool = False
    """Whether f falls in a straight line along the move."""


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Move within the working set, or else drop a constraint from it. The memory is that set."""
    point, linear = state.point, objective.constraints.linearize(state.point.x)
    if state.memory is None and not objective.constraints.is_feasible(point.x):
        return enter(objective, point)
    working = independent_active(linear, point.x) if state.memory is None else state.memory
    d, is_ray = move_within(objective, point, linear.jacobian[[*working]])
    if d.any():
        t, blocking = ratio_test(linear, working, d, math.inf if is_ray else 1.0)
        t = t if t < math.inf else 10 * (1 + length(point.x)) / length(d)  # nothing is in the way
        joined = working if blocking is None else (*working, blocking)
        change = Change(working, d, t, blocking, is_ray=is_ray)
        after = moved(point, objective.at(point.x + t * d), joined, change)
        return after._replace(length=after.length or math.inf)
    if (dropped := most_negative(linear, working, point.gradient)) is None:
        return moved(point, point, working)
    left = tuple(i for i in working if i != dropped)
    return State(point, left, parts=Change(working, d, dropped=dropped))


def most_negative(linear: Linearization, working: WorkingSet, gradient: Floats) -> int | None:
    """Return the inequality in the working set whose multiplier is furthest below 0, if any is."""
    normals = linear.jacobian[[*working]]
    multipliers = np.linalg.lstsq(normals.T, -gradient)[0]
    is_negative = multipliers * np.linalg.norm(normals, axis=1) < -1e-12 * length(gradient)
    is_negative &= ~linear.is_equality[[*working]]
    return working[np.where(is_negative, multipliers, 0).argmin()] if is_negative.any() else None


def move_within(objective: Objective, point: Point, normals: Floats) -> tuple[Floats, bool]:
    """Return the move to the minimum along some constraints, or a ray on which f falls straight."""
    along, hessian = split_space(normals)[1], objective.hessian(point.x)
    curvatures, axes = np.linalg.eigh(along.T @ hessian @ along)
    noise = 1e-12 * (length(point.gradient) + np.abs(hessian).max() * length(point.x))
    slopes, is_flat = point.gradient @ along @ axes, curvatures <= 1e-12 * np.abs(hessian).max()
    slopes[np.abs(slopes) <= noise] = 0
    if slopes[is_flat].any():
        return -along @ axes @ (slopes * is_flat), True
    return -along @ axes @ (slopes / np.where(is_flat, 1.0, curvatures)), False


def ratio_test(
    linear: Linearization, working: WorkingSet, d: Floats, longest: float
) -> tuple[float, int | None]:
    """Return how far d can be followed, and the first constraint in the way if there is one."""
    rates = linear.jacobian @ d
    is_ahead = rates > 1e-12 * np.linalg.norm(linear.jacobian, axis=1) * length(d)
    is_ahead[[*working]] = False
    ratios = np.where(is_ahead, (-linear.values).clip(0) / np.where(is_ahead, rates, 1), np.inf)
    first = int(ratios.argmin())
    return (float(ratios[first]), first) if ratios[first] < longest else (longest, None)


def independent_active(linear: Linearization, x: Floats) -> WorkingSet:
    """Return the equalities and then the active inequalities, but for any that adds nothing."""
    is_active, chosen = linear.values >= -rounding_of(linear, x), list[int]()
    for i in np.argsort(~linear.is_equality, kind="stable").tolist():
        if linear.is_equality[i] or is_active[i]:
            chosen += [i] * (split_space(linear.jacobian[[*chosen, i]])[0].shape[1] > len(chosen))
    return tuple(chosen)


ACTIVE_SET = Solver(
    name="active-set",
    title="Active set",
    summary="guesses which constraints hold with equality, and corrects the guess one at a time",
    settings=(),
    method=Procedure(step, explain, helpers=(move_within, ratio_test, most_negative)),
    usual_steps=lambda objective: 2_000,
    most_parameters=200,
    needs=(can.CONSTRAINTS, can.QUADRATIC_PROGRAM),
)
