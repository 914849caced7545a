"""This module places rows by their linear predictor z, beside the inverse link's curve."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.values import Bounds
from engine.problems.tabular.rows import RowSet
from engine.viewmodels.evaluation.predictions import padded

NARROWEST, WIDEST = 1 - 5e-3, 1 - 1e-13
"""For classes, the plot reaches out to a probability between these."""
SEPARATED = 1 - 1e-7
"""It reaches at least this probability if the classes are separated."""
COUNT_SPAN = 7.0
"""For counts, it spans at most this much of z, below which the curve is flat at 0."""


class LinkPoints(NamedTuple):
    places: Floats
    """x and y of each row that is drawn: on the curve for classes, else at the observed value."""
    is_beyond: Mask
    """Which of them lie beyond the left or right edge, and are placed on it."""

    @property
    def beyond(self) -> int:
        return int(np.count_nonzero(self.is_beyond))


@dataclass(frozen=True, eq=False)
class Link:
    """A Link is the inverse link's curve, in bounds that suit the optimum and so keep still."""

    rows: RowSet
    bounds: Bounds
    curve: Floats

    def spots(self, z: Floats) -> LinkPoints:
        rows, z = self.rows, z[self.rows.drawn]
        inset = 0.012 * (self.bounds.right - self.bounds.left)
        across = np.clip(z, self.bounds.left + inset, self.bounds.right - inset)
        has_classes = rows.family.predicts == "classes" and not rows.has_proportions
        up = rows.family.mean(z) if has_classes else rows.response[rows.drawn]
        return LinkPoints(np.column_stack([across, up]), across != z)


def lay_out_link(rows: RowSet) -> Link:
    problem, family = rows.problem, rows.family
    best = problem.parameters(problem.reference.parameters)
    z = (rows.predictors(best) if rows.test else problem.best_predictors)[rows.drawn]
    if family.predicts == "classes":
        least = family.link(NARROWEST if problem.reference.exists else SEPARATED)
        reach = min(max(1.06 * float(np.abs(z).max()), least), family.link(WIDEST))
        bounds = Bounds(-reach, reach, -0.1, 1.1)
    else:
        bounds = _bounds_of_amounts(rows, z)
    across = np.linspace(bounds.left, bounds.right, 400)
    with np.errstate(over="ignore"):
        return Link(rows, bounds, np.column_stack([across, family.mean(across)]))


def _bounds_of_amounts(rows: RowSet, z: Floats) -> Bounds:
    """Frame the observed values. A few wild predictions must not squeeze the rest together."""
    observed = rows.response[rows.drawn]
    if rows.family.predicts == "numbers":
        low, high = padded(observed)
        near = z[np.abs(z - (low + high) / 2) <= high - low]
        both = padded(np.r_[observed, near])
        return Bounds(*both, *both)
    separated = None if rows.test else rows.problem.reference.separated
    z = z if separated is None else z[~separated[rows.drawn]]
    most = math.log(2 * observed.max() + 1)
    near = z[(z <= most) & (z >= min(z.max(initial=-math.inf), most) - COUNT_SPAN)]
    ends = near if len(near) and np.ptp(near) else np.r_[near, most - 3, most - 0.7]
    return Bounds(*padded(ends), *padded(observed))
