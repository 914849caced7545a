"""This module computes the confusion matrix at any cutoff, the ROC curve and its area."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Floats, weighted_sum
from engine.problems.tabular.families.family import Family

MAX_CORNERS = 1_000
"""Beyond this many rows of a class, the ROC curve is thinned. Its area stays exact."""


class ConfusionMatrix(NamedTuple):
    true_positives: float
    false_negatives: float
    false_positives: float
    true_negatives: float

    @property
    def correct(self) -> float:
        return self.true_positives + self.true_negatives

    @property
    def accuracy(self) -> float:
        return self.correct / sum(self)

    @property
    def sensitivity(self) -> float:
        return self.true_positives / (self.true_positives + self.false_negatives or math.nan)

    @property
    def specificity(self) -> float:
        return self.true_negatives / (self.true_negatives + self.false_positives or math.nan)

    @property
    def predicted(self) -> tuple[float, float]:
        """Return how many observations are predicted positive, and how many negative."""
        positive = self.true_positives + self.false_positives
        return positive, sum(self) - positive


class SortedClass:
    """A SortedClass has one class's linear predictors in order, with their cumulative weights."""

    def __init__(self, z: Floats, weights: Floats | None = None) -> None:
        self.weights = None
        if weights is None:
            self.z, self._below = np.sort(z), np.arange(len(z) + 1.0)
        else:
            order = np.argsort(z)
            order = order[weights[order] > 0]
            self.z, self.weights = z[order], weights[order]
            self._below = np.r_[0.0, self.weights.cumsum()]
        self.total = float(self._below[-1])

    def below(self, levels: Floats | float, side: Literal["left", "right"] = "right") -> Floats:
        """Return how many observations lie below each level, or on the "right" at it too."""
        return np.asarray(self._below[self.z.searchsorted(levels, side)])


class Ranking:
    """A Ranking keeps each class's predictors sorted, so a new cutoff costs a binary search.

    Probabilities would round to 0 or 1, and so tie rows that the model tells apart.
    """

    def __init__(
        self, family: Family, z: Floats, response: Floats, weights: Floats | None = None
    ) -> None:
        self._family = family
        self._negatives, self._positives = (
            SortedClass(z[share == 1]) if weights is None else SortedClass(z, share * weights)
            for share in (1 - response, response)
        )
        self.has_both = bool(self._negatives.total and self._positives.total)
        self.area = self._area() if self.has_both else math.nan
        self.curve = self._curve() if self.has_both else np.empty((0, 2))
        """Rows of the false and the true positive rate, from (0, 0) to (1, 1)."""

    def confusion(self, cutoff: float) -> ConfusionMatrix:
        level, positives, negatives = self._family.link(cutoff), self._positives, self._negatives
        missed, cleared = float(positives.below(level)), float(negatives.below(level))
        return ConfusionMatrix(positives.total - missed, missed, negatives.total - cleared, cleared)

    def rates(self, cutoffs: Sequence[float]) -> Floats:
        """Return where these cutoffs lie on the curve."""
        return self._rates_above(np.array([self._family.link(cutoff) for cutoff in cutoffs]))

    def _rates_above(self, levels: Floats) -> Floats:
        classes = self._negatives, self._positives
        return np.column_stack([1 - each.below(levels) / each.total for each in classes])

    def _curve(self) -> Floats:
        classes = self._negatives.z, self._positives.z
        few = [z[:: math.ceil(len(z) / MAX_CORNERS)] for z in classes]
        levels = np.r_[np.inf, np.unique(np.concatenate(few))[::-1], -np.inf]
        return self._rates_above(levels)

    def _area(self) -> float:
        """Return the chance that a positive outranks a negative, with a tie counting half."""
        negatives, positives = self._negatives, self._positives
        outranked = negatives.below(positives.z, "left") + negatives.below(positives.z, "right")
        return weighted_sum(outranked, positives.weights) / (2 * negatives.total * positives.total)
