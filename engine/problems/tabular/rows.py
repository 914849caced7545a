"""The training or the test rows of a problem, and how well a model predicts them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.formatting import denoised
from engine.problems.tabular.families.family import Family
from engine.problems.tabular.problem import TableProblem

MAX_DRAWN = 1_000


class ErrorMetrics(NamedTuple):
    root_mean_square: float
    mean_absolute: float
    mean_deviance: float
    explained: float
    """The share of the deviance about these rows' own mean that is gone: R² for least squares."""


@dataclass(frozen=True, eq=False)
class RowSet:
    problem: TableProblem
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
        return sample.response.values[sample.part(self.test)]

    @cached_property
    def weights(self) -> Floats | None:
        return self.problem.sample.weights(self.test)

    @cached_property
    def observations(self) -> float:
        return self.problem.sample.observations(self.test)

    @property
    def has_proportions(self) -> bool:
        return self.problem.sample.response.trials is not None

    @cached_property
    def drawn(self) -> Integers:
        """The rows that a picture shows, in random order. They are the same at every step."""
        random = np.random.default_rng(0)
        return random.choice(len(self), min(len(self), MAX_DRAWN), replace=False)

    def predictors(self, parameters: Floats) -> Floats:
        design = self.problem.design
        with np.errstate(all="ignore"):
            return parameters @ (design.test if self.test else design.train)

    def loss(self, z: Floats) -> float:
        """Return the summed loss, with no penalty. It is 0 if the residuals are rounding noise."""
        loss = self.family.loss(z, self.response, self.weights) + self._constant
        if self.family.predicts != "numbers":
            return loss
        residual = math.sqrt(2 * loss / self.observations)
        return loss if denoised(residual, self.problem.design.magnitudes[1]) else 0.0

    def mean_loss(self, parameters: Floats) -> float:
        """Return the loss per observation, with no penalty."""
        return self.loss(self.predictors(parameters)) / self.observations

    def deviance(self, loss: float) -> float:
        """Twice a summed loss's height above a perfect fit's. For least squares it is the RSS."""
        return max(2 * denoised(loss - self._least_loss, abs(self._least_loss)), 0.0)

    def deviance_at(self, z: float) -> float:
        """Return the deviance of a model that predicts the same for every row."""
        return self.deviance(self.loss(np.full(len(self), z)))

    @cached_property
    def deviance_about_mean(self) -> float:
        if self.response.min() == self.response.max():
            return 0.0
        return self.deviance_at(self.family.link(self._mean(self.response)))

    def errors(self, z: Floats, loss: float) -> ErrorMetrics:
        deviance = self.deviance(loss)
        with np.errstate(all="ignore"):
            misses = np.abs(self.family.mean(z) - self.response) * (deviance != 0)
            return ErrorMetrics(
                math.sqrt(self._mean(misses**2)),
                self._mean(misses),
                deviance / self.observations,
                denoised(1 - deviance / (self.deviance_about_mean or math.nan), 1.0),
            )

    def _mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))

    @cached_property
    def _constant(self) -> float:
        return self.family.constant(self.response, self.weights)

    @cached_property
    def _least_loss(self) -> float:
        return self.family.least_loss(self.response, self.weights)
