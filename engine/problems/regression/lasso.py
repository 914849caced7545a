"""The optimum under an L1 penalty, by Newton's method on a model that keeps its corners."""

from collections.abc import Callable

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.core.curvature import Curvature, diagonalize
from engine.core.objective import Objective, Point, as_far_as_a_corner, slopes_with_lasso

DAMPING = 1e-10
"""Added to the Hessian's diagonal, as a share of it, so that collinear columns give one answer."""


def minimize_with_lasso(
    objective: Objective, point: Point, progress: Progress
) -> tuple[Point, Curvature]:
    """Return the optimum, and a curvature whose inverse takes a subgradient to a distance."""
    point, hessian = proximal_newton(
        objective, point, lambda at, model: lasso_newton_point(at, model, objective.lasso, progress)
    )
    zero = (point.x == 0) & (objective.lasso > 0)
    apart = np.where(zero | zero[:, None], np.diag(np.diag(hessian)), hessian)
    axes, values = diagonalize(apart)
    return point, Curvature(axes, np.where(values > DAMPING, values, 1.0))


def proximal_newton(
    objective: Objective, point: Point, minimize_model: Callable[[Point, Floats], Floats]
) -> tuple[Point, Floats]:
    """Return the optimum and the Hessian there, by steps to the minima of quadratic models."""
    idle = 0
    for _ in range(2_000):
        if not idle:  # after a step that was lost in rounding, the Hessian is as it was
            hessian = objective.hessian(point.x)
        target = minimize_model(point, hessian)
        before, t = point, 1.0
        point = objective.at(target)
        while not point.loss <= before.loss + 1e-14 * abs(before.loss) and t > 1e-300:
            t /= 2
            point = objective.at(before.x + t * (target - before.x))
        idle = idle + 1 if before.loss - point.loss <= 1e-15 * abs(point.loss) else 0
        if idle == 2:
            return point, hessian
    raise InputError(
        "No optimum could be found to within rounding. Use a larger penalty, a smaller region or "
        "a lower degree."
    )


def damped(hessian: Floats) -> Floats:
    return np.asarray(hessian + np.diag(np.maximum(DAMPING * np.diag(hessian), 1e-300)))


def lasso_newton_point(
    point: Point, hessian: Floats, lasso: Floats, progress: Progress = no_progress
) -> Floats:
    """Return the minimum of the quadratic model plus Σ lasso·|z|, by an active-set method.

    Each round takes Newton's step in the coordinates that are free to move, as far as the first
    that reaches 0.
    """
    hessian, z, settled = damped(hessian), point.x.copy(), False
    for _ in range(100 + 20 * len(z)):
        progress("Finding the optimum", None)
        slopes = slopes_with_lasso(z, point.gradient + hessian @ (z - point.x), lasso)
        resting = (z == 0) & (lasso > 0)
        pulled = resting & (np.abs(slopes) > 1e-12 * lasso)
        if settled and not pulled.any():
            break
        step = _newton_step(hessian, slopes, ~resting, pulled & settled)
        z, t = as_far_as_a_corner(z, step, lasso)
        if settled and not step[pulled].any():
            break
        settled = bool(t == 1)
    return z


def _newton_step(hessian: Floats, slopes: Floats, free: Mask, pulled: Mask) -> Floats:
    """Return Newton's step, in which a coordinate `pulled` from 0 moves only down its own slope."""
    while True:
        moving, step = np.flatnonzero(free | pulled), np.zeros(len(slopes))
        step[moving] = -np.linalg.solve(hessian[np.ix_(moving, moving)], slopes[moving])
        contrary = pulled & (step * slopes > 0)
        if not contrary.any():
            return step
        pulled = pulled & ~contrary
