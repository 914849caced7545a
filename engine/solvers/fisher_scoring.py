"""Fisher scoring: Newton's method with the Hessian that the model expects, not the one observed.

It is also known as iteratively reweighted least squares. With a canonical link (logistic, Poisson,
linear) the two matrices are the same, and so are the steps. For probit they differ.
"""

from engine.objectives.objective import Objective
from engine.solvers.line_search import LINE_SEARCHES
from engine.solvers.newton import LINE_SEARCH, NEWTON, newton_direction
from engine.solvers.settings import Settings
from engine.solvers.solver import Procedure, Solver, State, moved


def step(objective: Objective, state: State, settings: Settings) -> State:
    """β ← β − t·I(β)⁻¹∇f(β), where I = XᵀWX is the Fisher information."""
    point, search = state.point, LINE_SEARCHES[settings["line_search"]]
    direction = newton_direction(objective.curvature(point.x, expected=True), point)
    return moved(point, search(objective.at_before_curvature, point, direction))


FISHER_SCORING = Solver(
    name="fisher-scoring",
    title="Fisher scoring",
    summary="Newton's method with the expected information, as statistics packages fit a GLM",
    settings=(LINE_SEARCH,),
    method=Procedure(step),
    if_unstable=NEWTON.if_unstable,
)
