"""Newton's method heads for the minimum of the quadratic that matches the loss at the iterate.

    x ← x − t·H⁻¹∇f(x)      H = ∇²f(x), with its eigenvalues made positive

Parameters
----------
line_search : {"armijo", "none"}
    Whether t is halved from 1 until Armijo's condition holds, or is always 1.
c1 : float
    The constant of Armijo's condition.

References
----------
Simpson (1740), Essays on Several Curious and Useful Subjects, in Speculative and Mix'd
Mathematicks, which states Newton's iteration with derivatives.
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, sections 3.3 and 3.4.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.core import capabilities as can
from engine.core.curvature import Curvature
from engine.core.objective import Objective, Point
from engine.core.settings import Choice, Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.core.theory import Rate, Spectrum
from engine.solvers.explanations.newton import explain_newton
from engine.solvers.line_search import backtrack, decrease_constant, full_step

SETTINGS = (
    decrease_constant("armijo"),
    Choice(
        "line_search",
        ("armijo", "none"),
        "whether a step is halved until it lowers the loss enough",
    ),
)
PATIENCE = 50
"""The steps without progress after which a run has stalled."""


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Search along the Newton direction d = −H⁻¹∇f(x)."""
    point = state.point
    d = newton_direction(objective.curvature(point.x), point)
    return step_along(d, objective, point, settings)


def step_along(d: Floats, objective: Objective, point: Point, settings: Settings) -> State:
    """Take the full step d, or halve it until Armijo's condition holds."""
    if settings.line_search == "armijo":
        search = backtrack(objective.at_before_curvature, point, d, c1=settings.c1)
    else:
        search = full_step(objective.at_before_curvature, point, d)
    return moved(point, search.taken.point, parts=search)


def newton_direction(curvature: Curvature, point: Point) -> Floats:
    """Solve Hd = −∇f along H's eigenvectors, so that d leads downhill whatever H is.

    A negative curvature counts as positive. Along an axis with none, the step is very long if
    there is a slope, and nothing if there is none, as when columns are collinear.
    """
    return -curvature.axes @ (slopes_along_axes(curvature, point) / curvature.positive)


def slopes_along_axes(curvature: Curvature, point: Point) -> Floats:
    """Return the slope along each of H's axes. Along a flat one, rounding noise counts as 0."""
    slopes: Floats = curvature.axes.T @ point.gradient
    noise = 1e-7 * max(np.abs(slopes).max(), np.sqrt(abs(point.loss)))
    slopes[curvature.flat & (np.abs(slopes) < noise)] = 0.0
    return slopes


def rate(spectrum: Spectrum, settings: Settings) -> Rate:
    """A full step gains half of what its tangent predicts, so from c₁ = ½ on it is refused."""
    is_damped = settings.line_search == "armijo" and settings.c1 >= 1 / 2
    return Rate("linear" if is_damped else "quadratic")


NEWTON = Solver(
    name="newton",
    title="Newton",
    summary="steps to the minimum of the quadratic given by the gradient and the Hessian",
    settings=SETTINGS,
    method=Procedure(
        step,
        explain_newton(expected=False),
        patience=lambda size: PATIENCE,
        helpers=(newton_direction, step_along, backtrack),
    ),
    rate=rate,
    needs=(can.GRADIENT, can.HESSIAN),
)
