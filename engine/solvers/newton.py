"""Newton's method: head for the minimum of the quadratic that matches the loss here."""

import numpy as np

from engine.arrays import Floats
from engine.objectives.objective import Objective, Point
from engine.solvers.line_search import LINE_SEARCHES
from engine.solvers.settings import Choice, Settings
from engine.solvers.solver import Procedure, Solver, State, moved

FLAT = 1e-14
"""A curvature this far below the largest is lost in rounding."""

LINE_SEARCH = Choice(
    "line_search", ("armijo", "none"), "whether a step is halved until it lowers the loss enough"
)


def step(objective: Objective, state: State, settings: Settings) -> State:
    """x ← x − t·H⁻¹∇f(x)"""
    point, search = state.point, LINE_SEARCHES[settings["line_search"]]
    direction = newton_direction(objective.hessian(point.x), point)
    return moved(point, search(objective, point, direction))


def newton_direction(hessian: Floats, point: Point) -> Floats:
    """Solve H d = −∇f along H's eigenvectors, so that d leads downhill whatever H is.

    H is first given a unit diagonal, which makes the parameters' units irrelevant. A negative
    curvature counts as positive. Along an axis with no curvature the step is very long if there
    is a slope, and nothing if there is none, as when columns are collinear.
    """
    if not np.isfinite(hessian).all():
        return -point.gradient
    units = np.sqrt(np.abs(np.diag(hessian)))
    units[units < 1e-100] = 1.0
    curvatures, axes = np.linalg.eigh(hessian / np.outer(units, units))
    slopes = axes.T @ (point.gradient / units)
    least = FLAT * max(np.abs(curvatures).max(), 1.0)
    noise = 1e-7 * max(np.abs(slopes).max(), np.sqrt(abs(point.loss)))
    slopes[(np.abs(curvatures) < least) & (np.abs(slopes) < noise)] = 0.0
    direction: Floats = -axes @ (slopes / np.maximum(np.abs(curvatures), least)) / units
    return direction


NEWTON = Solver(
    name="newton",
    title="Newton",
    summary="steps to the minimum of the quadratic given by the gradient and the Hessian",
    settings=(LINE_SEARCH,),
    method=Procedure(step),
    if_unstable="Turn the line search on, or start nearer the optimum.",
)
