"""This module traces the contours of a subproblem in two parameters, around one point.

The grid is polar, with rings that grow geometrically, so a contour is as sharp under any zoom. Each
crossing is then found by bisection, which needs no finite value beyond a barrier's wall.
"""

from collections.abc import Callable, Sequence

import numpy as np

from engine.common.arrays import Floats
from engine.core.anatomy import Curve
from engine.core.objective import Objective
from engine.core.sections import MAX_WORK

RAYS, RINGS, BISECTIONS = 72, 40, 9
EVALUATIONS = 25_000
"""About so many values are taken, which a long table can't afford."""


def can_draw_contours(objective: Objective) -> bool:
    return objective.size == 2 and objective.work * EVALUATIONS <= MAX_WORK


def level_curves(
    function: Callable[[Floats], Floats],
    levels: Sequence[float],
    centre: Floats,
    hessian: Floats,
    radii: tuple[float, float],
    label: str,
) -> tuple[Curve, ...]:
    """Return a function's contours between two radii. One line of the highest level is labelled.

    Parameters
    ----------
    function : callable
        Takes rows of points to their values.
    hessian : ndarray
        Its curvature at the centre. Rays are added along the valley that this shows.
    """
    import contourpy

    if not (np.isfinite([*centre, *hessian.ravel(), *levels]).all() and 0 < radii[0] < radii[1]):
        return ()
    angles, rings = _angles(hessian), np.geomspace(*radii, RINGS)

    def places(cells: Floats) -> Floats:
        angle = np.interp(cells[:, 0], np.arange(len(angles)), angles)
        radius = np.interp(cells[:, 1], np.arange(RINGS), rings)
        return np.asarray(centre + radius[:, None] * np.c_[np.cos(angle), np.sin(angle)])

    grid = np.indices((RINGS, len(angles)), float)[::-1].reshape(2, -1).T
    values = function(places(grid)).reshape(RINGS, -1)
    lines = [
        (level, np.asarray(line).round(6))
        for level in sorted(levels)
        for line in contourpy.contour_generator(z=1.0 * (values <= level)).lines(0.5)
    ]
    if not lines:
        return ()
    counts = [len(line) for _, line in lines]
    heights = np.repeat([level for level, _ in lines], counts)
    middles = np.vstack([line for _, line in lines])  # of the edges that a contour crosses
    near, far = np.floor(middles), np.ceil(middles)
    is_below = values[near[:, 1].astype(int), near[:, 0].astype(int)] <= heights
    inside, outside = np.where(is_below[:, None], [near, far], [far, near])
    for _ in range(BISECTIONS):
        middle = (inside + outside) / 2
        is_below = (function(places(middle)) <= heights)[:, None]
        inside, outside = np.where(is_below, middle, inside), np.where(is_below, outside, middle)
    named = max(range(len(lines)), key=lambda i: (lines[i][0], counts[i]))
    pieces = np.split(places(inside), np.cumsum(counts)[:-1])
    return tuple(Curve(each, label * (i == named), "other") for i, each in enumerate(pieces))


def _angles(hessian: Floats) -> Floats:
    """Return a full turn of angles, both evenly spread and evenly round the Hessian's ellipse."""
    even = (np.arange(RAYS) + 0.5) * 2 * np.pi / RAYS
    curvatures, axes = np.linalg.eigh(hessian)
    widths = np.sqrt(np.abs(curvatures[::-1]) + 1e-300)
    across, up = axes @ (widths[:, None] * [np.cos(even + 0.02), np.sin(even + 0.02)])
    angles = np.unique(np.r_[even, np.arctan2(up, across) % (2 * np.pi)])
    return np.asarray(np.r_[angles, angles[0] + 2 * np.pi])
