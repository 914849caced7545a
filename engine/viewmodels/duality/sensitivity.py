"""This module samples the optimum against a change in one constraint's right side."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress, no_progress
from engine.core.problem import Problem
from engine.viewmodels.duality.subproblems import Lagrangian, Least, least_of
from engine.viewmodels.kkt.conditions import kkt_point, scales_of

SOLVED, ROUGHLY_SOLVED = 14, 4
"""How many changes are solved for on each side of 0."""
NUDGE = 1e-5
"""The slopes on either side of 0 are taken at this share of the range."""


class Sensitivity(NamedTuple):
    """A Sensitivity is the least loss for each change that is added to a right side."""

    constraint: int
    changes: Floats
    values: Floats
    """They are +∞ where no point is feasible, −∞ where there is no bound, and NaN if unknown."""
    slopes: tuple[float, float]
    """The slopes to the left of 0 and to the right. Either is NaN if it has none."""
    price: float | None
    """The slope at 0, if it is the same on both sides."""


@np.errstate(all="ignore")
def sensitivity(
    problem: Problem, i: int, is_rough: bool, progress: Progress = no_progress
) -> Sensitivity:
    """Solve the problem outwards from 0, each time from the optimum before."""
    objective, reach = problem.objective, _reach(problem, i)
    found: dict[float, Least] = {}

    def solve(change: float) -> Least:
        nearest = sorted(found, key=lambda each: abs(each - change))
        hints = [x for each in nearest if (x := found[each].x) is not None][:1]
        hints += [*problem.minima[:3]] or [objective.default_start]
        found[change] = least_of(Lagrangian.shifted(objective, i, change), hints, progress)
        return found[change]

    def slope(least: Least) -> float:
        sign = objective.constraints.signs[i]
        return math.nan if least.multipliers is None else float(sign * least.multipliers[i])

    solve(0.0)
    slopes = slope(solve(-NUDGE * reach)), slope(solve(NUDGE * reach))
    for change in np.linspace(0, reach, (ROUGHLY_SOLVED if is_rough else SOLVED) + 1)[1:].tolist():
        solve(change), solve(-change)
    for a, b in pairwise(sorted(found)):
        rise, turn = found[b].value - found[a].value, slope(found[a]) - slope(found[b])
        if abs(turn) > 0.1 * abs(rise / (b - a)):  # a corner lies where the tangents meet
            corner = a + (rise - slope(found[b]) * (b - a)) / turn
            solve(corner if a < corner < b else (a + b) / 2)
        is_edge = math.isfinite(found[a].value) != math.isfinite(found[b].value)
        for _ in range(5 * (is_edge and not is_rough and b - a > 2 * NUDGE * reach)):
            middle = (a + b) / 2
            is_like_a = math.isfinite(solve(middle).value) == math.isfinite(found[a].value)
            a, b = (middle, b) if is_like_a else (a, middle)
    changes = sorted(found)
    values = np.array([found[each].value for each in changes])
    return Sensitivity(i, np.array(changes), values, slopes, _price(problem, i, slopes, reach))


def _price(problem: Problem, i: int, slopes: tuple[float, float], reach: float) -> float | None:
    """Return the multiplier as a slope, if it is unique or else both slopes agree."""
    at = kkt_point(problem, problem.reference.parameters) if problem.reference.exists else None
    if not (at and at.is_kkt) or at.kind == "irregular":
        return None
    is_unique = not at.is_dependent and len(problem.lowest) == 1
    usual = max(abs(slopes[0]), scales_of(problem).slope / reach)
    if not (is_unique or abs(slopes[0] - slopes[1]) <= 1e-3 * usual):
        return None
    return float(problem.objective.constraints.signs[i] * at.multipliers[i]) + 0.0


def _reach(problem: Problem, i: int) -> float:
    """Return a round change that moves a boundary a fair way, or past the optimum if slack."""
    constraints, x = problem.objective.constraints, problem.reference.parameters
    units = scales_of(problem).units
    moved = constraints.at_each(x + 0.5 * np.vstack([np.diag(units), -np.diag(units)]))[:, i]
    value = constraints.values(x)[i]
    size = max(2.5 * np.abs(moved - value)[np.isfinite(moved)].max(initial=0), 2 * abs(value))
    return float(f"{size:.1g}") if 0 < size < math.inf else 1.0
