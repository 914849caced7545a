"""The augmented Lagrangian method shifts a quadratic penalty by estimates of the multipliers.

    x ← argmin f(x) + Σ λᵢcᵢ(x) + (μ/2)·Σ cᵢ(x)²,    λ ← λ + μ·c(x)

For an inequality, cᵢ is replaced by max(cᵢ, −λᵢ/μ), which keeps λᵢ ≥ 0. The weight need not grow
without bound: it is raised only when a step fails to cut the violation to a quarter.

Parameters
----------
weight : float
    The first μ.
growth : float
    γ, the factor by which μ is raised.

References
----------
Hestenes (1969), "Multiplier and gradient methods", J. Optim. Theory Appl. 4, 303-320.
Powell (1969), in Fletcher (editor), Optimization, 283-298. Rockafellar (1973), J. Optim. Theory
Appl. 12, 555-562, for inequalities.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core import capabilities as can
from engine.core.objective import Objective, Point
from engine.core.settings import Settings
from engine.core.solver import Procedure, Solver, State
from engine.solvers.constrained.explanations.penalties import explain_augmented_lagrangian
from engine.solvers.constrained.penalty import (
    GROWTH,
    MAX_GROWTH,
    WEIGHT,
    after_subproblem,
    grown,
    squares,
)
from engine.solvers.constrained.subproblem import minimize


class LagrangianMemory(NamedTuple):
    weight: float
    multipliers: Floats
    violation: float = math.inf
    """The last step's largest |max(cᵢ, −λᵢ/μ)|, which also counts a multiplier with slack."""


def begin(objective: Objective, point: Point, settings: Settings) -> State:
    return State(point, LagrangianMemory(settings.weight, np.zeros(len(objective.constraints))))


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Minimize the augmented Lagrangian, update the multipliers, and raise μ if that was slow."""
    constraints, (mu, multipliers, before) = objective.constraints, state.memory
    terms = partial(squares, mu, multipliers / mu, constraints.is_equality)
    found = minimize(objective, terms, state.point.x)
    updated = terms(constraints.values(found.path[-1]))[1]  # λ + μc, and at least 0 for ≤
    violation = float(np.abs(updated - multipliers).max() / mu)
    is_slow = found.has_run_away or violation >= before / 4
    memory = LagrangianMemory(grown(mu, settings) if is_slow else mu, updated, violation)
    return after_subproblem(objective, state, found, memory, mu > MAX_GROWTH * settings.weight)


AUGMENTED_LAGRANGIAN = Solver(
    name="augmented-lagrangian",
    title="Augmented Lagrangian",
    summary="adds estimates of the multipliers to a quadratic penalty",
    settings=(WEIGHT, GROWTH),
    method=Procedure(step, explain_augmented_lagrangian, begin, helpers=(squares,)),
    usual_steps=lambda objective: 1_000,
    most_parameters=200,
    needs=(can.CONSTRAINTS, can.SMOOTH_CONSTRAINTS),
    stalls="Its weight is now so large that rounding hides f.",
)
