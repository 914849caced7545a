"""How a model sorts two classes: the confusion matrix at any cutoff, the ROC curve and its area."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.objectives.family import Family

MOST_CORNERS = 1_000
"""Of each class. Beyond this the curve goes through evenly spaced ranks; its area stays exact."""


class Confusion(NamedTuple):
    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int

    @property
    def correct(self) -> int:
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
    def called(self) -> tuple[int, int]:
        """How many rows are called positive, and how many negative."""
        positive = self.true_positives + self.false_positives
        return positive, sum(self) - positive


class Ranking:
    """Each class's linear predictors in order, so that a new cutoff costs only a binary search.

    Probabilities would round to 0 or 1, and so tie rows that the model tells apart.
    """

    def __init__(self, family: Family, z: Floats, response: Floats) -> None:
        self._family = family
        self._negatives, self._positives = (np.sort(z[response == label]) for label in (0, 1))
        self.has_both = bool(len(self._negatives) and len(self._positives))
        self.area = self._area() if self.has_both else math.nan
        self.curve = self._curve() if self.has_both else np.empty((0, 2))
        """Rows of the false and the true positive rate, from (0, 0) to (1, 1)."""

    def confusion(self, cutoff: float) -> Confusion:
        level = self._family.link(cutoff)
        missed = int(self._positives.searchsorted(level, "right"))
        cleared = int(self._negatives.searchsorted(level, "right"))
        return Confusion(
            len(self._positives) - missed, missed, len(self._negatives) - cleared, cleared
        )

    def rates(self, cutoffs: Sequence[float]) -> Floats:
        """Where these cutoffs lie on the curve."""
        return self._rates_above(np.array([self._family.link(cutoff) for cutoff in cutoffs]))

    def _rates_above(self, levels: Floats) -> Floats:
        classes = self._negatives, self._positives
        return np.column_stack([1 - z.searchsorted(levels, "right") / len(z) for z in classes])

    def _curve(self) -> Floats:
        few = [z[:: math.ceil(len(z) / MOST_CORNERS)] for z in (self._negatives, self._positives)]
        levels = np.r_[np.inf, np.unique(np.concatenate(few))[::-1], -np.inf]
        return self._rates_above(levels)

    def _area(self) -> float:
        """The chance that a positive row outranks a negative one, with a tie counting half."""
        below = self._negatives.searchsorted(self._positives, "left").sum()
        not_above = self._negatives.searchsorted(self._positives, "right").sum()
        return float(below + not_above) / (2 * len(self._negatives) * len(self._positives))
