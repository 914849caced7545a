"""L-BFGS is BFGS that stores no matrix, only the last m pairs s = Δx and y = Δ∇f.

    x ← x − t·B⁻¹∇f(x)      t meets the strong Wolfe conditions

B⁻¹ is what the BFGS updates with those pairs would make of (sᵀy / yᵀy)·I, for the newest pair. The
two-loop recursion multiplies by it in O(mn).

Parameters
----------
memory : int
    m, the number of pairs that are kept.
c1, c2 : float
    The constants of the Wolfe conditions.

References
----------
Nocedal (1980), "Updating quasi-Newton matrices with limited storage", Math. Comp. 35, 773-782.
Liu and Nocedal (1989), "On the limited memory BFGS method for large scale optimization",
Math. Program. 45, 503-528.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.objective import Objective
from engine.core.settings import Count, Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.core.theory import Rate
from engine.solvers.explanations.quasi_newton import explain_quasi_newton
from engine.solvers.line_search import C2, curvature_constant, decrease_constant, wolfe
from engine.solvers.second_order.bfgs import unit_descent


class CurvaturePair(NamedTuple):
    """A CurvaturePair holds a step s, its change of gradient y, and ρ = 1 / sᵀy."""

    s: Floats
    y: Floats
    rho: float


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Search along d = −B⁻¹∇f(x), and keep the step's pair in place of the oldest."""
    point = state.point
    pairs = deque(state.memory or (), maxlen=settings.memory)  # a copy: states never change
    d = -two_loop(pairs, point.gradient) if pairs else unit_descent(point.gradient)
    search = wolfe(objective.at, point, d, 1.0, settings.c2, settings.c1)
    after = search.taken.point
    if after is point and pairs:  # rounding has spoilt B, so start again
        return State(point, parts=search)
    s, y = after.x - point.x, after.gradient - point.gradient
    if s.dot(y) > 0:
        pairs.append(CurvaturePair(s, y, 1 / s.dot(y)))
    return moved(point, after, pairs, search)


def two_loop(pairs: deque[CurvaturePair], q: Floats) -> Floats:
    """Return B⁻¹q, by going through the pairs from the newest to the oldest and back."""
    alphas = []
    for s, y, rho in reversed(pairs):
        alphas.append(rho * s.dot(q))
        q = q - alphas[-1] * y
    s, y, _ = pairs[-1]
    r: Floats = s.dot(y) / y.dot(y) * q
    for s, y, rho in pairs:
        r = r + (alphas.pop() - rho * y.dot(r)) * s
    return r


def dense_inverse(pairs: deque[CurvaturePair] | None) -> Floats | None:
    """Return B⁻¹ as a matrix, which only the explanation needs, or None if there are no pairs."""
    return np.array([two_loop(pairs, e) for e in np.eye(len(pairs[0].s))]) if pairs else None


L_BFGS = Solver(
    name="l-bfgs",
    title="L-BFGS",
    summary="BFGS from the last few steps alone, which needs no matrix",
    settings=(
        Count("memory", "m", "the steps that are remembered", lambda _: 10, (0, 0.7)),
        decrease_constant(),
        curvature_constant(C2),
    ),
    method=Procedure(
        step, explain_quasi_newton(dense_inverse), helpers=(two_loop, unit_descent, wolfe)
    ),
    rate=lambda spectrum, settings: Rate("linear"),
)
