"""Finding a function's minima, and judging whether a point is one."""

from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Floats, Mask
from engine.objectives.objective import Objective, Point
from engine.objectives.primitives import length
from engine.progress import Progress, quietly

NEAR = 1e-4
"""A point is at a minimum if that is within this share of 1 + ‖x‖."""
REACHES = (2.5, 10.0, 100.0, 10_000.0)
"""Of the grids that a search begins from."""
STARTS = 16
FAR = 1e9
SHARES = 4.0 ** np.arange(1, -5, -1)
"""Of Newton's step, which are all tried at once."""

Kind = Literal["minimum", "saddle", "maximum", "level", "slope"]


class Found(NamedTuple):
    minima: Floats
    """In rows, from the lowest, and among equals from the nearest to 0."""
    infimum: float
    is_attained: bool


def grid(low: Floats, high: Floats) -> Floats:
    """Points on a line or in a square, with the coordinates last."""
    lines = np.linspace(low, high, 801 if len(low) == 1 else 61).T
    return np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)


def values_at(objective: Objective, places: Floats) -> Floats:
    return objective.at_each(places.reshape(-1, objective.size))[0].reshape(places.shape[:-1])


@np.errstate(all="ignore")
def find_minima(objective: Objective, progress: Progress = quietly) -> Found:
    """Descend from the lowest hollows of grids of several sizes."""
    grids = [grid(*np.outer((-reach, reach), np.ones(objective.size))) for reach in REACHES]
    heights = [values_at(objective, places) for places in grids]
    starts = np.vstack([_hollows(*pair) for pair in zip(grids, heights, strict=True)])
    values = values_at(objective, starts)
    starts = starts[(_least_rise(objective, starts, values) < np.inf) | (values == -np.inf)]
    if len(starts) == 0:
        return Found(starts, np.inf, False)
    places, values, is_settled = descend(objective, starts, 0.02, progress)
    kinds = np.array([_neighbourhood(objective, place) for place in places])
    lowest = float(values.min())
    is_lowest = values <= lowest + 1e-9 * (1 + abs(lowest))
    # A floor is reached with a jump in height, and a tail that merely underflows is not.
    gaps = (np.concatenate([each.ravel() for each in heights]) - lowest) / (1 + abs(lowest))
    has_tail = ((gaps > 1e-22) & (gaps < 1e-12)).any()
    is_flat = np.array([objective.curvature(place).flat.any() for place in places])
    is_tail = has_tail & is_flat & ((kinds == "level") | (np.linalg.norm(places, axis=1) > 30))
    is_minimum = is_settled & ~is_tail & ((kinds == "minimum") | ((kinds == "level") & is_lowest))
    is_attained = bool((is_minimum & is_lowest).any())
    if not is_attained and not (is_lowest & _levels_off(objective, places, values)).any():
        lowest = -np.inf
    return Found(_distinct(places[is_minimum], values[is_minimum]), lowest, is_attained)


def _hollows(places: Floats, heights: Floats) -> Floats:
    """The lowest points of a grid that have no lower neighbour."""
    padded, is_hollow = np.pad(heights, 1, constant_values=np.inf), heights < np.inf
    for axis in range(heights.ndim):
        for shift in (-1, 1):
            is_hollow &= heights <= np.roll(padded, shift, axis)[(slice(1, -1),) * heights.ndim]
    return _ranked(places[is_hollow], heights[is_hollow])[:STARTS]


def _ranked(places: Floats, values: Floats) -> Floats:
    levels = np.round(np.arcsinh(values), 9)
    return np.asarray(places[np.lexsort((np.linalg.norm(places, axis=1), levels))])


def _distinct(places: Floats, values: Floats) -> Floats:
    places = _ranked(places, values)
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    repeats = np.tril(apart < 10 * NEAR * (1 + np.linalg.norm(places, axis=1)), k=-1)
    return np.asarray(places[~repeats.any(axis=1)])


def _levels_off(objective: Objective, places: Floats, values: Floats) -> Mask:
    """Whether the function hardly falls from far along the way out to much farther."""
    farther = values_at(objective, places * 1e3)
    is_level = np.abs(farther - values) <= 1e-6 * (1 + np.abs(values))
    return np.asarray(is_level & (np.linalg.norm(places, axis=1) > 1))


def descend(
    objective: Objective, starts: Floats, radius: float, progress: Progress = quietly
) -> tuple[Floats, Floats, Mask]:
    """From each start, take the best of some Newton steps and a ring of probes, until it settles.

    The ring shrinks when it finds nothing, which copes with corners and with the domain's edge.
    """
    places, values = starts.copy(), values_at(objective, starts)
    radii = radius * (1 + np.linalg.norm(places, axis=1))
    going = np.flatnonzero(np.isfinite(values))
    for _ in range(120):
        progress("Finding the minima", None)
        if len(going) == 0:
            break
        x = places[going, None]
        newton = SHARES[:, None] * _newton_steps(objective, places[going])[:, None]
        ring = radii[going, None, None] * _directions(objective.size, 16)
        trials = x + np.concatenate([newton, ring], axis=1)
        tried = values_at(objective, trials)
        best, lowest = tried.argmin(axis=1), tried.min(axis=1)
        gains = lowest < values[going]
        places[going[gains]], values[going[gains]] = trials[gains, best[gains]], lowest[gains]
        radii[going] *= np.where(gains & (best >= len(SHARES)), 2, np.where(gains, 0.5, 0.05))
        size = 1 + np.linalg.norm(places[going], axis=1)
        is_alive = (gains | (radii[going] > 1e-15 * size)) & (size < FAR) & (lowest > -1e200)
        going = going[is_alive]
    is_near = (np.linalg.norm(places, axis=1) < FAR / 2) & (values > -1e200)
    # At the bottom of a pole, the very next numbers are far higher.
    is_continuous = _least_rise(objective, places, values) < 1e-3 * (1 + np.abs(values))
    return places, values, is_near & is_continuous


def _least_rise(objective: Objective, places: Floats, values: Floats) -> Floats:
    """A hair's breadth away. It is infinite at a lone point of the domain, as x^x has at −1."""
    radii = 1e-11 * (1 + np.linalg.norm(places, axis=1))
    ring = places[:, None] + radii[:, None, None] * _directions(objective.size, 16)
    return np.asarray(np.abs(values_at(objective, ring) - values[:, None]).min(axis=1))


def _newton_steps(objective: Objective, places: Floats) -> Floats:
    """With every curvature counted as positive."""
    _, gradients, hessians = objective.at_each(places, derivatives=True)
    curvatures, axes = np.linalg.eigh(np.where(np.isfinite(hessians), hessians, 0.0))
    slopes = np.einsum("nij,ni->nj", axes, gradients)
    reach = 1 + np.linalg.norm(places, axis=1, keepdims=True)
    moves = np.nan_to_num(-slopes / np.abs(curvatures)).clip(-reach, reach)
    return np.asarray(np.einsum("nij,nj->ni", axes, moves))


def _directions(size: int, count: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return (
        np.array([[-1.0], [1.0]]) if size == 1 else np.c_[np.cos(angles), np.sin(angles)].round(15)
    )


def _neighbourhood(objective: Objective, x: Floats) -> Kind:
    """From a small ring of values around x, and a wider one if rounding hides any difference."""
    value, hessian = objective.value(x), objective.hessian(x)
    axes = np.linalg.eigh(hessian)[1].T if np.isfinite(hessian).all() else np.eye(len(x))
    directions = np.vstack([_directions(len(x), 64), axes, -axes])
    rounding = 8 * np.spacing(abs(value))
    for share in (2 * NEAR, 50 * NEAR):
        rises = values_at(objective, x + share * (1 + length(x)) * directions) - value
        if (rises < -rounding).any():
            return "slope"
        if (rises > rounding).mean() > 0.7:
            return "minimum"
    return "level"


@np.errstate(all="ignore")
def kind_of(objective: Objective, point: Point) -> Kind:
    """What a run has come to."""
    x, near = point.x, NEAR * (1 + length(point.x))
    kind, curvature = _neighbourhood(objective, x), objective.curvature(x)
    is_still = length(curvature.inverse @ point.gradient) < near
    if kind == "slope" and is_still:
        return "maximum" if (curvature.values < -curvature.least).all() else "saddle"
    if kind != "minimum" or (is_still and (curvature.values > curvature.least).all()):
        return kind
    places, _, is_settled = descend(objective, x[None], NEAR)  # a corner, or a bottomless pit
    return "minimum" if is_settled[0] and length(places[0] - x) < near else "slope"
