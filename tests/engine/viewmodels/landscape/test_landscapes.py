import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.common.values import Bounds
from engine.problems.function.problem import build_function
from engine.problems.function.typed import read
from engine.viewmodels.landscape.graph import graph_bounds, graph_of
from engine.viewmodels.landscape.overlays import OverlayGrid, lay_out
from engine.viewmodels.landscape.plane import Plane

GRID = OverlayGrid(Bounds(-2, 2, -2, 2), 30, 30)


def plane_of(text):
    objective = build_function(read(text)).objective
    return Plane(objective, tuple(range(objective.size)), np.zeros(objective.size), "slice")


def test_arrows_point_downhill_and_arms_lie_along_the_hessians_axes():
    marks = lay_out(plane_of("x y"), GRID, ("gradient", "hessian"))
    shafts = marks.arrows[: len(marks.arrows) // 3]
    moves, downhill = shafts[:, 2:] - shafts[:, :2], -(shafts[:, 2:] + shafts[:, :2])[:, ::-1]
    assert_allclose(np.arctan2(*moves.T), np.arctan2(*downhill.T), atol=1e-9)
    for arms, slope in ((marks.upward, 1), (marks.downward, -1)):
        assert len(arms)
        assert_allclose(arms[:, 3] - arms[:, 1], slope * (arms[:, 2] - arms[:, 0]))


def test_the_hatching_fills_just_the_part_that_is_not_convex():
    marks = lay_out(plane_of("x^4 - 6x^2 + y^2"), GRID, ("nonconvex",))
    across = marks.hatching[:, ::2]
    assert_allclose([across.min(), across.max()], [-1, 1], atol=0.02)
    assert_allclose(np.abs(marks.boundary[:, ::2]), 1, atol=0.02)


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("(x + y)^2", "Convex everywhere."),
        ("x/3 + 0.7y", "Convex everywhere."),
        ("|x| + |y|", "No non-convex point in view."),
        ("x ln x", "No non-convex point in view."),
        ("y^2 - |x - 0.1|", ""),
    ],
)
def test_convexity_is_claimed_only_where_it_holds(text, remark):
    assert lay_out(plane_of(text), GRID, ("nonconvex",)).remark == remark


@pytest.mark.parametrize(
    ("text", "gaps"),
    [("1/x + x", [0]), ("tan(x)", [-np.pi / 2, np.pi / 2]), ("|x|", []), ("x^2", [])],
)
def test_a_curve_breaks_at_its_poles_and_is_not_flattened_by_them(text, gaps):
    graph = graph_of(plane_of(text), -2.5, 2.4)
    assert_allclose(graph.points[np.isnan(graph.points[:, 1]), 0], gaps, atol=1e-9)
    bounds = graph_bounds(graph, -2.5, 2.4, ())
    assert 2 < bounds.top - bounds.bottom < 30


def test_a_curve_reaches_the_edge_of_its_domain():
    points = graph_of(plane_of("x ln x"), -2.5, 2.5).points
    assert_allclose(points[np.isfinite(points[:, 1])][0], 0, atol=1e-9)
    assert graph_of(plane_of("x ln x"), -2, -1).heights is None
