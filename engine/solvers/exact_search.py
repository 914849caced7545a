"""The exact line search finds the t at which φ(t) = f(x + t·d) is least.

If f is convex, that is wherever φ′(t) = 0. Otherwise the line may have many local minima, so it is
also sampled, across the width of the function's usual view.
"""

import numpy as np

from engine.common.arrays import Floats
from engine.core.objective import Objective, Point
from engine.core.vectors import length
from engine.solvers.line_search import EXACT_C2, Search, Trial, wolfe

SAMPLES = 200
MAX_BRACKETS = 3
"""This many of the lowest local minima among the samples are refined."""


def exact_search(
    objective: Objective, point: Point, direction: Floats, t: float, both_ways: bool = False
) -> Search:
    """Find a t at which the slope vanishes, and then look for a lower local minimum."""

    def at(x: Floats) -> Point:
        return objective.steepest(objective.at(x))

    search = wolfe(at, point, direction, t, EXACT_C2)._replace(is_exact=True)
    if objective.is_convex or not 0 < length(direction) < np.inf:
        return search
    reach = max(objective.reach / length(direction), search.taken.t)
    for low, middle, high in _bracket_minima(
        objective, point, direction, -reach * both_ways, reach
    ):
        if not low <= search.taken.t <= high:
            candidate = at(point.x + middle * direction)
            stride = -float(np.sign(candidate.gradient @ direction)) * (high - middle)
            bottom = wolfe(at, candidate, stride * direction, 0.5, EXACT_C2).taken
            if bottom.point.loss < search.taken.point.loss - 1e-14 * abs(point.loss):
                slope = float(bottom.point.gradient @ direction)
                lower = Trial(middle + bottom.t * stride, bottom.point, slope, "accepted")
                search = search._replace(trials=[*search.trials, lower], taken=lower)
    return search._replace(is_scanned=True)


def _bracket_minima(
    objective: Objective, point: Point, direction: Floats, first: float, last: float
) -> list[list[float]]:
    """Return the t of each of the lowest samples that lie below both neighbours, with theirs."""
    ts = np.linspace(first, last, SAMPLES * (1 + (first < 0)) + 1)
    losses = objective.at_each(point.x + ts[:, None] * direction)[0]
    minima = np.flatnonzero((losses[1:-1] < losses[:-2]) & (losses[1:-1] <= losses[2:]))
    return [ts[i : i + 3].tolist() for i in minima[losses[minima + 1].argsort()[:MAX_BRACKETS]]]
