"""This module clips and thins line segments, which are rows of x₁, y₁, x₂, y₂."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.common.arrays import Floats, Integers, Mask

FIRST_SEGMENTS = 12
"""So many of a path's segments are always drawn."""


def clip_segments(segments: Floats, low: ArrayLike, high: ArrayLike) -> tuple[Floats, Integers]:
    """Return the parts of segments within a rectangle, and their indices, by Liang-Barsky."""
    start, move = segments[:, :2], segments[:, 2:] - segments[:, :2]
    divisor = np.where(np.abs(move) < 1e-30, 1e-30, move)
    near, far = np.subtract(low, start) / divisor, np.subtract(high, start) / divisor
    enters = np.maximum(np.maximum(*np.minimum(near, far).T), 0)[:, None]
    leaves = np.minimum(np.minimum(*np.maximum(near, far).T), 1)[:, None]
    visible = np.flatnonzero(enters < leaves)
    start, move, enters, leaves = start[visible], move[visible], enters[visible], leaves[visible]
    return np.hstack([start + enters * move, start + leaves * move]), visible


def points_along(segments: Floats, spacing: float = 5.0, most: int = 1_000) -> Floats:
    """Return evenly spaced points on some segments, or no more than the `most` if they are long."""
    moves = segments[:, 2:] - segments[:, :2]
    lengths = np.hypot(*moves.T) + 1e-9
    reached, total = np.cumsum(lengths), float(lengths.sum())
    count = min(math.ceil(total / spacing), most)
    distances = (np.arange(count) + 0.5) * (total / max(count, 1))
    index = reached.searchsorted(distances)
    shares = (reached[index] - distances) / lengths[index]
    return np.asarray(segments[index, 2:] - shares[:, None] * moves[index])


def zigzag(points: Floats, spacing: float) -> tuple[Mask, Mask]:
    """Return which of a path's segments double back along the one before, and which to leave out.

    Those would paint a solid block. One is kept whenever they have drifted sideways by about twice
    the `spacing`, or their length has changed much.
    """
    moves = np.diff(np.ascontiguousarray(points).view(complex).ravel())
    lengths = np.abs(moves) + 1e-300
    with np.errstate(all="ignore"):
        turned = moves[1:] * (moves[:-1] / lengths[:-1]).conj()
    drifts = np.abs(turned.imag)
    doubles = (drifts < 1.5 * spacing) & (turned.real < -3 * drifts)
    first = np.zeros(min(len(moves), 1), dtype=bool)
    if not doubles[FIRST_SEGMENTS:].any():
        return np.concatenate([first, doubles]), np.zeros(len(moves), dtype=bool)
    is_crowded = (
        doubles & (drifts < spacing) & (np.minimum(lengths[1:], lengths[:-1]) > 4 * spacing)
    )
    change = drifts / (3.5 * spacing) + np.abs(np.diff(np.log(lengths))) / 0.2
    reached = np.floor(np.cumsum(np.where(is_crowded, change, 0)))
    is_spare = is_crowded & (np.diff(reached, prepend=0) == 0)
    is_spare[:FIRST_SEGMENTS] = False
    return np.concatenate([first, doubles]), np.concatenate([first, is_spare])


def first_of_each(segments: Floats) -> Integers:
    """Return the indices of the segments that repeat no earlier one, once rounded to 0..65,535."""
    keys = np.rint(segments).astype(np.uint16).view(np.uint64).ravel()
    return np.sort(np.unique(keys, return_index=True)[1])
