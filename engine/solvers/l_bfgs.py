"""L-BFGS: BFGS that keeps no matrix, only its last few steps and their changes of gradient."""

import numpy as np

from engine.arrays import Floats
from engine.compiling import VECTOR, kernel
from engine.objectives.objective import Objective
from engine.objectives.primitives import dot
from engine.solvers.bfgs import FLATNESS, steepest_unit
from engine.solvers.explaining.learning import explain_quasi_newton
from engine.solvers.line_search import wolfe
from engine.solvers.settings import Count, Settings
from engine.solvers.solver import Procedure, Solver, State, moved
from engine.solvers.theory import Rate


def step(objective: Objective, state: State, settings: Settings) -> State:
    """x ← x − t·B⁻¹∇f(x), where B is what BFGS would learn from the last m steps alone."""
    point, pairs = state.point, state.memory
    direction = steepest_unit(point.gradient) if pairs is None else two_loops(pairs, point.gradient)
    search = wolfe(objective.at, point, direction, 1.0, FLATNESS)
    after = search.taken.point
    s, y = after.x - point.x, after.gradient - point.gradient
    if s.dot(y) > 0:
        newest = np.array([[s, y]])
        pairs = (
            newest if pairs is None else np.concatenate([newest, pairs[: settings["memory"] - 1]])
        )
    return moved(point, after, pairs, search)


@kernel(f"{VECTOR}(float64[:, :, ::1], {VECTOR})")
def two_loops(pairs: Floats, gradient: Floats) -> Floats:
    """−B⁻¹∇f by Nocedal's recursion, over the pairs (s, y) from the newest and then back."""
    q, shares = -gradient, np.empty(len(pairs))
    for i in range(len(pairs)):
        s, y = pairs[i, 0], pairs[i, 1]
        shares[i] = dot(s, q) / dot(s, y)
        q -= shares[i] * y
    q *= dot(pairs[0, 0], pairs[0, 1]) / dot(pairs[0, 1], pairs[0, 1])
    for i in range(len(pairs) - 1, -1, -1):
        s, y = pairs[i, 0], pairs[i, 1]
        q += (shares[i] - dot(y, q) / dot(s, y)) * s
    return q


def learnt_inverse(pairs: Floats) -> Floats:
    """The matrix that the recursion stands for."""
    return -np.array([two_loops(pairs, axis) for axis in np.eye(pairs.shape[-1])])


L_BFGS = Solver(
    name="l-bfgs",
    title="L-BFGS",
    summary="BFGS from the last few steps alone, which needs no matrix",
    settings=(Count("memory", "m", "the steps that are remembered", lambda _: 10, (0, 0.7)),),
    method=Procedure(
        step, explain_quasi_newton(learnt_inverse), helpers=(two_loops, steepest_unit, wolfe)
    ),
    rate=lambda bowl, settings: Rate("linear"),
)
