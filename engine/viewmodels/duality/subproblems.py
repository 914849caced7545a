"""This module has the two problems that duality derives from one with constraints, and solves them.

One moves some constraints into the objective, at a price. The other shifts a right side.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.progress import Progress
from engine.core.constraints import Constraints, Unconstrained
from engine.core.objective import Objective
from engine.core.quadratic import Linearization
from engine.problems.nonlinear.search import find_optima


class KeptConstraints(Constraints):
    """KeptConstraints are some of a problem's constraints, each with a number added to its c."""

    def __init__(self, whole: Constraints, rows: Integers, shifts: Floats | float = 0.0) -> None:
        self._whole, self._rows, self._shifts = whole, rows, shifts
        self.size, self.labels = whole.size, tuple(whole.labels[i] for i in rows)
        self.is_equality, self.is_linear = whole.is_equality[rows], whole.is_linear[rows]
        self.signs, self.is_convex = whole.signs[rows], whole.is_convex or all(self.is_linear)

    def at_each(self, points: Floats) -> Floats:
        return self._whole.at_each(points)[:, self._rows] + self._shifts

    def linearize(self, x: Floats, gradient: Floats | None = None) -> Linearization:
        (values, jacobian, _), rows = self._whole.linearize(x, gradient), self._rows
        return Linearization(values[rows] + self._shifts, jacobian[rows], self.is_equality)

    def hessian(self, x: Floats, multipliers: Floats) -> Floats:
        every = np.zeros(len(self._whole))
        every[self._rows] = multipliers
        return self._whole.hessian(x, every)


class Lagrangian(Objective):
    """A Lagrangian is f + Σ λᵢcᵢ over the `priced` constraints, under other `constraints`."""

    def __init__(
        self, whole: Objective, priced: Sequence[int], multipliers: Floats, constraints: Constraints
    ) -> None:
        self._whole, self._multipliers = whole, multipliers[multipliers != 0]
        self._priced = KeptConstraints(whole.constraints, np.array(priced, int)[multipliers != 0])
        self.default_start, self.constraints, self.data = (
            whole.default_start,
            constraints,
            whole.data,
        )

    @classmethod
    def relaxed(cls, whole: Objective, priced: Sequence[int], multipliers: Floats) -> "Lagrangian":
        """Return the Lagrangian in which every constraint without a price still holds."""
        rest = np.setdiff1d(np.arange(len(whole.constraints)), priced)
        kept = KeptConstraints(whole.constraints, rest) if len(rest) else Unconstrained(whole.size)
        return cls(whole, priced, multipliers, kept)

    @classmethod
    def shifted(cls, whole: Objective, i: int, change: float) -> "Lagrangian":
        """Return the objective itself, with `change` added to the i-th constraint's right side."""
        rows = np.arange(len(whole.constraints))
        shifts = change * whole.constraints.signs * (rows == i)
        return cls(whole, (), np.empty(0), KeptConstraints(whole.constraints, rows, shifts))

    @property
    def is_convex(self) -> bool:
        return self._whole.is_convex and self._priced.is_convex

    def _fill(self, x: Floats, gradient: Floats, hessian: Floats) -> float:
        value = self._whole._fill(x, gradient, hessian)
        if not len(self._multipliers):
            return value
        values, jacobian, _ = self._priced.linearize(x)
        if len(gradient):
            gradient += self._multipliers @ jacobian
        if len(hessian):
            hessian += self._priced.hessian(x, self._multipliers)
        if not np.isfinite(values).all():
            return math.inf
        return value + float(self._multipliers @ values)

    def at_each(self, points: Floats, derivatives: bool = False) -> tuple[Floats, Floats, Floats]:
        """Return the values alone, which are all that a search asks for."""
        values, *rest = self._whole.at_each(points)
        values = values + self._priced.at_each(points) @ self._multipliers
        return np.where(np.isfinite(values), values, np.inf), rest[0], rest[1]


class Least(NamedTuple):
    """A Least is what a search has shown of a problem's least value."""

    value: float
    """It is −∞ if the problem is unbounded, +∞ if it is infeasible, and NaN if nothing is known."""
    x: Floats | None = None
    multipliers: Floats | None = None


def least_of(objective: Objective, hints: Sequence[Floats], progress: Progress) -> Least:
    """Search from the minima of neighbouring problems, and from the best of a wide sample."""
    optima = find_optima(objective, hints, progress, is_warm=True)
    if optima.minimum == "attained":
        return Least(optima.least, optima.minima[0].x, optima.minima[0].multipliers)
    values = {"infimum": optima.least, "unbounded": -math.inf, "infeasible": math.inf}
    return Least(values.get(optima.minimum, math.nan))
