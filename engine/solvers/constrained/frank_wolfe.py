"""The Frank-Wolfe method moves towards the feasible point that is lowest on the tangent plane.

    s = argmin ∇f(x)ᵀs over the feasible set,    x ← x + γ(s − x)

It needs no projection. On a convex problem, the gap ∇f(x)ᵀ(x − s) is at least f(x) − f*.
A parameter that the set leaves free, such as a model's intercept, is kept at its best value.

Parameters
----------
step_rule : {"search", "diminishing"}
    γ minimizes f on the way to s, or is 2/(k + 2).

References
----------
Frank and Wolfe (1956), "An algorithm for quadratic programming", Naval Res. Logist. Q. 3, 95-110.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core import capabilities as can
from engine.core.constraints import EPSILON
from engine.core.objective import Objective, Point
from engine.core.settings import Choice, Settings, rounded
from engine.core.solver import Procedure, Solver, State, moved
from engine.solvers.constrained.explanations.projection import explain_frank_wolfe
from engine.solvers.constrained.feasible_start import enter
from engine.solvers.constrained.limits import affordable_steps
from engine.solvers.line_search import wolfe


class Vertex(NamedTuple):
    """A Vertex holds s, the gap, and the share γ of the way to s that was taken."""

    place: Floats
    gap: float
    share: float


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Solve the linear subproblem, and go part of the way there. The memory counts such steps."""
    point, (x, _, gradient), k = state.point, state.point, state.memory or 0
    if k == 0 and not objective.constraints.is_feasible(x):
        return enter(objective, point)
    if k == 0 and (settled := settle(objective, point)).loss < point.loss - 1e-12 * abs(point.loss):
        return moved(point, settled)
    s = objective.constraints.minimize_linear(gradient, x)
    gap = float(gradient @ (x - s))
    if not (gap > 0 and objective.constraints.is_feasible(s)):
        return moved(point, point, k)
    if settings.step_rule == "diminishing":
        gamma = 2 / (k + 2)
        after = objective.at(x + gamma * (s - x))
    else:
        gamma, after = search(objective, point, s - x)
    if gamma and (settled := settle(objective, after)) is not after:
        # f has no slope at x along a free parameter, so s is as low with any value of it.
        s, after = s + (settled.x - after.x) / gamma, settled
    return moved(point, after, k + 1, Vertex(s, gap, gamma))


def settle(objective: Objective, point: Point) -> Point:
    """Return the point with each parameter that the set leaves free at its best value."""
    for j in objective.constraints.unconfined:
        if abs(slope := point.gradient[j]) > 1e-13 * np.abs(point.gradient).max():
            d = -slope * np.eye(1, objective.size, j)[0]
            point = wolfe(objective.at, point, d, 1.0, c2=1e-6, c1=1e-7).taken.point
    return point


def usual_steps(objective: Objective) -> int:
    """Return how many steps take about a second. Its searches evaluate f a dozen times in each."""
    return min(affordable_steps(objective) // 2, max(int(rounded(1e8 / objective.work)), 3))


def search(objective: Objective, point: Point, d: Floats) -> tuple[float, Point]:
    """Return a γ up to 1 at which f stops falling along d, by secants kept inside a bracket."""
    low, high, first = 0.0, 1.0, float(point.gradient @ d)
    gamma, low_slope, high_slope, best = 1.0, first, 0.0, (0.0, point)
    for attempt in range(50):
        trial = objective.at(point.x + gamma * d)
        slope = float(trial.gradient @ d)
        is_low = trial.loss <= best[1].loss + 8 * EPSILON * abs(point.loss)
        if is_low and (abs(slope) < -1e-6 * first or (gamma == 1 and slope < 0)):
            return gamma, trial
        if is_low and slope < 0:
            low, low_slope, best = gamma, slope, (gamma, trial)
        else:
            high, high_slope = gamma, slope
        share = low_slope / (low_slope - high_slope) if high_slope > 0 and attempt % 3 < 2 else 0.5
        gamma = low + share * (high - low)
    return best


FRANK_WOLFE = Solver(
    name="frank-wolfe",
    title="Frank-Wolfe",
    summary="moves towards the feasible point that the gradient favours most",
    settings=(
        Choice("step_rule", ("search", "diminishing"), "the best γ on the way to s, or 2/(k + 2)"),
    ),
    method=Procedure(step, explain_frank_wolfe, helpers=(search, settle)),
    usual_steps=usual_steps,
    needs=(can.CONSTRAINTS, can.BOUNDED_SET),
)
