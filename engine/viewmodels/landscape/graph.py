"""This module computes the curve of a loss of one parameter, and puts steps on it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.values import Bounds
from engine.core.anatomy import Arrow, Ellipse, InsetCurve, Marker, Phase, Polygon, Shape
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.step_explanation import StepExplanation

AFFORDABLE_WORK = 200_000_000
MAX_BREAKS = 60
HALVINGS = 40
HIGHEST = 1e150
MAX_ARCS = 100


class Graph(NamedTuple):
    """A Graph is the curve of the loss against its one free parameter."""

    points: Floats
    """The points run left to right, sparsely beyond the view. A height of NaN is a gap."""
    heights: tuple[float, float] | None
    """The range that shows its shape in the view, unless it is undefined all over it."""

    def lift(self, x: Floats) -> Floats:
        """Return the points of the curve above one place, or above each row of many."""
        places = np.ravel(x)
        return np.asarray(np.c_[places, np.interp(places, *self.points.T)])


def graph_of(plane: Plane, left: float, right: float) -> Graph:
    count = int(np.clip(AFFORDABLE_WORK / plane.objective.work, 100, 1200))
    places, margin = np.linspace(left, right, count), (right - left) * np.geomspace(0.01, 100, 30)
    with np.errstate(all="ignore"):
        seen, outside = _points(plane, places), _points(plane, np.r_[left - margin, right + margin])
        breaks = [_breaks(plane, seen)] if plane.objective.is_program else []
    points = np.vstack([seen, outside, *breaks])
    return Graph(points[points[:, 0].argsort(kind="stable")], _robust_range(seen[:, 1]))


def _points(plane: Plane, places: Floats) -> Floats:
    heights = plane.heights(places[:, None])[0]
    return np.asarray(np.c_[places, np.where(np.abs(heights) < HIGHEST, heights, np.nan)])


def _rise(a: Floats, b: Floats) -> Floats:
    """Return the change in height between points, which is infinite across the domain's edge."""
    is_edge = np.isnan(a[:, 1]) != np.isnan(b[:, 1])
    return np.where(is_edge, np.inf, np.nan_to_num(np.abs(b[:, 1] - a[:, 1])))


def _breaks(plane: Plane, points: Floats) -> Floats:
    """Return points that break the curve at its poles, jumps and edges, found by bisection."""
    rises = _rise(points[:-1], points[1:])
    peaks = np.flatnonzero((rises >= np.r_[0, rises[:-1]]) & (rises >= np.r_[rises[1:], 0]))
    peaks = peaks[np.argsort(-rises[peaks])[:MAX_BREAKS]]
    a, b = points[peaks], points[peaks + 1]
    for _ in range(HALVINGS):
        middles = _points(plane, (a[:, 0] + b[:, 0]) / 2)
        is_left = (_rise(a, middles) > _rise(middles, b))[:, None]
        a, b = np.where(is_left, a, middles), np.where(is_left, middles, b)
    broken = _rise(a, b) >= np.maximum(0.1 * rises[peaks], 1e-9 * np.nan_to_num(np.abs(a[:, 1])))
    a, b = (each[broken & (rises[peaks] > 0)] for each in (a, b))
    return np.vstack([a, a * (1, np.nan), b])


def _robust_range(heights: Floats) -> tuple[float, float] | None:
    """Return the range of heights, less any pole or steep wall that would flatten the rest."""
    if not (known := heights[~np.isnan(heights)]).size:
        return None
    lowest, low, high, highest = np.quantile(known, [0, 0.1, 0.9, 1]).tolist()
    body = high - low or highest - lowest
    return (
        lowest if low - lowest <= 2 * body else low - body / 2,
        highest if highest - high <= 2 * body else high + body / 2,
    )


def graph_bounds(graph: Graph, left: float, right: float, shown: tuple[float, ...]) -> Bounds:
    """Return bounds for a graph and the heights `shown`, with room beneath for a parabola.

    The ends are rounded, so that the view seldom moves while a slider does.
    """
    heights = [each for each in (*(graph.heights or ()), *shown) if abs(each) < HIGHEST]
    low, high = min(heights, default=0.0), max(heights, default=0.0)
    span = max(high - low or abs(high) or 1.0, 1e-13 * abs(high), 1e-200)
    unit = 2 ** np.floor(np.log2(span / 8))
    bottom, top = np.floor((low - 0.28 * span) / unit), np.ceil((high + 0.08 * span) / unit)
    return Bounds(left, right, float(unit * bottom), float(unit * top))


def arcs(numbers: Integers, pixels: Floats, highest: float) -> tuple[Integers, Floats]:
    """Return a path in pixels with its early steps bent into arcs, to stand clear of the curve.

    One to the left is lower than one to the right, so that there and back make a loop.
    """
    early, t = pixels[: MAX_ARCS + 1], np.linspace(0, 1, 17)[1:, None]
    with np.errstate(all="ignore"):
        moves = np.diff(early, axis=0)
        lengths = np.hypot(*moves.T)
        lifts = np.minimum(0.3 * lengths, highest) * np.where(moves[:, 0] > 0, 1, -0.6)
        aside = moves[:, ::-1] * (1, -1) * (lifts / np.maximum(lengths, 1e-9))[:, None]
        arcs = early[:-1, None] + t * moves[:, None] + 4 * t * (1 - t) * aside[:, None]
    return (
        np.r_[numbers[:1], numbers[1 : len(early)].repeat(len(t)), numbers[len(early) :]],
        np.vstack([pixels[:1], arcs.reshape(-1, 2), pixels[len(early) :]]),
    )


def lowest_of_model(explanation: StepExplanation) -> Floats | None:
    """Return the vertex of the step's parabola, if it has one that opens upwards."""
    model = explanation.anatomy.model
    if model is None or not (model.bend > 0 and model.direction[0]):
        return None
    t = -model.slope / model.bend
    x, loss = explanation.waypoints[0, 0], explanation.losses[0]
    return np.array([x + t * model.direction[0], loss + t * model.slope / 2])


@np.errstate(all="ignore")
def tangent(explanation: StepExplanation, bounds: Bounds) -> InsetCurve:
    moves = 0.25 * (bounds.right - bounds.left) * np.linspace(-1, 1, 60)
    x, loss = explanation.waypoints[0, 0], explanation.losses[0]
    return InsetCurve(np.c_[x + moves, loss + explanation.slope * moves], "tangent", "other")


def model_shapes(
    explanation: StepExplanation, phase: Phase, bounds: Bounds
) -> list[Shape | InsetCurve]:
    """Return the shapes of the step's model: a parabola or a tangent. A simplex has none."""
    (x,), loss, model = explanation.waypoints[0], explanation.losses[0], explanation.anatomy.model
    phases = explanation.anatomy.phases
    if any(isinstance(shape, Polygon) for each in phases for shape in each.shapes):
        return []
    with np.errstate(all="ignore"):
        if model is None or not model.direction[0]:
            return [tangent(explanation, bounds)]
        places = np.linspace(bounds.left, bounds.right, 300)
        t = (places - x) / model.direction[0]
        heights = loss + t * (model.slope + t * model.bend / 2)
    parabola = InsetCurve(np.c_[places, heights], "quadratic model", "other")
    vertex = lowest_of_model(explanation)
    if vertex is None or (phase is phases[0] and len(phases) > 1):
        return [parabola]
    return [parabola, Marker(vertex, "model’s minimum", "other")]


def lifted(
    explanation: StepExplanation, phase: Phase, graph: Graph, spacing: float
) -> Iterator[Shape | InsetCurve]:
    """Yield a phase's shapes in x and height. Trial points lie on the curve.

    The move is level with the iterate, each part a `spacing` above the last so that none hides
    another, and then drops back to the curve.
    """
    (x,) = explanation.waypoints[0]
    level, next_loss = explanation.losses
    vertex = lowest_of_model(explanation)
    arrows = [shape for shape in phase.shapes if isinstance(shape, Arrow)]
    parts = [arrow for arrow in arrows if arrow.is_part and arrow.start[0] != arrow.end[0]]
    for number, arrow in enumerate(parts or arrows):
        height = level + number * spacing
        yield arrow._replace(start=np.r_[arrow.start, height], end=np.r_[arrow.end, height])
    if parts and np.isfinite(next_loss):
        (end,), top = explanation.waypoints[-1], level + (len(parts) - 1) * spacing
        yield InsetCurve(np.array([[end, top], [end, next_loss]]), "", "own", dashed=True)
        yield Marker(np.array([end, next_loss]), "", "own")
    for shape in phase.shapes:
        match shape:
            case Marker(place, _, tone, refused):
                tolerance = 1e-6 * abs(place[0] - x)
                is_vertex = vertex is not None and abs(place[0] - vertex[0]) <= tolerance
                if refused or tone == "own" or not is_vertex:
                    yield shape._replace(place=np.nan_to_num(graph.lift(place)[0], nan=level))
            case Polygon(corners, was):
                yield Polygon(graph.lift(corners), None if was is None else graph.lift(was))
            case Ellipse(centre, spread, label) if explanation.anatomy.model and centre[0] == x:
                reach = np.sqrt(spread[0, 0]) * np.linspace(-1, 1, 20)  # where the model holds
                yield InsetCurve(np.c_[x + reach, np.full(20, level - spacing)], label, "quiet")
