"""A method that stays feasible spends its first step on getting there, if it has to."""

from typing import Any

from engine.core.constraints import Restoration
from engine.core.objective import Objective, Point
from engine.core.solver import State, moved

MARGINS = (1e-1, 1e-2, 1e-4, 1e-7)
"""How far inside each boundary to aim, as a share of the start's size."""


def is_inside(objective: Objective, point: Point) -> bool:
    """Return whether a point meets the equalities, and every inequality strictly."""
    constraints = objective.constraints
    is_strict = (constraints.values(point.x) < 0) | constraints.is_equality
    return bool(is_strict.all()) and constraints.is_feasible(point.x)


def enter(objective: Objective, point: Point, memory: Any = None) -> State:
    """Move to the nearest feasible point, or as near to one as can be found."""
    x = objective.constraints.restore(objective.constraints.project(point.x))
    is_better = objective.constraints.violation(x) < 0.5 * objective.constraints.violation(point.x)
    return moved(point, objective.at(x) if is_better else point, memory, Restoration())


def enter_strictly(objective: Objective, point: Point, memory: Any = None) -> State:
    """Move to a point inside every inequality. If there is none, stay."""
    size = max(abs(point.x).max(), 1.0)
    for margin in MARGINS:
        after = objective.at(objective.constraints.restore(point.x, margin * size))
        if is_inside(objective, after) and after.loss < float("inf"):
            return moved(point, after, memory, Restoration(is_strict=True))
    return moved(point, point, memory, Restoration(is_strict=True))
