"""Fisher scoring is Newton's method with the Hessian that the model expects, not the one observed.

    β ← β − t·I(β)⁻¹∇f(β)      I(β) = XᵀWX, the Fisher information

It is also known as iteratively reweighted least squares. With a canonical link (logistic, Poisson,
linear) the two matrices are the same, and so are the steps. For probit they differ.

Parameters
----------
line_search : {"armijo", "none"}
    Whether t is halved from 1 until Armijo's condition holds, or is always 1.
c1 : float
    The constant of Armijo's condition.

References
----------
Fisher (1925), "Theory of statistical estimation", Proc. Cambridge Philos. Soc. 22, 700-725.
Nelder and Wedderburn (1972), "Generalized linear models", J. R. Stat. Soc. A 135, 370-384.
"""

import numpy as np

from engine.core import capabilities as can
from engine.core.objective import Objective
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State
from engine.core.theory import Rate, Spectrum, linear_rate
from engine.solvers.explanations.newton import explain_newton
from engine.solvers.line_search import backtrack
from engine.solvers.second_order.newton import NEWTON, PATIENCE, newton_direction, step_along


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Search along d = −I(β)⁻¹∇f(β), where I = XᵀWX is the Fisher information."""
    point = state.point
    d = newton_direction(objective.curvature(point.x, expected=True), point)
    return step_along(d, objective, point, settings)


def rate(spectrum: Spectrum, settings: Settings) -> Rate | None:
    """Return the rate near the optimum, where a step multiplies the error by 1 − I⁻¹H."""
    assert spectrum.hessian is not None and spectrum.information is not None
    newton = NEWTON.rate(spectrum, settings)
    if np.array_equal(spectrum.information, spectrum.hessian) or newton == Rate("linear"):
        return newton
    iteration = np.linalg.lstsq(spectrum.information, spectrum.information - spectrum.hessian)[0]
    return linear_rate(np.abs(np.linalg.eigvals(iteration)).max())


FISHER_SCORING = Solver(
    name="fisher-scoring",
    title="Fisher scoring",
    summary="Newton's method with the expected information, as R's glm fits a model",
    settings=NEWTON.settings,
    method=Procedure(
        step,
        explain_newton(expected=True),
        patience=lambda size: PATIENCE,
        helpers=(newton_direction, step_along, backtrack),
    ),
    rate=rate,
    needs=(can.GRADIENT, can.HESSIAN),
)
