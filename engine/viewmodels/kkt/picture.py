"""This module gathers all that the KKT view shows of one point."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.core.problem import Problem
from engine.scene.pipeline import Results
from engine.viewmodels.kkt.conditions import KktPoint, cone_edges, constrained_axes, kkt_point
from engine.viewmodels.kkt.margin import Margin, margin_of
from engine.viewmodels.landscape import framing
from engine.viewmodels.landscape.plane import Plane

SAMPLES = 401


class KktPicture(NamedTuple):
    """A KktPicture has the conditions at a point, and whichever picture of them is true.

    Attributes
    ----------
    problem : Problem
    at : KktPoint or None
    plane : Plane or None
        The slice through the point that holds every constraint's gradient, if there is one.
    edges : ndarray
        The edges of the cone, in that plane.
    graph : ndarray or None
        With one variable: rows of x, the objective's own value, and the violation.
    margin : Margin or None
    """

    problem: Problem
    at: KktPoint | None
    plane: Plane | None
    edges: Floats
    graph: Floats | None
    margin: Margin | None


@np.errstate(all="ignore")
def kkt_picture(problem: Problem, x: Floats, before: KktPicture | None = None) -> KktPicture:
    """Return the picture at x, with what still serves of the one before."""
    objective, at = problem.objective, kkt_point(problem, x)
    if before and before.problem is problem:
        _, _, plane, _, graph, margin = before
    else:
        axes, margin = constrained_axes(problem), margin_of(problem)
        plane = Plane(objective, axes, objective.default_start, "slice") if axes else None
        graph = _graph(problem) if len(axes) == 1 else None
    if (
        plane
        and at
        and objective.size > 2
        and (plane.moved(x, plane.project(plane.anchor)) != plane.anchor).any()
    ):
        plane = Plane(objective, plane.axes, x, "slice")
    edges = cone_edges(problem, at, plane.axes) if plane and at else np.empty((0, 2))
    return KktPicture(problem, at, plane, edges, graph, margin)


def usual_bounds(results: Results, plane: Plane) -> Bounds:
    """Return the landscape's usual view, with room for arrows if that only frames the runs."""
    bounds = framing.usual_bounds(results, plane)
    if results.problem.usual_view is not None:
        return bounds
    low, high = np.array(bounds.corners)
    pad = 0.25 * (high - low).max()
    return Bounds(*np.column_stack([low - pad, high + pad]).ravel().tolist())


def _graph(problem: Problem) -> Floats:
    view, constraints = problem.usual_view, problem.objective.constraints
    if view is None:
        reach = 2 * (problem.reference.size or 1.0)
        view = problem.reference.parameters + np.array([[-reach], [reach]])
    points = np.linspace(view[0], view[1], SAMPLES)
    heights = problem.vocabulary.sign * problem.objective.at_each(points)[0]
    return np.column_stack(
        [points, heights, constraints.excess(constraints.at_each(points)).max(1)]
    )
