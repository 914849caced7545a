"""These functions tell what kind of point a smooth problem has, with constraints or without.

A point is at a minimum if Newton's method on the KKT conditions settles beside it, and there the
Lagrangian curves up along the active constraints, or else probing finds no feasible way down.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.constraints import EPSILON
from engine.core.kkt import Conditions, Scales, conditions_at
from engine.core.objective import Objective, Point
from engine.core.problem import NEAR
from engine.core.quadratic import (
    Linearization,
    convexified,
    shortest_move,
    solve_qp,
    split_space,
)
from engine.core.vectors import length

FEASIBLE = 1e-8
"""A point is feasible within this share of a unit from every boundary."""
BLOW_UP = 1e6
"""Multipliers whose terms exceed the gradient by this factor only exist through rounding."""

Kind = Literal["minimum", "irregular", "saddle", "flat", "slope", "infeasible"]
"""At an irregular point, no way down was found, but there are no multipliers."""


class Classified(NamedTuple):
    """A Classified point has its kind, and its place to full precision if it is stationary."""

    kind: Kind
    x: Floats
    multipliers: Floats | None = None
    is_strict: bool = False
    """Whether the second-order sufficient conditions hold."""
    lower: Floats | None = None
    """A feasible point beside a saddle that is lower than it."""


@np.errstate(all="ignore")
def classify(objective: Objective, x: Floats, scales: Scales) -> Classified:
    """Return what kind of point x is, or lies beside."""
    point = objective.at(x)
    at = conditions_at(point, objective.constraints, scales)
    if not (
        at.linear.excess(at.linear.values) <= FEASIBLE * _sizes(objective, x, at, scales)
    ).all():
        return Classified("infeasible", x)
    if not (np.isfinite(point.loss) and at.residual < np.inf):
        return Classified("slope", x)
    bottom = _settle(objective, point, at, scales)
    if bottom:
        point, at = bottom, conditions_at(bottom, objective.constraints, scales)
    if _lacks_multipliers(objective, point, at, scales):
        place = _rounded(objective, point, scales)
        is_lowest = not _has_feasible_descent(objective, point, scales)
        if is_lowest and objective.constraints.is_feasible(place):
            return Classified("irregular", place)
        return Classified("slope", x)
    if not (bottom or at.residual < 1e-7):
        return Classified("slope", x)
    found = _second_order(objective, point, at, scales)
    return found if bottom or found.kind == "saddle" else Classified("slope", x)


def newton_move(objective: Objective, point: Point, at: Conditions, scales: Scales) -> Floats:
    """Return the move of Newton's method on the KKT conditions, which estimates x* − x."""
    x, is_held = point.x, at.linear.is_equality | ((at.multipliers > 0) & (at.distances > -NEAR))
    hessian = objective.hessian(x) + objective.constraints.hessian(x, at.multipliers)
    residual = np.abs(at.lagrangian_gradient) + 1e-7 * np.abs(point.gradient)
    model = convexified(hessian, at.linear.jacobian, is_held, residual, scales.units)
    found = solve_qp(model, point.gradient, at.linear) or solve_qp(
        model, point.gradient, at.linear, np.full(len(is_held), 1e-12)
    )
    return found.move if found else np.full(len(x), np.inf)


def _settle(objective: Objective, first: Point, at: Conditions, scales: Scales) -> Point | None:
    """Return where Newton's method settles, if that is as near as a run can be expected to come."""
    point, last = first, np.inf
    for _ in range(80):
        move = newton_move(objective, point, at, scales)
        size = np.abs(move / scales.units).max()
        if last <= size < 1e-7 or size < 4 * EPSILON:
            break
        point, last = objective.at(point.x + move), size
        away = np.abs((point.x - first.x) / np.minimum(scales.units, 10)).max()
        is_level = abs(point.loss - first.loss) <= _noise(objective, first)
        if not away <= (100 * NEAR if is_level else NEAR):
            return None
        at = conditions_at(point, objective.constraints, scales)
        if size < 1e-13:
            break
    return point if size < 1e-6 and np.isfinite(point.loss) else None


def _sizes(objective: Objective, x: Floats, at: Conditions, scales: Scales) -> Floats:
    """Return how much each constraint changes within a unit, which its slope alone may hide."""
    constraints, areas = objective.constraints, np.outer(scales.units, scales.units)
    sizes = np.linalg.norm(at.linear.jacobian * scales.units, axis=1)
    for i in (~constraints.is_linear & (np.abs(at.distances) < 100 * NEAR)).nonzero()[0]:
        bend = constraints.hessian(x, np.eye(len(sizes))[i]) * areas
        sizes[i] += np.nan_to_num(np.abs(bend).max(), posinf=0)
    return np.asarray(np.nan_to_num(sizes, posinf=0))


def _noise(objective: Objective, point: Point) -> float:
    x = np.abs(point.x)
    terms = (
        abs(point.loss) + np.abs(point.gradient) @ x + x @ np.abs(objective.hessian(point.x)) @ x
    )
    return 16 * EPSILON * float(np.nan_to_num(terms, posinf=0))


def _lacks_multipliers(objective: Objective, point: Point, at: Conditions, scales: Scales) -> bool:
    """Return whether the active gradients are dependent, and can't balance ∇f for that reason."""
    sizes = _sizes(objective, point.x, at, scales)
    is_near = np.abs(at.linear.values) <= 1e-6 * sizes
    if objective.constraints.is_linear[is_near].all():
        return False
    slope = max(length(point.gradient * scales.units), scales.slope)
    if np.abs(at.multipliers) @ sizes > BLOW_UP * slope:
        return True
    normals = at.linear.jacobian[is_near] * scales.units / sizes[is_near, None].clip(1e-300)
    rank = np.count_nonzero(np.linalg.svd(normals, compute_uv=False) > 1e-3)
    return bool(at.stationarity + at.complementarity > 1e-6 and rank < len(normals))


def _has_feasible_descent(objective: Objective, point: Point, scales: Scales) -> bool:
    """Return whether any feasible point nearby is lower by a fair share of the slope."""
    constraints, slope = objective.constraints, point.gradient * scales.units
    ways = np.vstack([-slope, np.random.default_rng(0).normal(size=(4, len(slope)))])
    for way in ways:
        trial = constraints.restore(point.x + 0.03 * scales.units * way / length(way), steps=25)
        fall = point.loss - objective.value(trial)
        if fall > 1e-3 * length(slope) and constraints.violation(trial) < 1e-12:
            return True
    return False


def _rounded(objective: Objective, point: Point, scales: Scales) -> Floats:
    """Return the roundest feasible place beside a point that methods can only creep towards."""
    for digits in range(2, 9):
        unit = 10.0 ** (np.floor(np.log10(scales.units)) - digits)
        x = np.round(point.x / unit) * unit + 0.0
        is_near = (np.abs(x - point.x) < 30 * NEAR * scales.units).all()
        if is_near and objective.constraints.is_feasible(x):
            return np.asarray(x)
    return point.x


def _second_order(objective: Objective, point: Point, at: Conditions, scales: Scales) -> Classified:
    x, units, linear = point.x, scales.units, at.linear
    slope = max(length(point.gradient * units), scales.slope)
    pulls = np.abs(at.multipliers) * np.linalg.norm(linear.jacobian * units, axis=1)
    multipliers = np.where((pulls > 1e-11 * slope) & at.is_active, at.multipliers, 0.0)
    is_held = linear.is_equality | ((pulls > 1e-7 * slope) & at.is_active)
    hessian = objective.hessian(x) + objective.constraints.hessian(x, multipliers)
    _, along = split_space(linear.jacobian[is_held] * units)
    scaled = np.nan_to_num(hessian * np.outer(units, units), posinf=0, neginf=0)
    curvatures, axes = np.linalg.eigh(along.T @ scaled @ along)
    is_soft = curvatures <= 1e-6 * max(np.abs(scaled).max(), scales.slope)
    if not is_soft.any():
        return Classified("minimum", x, multipliers, is_strict=True)
    probe = _Probe(objective, point, multipliers, linear._replace(is_equality=is_held), units)
    stiff = along @ axes[:, ~is_soft] / np.sqrt(curvatures[~is_soft])
    noise, has_risen = _noise(objective, point), False
    for way in probe.directions(along @ axes[:, is_soft], along, at):
        changes = [probe.change(radius * way, stiff) for radius in (1e-2, 1e-3)]
        if changes[0][0] < -noise and changes[1][0] <= noise:
            return Classified("saddle", x, multipliers, lower=changes[0][1])
        has_risen |= changes[0][0] > noise
    is_featureless = not (has_risen or multipliers.any() or stiff.size)
    return Classified("flat" if is_featureless else "minimum", x, multipliers)


class _Probe(NamedTuple):
    """A _Probe looks for a way down from a KKT point, along the constraints that hold it."""

    objective: Objective
    point: Point
    multipliers: Floats
    held: Linearization
    units: Floats

    def directions(self, soft: Floats, along: Floats, at: Conditions) -> Iterator[Floats]:
        """Yield feasible directions, in units: the least curved first, and then mixtures."""
        random, cone = np.random.default_rng(0), self.held.only(at.is_active)
        ways = [
            *soft.T[:6],
            *(soft @ random.normal(size=(soft.shape[1], 8))).T[: 8 * (soft.shape[1] > 1)],
        ]
        if not cone.is_equality.all():
            ways += [*(along @ random.normal(size=(along.shape[1], 8))).T]
        normals = cone.jacobian * self.units
        for way in (sign * way / length(way) for way in ways for sign in (1, -1)):
            found = shortest_move(Linearization(normals @ way, normals, cone.is_equality))
            way = way + found.move if found else way
            if length(way) > 0.01:
                yield way / length(way)

    def change(self, move: Floats, stiff: Floats) -> tuple[float, Floats]:
        """Return the Lagrangian's change, and the place, after a move along a curved valley."""
        constraints, x = self.objective.constraints, self.point.x + move * self.units
        for corrections in (3, 2, 1, 0):
            for _ in range(2):
                linear = constraints.linearize(x)._replace(is_equality=self.held.is_equality)
                found = shortest_move(linear) or shortest_move(
                    linear, np.full(len(constraints), 1e-12)
                )
                x = x + found.move if found else x
            point = self.objective.at(x)
            if corrections > 1:
                gradient = (point.gradient + self.multipliers @ linear.jacobian) * self.units
                x = x - self.units * (stiff @ (gradient @ stiff))
        values = constraints.values(x)
        if not constraints.is_feasible(x) and constraints.violation(x) > 1e-13:
            return np.nan, x
        return point.loss - self.point.loss + float(
            self.multipliers @ (values - self.held.values)
        ), x
