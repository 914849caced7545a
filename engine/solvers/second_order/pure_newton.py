"""Pure Newton solves ∇f(x) = 0 by full steps, with the Hessian just as it is.

    x ← x − H⁻¹∇f(x)      H = ∇²f(x)

Nothing asks the loss to fall. Each step goes to the stationary point of the quadratic model, so a
saddle or a maximum attracts the iterates just as a minimum does.

References
----------
Simpson (1740), Essays on Several Curious and Useful Subjects, in Speculative and Mix'd
Mathematicks, which states Newton's iteration with derivatives.
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, theorem 3.5.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.core import capabilities as can
from engine.core.curvature import Curvature
from engine.core.objective import Objective, Point
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.core.theory import Rate
from engine.solvers.explanations.newton import explain_pure_newton
from engine.solvers.line_search import full_step
from engine.solvers.second_order.newton import PATIENCE, slopes_along_axes


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Take the full step d = −H⁻¹∇f(x), wherever it leads."""
    point = state.point
    d = solve_newton_equations(objective.curvature(point.x), point)
    search = full_step(objective.at_before_curvature, point, d)
    return moved(point, search.taken.point, parts=search)


def solve_newton_equations(curvature: Curvature, point: Point) -> Floats:
    """Solve Hd = −∇f along H's eigenvectors. A slope with no curvature makes d all but infinite."""
    values = np.where(curvature.flat, curvature.zero_tolerance, curvature.values)
    return -curvature.axes @ (slopes_along_axes(curvature, point) / values)


PURE_NEWTON = Solver(
    name="pure-newton",
    title="Pure Newton",
    summary="takes full steps with the Hessian as it is, so a saddle attracts it too",
    settings=(),
    method=Procedure(
        step, explain_pure_newton, patience=lambda size: PATIENCE, helpers=(solve_newton_equations,)
    ),
    rate=lambda spectrum, settings: Rate("quadratic"),
    needs=(can.GRADIENT, can.HESSIAN),
    seeks_stationary_point=True,
    stalls="With no line search, Newton’s steps can cycle or wander.",
)
