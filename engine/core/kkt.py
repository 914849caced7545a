"""The Karush-Kuhn-Tucker conditions at any point, with the multipliers that suit it best.

∇f + Σ λᵢ∇cᵢ = 0,    cᵢ ≤ 0 or cᵢ = 0,    λᵢ ≥ 0 and λᵢcᵢ = 0 for each inequality
"""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.core.constraints import Constraints
from engine.core.objective import Point
from engine.core.quadratic import Linearization, signed_least_squares
from engine.core.vectors import length

ON_BOUNDARY = 1e-7
"""A constraint is active within this share of a unit from its boundary."""


class Scales(NamedTuple):
    """Scales make the conditions pure numbers, whatever the units of x, f and the constraints."""

    units: Floats
    """A typical length along each axis."""
    slope: float
    """A change of f over such a length, beside which a gradient counts as small."""


class Conditions(NamedTuple):
    """Conditions say how nearly a point meets the KKT conditions.

    Attributes
    ----------
    linear : Linearization
        The constraints' values and gradients.
    multipliers : ndarray
        The λ, of the right signs, that come nearest to stationarity and complementarity.
    lagrangian_gradient : ndarray
        ∇f + Σ λᵢ∇cᵢ.
    distances : ndarray
        How far the point is outside each boundary, in units. It is negative inside.
    stationarity, infeasibility, complementarity : float
        How far each condition is from holding, as a pure number.
    """

    linear: Linearization
    multipliers: Floats
    lagrangian_gradient: Floats
    distances: Floats
    stationarity: float
    infeasibility: float
    complementarity: float

    @property
    def residual(self) -> float:
        """The KKT residual, which is the largest of the three."""
        return max(self.stationarity, self.infeasibility, self.complementarity)

    @property
    def is_active(self) -> Mask:
        return np.abs(self.distances) <= ON_BOUNDARY


def conditions_at(point: Point, constraints: Constraints, scales: Scales) -> Conditions:
    """Return the conditions at a point, with multipliers from non-negative least squares."""
    linear, gradient = constraints.linearize(point.x, point.gradient), point.gradient * scales.units
    normals, multipliers = linear.jacobian * scales.units, np.zeros(len(constraints))
    norms = np.sqrt(np.einsum("ij,ij->i", normals, normals)) + 1e-300
    distances = linear.values / norms
    near = (linear.is_equality | (distances > -1)).nonzero()[0]
    is_free, size = linear.is_equality[near], max(length(gradient), scales.slope)
    # A multiplier costs in proportion to its constraint's slack, so no threshold is needed.
    slacks = np.where(is_free, 0.0, distances[near].clip(max=0))
    rows = np.hstack([normals[near] / norms[near, None], np.diag(slacks)])
    pulls = signed_least_squares(rows, np.concatenate([-gradient, 0 * slacks]), is_free)
    multipliers[near] = np.where(norms[near] > 1e-150, pulls / norms[near], 0.0)
    left = point.gradient + multipliers[near] @ linear.jacobian[near]
    figures = (
        length(left * scales.units) / size,
        float(linear.excess(distances).max(initial=0.0)),
        length(pulls * slacks) / size,
    )
    finite = (math.inf if math.isnan(each) else each for each in figures)
    return Conditions(linear, multipliers, left, distances, *finite)
