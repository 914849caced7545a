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
from engine.core.objective import Objective, Point
from engine.core.settings import Choice, Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.solvers.constrained.explanations.projection import explain_projection
from engine.solvers.constrained.feasible_start import enter
from engine.solvers.constrained.limits import affordable_steps
from engine.solvers.first_order.step_sizes import SAFE_STEP_SIZE

MAX_HALVINGS = 60


class Projection(NamedTuple):
    """A Projection holds the step size that was taken, and where the step led before projecting."""

    step_size: float
    outside: Floats


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Step against the gradient and project. The memory is the last step size."""
    point, (x, _, gradient), constraints = state.point, state.point, objective.constraints
    if not isinstance(state.parts, Projection) and not constraints.is_feasible(x):
        return enter(objective, point, settings.step_size)
    alpha = min(settings.step_size, 2 * (state.memory or settings.step_size))
    for _ in range(MAX_HALVINGS):
        u = x - alpha * gradient
        after = objective.at(constraints.project(u, x))
        if settings.line_search == "none" or is_short_enough(point, after, alpha):
            return moved(point, after, alpha, Projection(alpha, u))
        alpha /= 2
    return moved(point, point, alpha)


def is_short_enough(before: Point, after: Point, alpha: float) -> bool:
    """Return whether f falls as a curvature of 1/α promises. Slopes tell where rounding hides f."""
    d, rounding = after.x - before.x, 8 * EPSILON * abs(before.loss)
    promised = before.loss + before.gradient @ d + d @ d / (2 * alpha)
    curvature = (after.gradient - before.gradient) @ d
    return bool(after.loss <= promised + rounding and curvature <= 1.9 * d @ d / alpha)


PROJECTED_GRADIENT = Solver(
    name="projected-gradient",
    title="Projected gradient",
    summary="takes a gradient step, then returns to the nearest feasible point",
    settings=(
        SAFE_STEP_SIZE,
        Choice("line_search", ("armijo", "none"), "whether a step that is too long is halved"),
    ),
    method=Procedure(step, explain_projection, helpers=(is_short_enough,)),
    usual_steps=affordable_steps,
    needs=(can.CONSTRAINTS, can.PROJECTION),
)
