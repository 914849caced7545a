"""A regression family: how a row's loss depends on its linear predictor z = offset + x·β."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.compiling import ANY_ORDER, VECTOR, Kernel, inlined
from engine.objectives.objective import EVALUATE, Data
from engine.objectives.primitives import dot

BLOCK = 512
"""Rows that are worked on together, few enough to stay in the processor's cache."""

RowLosses = Callable[[Floats, Floats, Floats, Floats], float]
"""(z, y, slopes, weights) -> the summed loss of up to `BLOCK` rows. It may overwrite z.

Where the last two aren't empty, it fills them with each row's first and second derivative in z.
"""


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    predicts: Literal["classes", "counts", "numbers"]
    row_losses: RowLosses
    mean: Callable[[Floats], Floats]
    """The prediction for each z."""
    link: Callable[[float], float]
    """The z that gives a prediction."""
    escape: Callable[[Floats], Floats]
    """For each y, the sign of the infinity at which its loss is least, or 0 if it is at none."""
    most_weight: Callable[[Floats], float]
    """The largest second derivative that a row has, or that it has near a fit of these y."""
    constant: Callable[[Floats], float] = lambda y: 0.0
    """The part of the summed loss that `row_losses` leaves out, since it doesn't depend on z."""
    least_loss: Callable[[Floats], float] = lambda y: 0.0
    """The summed loss if every row were predicted perfectly, from which deviance is measured."""
    expected_weights: Callable[[Floats], Floats] | None = None
    """The mean second derivative at each z, for a family where it depends on y."""

    @cached_property
    def row_kernel(self) -> Kernel[[Floats, Floats, Floats, Floats], float]:
        """`row_losses` for any number of rows."""
        row_losses = self.row_losses

        def rows(z: Floats, y: Floats, slopes: Floats, weights: Floats) -> float:
            loss = 0.0
            for first in range(0, len(z), BLOCK):
                end = first + BLOCK
                loss += row_losses(
                    z[first:end], y[first:end], slopes[first:end], weights[first:end]
                )
            return loss

        rows.__qualname__ = f"{self.name}_rows"  # numba names its cache files by this
        return Kernel(rows, f"float64({VECTOR}, {VECTOR}, {VECTOR}, {VECTOR})", ANY_ORDER)

    @cached_property
    def kernel(self) -> Kernel[[Floats, Floats, Floats, Data], float]:
        """The penalized loss of a whole design, with its derivatives, in one pass over the rows."""
        row_losses = self.row_losses

        def evaluate(beta: Floats, gradient: Floats, hessian: Floats, data: Data) -> float:
            columns, response, offset, constants = data
            row_weight, space = constants[0], np.empty(4 * BLOCK)
            loss = constants[1] + _penalize(beta, constants[2:], gradient, hessian)
            for first in range(0, len(response), BLOCK):
                end = min(first + BLOCK, len(response))
                z, weighted = space[: end - first], space[3 * BLOCK :]
                slopes = space[BLOCK : BLOCK + (len(z) if len(gradient) else 0)]
                weights = space[2 * BLOCK : 2 * BLOCK + (len(z) if len(hessian) else 0)]
                _predict(z, columns, first, beta, offset[first:end])
                loss += row_weight * row_losses(z, response[first:end], slopes, weights)
                for j in range(len(gradient)):
                    gradient[j] += row_weight * dot(columns[j, first:end], slopes)
                for j in range(len(hessian)):
                    column = columns[j, first:end]
                    for i in range(len(column)):
                        weighted[i] = row_weight * weights[i] * column[i]
                    for k in range(j + 1):
                        hessian[j, k] += dot(columns[k, first:end], weighted)
                        hessian[k, j] = hessian[j, k]
            return float(loss)

        evaluate.__qualname__ = f"{self.name}_evaluate"
        return Kernel(evaluate, EVALUATE, ANY_ORDER)


@inlined()
def _penalize(beta: Floats, ridge: Floats, gradient: Floats, hessian: Floats) -> float:
    """Return ½ Σ ridge·β², and start the derivatives from the penalty's."""
    penalty = 0.0
    for j in range(len(beta)):
        penalty += 0.5 * ridge[j] * beta[j] * beta[j]
    for j in range(len(gradient)):
        gradient[j] = ridge[j] * beta[j]
    for j in range(len(hessian)):
        for k in range(len(hessian)):
            hessian[j, k] = ridge[j] if j == k else 0.0
    return penalty


@inlined()
def _predict(z: Floats, columns: Floats, first: int, beta: Floats, offset: Floats) -> None:
    """Fill z with the linear predictors of the rows from `first` on."""
    for i in range(len(z)):
        z[i] = offset[i]
    for j in range(len(beta)):
        column, coefficient = columns[j, first : first + len(z)], beta[j]
        for i in range(len(z)):
            z[i] += coefficient * column[i]
