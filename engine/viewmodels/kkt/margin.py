"""This module recognizes the problem of the widest margin, and reads its points off it.

minimize ½‖w‖²  subject to  yᵢ(wᵀpᵢ + b) ≥ 1
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.core.capabilities import QUADRATIC_PROGRAM
from engine.core.problem import Problem


class Margin(NamedTuple):
    """A Margin has a point of the plane for each constraint, and its class, which is 1 or −1."""

    points: Floats
    classes: Floats
    order: Integers
    """The places of w₁, w₂ and b among the parameters."""

    def line(self, x: Floats) -> tuple[Floats, float]:
        """Return the w and b of a point of the problem."""
        return x[self.order[:2]], float(x[self.order[2]])


def margin_of(problem: Problem) -> Margin | None:
    """Return the points that a problem separates, if it has exactly the form above."""
    objective, origin = problem.objective, np.zeros(3)
    if objective.size != 3 or QUADRATIC_PROGRAM not in problem.capabilities:
        return None
    hessian = objective.hessian(origin)
    order = np.argsort(-np.diag(hessian), kind="stable")
    is_norm = np.array_equal(hessian[np.ix_(order, order)], hessian.max() * np.diag([1, 1, 0]))
    values, jacobian, is_equality = objective.constraints.linearize(origin)
    if not (is_norm and hessian.any()) or objective.at(origin).gradient.any() or is_equality.any():
        return None
    classes = -jacobian[:, order[2]]
    if not ((values == 1).all() and {*classes.tolist()} == {1, -1}):
        return None
    return Margin(-jacobian[:, order[:2]] * classes[:, None] + 0.0, classes, order)
