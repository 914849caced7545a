"""Constraints, each of the form c(x) ≤ 0 or c(x) = 0, and the feasible set that they define."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core.quadratic import (
    Linearization,
    QpSolution,
    shortest_move,
    signed_least_squares,
    solve_qp,
)
from engine.core.vectors import length

EPSILON = float(np.finfo(float).eps)


class Restoration(NamedTuple):
    """The `parts` of a step that only sought a feasible point, with no regard for f."""

    is_strict: bool = False


class Constraints(ABC):
    """The constraints of an Objective. A set with a formula for `project` should override it.

    Attributes
    ----------
    size : int
        The number of parameters.
    labels : tuple of str
        What each constraint is called: its name, or else its text.
    is_equality, is_linear : ndarray of bool
        Which are equalities, and which are known to be linear.
    signs : ndarray
        The change of each c for a unit that is added to its right side: −1 for ≤ and =, 1 for ≥.
    is_convex : bool
        Whether the feasible set is known to be convex.
    is_smooth : bool
        Whether every c has a gradient everywhere.
    has_direct_projection : bool
        Whether `project` has a formula, and needs no iteration.
    is_kept_whole : bool
        Whether `minimize_model` takes the whole set, and any convex model. One with corners must.
    unconfined : tuple of int
        The parameters, such as an intercept, that a set leaves free and still counts as bounded.
        `minimize_linear` leaves them where they are.

    Examples
    --------
    >>> class Positive(Constraints):
    ...     size, labels, signs, is_convex = 1, ("x ≥ 0",), np.ones(1), True
    ...     is_equality, is_linear = np.array([False]), np.array([True])
    ...     def at_each(self, points):
    ...         return -points
    ...     def linearize(self, x, gradient=None):
    ...         return Linearization(-x, -np.eye(1), self.is_equality)
    >>> Positive().project(np.array([-2.0]))
    array([0.])
    """

    size: int
    labels: tuple[str, ...]
    is_equality: Mask
    is_linear: Mask
    signs: Floats
    is_convex = False
    is_smooth = True
    has_direct_projection = False
    is_kept_whole = False
    unconfined: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.labels)

    @abstractmethod
    def at_each(self, points: Floats) -> Floats:
        """Return a row of every c for each point. One that is undefined there is +∞."""

    @abstractmethod
    def linearize(self, x: Floats, gradient: Floats | None = None) -> Linearization:
        """Return c and its Jacobian. At a corner, take the normal that best opposes a gradient."""

    def hessian(self, x: Floats, multipliers: Floats) -> Floats:
        """Return Σ λᵢ ∇²cᵢ(x)."""
        return np.zeros((self.size, self.size))

    def values(self, x: Floats) -> Floats:
        return np.asarray(self.at_each(x[None])[0])

    def excess(self, values: Floats) -> Floats:
        """Return by how much each constraint is broken, given one row of values or many."""
        return np.where(self.is_equality, np.abs(values), np.maximum(values, 0.0))

    def violation(self, x: Floats) -> float:
        """Return the most by which any constraint is broken."""
        return float(self.excess(self.values(x)).max(initial=0.0))

    def is_feasible(self, x: Floats, margin: float = 0.0) -> bool:
        """Return whether x meets every constraint but for rounding, or lies that far inside."""
        linear = self._tightened(x, margin)
        return bool((linear.excess(linear.values) <= rounding_of(linear, x)).all())

    def restore(self, x: Floats, margin: float = 0.0, steps: int = 60) -> Floats:
        """Return a feasible point near x, or one whose violation Gauss-Newton can't lower."""
        for _ in range(steps):
            linear = self._tightened(x, margin)
            if (linear.excess(linear.values) <= rounding_of(linear, x)).all():
                break
            moves = (shortest_move(linear, each) for each in (None, *self.softnesses(1e-4)))
            better = (self._lower_violation(x, linear, found.move) for found in moves if found)
            if (trial := next((each for each in better if each is not None), None)) is None:
                break
            x = trial
        return x

    def _lower_violation(self, x: Floats, linear: Linearization, move: Floats) -> Floats | None:
        norms, shift = np.linalg.norm(linear.jacobian, axis=1), linear.values - self.values(x)
        weights = 1 / np.where(norms > 0, norms, np.inf)
        trials = x + 0.5 ** np.arange(16)[:, None] * move
        left = np.linalg.norm(weights * self.excess(self.at_each(trials) + shift), axis=1)
        is_lower = left < (1 - 1e-4) * length(weights * self.excess(linear.values))
        return trials[is_lower.argmax()] if is_lower.any() else None

    def softnesses(self, size: float) -> tuple[Floats, Floats]:
        """Return the ways to soften a linearization: its curved constraints, or else all."""
        return np.where(self.is_linear, 0.0, size), np.full(len(self), size)

    def _tightened(self, x: Floats, margin: float) -> Linearization:
        linear = self.linearize(x)
        shift = margin * np.linalg.norm(linear.jacobian, axis=1) * ~self.is_equality
        return linear._replace(values=linear.values + shift) if margin else linear

    def project(self, target: Floats, near: Floats | None = None) -> Floats:
        """Return the feasible point that is nearest to a target, if the set is convex.

        It is found by Newton's method on its KKT conditions, from the target or a point `near`.
        """
        if self.is_linear.all() and (foot := self._onto_one_face(target)) is not None:
            return foot
        x, multipliers = target if near is None else near, np.zeros(len(self))
        for _ in range(100):
            model = np.eye(self.size) + self.hessian(x, multipliers)
            if (found := solve_qp(model, x - target, self.linearize(x))) is None:
                return self.restore(x)
            if self.is_linear.all() or length(found.move) <= 1e-10 * length(x):
                return np.asarray(x + found.move)
            t = min(1.0, (1 + length(x)) / length(found.move))  # a linearization holds only so far
            x, multipliers = x + t * found.move, multipliers + t * (found.multipliers - multipliers)
        return self.restore(x)

    def _onto_one_face(self, target: Floats) -> Floats | None:
        """Return the projection onto the farthest linear constraint, if it meets the others too."""
        linear = self.linearize(target)
        squares = (linear.jacobian**2).sum(axis=1)
        if not (len(self) and squares.all()):
            return None
        i = (linear.excess(linear.values) ** 2 / squares).argmax()
        broken = linear.values[i] if self.is_equality[i] else max(linear.values[i], 0.0)
        move = -broken / squares[i] * linear.jacobian[i]
        left = linear.excess(linear.values + linear.jacobian @ move)
        left[i] = 0.0
        is_near = length(move) < 1e3 * length(target + move)  # or the sum has lost its digits
        return np.asarray(target + move) if is_near and not left.any() else None

    def minimize_linear(self, gradient: Floats, near: Floats) -> Floats:
        """Return a point s that minimizes gradientᵀs over a bounded convex set.

        It is the projection of a point far down the slope, which on a polytope is exact.
        """
        far = 1e7 * (1 + length(near)) / (length(gradient) or 1.0)
        return self.restore(self.project(near - far * gradient, near))

    def minimize_model(
        self, x: Floats, gradient: Floats, hessian: Floats, linear: Linearization
    ) -> tuple[Linearization, QpSolution | None]:
        """Return the linear constraints that a quadratic model at x is held to, and its minimum.

        A set that `is_kept_whole` minimizes over itself, and not over `linear`. It then
        returns the plane that touches the set at the minimum.
        """
        return linear, solve_qp(hessian, gradient, linear)

    @cached_property
    def is_bounded(self) -> bool:
        """Whether a convex set is known to be bounded, as its linear constraints enclose it."""
        _, normals, is_equality = self.linearize(np.zeros(self.size)).only(self.is_linear)
        normals = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
        return all(
            length(signed_least_squares(normals, way, is_equality) @ normals - way) < 1e-9
            for way in (*np.eye(self.size), -np.ones(self.size))
        )


def rounding_of(linear: Linearization, x: Floats) -> Floats:
    """Return how far rounding may move each constraint's value at x."""
    sizes = np.abs(x)
    return np.nan_to_num(
        16 * EPSILON * np.abs(linear.jacobian) @ (sizes + 1e-2 * min(sizes.max(), 100.0))
    )


class Unconstrained(Constraints):
    """The empty list of constraints, with which code for constrained problems serves any."""

    labels, signs, is_convex = (), np.empty(0), True
    is_equality = is_linear = np.empty(0, dtype=bool)

    def __init__(self, size: int) -> None:
        self.size = size

    def at_each(self, points: Floats) -> Floats:
        return np.empty((len(points), 0))

    def linearize(self, x: Floats, gradient: Floats | None = None) -> Linearization:
        return Linearization(np.empty(0), np.empty((0, self.size)), self.is_equality)
