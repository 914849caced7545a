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

from engine.core import capabilities as can
from engine.core.objective import Objective
from engine.core.settings import Number, Proportion, Settings
from engine.core.solver import Procedure, Solver, State
from engine.solvers.constrained.central_path import first_weight, logarithms
from engine.solvers.constrained.explanations.penalties import explain_barrier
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
    multipliers = terms(constraints.values(found.path[-1]))[1]
    is_last = mu < settings.weight / MAX_GROWTH
    memory = PenaltyMemory(mu if is_last else settings.reduction * mu, multipliers)
    return after_subproblem(objective, state, found, memory, is_last)


BARRIER_WEIGHT = Number(
    "weight", "μ", "the barrier's weight in the first step", lambda on: first_weight(on.objective)
)
REDUCTION = Proportion("reduction", "σ", "the share of the weight that is kept", lambda _: 0.2)

BARRIER = Solver(
    name="barrier",
    title="Log barrier",
    summary="stays inside, and follows the central path as a barrier fades",
    settings=(BARRIER_WEIGHT, REDUCTION),
    method=Procedure(step, explain_barrier, begin, helpers=(logarithms,)),
    usual_steps=lambda objective: 1_000,
    most_parameters=200,
    needs=(can.CONSTRAINTS, can.SMOOTH_CONSTRAINTS, can.INEQUALITIES),
    stalls="It needs room inside the constraints, and rounding has left it none.",
)
