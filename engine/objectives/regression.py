"""The loss of a regression, as an objective."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats, Integers, Mask
from engine.objectives.family import Family
from engine.objectives.objective import Objective

WIDE = 40
"""From this many terms on, BLAS builds a Hessian faster than the one-pass kernel."""


@dataclass(eq=False)
class Regression(Objective):
    """row_weight · Σ loss(offset + x·β, y) + ½ Σ ridge·β² + constant."""

    family: Family
    columns: Floats
    """The design matrix transposed, so that each term's values are contiguous."""
    response: Floats
    offset: Floats
    row_weight: float
    ridge: Floats
    constant: float

    def __post_init__(self) -> None:
        constants = np.r_[self.row_weight, self.constant, self.ridge]
        self.evaluate = self.family.kernel
        self.data = (self.columns, self.response, self.offset, constants)
        self.size = len(self.columns)

    def predictors(self, beta: Floats) -> Floats:
        return self.offset + beta @ self.columns

    def row_derivatives(self, beta: Floats) -> tuple[Floats, Floats]:
        """The first and second derivative of each row's loss in its linear predictor."""
        slopes, weights = np.empty((2, len(self.response)))
        self.family.row_kernel(self.predictors(beta), self.response, slopes, weights)
        return slopes, weights

    def hessian(self, x: Floats) -> Floats:
        if self.size < WIDE:
            return super().hessian(x)
        return self._curvature(self.row_derivatives(x)[1])

    def information(self, x: Floats) -> Floats:
        if self.family.expected_weights is None:
            return self.hessian(x)
        return self._curvature(self.family.expected_weights(self.predictors(x)))

    def gram(self, weights: Floats) -> Floats:
        """Xᵀ diag(weights) X, a few rows at a time so that X is never copied whole."""
        total, roots = np.zeros((self.size, self.size)), np.sqrt(weights)
        for first in range(0, len(weights), 4096):
            block = self.columns[:, first : first + 4096] * roots[first : first + 4096]
            total += block @ block.T
        return total

    @cached_property
    def products(self) -> Floats:
        """XᵀX."""
        return self.columns @ self.columns.T

    @cached_property
    def stiffest(self) -> Floats:
        weight = self.row_weight * self.family.most_weight(self.response)
        return weight * self.products + np.diag(self.ridge)

    @property
    def work(self) -> int:
        return len(self.response) * (self.size + 8)

    def restricted(self, origin: Floats, free: Integers) -> Self:
        if np.array_equal(free, np.arange(self.size)):
            return self
        fixed = origin.copy()
        fixed[free] = 0
        return replace(
            self,
            columns=self.columns[free],
            offset=self.predictors(fixed),
            ridge=self.ridge[free],
            constant=self.constant + 0.5 * float(self.ridge @ fixed**2),
        )

    def on_rows(self, rows: Mask) -> Self:
        """The part of the loss that comes from some rows."""
        columns = np.ascontiguousarray(self.columns[:, rows])
        return replace(
            self, columns=columns, response=self.response[rows], offset=self.offset[rows]
        )

    def _curvature(self, weights: Floats) -> Floats:
        return self.row_weight * self.gram(weights) + np.diag(self.ridge)
