"""Newton's method minimizes the smooth subproblem that a penalty or a barrier sets."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.constraints import EPSILON
from engine.core.objective import Objective, Point
from engine.core.quadratic import Linearization, convexified, split_space
from engine.core.vectors import length

MAX_STEPS, RUNAWAY = 200, 1e6

Terms = Callable[[Floats], tuple[Floats, ...]]
"""Takes the constraints' values c to each one's term p(c), and to p′(c) and p″(c)."""


class Subproblem(NamedTuple):
    """A Subproblem is the minimization of f(x) + Σ p(cᵢ(x)), as far as Newton's method took it.

    It is the `parts` of a step of the penalty, augmented Lagrangian and barrier methods.
    """

    terms: Terms
    path: list[Floats]
    has_run_away: bool = False
    """Whether it seems to have no minimum."""

    def values(self, objective: Objective, points: Floats) -> Floats:
        """Return f + Σ p(cᵢ) at each row of points."""
        added = self.terms(objective.constraints.at_each(points))[0]
        return np.asarray(objective.at_each(points)[0] + added.sum(axis=1))


def minimize(
    objective: Objective, terms: Terms, x: Floats, on_equalities: bool = False
) -> Subproblem:
    """Minimize f + Σ p(cᵢ) from x, keeping to any linear equalities if asked."""
    constraints, path = objective.constraints, [x]
    is_kept = constraints.is_equality & on_equalities
    point, linear = objective.at(x), constraints.linearize(x)
    while len(path) < MAX_STEPS:
        x, added, normals = point.x, terms(linear.values)[0], linear.jacobian[is_kept]
        gradient, hessian = derivatives(objective, terms, point, linear)
        zeros, unit = np.zeros(len(normals)), max(length(x), 1)
        d = constrained_newton(hessian, gradient, zeros, normals, unit)
        if not length(d) > 1e-13 * length(x):
            break
        size = abs(point.loss) + np.abs(added).sum() + np.abs(point.gradient) @ np.abs(x)
        first, slope = point.loss + added.sum() + 8 * EPSILON * size, float(gradient @ d)
        for t in 0.5 ** np.arange(60):
            point, linear = objective.at(x + t * d), constraints.linearize(x + t * d)
            if point.loss + terms(linear.values)[0].sum() <= first + 1e-4 * t * slope:
                break
        else:
            break
        path.append(point.x)
        if length(point.x) > RUNAWAY * (1 + length(path[0])):
            return Subproblem(terms, path, has_run_away=True)
        if t * length(d) < 1e-9 * length(x) or -slope < 1e-30:
            break
    return Subproblem(terms, path)


def derivatives(
    objective: Objective, terms: Terms, point: Point, linear: Linearization
) -> tuple[Floats, Floats]:
    """Return the gradient and the Hessian of f + Σ p(cᵢ)."""
    _, slopes, bends = terms(linear.values)
    hessian = objective.hessian(point.x) + objective.constraints.hessian(point.x, slopes)
    hessian += linear.jacobian.T * bends @ linear.jacobian
    return point.gradient + slopes @ linear.jacobian, hessian


def constrained_newton(
    hessian: Floats, gradient: Floats, values: Floats, normals: Floats, unit: float
) -> Floats:
    """Return Newton's move d, with values + normals·d as near to 0 as it can be.

    Curvature along the constraints that isn't positive is made so, for d to lead downhill.
    """
    if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
        return np.zeros(len(gradient))
    across: Floats = np.zeros(len(gradient))
    along = np.eye(len(gradient))
    if len(normals):
        across = np.asarray(np.linalg.lstsq(normals, -values, rcond=1e-10)[0], float)
        along = split_space(normals)[1]
        hessian, gradient = along.T @ hessian @ along, (gradient + hessian @ across) @ along
    units = np.full(len(gradient), unit)
    model = convexified(hessian, normals[:0], np.zeros(0, bool), gradient, units)
    return np.asarray(across - along @ np.linalg.solve(model, gradient))
