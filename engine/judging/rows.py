"""The training or the test rows of a problem, and how well a model predicts them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Integers
from engine.fit import Fit
from engine.objectives.family import Family

MOST_DRAWN = 1_000


class Errors(NamedTuple):
    root_mean_square: float
    mean_absolute: float
    mean_deviance: float
    explained: float
    """The share of the deviance about these rows' own mean that is gone: R² for least squares."""


@dataclass(frozen=True, eq=False)
class Rows:
    problem: Fit
    test: bool

    def __len__(self) -> int:
        return len(self.response)

    @property
    def family(self) -> Family:
        return self.problem.sample.family

    @property
    def first(self) -> int:
        """Where these rows begin in the sample."""
        return self.problem.sample.train_count if self.test else 0

    @cached_property
    def response(self) -> Floats:
        sample = self.problem.sample
        return np.split(sample.response.values, [sample.train_count])[self.test]

    @cached_property
    def drawn(self) -> Integers:
        """The rows that a picture shows, in random order. They are the same at every step."""
        random = np.random.default_rng(0)
        return random.choice(len(self), min(len(self), MOST_DRAWN), replace=False)

    def predictors(self, parameters: Floats) -> Floats:
        design = self.problem.design
        with np.errstate(all="ignore"):
            return parameters @ (design.test if self.test else design.train)

    def loss(self, z: Floats) -> float:
        """Summed over the rows, with no penalty."""
        return self.family.loss(z, self.response) + self._constant

    def deviance(self, loss: float) -> float:
        """Twice a summed loss's height above a perfect fit's. For least squares it is the RSS."""
        return max(2 * (loss - self._least_loss), 0.0)

    def deviance_at(self, z: float) -> float:
        """Of a model that predicts the same for every row."""
        return self.deviance(self.loss(np.full(len(self), z)))

    @cached_property
    def deviance_about_mean(self) -> float:
        if self.response.min() == self.response.max():
            return 0.0
        return self.deviance_at(self.family.link(float(self.response.mean())))

    def errors(self, z: Floats, loss: float) -> Errors:
        deviance = self.deviance(loss)
        with np.errstate(all="ignore"):
            misses = np.abs(self.family.mean(z) - self.response)
            return Errors(
                math.sqrt(np.mean(misses**2)),
                float(misses.mean()),
                deviance / len(self),
                1 - deviance / (self.deviance_about_mean or math.nan),
            )

    @cached_property
    def _constant(self) -> float:
        return self.family.constant(self.response)

    @cached_property
    def _least_loss(self) -> float:
        return self.family.least_loss(self.response)
