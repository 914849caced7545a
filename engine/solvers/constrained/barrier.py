"""The log barrier method follows the central path, whose points minimize f plus a fading barrier.

    x ← argmin f(x) − μ·Σ log(−cᵢ(x)),    μ ← σμ

A step is one whole minimization, by Newton's method, along any linear equalities. The iterates stay
strictly inside, and −μ/cᵢ tends to the multiplier λᵢ. On a convex problem with m inequalities, f is
within mμ of its least value.

Parameters
----------
weight : float
    The first μ.
reduction : float
    σ.

References
----------
Frisch (1955), The Logarithmic Potential Method of Convex Programming, University of Oslo.
Fiacco and McCormick (1968), Nonlinear Programming: Sequential Unconstrained Minimization
Techniques.
"""

from functools import partial

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core import capabilities as can
from engine.core.objective import Objective
from engine.core.settings import DefaultContext, Number, Proportion, Settings, rounded
from engine.core.solver import Procedure, Solver, State
from engine.core.vectors import length
from engine.solvers.constrained.feasible_start import enter_strictly, is_inside
from engine.solvers.constrained.penalty import MAX_GROWTH, PenaltyMemory, after_subproblem, begin
from engine.solvers.constrained.subproblem import minimize


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Find the central point for this μ, and lower μ."""
    if not is_inside(objective, state.point):
        return enter_strictly(objective, state.point, state.memory)
    constraints, mu = objective.constraints, state.memory.weight
    terms = partial(logarithms, mu, constraints.is_equality)
    found = minimize(objective, terms, state.point.x, on_equalities=True)
    memory = PenaltyMemory(settings.reduction * mu, terms(constraints.values(found.path[-1]))[1])
    return after_subproblem(objective, state, found, memory, mu < settings.weight / MAX_GROWTH)


def logarithms(mu: float, is_equality: Mask, c: Floats) -> tuple[Floats, ...]:
    """Return −μ·log(−c) for each inequality, which is +∞ outside, and its two derivatives."""
    slack, weight = np.where(is_equality, 1.0, np.maximum(-c, 0.0)), mu * ~is_equality
    return -weight * np.log(slack), weight / slack, weight / slack**2


def first_weight(context: DefaultContext) -> float:
    """Return a μ at which the barrier outweighs f, so that the path begins near the centre."""
    objective = context.objective
    change = length(objective.at(objective.default_start).gradient) * objective.reach / 10
    return rounded(change) if 0 < change < np.inf else 1.0


BARRIER_WEIGHT = Number("weight", "μ", "the barrier's weight in the first step", first_weight)
REDUCTION = Proportion("reduction", "σ", "the share of the weight that is kept", lambda _: 0.2)

BARRIER = Solver(
    name="barrier",
    title="Log barrier",
    summary="stays inside, and follows the central path as a barrier fades",
    settings=(BARRIER_WEIGHT, REDUCTION),
    method=Procedure(step, begin=begin, helpers=(logarithms,)),
    usual_steps=lambda objective: 1_000,
    most_parameters=200,
    needs=(can.CONSTRAINTS, can.SMOOTH_CONSTRAINTS, can.INEQUALITIES),
    stalls="It needs room inside the constraints, and rounding has left it none.",
)
