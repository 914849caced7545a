"""The loss of a regression, as an objective."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.arrays import Floats, Integers, Mask, weights_of
from engine.common.threads import LONG, parallel_map
from engine.core.constraints import Constraints
from engine.core.curvature import Curvature
from engine.core.objective import Data, Objective, Point
from engine.problems.tabular.families.family import Family, or_empty

WIDE = 64
"""From this many terms on, BLAS builds a Hessian faster than the one-pass kernel."""


@dataclass(eq=False)
class GlmObjective(Objective):
    """row_weight · Σ w·loss(offset + x·β, y) + ½ Σ ridge·β² + Σ lasso·|β| + constant."""

    family: Family
    columns: Floats
    """The design matrix transposed, so that each term's values are contiguous."""
    response: Floats
    offset: Floats
    row_weight: float
    ridge: Floats
    lasso: Floats
    constant: float
    rounding: float = 0.0
    """The share of a column's range that may be rounding error."""
    full_rank: bool = False
    """Whether the columns are known to be independent, so that a tiny curvature is real."""
    case_weights: Floats | None = None
    """w, the number of observations that each row stands for, unless each is one."""
    region: Constraints | None = None

    def __post_init__(self) -> None:
        self.evaluate = self.family.kernel
        self.data = self._part(0, len(self.response))
        self.size, self.row_count = len(self.columns), len(self.response)
        self.default_start = np.zeros(self.size)
        self._latest_hessian: dict[bytes, Floats] = {}
        if self.region:
            self.constraints = self.region

    @property
    def is_bounded(self) -> bool:
        return self.family.is_bounded

    @property
    def is_convex(self) -> bool:
        return True

    @property
    def is_penalized(self) -> bool:
        return bool(self.ridge.any() or self.lasso.any())

    @cached_property
    def observations(self) -> float:
        return self.row_count if self.case_weights is None else float(self.case_weights.sum())

    @property
    def heaviest_row(self) -> float:
        weights = self.case_weights
        return 1.0 if weights is None else float(weights.max() / weights.mean())

    def weighted(self, by_row: Floats) -> Floats:
        """Return each row's value times its case weight."""
        return by_row if self.case_weights is None else by_row * self.case_weights

    def predictors(self, beta: Floats) -> Floats:
        return self.offset + beta @ self.columns

    def row_derivatives(self, beta: Floats) -> tuple[Floats, Floats]:
        """Return the first two derivatives of each row's weighted loss in its linear predictor."""
        slopes, weights = np.empty((2, len(self.response)))
        cases = or_empty(self.case_weights)
        self.family.row_kernel(self.predictors(beta), self.response, cases, slopes, weights)
        return slopes, weights

    def at_before_curvature(self, x: Floats) -> Point:
        """Return `at(x)` and keep the Hessian, so that a long table is read from memory once."""
        if len(self.response) <= LONG or self.size >= WIDE:
            return self.at(x)
        gradient, hessian = np.empty(self.size), np.empty((self.size, self.size))
        loss = self._fill(x, gradient, hessian)
        self._latest_hessian = {x.tobytes(): hessian}
        return Point(x, loss, gradient)

    def hessian(self, x: Floats) -> Floats:
        if (known := self._latest_hessian.get(x.tobytes())) is not None:
            return known.copy()
        if self.size < WIDE:
            return super().hessian(x)
        if self.family.predicts == "numbers":  # a quadratic has one Hessian
            return self.hessian_bound.copy()
        return self._with_curvatures(self.row_weights(x, expected=False))

    def information(self, x: Floats) -> Floats:
        if self.family.expected_weights is None:
            return self.hessian(x)
        return self._with_curvatures(self.row_weights(x, expected=True))

    def curvature(self, x: Floats, expected: bool = False) -> Curvature:
        rough = super().curvature(x, expected)
        if not self.full_rank or rough.values.min(initial=1.0) > 1e-8:
            return rough
        return self.sharpened(rough, self.row_weight * self.row_weights(x, expected))

    def sharpened(self, rough: Curvature, weights: Floats) -> Curvature:
        """Forming XᵀWX squares the condition number. A second pass wins back the digits.

        It multiplies X by the rough axes first, which leaves a matrix near the identity.
        """
        axes = rough.axes / np.sqrt(rough.positive)
        again = self.gram(weights, axes) + (axes.T * self.ridge) @ axes
        if not np.isfinite(again).all():
            return rough
        values, turn = np.linalg.eigh(again)
        return Curvature(axes @ turn, values)

    def blocks(self, weights: Floats) -> Iterator[Floats]:
        """Yield (√weights · X)ᵀ a few rows at a time, so that X is never copied whole."""
        for first in range(0, len(weights), 4096):
            yield self.columns[:, first : first + 4096] * np.sqrt(weights[first : first + 4096])

    def gram(self, weights: Floats, axes: Floats | None = None) -> Floats:
        """Xᵀ diag(weights) X, or that of X·axes."""
        total = np.zeros([self.size if axes is None else axes.shape[1]] * 2)
        for block in self.blocks(weights):
            turned = block if axes is None else axes.T @ block
            total += turned @ turned.T
        return total

    @cached_property
    def products(self) -> Floats:
        """XᵀX, with each row counted as often as its case weight says."""
        if self.case_weights is not None:
            return self.gram(self.case_weights)
        return self.columns @ self.columns.T

    @cached_property
    def hessian_bound(self) -> Floats:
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
        with np.errstate(all="ignore"):  # an overflow shows as a loss that isn't finite
            offset, penalty = self.predictors(fixed), penalties(fixed, self.ridge, self.lasso)
        return replace(
            self,
            columns=self.columns[free],
            offset=offset,
            ridge=self.ridge[free],
            lasso=self.lasso[free],
            constant=self.constant + float(penalty),
            region=None,
        )

    def with_rank(self, full: bool) -> Self:
        """XᵀX is most of a wide table's fit, so it is handed on if it is known."""
        twin = replace(self, full_rank=full)
        if "products" in vars(self):
            twin.products = self.products
        return twin

    def on_rows(self, rows: Mask | slice) -> Self:
        """Return the part of the loss that comes from some rows."""
        columns, response, offset = (
            np.ascontiguousarray(each[..., rows])
            for each in (self.columns, self.response, self.offset)
        )
        weights = weights_of(self.case_weights, rows)
        return replace(
            self, columns=columns, response=response, offset=offset, case_weights=weights
        )

    def _part(self, first: int, end: int) -> Data:
        """Return the kernel's data for some rows. The penalty and the constant go with the first.

        Case weights follow the offsets in one vector, so that unweighted rows pay nothing for them.
        """
        once, offset = first == 0, self.offset[first:end]
        if self.case_weights is not None:
            offset = np.concatenate([offset, self.case_weights[first:end]])
        weights = once * np.r_[self.ridge, self.lasso]
        constants = np.r_[self.row_weight, once * self.constant, first, weights]
        return self.columns, self.response[first:end], offset, constants

    def _fill(self, x: Floats, gradient: Floats, hessian: Floats) -> float:
        if self.row_count <= LONG:
            return self.evaluate(x, gradient, hessian, self.data)
        return self._fill_by_parts(x, gradient, hessian)

    def _fill_by_parts(self, x: Floats, gradient: Floats, hessian: Floats) -> float:
        """Evaluate a long table in parts of a fixed size, so the sum is the same on any cores."""

        def evaluate_part(first: int) -> tuple[float, Floats, Floats]:
            derivatives = np.empty_like(gradient), np.empty_like(hessian)
            return self.evaluate(x, *derivatives, self._part(first, first + LONG)), *derivatives

        parts = parallel_map(evaluate_part, range(0, self.row_count, LONG), self.row_count)
        with np.errstate(all="ignore"):  # as silent as the kernel is about an overflow
            loss, gradient[:], hessian[:] = map(sum, zip(*parts, strict=True))
        return loss

    def row_weights(self, x: Floats, expected: bool) -> Floats:
        if expected and self.family.expected_weights:
            return self.weighted(self.family.expected_weights(self.predictors(x)))
        return self.row_derivatives(x)[1]

    def _with_curvatures(self, weights: Floats) -> Floats:
        return self.row_weight * self.gram(weights) + np.diag(self.ridge)


def penalties(beta: Floats, ridge: Floats, lasso: Floats) -> Floats:
    """Return the penalty of one β, or of each row of many."""
    return np.asarray((0.5 * ridge * beta * beta + lasso * np.abs(beta)).sum(axis=-1))
