"""This module tells rounding noise from small numbers, in an iterate and in a graph of the loss."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import ROUNDING, denoised
from engine.core.anatomy import InsetCurve, Marker, Section
from engine.core.objective import Point
from engine.core.problem import Problem

FAINT = 1e-12
"""A graph may be noise if it varies by less than this share of the run's losses."""
MAX_TURNS = 5
"""A faint graph that turns more often than this is noise."""


class TermSizes(NamedTuple):
    """TermSizes say how large the terms were that an iterate's numbers were computed from."""

    x: Floats
    loss: float
    gradient: Floats


@np.errstate(all="ignore")
def term_sizes(problem: Problem, point: Point, previous: Floats | None) -> TermSizes:
    """Return the sizes at a point, which was reached from `previous` unless it is the start."""
    sizes = np.abs(point.x) + (0 if previous is None else np.abs(previous))
    x, gradient = problem.term_sizes(point.x, sizes)
    loss = float((np.abs(point.gradient) + ROUNDING * gradient) @ sizes)
    return TermSizes(sizes if previous is None else x, loss, gradient)


@np.errstate(all="ignore")
def levelled(graph: Section, first_loss: float) -> Section:
    """Return a graph as it is or, if it shows only rounding noise, as a level line."""
    across, losses = graph.curves[0].points.T
    if not (len(losses) and np.isfinite(losses).all()):
        return graph
    spread, size, rises = np.ptp(losses), np.abs(losses).max(), np.sign(np.diff(losses))
    turns = np.count_nonzero(np.diff(rises[rises != 0]))
    is_ragged = turns > MAX_TURNS or 4 * len(np.unique(losses)) < len(losses)
    is_faint = spread < FAINT * (size + abs(first_loss))
    if denoised(spread, size) and not (is_faint and is_ragged):
        return graph
    line = InsetCurve(np.column_stack([across, 0 * across]), "level, to rounding error", "ink")
    spots = (Marker(np.array([spot.place[0], 0.0]), *spot[1:]) for spot in graph.spots)
    return graph._replace(curves=(line,), spots=tuple(spots))
