"""This module tests the four KKT conditions at any point, letting a multiplier be negative.

The multipliers are those with which the gradients of the active, or broken, constraints add up
nearest to −∇f. They have the right signs whenever that brings them as near.
"""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core.kkt import ON_BOUNDARY, Scales
from engine.core.objective import Point
from engine.core.problem import Problem
from engine.core.quadratic import Linearization, signed_least_squares
from engine.core.vectors import length
from engine.problems.nonlinear.classification import Kind, classify
from engine.problems.nonlinear.problem import NonlinearProgram
from engine.problems.nonlinear.search import scales_at

HOLDS = 1e-6
"""A condition holds if it is out by less than this share of the gradient."""
DEPENDENT = 1e-5
"""Unit normals count as dependent if a combination of them is shorter than this."""


class Check(NamedTuple):
    """A Check says whether a condition holds, and gives its number, which is 0 if all is well."""

    holds: bool
    figure: float


class KktPoint(NamedTuple):
    """A KktPoint is any point, with its multipliers and the verdict on each condition.

    Attributes
    ----------
    point : Point
    linear : Linearization
        The constraints' values and gradients. A value that is lost in rounding is 0.
    is_active, is_broken : ndarray of bool
        Which constraints hold with equality, and which don't hold.
    multipliers : ndarray
    checks : tuple of Check
        Stationarity, primal feasibility, dual feasibility and complementary slackness.
    is_level : bool
        Whether ∇f is too small to have a direction.
    is_dependent : bool
        Whether the active gradients are linearly dependent.
    kind : str or None
        What kind of point it is, if the conditions hold or the gradients are dependent.
    """

    point: Point
    linear: Linearization
    is_active: Mask
    is_broken: Mask
    multipliers: Floats
    checks: tuple[Check, Check, Check, Check]
    is_level: bool
    is_dependent: bool
    kind: Kind | None

    @property
    def is_kkt(self) -> bool:
        return all(each.holds for each in self.checks)

    @property
    def is_binding(self) -> Mask:
        """Which constraints may have a multiplier."""
        return self.is_active | self.is_broken

    @property
    def is_negative(self) -> Mask:
        """Which multipliers have the wrong sign."""
        return (self.multipliers < 0) & ~self.linear.is_equality


def scales_of(problem: Problem) -> Scales:
    if isinstance(problem, NonlinearProgram):
        return problem.scales
    return scales_at(problem.objective, problem.reference.parameters)


@np.errstate(all="ignore")
def kkt_point(problem: Problem, x: Floats) -> KktPoint | None:
    """Return the conditions at x, or None if a value or a gradient that they need is undefined."""
    objective, scales = problem.objective, scales_of(problem)
    point = objective.at(x)
    linear = objective.constraints.linearize(x, point.gradient)
    norms = np.linalg.norm(linear.jacobian * scales.units, axis=1)
    is_active = np.abs(linear.values) <= ON_BOUNDARY * norms
    is_broken = ~is_active & (linear.excess(linear.values) > 0)
    slope = length(point.gradient * scales.units)
    if not np.abs([point.loss, slope, *linear.values, *norms]).max() < 1e100:
        return None
    size, rows = max(slope, scales.slope), (is_active | is_broken) & (norms > 0)
    lengths, multipliers = np.linalg.norm(linear.jacobian[rows], axis=1), np.zeros(len(norms))
    normals = linear.jacobian[rows] / lengths[:, None]
    multipliers[rows] = _weights(normals, -point.gradient, linear.is_equality[rows]) / lengths
    multipliers[np.abs(multipliers) * norms <= 0.1 * HOLDS * size] = 0.0
    values = np.where(np.abs(linear.values) <= 1e-12 * norms, 0.0, linear.values)
    left = point.gradient + multipliers @ linear.jacobian
    share, signed = length(left * scales.units) / size, multipliers[~linear.is_equality]
    product = float(np.abs(signed * values[~linear.is_equality]).max(initial=0.0))
    checks = (
        Check(share <= HOLDS, length(left) * (share > 1e-12)),
        Check(not is_broken.any(), float(linear.excess(values).max())),
        Check(bool((signed >= 0).all()), float(signed.min(initial=0.0))),
        Check(product <= HOLDS * size, product),
    )
    active = normals[is_active[rows]]
    rank = np.linalg.matrix_rank(active, DEPENDENT) if len(active) else 0
    is_dependent, kind = bool(rank < is_active.sum()), None
    if objective.constraints.is_smooth and (is_dependent or all(each.holds for each in checks)):
        kind = (
            problem.classify(x)
            if isinstance(problem, NonlinearProgram)
            else classify(objective, x, scales)
        ).kind
    return KktPoint(
        point,
        linear._replace(values=values),
        is_active,
        is_broken,
        multipliers,
        checks,
        slope <= HOLDS * size,
        is_dependent,
        kind,
    )


def _weights(normals: Floats, target: Floats, is_free: Mask) -> Floats:
    """Return the weights with which unit normals add up nearest to a target."""
    free = np.asarray(np.linalg.lstsq(normals.T, target, rcond=DEPENDENT)[0], dtype=float)
    signed = signed_least_squares(normals, target, is_free)
    misses = [length(each @ normals - target) for each in (signed, free)]
    is_as_near = misses[0] <= misses[1] + 1e-9 * length(target)
    return signed if is_as_near and DEPENDENT * length(signed) <= length(target) else free


def constrained_axes(problem: Problem) -> tuple[int, ...]:
    """Return the one or two parameters of a plane that holds every constraint's gradient.

    If there is no such plane, no picture of the cone would be true, and there are none.
    """
    constraints, size = problem.objective.constraints, problem.objective.size
    if size <= 2:
        return tuple(range(size))
    x = problem.objective.default_start + np.random.default_rng(0).uniform(0.01, 0.02, size)
    moved = constraints.at_each(x + np.diag(0.1 * (1 + np.abs(x))))
    used = np.flatnonzero((moved != constraints.values(x)).any(axis=1)).tolist()
    return tuple(sorted([*dict.fromkeys([*used, 0, 1])][:2])) if len(used) <= 2 else ()


def cone_edges(problem: Problem, at: KktPoint, axes: tuple[int, ...]) -> Floats:
    """Return vectors in a plane whose sums, with weights of at least 0, make up the cone.

    An equality gives both of its normals, and a corner those of the sides that meet there.
    """
    constraints, x = problem.objective.constraints, at.point.x
    normals = [at.linear.jacobian[at.is_binding]]
    if not constraints.is_smooth:
        nudges = 1e-9 * (1 + length(x)) * np.eye(len(x))[list(axes)]
        normals += [
            constraints.linearize(x + e).jacobian[at.is_binding] for e in (*nudges, *-nudges)
        ]
    edges = np.vstack([*normals, -at.linear.jacobian[at.linear.is_equality]])[:, list(axes)]
    return np.asarray(edges[edges.any(axis=1)])
