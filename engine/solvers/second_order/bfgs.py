"""BFGS is Newton's method with a Hessian approximation B, built from the changes of gradient.

    x ← x − t·B⁻¹∇f(x)                       t meets the strong Wolfe conditions
    B⁻¹ ← (I − ρsyᵀ) B⁻¹ (I − ρysᵀ) + ρssᵀ     s = Δx, y = Δ∇f, ρ = 1 / sᵀy

This is Nocedal and Wright's algorithm 6.1, with their scaling of the first approximation, which
SciPy leaves at the identity.

Parameters
----------
c1, c2 : float
    The constants of the Wolfe conditions.

References
----------
Broyden (1970), J. Inst. Math. Appl. 6, 76-90; Fletcher (1970), Comput. J. 13, 317-322;
Goldfarb (1970), Math. Comp. 24, 23-26; Shanno (1970), Math. Comp. 24, 647-656.
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, section 6.1.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.core.objective import Objective
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.core.theory import Rate
from engine.core.vectors import length
from engine.solvers.explanations.quasi_newton import explain_quasi_newton
from engine.solvers.line_search import C2, curvature_constant, decrease_constant, wolfe


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Search along d = −B⁻¹∇f(x), and update B⁻¹ from the step."""
    point, inverse = state.point, state.memory
    d = unit_descent(point.gradient) if inverse is None else -inverse.dot(point.gradient)
    search = wolfe(objective.at, point, d, 1.0, settings.c2, settings.c1)
    after = search.taken.point
    if after is point and inverse is not None:  # rounding has spoilt B, so start again
        return State(point, parts=search)
    s, y = after.x - point.x, after.gradient - point.gradient
    if s.dot(y) > 0:  # Wolfe's condition ensures it, and it keeps B positive definite
        inverse = bfgs_update(initial_inverse(s, y) if inverse is None else inverse, s, y)
    return moved(point, after, inverse, search)


def bfgs_update(inverse: Floats, s: Floats, y: Floats) -> Floats:
    """Return (I − ρsyᵀ) B⁻¹ (I − ρysᵀ) + ρssᵀ, multiplied out so that it costs O(n²)."""
    rho, u = 1 / s.dot(y), inverse.dot(y)
    change: Floats = rho * ((1 + rho * y.dot(u)) * np.outer(s, s) - np.outer(s, u) - np.outer(u, s))
    return inverse + change


def initial_inverse(s: Floats, y: Floats) -> Floats:
    """Return the first B⁻¹, which is the identity times sᵀy / yᵀy."""
    return np.diag(np.full(len(s), s.dot(y) / y.dot(y)))


def unit_descent(gradient: Floats) -> Floats:
    """Return the direction of steepest descent, with length 1."""
    return gradient / -(length(gradient) or 1.0)


BFGS = Solver(
    name="bfgs",
    title="BFGS",
    summary="takes Newton's step with a Hessian approximation B, built from the gradients",
    settings=(decrease_constant(), curvature_constant(C2)),
    method=Procedure(
        step,
        explain_quasi_newton(lambda inverse: inverse),
        helpers=(bfgs_update, initial_inverse, unit_descent, wolfe),
    ),
    rate=lambda spectrum, settings: Rate("superlinear" if settings.c1 < 1 / 2 else "linear"),
    most_parameters=1_000,
)
