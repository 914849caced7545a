"""The stop test. The compiled loop and the Python loop both call it, and no solver has its own."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.compiling import inlined
from engine.problem import Problem
from engine.scene import Stop

GOING, RULE_MET, AT_REST, DIVERGED, OUT_OF_STEPS = range(5)

SETTLED = 1e-10
"""By default a run ends when the Newton step that remains is this share of the optimum's size."""


class Limits(NamedTuple):
    """A run stops when a figure falls below its limit, so a limit of 0 is never met."""

    gauge: Floats
    """If it isn't empty, `gradient` limits the norm of this matrix times the gradient."""
    gradient: float
    length: float
    change: float
    rest: float
    """A step below this is no step at all."""
    ceiling: float


LIMITS = "Tuple((float64[:, ::1], float64, float64, float64, float64, float64))"
PlainLimits = tuple[Floats, float, float, float, float, float]


def limits_for(stop: Stop, problem: Problem, first_loss: float) -> Limits:
    def tolerance(rule: str) -> float:
        return stop.tolerance if stop.rule == rule else 0.0

    gauge = _scale_free_gauge(problem) if stop.rule == "auto" else np.empty((0, 0))
    return Limits(
        gauge=np.ascontiguousarray(gauge),
        gradient=SETTLED if stop.rule == "auto" else tolerance("gradient"),
        length=tolerance("step"),
        change=tolerance("loss"),
        rest=0.0 if stop.rule == "never" else math.ulp(0.0),
        ceiling=first_loss + 1e4 * max(1.0, abs(first_loss)),
    )


def _scale_free_gauge(problem: Problem) -> Floats:
    """With no optimum to measure against, the gradient of the mean loss in standardized units."""
    if problem.reference.exists:
        return problem.reference.gauge
    objective = problem.objective
    pull = objective.row_weight * float(np.maximum(objective.response, 1).sum())
    return problem.reference.basis.T / pull


@inlined()
def judge_point(
    limits: PlainLimits, loss: float, gradient_norm: float, gauged: float, change: float
) -> int:
    """Whether to stop at an iterate that has just been recorded."""
    gauge, least_gradient, _, least_change, _, ceiling = limits
    if not (-math.inf < loss <= ceiling and gradient_norm < math.inf):
        return DIVERGED
    if (gauged if len(gauge) else gradient_norm) < least_gradient or change < least_change:
        return RULE_MET
    return GOING


@inlined()
def judge_step(limits: PlainLimits, length: float) -> int:
    """Whether to stop before an update of this length."""
    _, _, least_length, _, rest, _ = limits
    return RULE_MET if length < least_length else AT_REST if length < rest else GOING
