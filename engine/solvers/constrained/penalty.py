"""The quadratic penalty method minimizes f plus ever heavier squares of the violations.

    x ← argmin f(x) + (μ/2)·Σ violationᵢ(x)²,    μ ← γμ

A step is one whole minimization, by Newton's method. The iterates come from outside, and
μ·violationᵢ tends to the multiplier λᵢ.

Parameters
----------
weight : float
    The first μ.
growth : float
    γ.

References
----------
Courant (1943), "Variational methods for the solution of problems of equilibrium and vibrations",
Bull. Amer. Math. Soc. 49, 1-23.
Nocedal and Wright (2006), Numerical Optimization, 2nd edition, section 17.1.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core import capabilities as can
from engine.core.objective import Objective, Point
from engine.core.settings import Factor, Number, Settings
from engine.core.solver import Procedure, Solver, State, moved
from engine.solvers.constrained.explanations.penalties import explain_penalty
from engine.solvers.constrained.subproblem import Subproblem, minimize

MAX_GROWTH = 1e18
"""A weight that has grown by this factor can do no more in doubles."""


class PenaltyMemory(NamedTuple):
    weight: float
    """μ for the next step."""
    multipliers: Floats


def begin(objective: Objective, point: Point, settings: Settings) -> State:
    return State(point, PenaltyMemory(settings.weight, np.zeros(len(objective.constraints))))


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Minimize the penalized function, and raise the weight."""
    constraints, mu = objective.constraints, state.memory.weight
    found = minimize(objective, partial(squares, mu, 0.0, constraints.is_equality), state.point.x)
    multipliers = found.terms(constraints.values(found.path[-1]))[1]
    memory = PenaltyMemory(grown(mu, settings), multipliers)
    return after_subproblem(objective, state, found, memory, mu > MAX_GROWTH * settings.weight)


def grown(mu: float, settings: Settings) -> float:
    """Return γμ, or μ itself once that has grown as far as is of any use."""
    is_spent = mu > MAX_GROWTH * settings.weight or settings.growth * mu == math.inf
    return mu if is_spent else float(settings.growth * mu)


def squares(mu: float, shift: Floats | float, is_equality: Mask, c: Floats) -> tuple[Floats, ...]:
    """Return (μ/2)·v² for the violations v of c + shift, and its two derivatives."""
    counts = is_equality | (c + shift > 0)
    v = np.where(counts, c + shift, 0.0)
    return mu / 2 * (v**2 - np.square(shift)), mu * v, np.where(counts, mu, 0.0)


def after_subproblem(
    objective: Objective, state: State, found: Subproblem, memory: Any, is_last: bool
) -> State:
    """Return the state at a subproblem's minimum. With none, stay and try the next subproblem."""
    x = found.path[-1]
    if found.has_run_away and not objective.constraints.is_feasible(x) and not is_last:
        memory = memory._replace(multipliers=state.memory.multipliers)
        return State(state.point, memory, parts=found)
    after = moved(state.point, objective.at(x), memory, found)
    return after._replace(length=0.0 if is_last else after.length or math.inf)


WEIGHT = Number("weight", "μ", "the penalty's weight in the first step", lambda _: 1.0, (-2, 3))
GROWTH = Factor("growth", "γ", "the factor by which the weight grows", lambda _: 10.0)

PENALTY = Solver(
    name="penalty",
    title="Quadratic penalty",
    summary="minimizes f plus ever heavier squares of the violations",
    settings=(WEIGHT, GROWTH),
    method=Procedure(step, explain_penalty, begin, helpers=(squares,)),
    usual_steps=lambda objective: 1_000,
    most_parameters=200,
    needs=(can.CONSTRAINTS, can.SMOOTH_CONSTRAINTS),
    stalls="Its weight is now so large that rounding hides f.",
)
