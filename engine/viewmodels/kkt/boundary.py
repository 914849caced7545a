"""This module keeps a dragged point on the feasible set's boundary, where corners attract it."""

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core.constraints import Constraints
from engine.core.objective import Objective
from engine.core.problem import Problem
from engine.core.quadratic import shortest_move
from engine.core.vectors import length
from engine.scene.pipeline import Results
from engine.scene.view_settings import KktSettings
from engine.viewmodels.kkt.conditions import scales_of

MAX_TRIED = 6
"""Only so many of the nearest boundaries are tried."""
TYPED = 1e-3
"""A saved point, which has few digits, is drawn to a corner within this share of a unit."""


def marked_point(results: Results) -> Floats | None:
    """Return the Scene's point as it was saved, unless it has none that fits this problem."""
    saved = results.scene.views[KktSettings].kkt_point
    return np.array(saved) if saved and len(saved) == len(results.problem.free) else None


@np.errstate(all="ignore")
def on_boundary(problem: Problem, target: Floats, reach: float = 0.0) -> Floats:
    """Return a feasible point of the boundary near a target, or the target if none is found.

    A corner within `reach` is preferred, and then a point where f is level along the boundary.
    """
    objective, constraints = problem.objective, problem.objective.constraints
    reach = reach or TYPED * float(scales_of(problem).units.min())
    given, each = constraints.is_equality, np.eye(len(constraints), dtype=bool)
    choices = [given] if given.any() else [*each[_nearest(constraints, target)]]
    found = [(x, held) for held in choices if (x := _onto(constraints, target, held)) is not None]
    if not found:
        return target
    x, held = min(found, key=lambda pair: length(pair[0] - target))
    others = [held | each[i] for i in _nearest(constraints, x) if not held[i]][:2]
    special = [_onto(constraints, x, both) for both in others]
    if not constraints.is_smooth:
        special.append(_onto(constraints, np.where(np.abs(x) < reach, 0.0, x), held))
        special = [e for e in special if e is not None and not e.all()]
    special.append(_level_point(objective, x, held))
    near = (e for e in special if e is not None and length(e - x) <= reach)
    return next(near, x)


def _nearest(constraints: Constraints, x: Floats) -> list[int]:
    """Return the constraints that are most broken, or else nearest to it."""
    values, jacobian, _ = constraints.linearize(x)
    return [*np.argsort(-values / np.linalg.norm(jacobian, axis=1))[:MAX_TRIED].tolist()]


def _onto(constraints: Constraints, x: Floats, held: Mask) -> Floats | None:
    """Return a feasible point near x at which some constraints are active, by Gauss-Newton."""
    for _ in range(60):
        linear = constraints.linearize(x)._replace(is_equality=held)
        if not np.isfinite([*linear.values, *linear.jacobian.ravel()]).all():
            return None
        size = np.linalg.norm(linear.jacobian, axis=1) * length(x)
        if (linear.excess(linear.values) <= 1e-14 * size).all():
            return x
        if (found := shortest_move(linear)) is None:
            return None
        x, before = x + found.move, x
        x[np.abs(x) < 1e-14 * length(before)] = 0.0
    return None


def _level_point(objective: Objective, x: Floats, held: Mask) -> Floats | None:
    """Return where Newton's method finds ∇f normal to the held constraints, if it is feasible."""
    constraints, count = objective.constraints, int(held.sum())
    multipliers = np.zeros(len(held))
    for _ in range(12):
        (values, normals, _), gradient = (
            constraints.linearize(x).only(held),
            objective.at(x).gradient,
        )
        try:
            multipliers[held] = np.linalg.solve(normals @ normals.T, -normals @ gradient)
            hessian = objective.hessian(x) + constraints.hessian(x, multipliers)
            system = np.block([[hessian, normals.T], [normals, np.zeros((count, count))]])
            move = np.linalg.solve(system, -np.r_[gradient, values])[: len(x)]
        except np.linalg.LinAlgError:
            return None
        x = x + move
        if length(move) <= 1e-11 * length(x):
            return _onto(constraints, x, held)
    return None
