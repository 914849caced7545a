"""The regions that a model can be confined to, as constraints with formulas for their geometry."""

import math
from abc import abstractmethod

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.progress import Progress, no_progress
from engine.core.constraints import Constraints
from engine.core.objective import Point, slopes_with_lasso
from engine.core.quadratic import Linearization, QpSolution
from engine.core.vectors import length
from engine.problems.regression.regions.subproblem import minimize_by_ridge, minimize_by_signs


class Region(Constraints):
    """A Region is a convex set of the `confined` parameters, which are all but the intercept.

    It knows the objective's L1 penalty, `lasso`, whose corners only its own subproblem can keep.
    """

    is_convex = has_direct_projection = is_kept_whole = True
    radius = math.inf
    """How far the free parameters can go, once the held ones have had their share."""

    def __init__(self, labels: tuple[str, ...], confined: Mask, lasso: Floats) -> None:
        self.labels, self.confined, self.lasso, self.size = labels, confined, lasso, len(confined)
        self.is_equality = self.is_linear = np.zeros(len(labels), dtype=bool)
        self.signs = -np.ones(len(labels))

    @abstractmethod
    def newton_point(
        self, point: Point, hessian: Floats, progress: Progress = no_progress
    ) -> tuple[Floats, Floats]:
        """Return the minimum over the region of the model at a point, and its multipliers."""

    def slopes(self, point: Point) -> Floats:
        """Return the gradient with the L1 penalty's share, as the KKT conditions take it."""
        return slopes_with_lasso(point.x, point.gradient, self.lasso)

    def minimize_model(
        self, x: Floats, gradient: Floats, hessian: Floats, linear: Linearization
    ) -> tuple[Linearization, QpSolution | None]:
        # Where the loss has no curvature left, the step must still be one that halving can tame.
        hessian = hessian + np.diag(1e-9 * np.abs(gradient) / np.maximum(np.abs(x), 1))
        z, multipliers = self.newton_point(Point(x, 0.0, gradient), hessian)
        touching = self.linearize(z, self.slopes(Point(z, 0.0, gradient + hessian @ (z - x))))
        values = touching.values + touching.jacobian @ (x - z)
        return touching._replace(values=values), QpSolution(z - x, multipliers)


class NonNegative(Region):
    """Each confined parameter is at least 0."""

    def __init__(self, labels: tuple[str, ...], confined: Mask, lasso: Floats) -> None:
        super().__init__(labels, confined, lasso)
        self.is_linear, self.signs = ~self.is_equality, -self.signs
        self.is_bounded, self._normals = False, -np.eye(self.size)[confined]

    def at_each(self, points: Floats) -> Floats:
        return 0.0 - points[:, self.confined]

    def linearize(self, x: Floats, gradient: Floats | None = None) -> Linearization:
        return Linearization(self.values(x), self._normals, self.is_equality)

    def project(self, target: Floats, near: Floats | None = None) -> Floats:
        return np.where(self.confined & (target <= 0), 0.0, target)

    def slopes(self, point: Point) -> Floats:
        return np.where(point.x < 0, point.gradient - self.lasso, point.gradient + self.lasso)

    def newton_point(
        self, point: Point, hessian: Floats, progress: Progress = no_progress
    ) -> tuple[Floats, Floats]:
        start, confined = self.project(point.x), self.confined
        z, _ = minimize_by_signs(point, hessian, self.lasso, start, confined, None, progress)
        slopes = point.gradient + hessian @ (z - point.x) + self.lasso
        return z, np.where(z == 0, slopes.clip(0), 0.0)[confined]


class Ball(Region):
    """A Ball keeps a norm of the confined parameters, and of those that are held, within R.

    Attributes
    ----------
    limit, held : float
        R, and the norm of the held parameters alone.
    """

    order: int

    def __init__(
        self, label: str, confined: Mask, lasso: Floats, limit: float, held: float
    ) -> None:
        super().__init__((label,), confined, lasso)
        self.limit, self.held, self.is_bounded = limit, held, True
        self.unconfined = tuple(np.flatnonzero(~confined).tolist())
        self.radius = limit * (1 - (held / limit) ** self.order) ** (1 / self.order)

    def at_each(self, points: Floats) -> Floats:
        powers = (np.abs(points[:, self.confined]) ** self.order).sum(axis=1, keepdims=True)
        return np.asarray((powers + self.held**self.order) ** (1 / self.order) - self.limit)

    def minimize_linear(self, gradient: Floats, near: Floats) -> Floats:
        return np.where(self.confined, self._lowest(gradient * self.confined) + 0.0, near)

    @abstractmethod
    def _lowest(self, gradient: Floats) -> Floats:
        """Return the point s of the ball that minimizes gradientᵀs."""


class L1Ball(Ball):
    """The lasso's diamond."""

    order = 1
    is_smooth = False

    def linearize(self, x: Floats, gradient: Floats | None = None) -> Linearization:
        normal = np.sign(x) * (self.confined & (np.abs(x) > 1e-12 * self.radius))
        if gradient is not None and (price := -(normal @ gradient) / (normal @ normal or 1)) > 0:
            normal = np.where(normal, normal, self.confined * -gradient.clip(-price, price) / price)
        return Linearization(self.values(x), normal[None], self.is_equality)

    def project(self, target: Floats, near: Floats | None = None) -> Floats:
        """Shrink every size by one amount, which sorting finds, as in Duchi et al. (2008)."""
        sizes = np.abs(target) * self.confined
        if not self.radius < sizes.sum() < math.inf:
            return target
        below = sizes.max() - sizes  # measured from the largest, so a far target loses no digits
        levels = (np.sort(below[self.confined]).cumsum() + self.radius) / np.arange(
            1, self.confined.sum() + 1
        )
        shrunk = np.sign(target) * (levels.min() - below).clip(0, sizes) + 0.0
        return np.where(self.confined, shrunk, target)

    def _lowest(self, gradient: Floats) -> Floats:
        is_steepest = np.arange(self.size) == np.abs(gradient).argmax()
        return np.asarray(-self.radius * np.sign(gradient) * is_steepest)

    def newton_point(
        self, point: Point, hessian: Floats, progress: Progress = no_progress
    ) -> tuple[Floats, Floats]:
        z, price = minimize_by_signs(
            point, hessian, self.lasso, self.project(point.x), self.confined, self.radius, progress
        )
        return self.project(z), np.array([price])


class L2Ball(Ball):
    """The disc of ridge regression."""

    order = 2

    def _norm(self, x: Floats) -> float:
        """Return the norm, or infinity at 0, where it has no gradient."""
        return math.hypot(length(x[self.confined]), self.held) or math.inf

    def linearize(self, x: Floats, gradient: Floats | None = None) -> Linearization:
        normal = x * self.confined / self._norm(x)
        return Linearization(self.values(x), normal[None], self.is_equality)

    def hessian(self, x: Floats, multipliers: Floats) -> Floats:
        normal, bend = x * self.confined / self._norm(x), multipliers[0] / self._norm(x)
        return np.asarray(bend * (np.diag(self.confined) - np.outer(normal, normal)))

    def project(self, target: Floats, near: Floats | None = None) -> Floats:
        if not (size := length(target[self.confined])) > self.radius:
            return target
        return np.where(self.confined, target * (self.radius / size), target)

    def _lowest(self, gradient: Floats) -> Floats:
        return gradient * (-self.radius / (length(gradient) or 1.0))

    def newton_point(
        self, point: Point, hessian: Floats, progress: Progress = no_progress
    ) -> tuple[Floats, Floats]:
        z, price = minimize_by_ridge(
            point, hessian, self.lasso, self.confined, self.radius, progress
        )
        return self.project(z), np.array([price * self.limit / self.radius])
