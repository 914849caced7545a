"""These functions minimize a quadratic model, with any L1 penalty, exactly over a region."""

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.progress import Progress
from engine.core.objective import Point, as_far_as_a_corner
from engine.core.vectors import length
from engine.problems.regression.lasso import damped, lasso_newton_point


def minimize_by_signs(
    point: Point,
    hessian: Floats,
    lasso: Floats,
    start: Floats,
    confined: Mask,
    radius: float | None,
    progress: Progress,
) -> tuple[Floats, float]:
    """Return the minimum in an L1 ball and its multiplier or, with no radius, that over z ≥ 0.

    It is an active-set method from a feasible start. While the signs stay the same the L1 norm is
    linear, so each round takes Newton's step as far as the first coordinate that reaches 0.
    """
    hessian, z, signs, price = damped(hessian), start, np.sign(start) * confined, 0.0
    for _ in range(100 + 20 * len(z)):
        progress("Finding the optimum", None)
        slopes = point.gradient + hessian @ (z - point.x) + lasso * signs
        room = np.inf if radius is None else radius - signs @ z
        step, price = _step_within(hessian, slopes, ~confined | (signs != 0), signs, room)
        if ((z == 0) & (signs * step < 0)).any():  # it was only rounding that pulled it from 0
            break
        z, t = as_far_as_a_corner(z, step, np.abs(signs))
        signs = np.sign(z) * confined
        if t < 1:
            continue
        slopes = point.gradient + hessian @ (z - point.x)
        pulls = (-slopes if radius is None else np.abs(slopes)) - (1 + 1e-12) * (lasso + price)
        pulls[~confined | (z != 0)] = 0.0
        if not pulls[j := pulls.argmax()] > 0:
            break
        signs[j] = -np.sign(slopes[j])
    return z, price


def _step_within(
    hessian: Floats, slopes: Floats, moving: Mask, signs: Floats, room: float
) -> tuple[Floats, float]:
    """Return Newton's step d in some coordinates, with signs·d ≤ room, and its multiplier."""
    step, block, normal = np.zeros(len(slopes)), hessian[np.ix_(moving, moving)], signs[moving]
    step[moving] = -np.linalg.solve(block, slopes[moving])
    if signs @ step <= room:
        return step, 0.0
    size = block.diagonal().max()  # with separated classes, the whole model may be tiny
    bordered = np.block([[block / size, normal[:, None]], [normal, 0.0]])
    found = np.linalg.solve(bordered, np.r_[-slopes[moving] / size, room])
    step[moving], price = found[:-1], found[-1]
    return step, max(float(price * size), 0.0)


def minimize_by_ridge(
    point: Point, hessian: Floats, lasso: Floats, confined: Mask, radius: float, progress: Progress
) -> tuple[Floats, float]:
    """Return the minimum in an L2 ball and its multiplier, from the ridge that just keeps it in."""
    from scipy.optimize import brentq

    def shrunk(ridge: float) -> Floats:
        tilted = point._replace(gradient=point.gradient + ridge * confined * point.x)
        return lasso_newton_point(tilted, hessian + np.diag(ridge * confined), lasso, progress)

    def excess(logarithm: float) -> float:
        size = length(shrunk(np.exp(logarithm))[confined])
        return (size - radius) / (size + radius)

    if length((z := shrunk(0.0))[confined]) <= radius:
        return z, 0.0
    low = high = np.log(max(length(point.gradient) / radius, 1e-300))
    while excess(high) > 0:
        low, high = high, high + 3
    while excess(low) <= 0:
        low, high = low - 3, low
    ridge = float(np.exp(brentq(excess, low, high, xtol=1e-14, disp=False)))
    return shrunk(ridge), ridge * radius
