"""This module outlines where functions on the unit square are negative, with sharp corners."""

from collections.abc import Callable
from functools import partial

import contourpy
import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress
from engine.viewmodels.segments import clip_segments

SQUARE = np.array([[-0.05, -0.05], [1.05, -0.05], [1.05, 1.05], [-0.05, 1.05]])
"""The unit square, with a margin in which an outline can close unseen."""
CELLS, PIECES, MAX_POINTS = 100, 160, 3_000
GRID = np.arange(-2, CELLS + 3) / CELLS
SHARP = 1e-4
"""A chord that strays further than this from its curve is halved."""
TRIALS = np.linspace(0, 1, 9)
CENTRAL = np.array([1, 2, 3, 4, 4, 3, 2, 1])
"""Of several changes of sign among the trials, the one nearest the middle is taken."""

Function = Callable[[Floats], Floats]


def straight_line(level: float, slopes: Floats) -> Floats:
    """Return the line level + slopesᵀs = 0 within the unit square, in short segments."""
    if not 0 < (size := float(np.hypot(*slopes))) < np.inf:
        return np.empty((0, 4))
    normal = slopes / size
    foot, along = 0.5 - (level / size + normal.sum() / 2) * normal, normal[::-1] * (1, -1)
    seen, _ = clip_segments(np.r_[foot - along, foot + along][None], (0, 0), (1, 1))
    points = np.linspace(seen[0, :2], seen[0, 2:], PIECES + 1) if len(seen) else np.empty((0, 2))
    return np.hstack([points[:-1], points[1:]])


def cut_polygon(corners: Floats, level: float, slopes: Floats) -> Floats:
    """Return the part of a convex polygon in which level + slopesᵀs ≤ 0."""
    values, kept = (level + corners @ slopes).tolist(), []
    for j, value in enumerate(values):
        if (value <= 0) != (values[j - 1] <= 0):
            kept.append(
                corners[j] + value / (value - values[j - 1]) * (corners[j - 1] - corners[j])
            )
        if value <= 0:
            kept.append(corners[j])
    return np.reshape(kept, (-1, 2))


def segments_of(rings: list[Floats]) -> Floats:
    """Return the segments of some outlines that lie within the unit square."""
    segments = np.vstack([np.empty((0, 4)), *(np.hstack([each[:-1], each[1:]]) for each in rings)])
    return clip_segments(segments[(segments[:, :2] != segments[:, 2:]).any(axis=1)], 0, 1)[0]


def part_where(segments: Floats, values: Floats) -> Floats:
    """Return the parts of short segments where a function is negative, given it at their ends."""
    at_ends = values.reshape(-1, 2)
    is_kept = (at_ends <= 0).any(axis=1)
    ends, at_ends = segments[is_kept].reshape(-1, 2, 2), at_ends[is_kept]
    share = at_ends[:, :1] / (at_ends[:, :1] - at_ends[:, 1:])
    crossings = ends[:, 0] + share * (ends[:, 1] - ends[:, 0])
    return np.where(at_ends[..., None] > 0, crossings[:, None], ends).reshape(-1, 4)


def outlines_of(functions: Function, progress: Progress) -> list[list[Floats]]:
    """Return closed outlines for each column of `functions`, with its positive side on the left."""
    grids = functions(np.dstack(np.meshgrid(GRID, GRID)).reshape(-1, 2)).T
    found = []
    for column, grid in enumerate(grids.reshape(-1, len(GRID), len(GRID))):
        progress("Drawing the constraints", None)
        is_level = np.ptp(grid) < 1e-12  # the plane may lie within the boundary
        signs = np.where(grid > 1e-9 * is_level, 1.0, -1.0)
        if np.ptp(signs) == 0:
            found.append([np.vstack([SQUARE, SQUARE[:1]])] * bool(signs[0, 0] < 0))
            continue
        signs[[0, -1]] = signs[:, [0, -1]] = 1
        rings = [*map(np.asarray, contourpy.contour_generator(z=signs).lines(0))]
        found.append(_refined(partial(_column, functions, column), rings) if rings else [])
    return found


def _column(functions: Function, column: int, places: Floats) -> Floats:
    return functions(places)[:, column]


def _snapped(function: Function, ring: Floats) -> Floats:
    """Move each point from the middle of a cell's side to where the function is 0 on that side."""
    low, high = (GRID[each(ring).astype(int)] for each in (np.floor, np.ceil))
    return _roots(function, low, high)


def _roots(function: Function, low: Floats, high: Floats, rounds: int = 2) -> Floats:
    """Return where the sign changes between pairs of points, or their middle if it doesn't."""
    rows, middles = np.arange(len(low)), (low + high) / 2
    for _ in range(rounds):
        trials = low[:, None] + TRIALS[:, None] * (high - low)[:, None]
        values = function(trials.reshape(-1, 2)).reshape(len(low), -1)
        changes = (values[:, 1:] > 0) != (values[:, :-1] > 0)
        first = (changes * CENTRAL).argmax(axis=1)
        low, high = trials[rows, first], trials[rows, first + 1]
    a, b = values[rows, first, None], values[rows, first + 1, None]
    return np.where(changes.any(axis=1)[:, None], low + a / (a - b) * (high - low), middles)


def _refined(function: Function, rings: list[Floats]) -> list[Floats]:
    """Put a grid's outlines on the true curve, and halve chords that cut a corner until none do."""
    points = _snapped(function, np.vstack(rings))
    owners = np.repeat(np.arange(len(rings)), [*map(len, rings)])
    chords = np.flatnonzero(owners[:-1] == owners[1:])
    for _ in range(6):
        starts, ends = points[chords], points[chords + 1]
        middles, aside = (starts + ends) / 2, (ends - starts)[:, ::-1] * (-1.5, 1.5)
        found = _roots(function, middles - aside, middles + aside)
        strays = np.hypot(*(found - middles).T) > SHARP
        if not strays.any() or len(points) > MAX_POINTS:
            break
        halved = chords[strays]
        points = np.insert(points, halved + 1, found[strays], axis=0)
        owners = np.insert(owners, halved + 1, owners[halved])
        chords = ((halved + np.arange(len(halved)))[:, None] + (0, 1)).ravel()
    return np.split(points, np.flatnonzero(np.diff(owners)) + 1)
