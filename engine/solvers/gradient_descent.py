"""Gradient descent: step against the gradient, by a fixed multiple of it."""

import numpy as np

from engine.arrays import Floats
from engine.compiling import kernel
from engine.objectives.objective import Objective
from engine.solvers.settings import Number
from engine.solvers.solver import UPDATE, Rule, Solver


@kernel(UPDATE)
def descend(x: Floats, gradient: Floats, memory: Floats, settings: Floats, k: int) -> Floats:
    """x ← x − α ∇f(x)"""
    step_size: float = settings[0]
    return x - step_size * gradient


def safe_step_size(objective: Objective) -> float:
    """1/L to two digits, where L bounds the curvature. Below 2/L, every step lowers the loss."""
    largest_curvature = np.linalg.eigvalsh(objective.stiffest)[-1]
    return float(f"{1 / largest_curvature:.2g}") if largest_curvature > 0 else 1.0


GRADIENT_DESCENT = Solver(
    name="gradient-descent",
    title="Gradient descent",
    summary="steps downhill by a fixed multiple of the gradient",
    settings=(
        Number(
            "step_size",
            "α",
            "the multiple of the gradient; by default 1/L, where L bounds the curvature",
            default=safe_step_size,
        ),
    ),
    method=Rule(descend),
    if_unstable="Try a smaller step size.",
)
