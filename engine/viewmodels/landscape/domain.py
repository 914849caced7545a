"""This module finds the edge of a function's domain, more finely than a grid can."""

from itertools import product

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.values import Bounds
from engine.viewmodels.landscape.plane import Plane

SAMPLES, REACH = 48, 1.6
"""So many samples are taken in a disc, of this radius in cells, round each point near an edge."""
MAX_NEAR = 12_000
"""An edge that has more points beside it is too intricate to be smoothed."""
NEIGHBOURS = np.array([*product((-1, 0, 1), repeat=2)]).T
SMOOTHING_PASSES = 24


def defined_shares(plane: Plane, bounds: Bounds, is_known: Mask, size: int) -> Floats:
    """Return, on a grid of this size, the share of each point's surroundings that is defined.

    The edge of the domain is where that share is a half. `is_known` is a coarser grid of the view.
    """
    nearest = np.rint(np.linspace(0, len(is_known) - 1, size)).astype(int)
    is_known = is_known[np.ix_(nearest, nearest)]
    shares: Floats = is_known.astype(float)
    if is_known.all() or not plane.objective.is_program:
        return shares
    rows, columns = np.nonzero(_grown(is_known, 3) & _grown(~is_known, 3))
    if 0 < len(rows) <= MAX_NEAR:
        turns = np.arange(SAMPLES // 2) + 0.5  # a sunflower's spiral, and its mirror image
        spiral = REACH * np.sqrt(turns / len(turns)) * np.exp(2.39996j * turns)
        cells = ((columns + 1j * rows)[:, None] + np.r_[spiral, -spiral]).view(float).reshape(-1, 2)
        low, high = np.array(bounds.corners)
        heights = plane.heights(low + cells / (size - 1) * (high - low))[0]
        shares[rows, columns] = np.isfinite(heights).reshape(len(rows), -1).mean(axis=1)
    return shares


def _grown(mask: Mask, cells: int) -> Mask:
    """Return a mask that reaches so many cells farther each way."""
    for _ in range(cells):
        around = np.pad(mask, 1)
        mask = mask | around[2:, 1:-1] | around[:-2, 1:-1] | around[1:-1, 2:] | around[1:-1, :-2]
    return mask


@np.errstate(all="ignore")
def extended(values: Floats) -> Floats:
    """Extend a grid smoothly a few cells into each hole, so that no contour is drawn around it.

    The values beside an edge are smoothed too, since they hang on how near to it the grid passes.
    """
    is_known = np.isfinite(values)
    if is_known.all():
        return values
    is_inner = ~_grown(~is_known, 1)
    values = np.where(is_inner if is_inner.any() else is_known, values, np.nan)
    rows, columns = np.nonzero(_grown(is_known, 7) & _grown(~is_known, 2))
    neighbours = (np.array([rows, columns])[:, None] + NEIGHBOURS[..., None]).clip(
        0, len(values) - 1
    )
    for _ in range(SMOOTHING_PASSES):
        around = values[*neighbours]
        values[rows, columns] = np.nansum(around, axis=0) / np.isfinite(around).sum(axis=0)
    return values
