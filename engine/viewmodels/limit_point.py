"""This module finds x*, the minimum that a run approaches, and how precisely it is known."""

import sys
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.assessment import RunEnd
from engine.core.curvature import diagonalize
from engine.core.objective import Objective, Point
from engine.core.problem import Problem
from engine.core.theory import Spectrum
from engine.core.vectors import length
from engine.running.run import Run
from engine.running.stepper import LOSS, X
from engine.solvers.line_search import backtrack
from engine.solvers.second_order.newton import newton_direction

NOISE = 1_000 * sys.float_info.epsilon
"""A distance must be this share of x*'s size for a ratio of two to have three true digits."""
SAME = 1e-3
"""Two minima are one if they are nearer than this share of the problem's size."""
MAX_NEWTON_STEPS = 200


class LimitPoint(NamedTuple):
    """A LimitPoint is a minimum x*, with its curvature and the least distance that isn't noise."""

    x: Floats
    floor: float
    spectrum: Spectrum


@np.errstate(all="ignore")
def limit_point(run: Run) -> LimitPoint | None:
    """Return the minimum that a run approaches, or None if nothing shows that it approaches one."""
    problem, status = run.problem, run.outcome and run.outcome.status
    if status in ("not_a_minimum", "no_minimum", "failed", "not_run"):
        return None
    if len(problem.objective.constraints):
        return None if status == "diverged" else _listed_limit(run, status == "converged")
    if problem.objective.is_convex and problem.reference.exists and problem.spectrum.is_regular:
        return _known_to(0.0, problem.reference.parameters, problem)
    return None if status == "diverged" else _local_limit(run, status == "converged")


def _listed_limit(run: Run, has_converged: bool) -> LimitPoint | None:
    """Return the known minimum that a run under constraints has reached, or is closing in on."""
    problem, end = run.problem, run.trace.end.state.point.x
    x = min(problem.minima, key=lambda each: length(each - end), default=None)
    if x is None:
        return None
    is_near = length(end - x) < SAME * problem.reference.size
    is_closing = length(end - x) < length(run.trace.row(run.trace.last // 2)[X:] - x)
    is_approached = is_near or (is_closing and not has_converged and len(problem.minima) == 1)
    return _known_to(0.0, x, problem) if is_approached else None


def _local_limit(run: Run, has_converged: bool) -> LimitPoint | None:
    """Go on from a run's end by Newton's method, and return the minimum that this finds.

    A run that was cut short must be closing in on it. In a level valley, it could end anywhere.
    """
    problem, end, first = run.problem, run.trace.end.state.point, run.trace.row(0)
    bottom = _polish(problem.objective, end)
    if problem.assess(RunEnd(bottom, first[X:], first[LOSS], False, True)).kind != "minimum":
        return None
    listed = min(problem.minima, key=lambda each: length(each - bottom.x), default=None)
    is_listed = listed is not None and length(listed - bottom.x) < SAME * problem.reference.size
    x = listed if listed is not None and is_listed else bottom.x
    limit = _known_to(10 * length(x - bottom.x), x, problem)
    earlier = run.trace.row(run.trace.last // 2)[X:]
    is_closing = length(end.x - x) <= length(earlier - x) + limit.floor
    is_isolated = is_listed or limit.spectrum.is_regular
    return limit if has_converged or (is_closing and is_isolated) else None


def _known_to(doubt: float, x: Floats, problem: Problem) -> LimitPoint:
    spectrum = problem.limit_at(x)[1]
    rounding = NOISE * (length(x) + problem.reference.size) * _sensitivity(spectrum)
    return LimitPoint(x, max(rounding, doubt), spectrum)


def _polish(objective: Objective, point: Point) -> Point:
    """Take Newton's steps until they no longer move the point."""
    for _ in range(MAX_NEWTON_STEPS):
        direction = newton_direction(objective.curvature(point.x), point)
        before, point = point, backtrack(objective.at, point, direction).taken.point
        if length(point.x - before.x) <= sys.float_info.epsilon * length(point.x):
            break
    return point


def _sensitivity(spectrum: Spectrum) -> float:
    """Return how many times rounding in the gradient is magnified in x*, whatever the units."""
    if spectrum.hessian is None or not spectrum.most:
        return 1.0
    curvature = diagonalize(spectrum.hessian)
    values = np.abs(curvature.values[~curvature.flat])
    return max(float(values.max() / values.min()) / 100, 1.0) if len(values) else 1.0
