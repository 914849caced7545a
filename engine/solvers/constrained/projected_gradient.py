"""Projected gradient descent takes a gradient step, and returns to the nearest feasible point.

    x ← P(x − α∇f(x))        P projects onto the feasible set

With a line search, α is halved until f falls as far as a curvature of 1/α would promise.

Parameters
----------
step_size : float
    α, or with a line search the first that is tried.
line_search : {"armijo", "none"}

References
----------
Goldstein (1964), "Convex programming in Hilbert space", Bull. Amer. Math. Soc. 70, 709-710.
Levitin and Polyak (1966), "Constrained minimization methods", USSR Comput. Math. Math. Phys. 6,
1-50.
"""

from typing import NamedTuple

from engine.common.arrays import Floats
from engine.core import capabilities as can
from engine.core.constraints import EPSILON
from engine.core.objective import Objective
from engine.core.settings import Choice, Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.solvers.constrained.feasible_start import enter
from engine.solvers.constrained.limits import affordable_steps
from engine.solvers.first_order.step_sizes import SAFE_STEP_SIZE


class Projection(NamedTuple):
    """A Projection holds the step size that was taken, and where the step led before projecting."""

    step_size: float
    outside: Floats


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Step against the gradient and project. The memory is the last step size."""
    point, (x, loss, gradient) = state.point, state.point
    if not isinstance(state.parts, Projection) and not objective.constraints.is_feasible(x):
        return enter(objective, point, settings.step_size)
    alpha = min(settings.step_size, 2 * (state.memory or settings.step_size))
    for _ in range(60):
        outside = x - alpha * gradient
        after = objective.at(objective.constraints.project(outside, x))
        d = after.x - x
        promised = loss + gradient @ d + d @ d / (2 * alpha) + 8 * EPSILON * abs(loss)
        is_tame = (
            after.gradient - gradient
        ) @ d <= 1.9 * d @ d / alpha  # which rounding can't hide
        if settings.line_search == "none" or (after.loss <= promised and is_tame):
            return moved(point, after, alpha, Projection(alpha, outside))
        alpha /= 2
    return moved(point, point, alpha)


PROJECTED_GRADIENT = Solver(
    name="projected-gradient",
    title="Projected gradient",
    summary="takes a gradient step, then returns to the nearest feasible point",
    settings=(
        SAFE_STEP_SIZE,
        Choice("line_search", ("armijo", "none"), "whether a step that is too long is halved"),
    ),
    method=Procedure(step),
    usual_steps=affordable_steps,
    needs=(can.CONSTRAINTS, can.PROJECTION),
)
