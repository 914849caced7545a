"""The first view of a typed problem with constraints or many variables, and its usual start."""

from collections.abc import Iterator

import numpy as np

from engine.common.arrays import Floats
from engine.core.constraints import Constraints
from engine.core.kkt import Scales
from engine.core.objective import Objective
from engine.core.vectors import length
from engine.problems.nonlinear.search import Optima

NEAR, FAR = 6, 300
"""A view holds boundaries within so many of the optimum's units, and a closed region this large."""


def usual_axes(objective: Objective, centre: Floats) -> tuple[int, ...]:
    """Return the first two variables or, under constraints, the two that are largest at x*.

    A slice along those has most room, where the others rest on bounds or have used up a budget.
    """
    sizes = np.abs(centre).round(6) * bool(len(objective.constraints))
    return tuple(sorted(np.argsort(-sizes, kind="stable")[:2].tolist()))


def usual_view(objective: Objective, optima: Optima, scales: Scales) -> Floats:
    """Return a box that holds the lowest minima, and the region or the part of it near them."""
    centre, constraints = optima.centre, objective.constraints
    size, points = float(scales.units.max()), [centre]
    points += [each.x for each in optima.minima[:4] if length(each.x - centre) < 10 * size]
    if is_drawn := objective.size <= 3 and len(constraints):
        sights = [*_nearest_boundaries(constraints, centre), *_free_minimum(objective, centre)]
        points += [x for x in sights if length(x - centre) < NEAR * size]
        points += _extremes(constraints, centre, size)
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    half = np.maximum(0.72 * (high - low), 0.3 * (high - low).max())
    half = half if is_drawn and half.min() > 1e-3 * size else np.maximum(half, 2 * scales.units)
    return np.array([(low + high) / 2 - half, (low + high) / 2 + half])


def _nearest_boundaries(constraints: Constraints, x: Floats) -> Floats:
    """Return the point nearest to x on each constraint's linearized boundary."""
    values, normals, _ = constraints.linearize(x)
    return np.asarray(x - (values / (normals**2).sum(axis=1))[:, None] * normals)


def _free_minimum(objective: Objective, x: Floats) -> list[Floats]:
    """Return where Newton's step leads with no regard for the constraints, if f curves up."""
    hessian = np.nan_to_num(objective.hessian(x))
    values = np.linalg.eigvalsh(hessian)
    is_bowl = values[0] > 1e-9 * abs(values[-1])
    return [x - np.linalg.solve(hessian, objective.at(x).gradient)] if is_bowl else []


def _extremes(constraints: Constraints, centre: Floats, size: float) -> list[Floats]:
    """Return how far the region reaches along each axis, or a point some way along an open one."""

    def reached(way: Floats) -> Floats:
        for radius in (30, 10 * FAR):
            x = constraints.restore(centre + radius * size * way, steps=20)
            if length(x - centre) < min(0.4 * radius, FAR) * size:
                return x
        x = constraints.restore(centre + 1.5 * size * way, steps=20)
        return x if length(x - centre) < NEAR * size else centre

    return [*map(reached, np.vstack([np.eye(len(centre)), -np.eye(len(centre))]))]


def plain_starts(objective: Objective, centre: Floats, view: Floats) -> Iterator[Floats]:
    """Yield plain starts, the most telling first: well inside the region, far from the optimum."""
    size, middle, half = len(centre), view.mean(axis=0), np.ptp(view, axis=0) / 2
    unit, constraints = 10.0 ** np.floor(np.log10(half / 3)), objective.constraints
    if size > 2:
        yield from (np.zeros(size), np.ones(size))
    elif len(constraints) and not constraints.is_equality.any():
        shares = np.stack(np.meshgrid(*[np.linspace(-0.7, 0.7, 29)] * size), -1).reshape(-1, size)
        places = np.round(np.round((middle + shares * half) / unit) * unit, 12) + 0.0
        yield from _deep_inside(objective, np.unique(places, axis=0), centre)
    corners = np.array([[-0.45, -0.3], [0.45, 0.3], [-0.3, 0.45], [0.3, -0.45]])
    offsets = [np.resize(each, size) * half for each in corners]
    for offset in sorted(offsets, key=lambda each: -length(middle + each - centre)):
        yield np.round((middle + offset) / unit) * unit + 0.0
    yield from (centre + share * offset for share in (0.1, 1e-3) for offset in offsets)


def _deep_inside(objective: Objective, places: Floats, centre: Floats) -> Floats:
    """Return a few places that are well clear of the boundaries, the farthest from x* first.

    Those from which the way down leads straight to it come last, as their paths would show little.
    """
    is_inside = (objective.constraints.at_each(places) < -1e-9).all(axis=1)
    inside, outside = places[is_inside], places[~is_inside]
    if not (len(inside) and len(outside)):
        return inside[:0]
    depths = np.linalg.norm(inside[:, None] - outside, axis=2).min(axis=1)
    inside = inside[depths >= 0.4 * depths.max()]
    ways, gradients = centre - inside, objective.at_each(inside, True)[1]
    distances = np.linalg.norm(ways, axis=1)
    cosines = -(ways * gradients).sum(axis=1) / (distances * np.linalg.norm(gradients, axis=1))
    merits = distances * np.where(cosines > 0.97, 0.6, np.where(cosines > 0.1, 1.0, 0.3))
    return np.asarray(inside[np.argsort(-merits, kind="stable")[:8]])
