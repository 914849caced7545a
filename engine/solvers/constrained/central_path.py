"""The central path is the curve of the minima of f − μ·Σ log(−cᵢ), for every μ > 0."""

from functools import lru_cache, partial

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core.objective import Objective, Point
from engine.core.settings import rounded
from engine.core.vectors import length
from engine.solvers.constrained.feasible_start import enter_strictly, is_inside
from engine.solvers.constrained.subproblem import MAX_STEPS, minimize

MAX_SIZE, MAX_WORK = 10, 100_000
"""The path of a larger problem takes too long to trace."""
MAX_POINTS = 30
"""It is traced through at most so many points each way."""


def logarithms(mu: float, is_equality: Mask, c: Floats) -> tuple[Floats, ...]:
    """Return −μ·log(−c) for each inequality, which is +∞ outside, and its two derivatives."""
    slack, weight = np.where(is_equality, 1.0, np.maximum(-c, 0.0)), mu * ~is_equality
    return -weight * np.log(slack), weight / slack, weight / slack**2


def first_weight(objective: Objective) -> float:
    """Return a μ at which the barrier outweighs f, so that the path begins near the centre."""
    change = length(objective.at(objective.default_start).gradient) * objective.reach / 10
    return rounded(change) if 0 < change < np.inf else 1.0


def central_point(objective: Objective, near: Floats, mu: float) -> Point | None:
    """Return the point of the central path for μ that is reached from `near`, if there is one."""
    point = objective.at(near)
    if not is_inside(objective, point):
        point = enter_strictly(objective, point).point
    if not (0 < mu < np.inf and is_inside(objective, point)):
        return None
    terms = partial(logarithms, mu, objective.constraints.is_equality)
    found = minimize(objective, terms, point.x, on_equalities=True)
    is_lost = found.has_run_away or len(found.path) >= MAX_STEPS
    return None if is_lost else objective.at(found.path[-1])


def central_path(objective: Objective, near: Floats, mu: float) -> Floats:
    """Return points of the path as μ falls. If it may have several branches, take that near x."""
    constraints = objective.constraints
    has_path = constraints.is_linear[constraints.is_equality].all()
    has_path &= not constraints.is_equality.all()
    if not (has_path and objective.size <= MAX_SIZE and objective.work <= MAX_WORK):
        return np.empty((0, objective.size))
    if objective.is_convex and constraints.is_convex:  # every step can share the one path
        near, mu = objective.default_start, first_weight(objective)
    return _traced(objective, tuple(near.tolist()), mu)


@lru_cache(maxsize=2)
def _traced(objective: Objective, near: tuple[float, ...], mu: float) -> Floats:
    if (middle := central_point(objective, np.array(near), mu)) is None:
        return np.empty((0, objective.size))
    inwards, outwards = (_follow(objective, middle.x, mu, way) for way in (1, -1))
    return np.array([*inwards[::-1], middle.x, *outwards])


def _follow(objective: Objective, x: Floats, mu: float, way: int) -> list[Floats]:
    """Raise or lower μ, by factors that space the points evenly, until the path ends or jumps."""
    places, first, factor, spacing = list[Floats](), x, 1.5, objective.reach / 50
    for _ in range(MAX_POINTS):
        point = central_point(objective, x, mu * factor**way)
        if point is None or length(first - x) > objective.reach:
            break
        if (stride := length(point.x - x)) > 3 * spacing:
            factor **= 0.3
            continue
        if factor >= 10 and stride < 1e-3 * spacing and (way < 0 or stride == 0 or places):
            break
        places.append(x := point.x)
        mu, factor = mu * factor**way, min(factor ** min(spacing / (stride or spacing / 2), 2), 10)
    return places
