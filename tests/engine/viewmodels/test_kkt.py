"""The KKT view's numbers, against multipliers that are worked out by hand."""

import numpy as np
import pytest
from pytest import approx

from engine.core.config import SolverConfig
from engine.problems.function.spec import FunctionSpec
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene
from engine.viewmodels.kkt.boundary import on_boundary
from engine.viewmodels.kkt.conditions import constrained_axes, kkt_point
from engine.viewmodels.kkt.margin import margin_of
from engine.viewmodels.kkt.picture import kkt_picture
from engine.viewmodels.kkt.words import verdict

POLYGON = "2x + y <= 6", "x + 2y <= 6", "x, y >= 0"
CUSP = "(x - 2)^2 + y^2", "y <= (1 - x)^3", "x, y >= 0"


def typed(text, *lines, **fields):
    spec = FunctionSpec(text, subject_to=lines, **fields)
    return prepare(Scene(spec, solvers=(SolverConfig("sqp"),))).problem


@pytest.mark.parametrize(
    ("statement", "x", "multipliers", "holds", "words"),
    [
        (("(x-3.5)^2 + (y-3.5)^2", *POLYGON), (2, 2), (1, 1, 0, 0), "++++", "global minimum"),
        (("(x-6.5)^2 + (y-3.5)^2", *POLYGON), (2, 2), (5, -1, 0, 0), "++-+", "λ₂ would have"),
        (("(x-3.5)^2 + (y-3.5)^2", *POLYGON), (1, 1), (0, 0, 0, 0), "-+++", "No constraint"),
        (("x^2 + 2y^2", "x + y = 3"), (2, 1), (-4,), "++++", "global minimum"),
        (("x^2 + 2y^2", "x + y = 3"), (3, 0), (-3,), "-+++", "left over"),
        (("x^2 + y^2", "x >= 2"), (1, 0), (2,), "+-+-", "infeasible"),
        (("x + y", "x^2 + y^2 = 2"), (1, 1), (-0.5,), "++++", "no minimum"),
        (("x + y", "x^2 + y^2 = 2"), (-1, -1), (0.5,), "++++", "local minimum"),
        (CUSP, (1, 0), (0, 0, 0), "-+++", "no multipliers"),
        (("(x - 2)^2", "x <= 1"), (1,), (2,), "++++", "global minimum"),
        (("x^2 + y^2 + z^2", "x + y + z >= 3"), (1, 1, 1), (2,), "++++", "global minimum"),
    ],
)
def test_the_conditions_at_a_point(statement, x, multipliers, holds, words):
    problem = typed(*statement)
    at = kkt_point(problem, np.array(x, float))
    assert at.multipliers == approx(multipliers)
    assert "".join("-+"[each.holds] for each in at.checks) == holds
    assert words in verdict(problem, at)


def test_a_degenerate_corner_gets_multipliers_of_the_right_sign():
    problem = typed("(x + 1)^2 + (y + 0.01)^2", "x, y >= 0", "x + y >= 0")
    at = kkt_point(problem, np.zeros(2))
    assert at.is_kkt and "may not be unique" in verdict(problem, at)


def test_a_maximum_is_spoken_of_as_one():
    problem = typed("x*y", "x + 2y <= 40", "x, y >= 0", maximize=True)
    at = kkt_point(problem, np.array([20.0, 10.0]))
    assert at.multipliers == approx([10, 0, 0]) and "local maximum" in verdict(problem, at)


@pytest.mark.parametrize("scale", ["1e-9", "1e9"])
def test_the_ticks_dont_depend_on_units(scale):
    problem = typed(f"{scale}*(x^2 + 2y^2)", "1000x + 1000y >= 3000")
    assert kkt_point(problem, np.array([2.0, 1.0])).is_kkt
    assert not kkt_point(problem, np.array([2.01, 0.99])).is_kkt


def test_an_undefined_point_has_no_conditions():
    assert kkt_point(typed("x^2 + y^2", "ln(x) >= y"), np.array([-1.0, 0.0])) is None


@pytest.mark.parametrize(
    "lines", [POLYGON, ("x^2 + y^2 <= 4", "y >= x^2 - 1"), ("x^2 + 2y^2 = 3", "x >= 0")]
)
def test_a_dragged_point_lands_on_the_boundary_and_stays(lines):
    problem = typed("(x - 3)^2 + (y - 1)^2", *lines)
    for target in np.random.default_rng(0).uniform(-3, 4, (25, 2)):
        x = on_boundary(problem, target, 0.1)
        at = kkt_point(problem, x)
        assert at.is_active.any() and not at.is_broken.any()
        assert on_boundary(problem, x.round(6)) == approx(x, abs=1e-5)


def test_corners_and_stationary_points_attract_a_point():
    polygon, circle = typed("x + y", *POLYGON), typed("x + y", "x^2 + y^2 <= 2")
    assert on_boundary(polygon, np.array([2.05, 1.9]), 0.2) == approx([2, 2])
    assert on_boundary(polygon, np.array([2.5, 1.0]), 0.2) == approx([2.5, 1])
    assert on_boundary(circle, np.array([1.1, 1.0]), 0.2) == approx([1, 1])


def test_there_is_a_picture_only_if_a_plane_holds_the_gradients():
    assert constrained_axes(typed("x^2 + y^2 + z^2", "y + z >= 1")) == (1, 2)
    whole = typed("x^2 + y^2 + z^2", "x + y + z >= 1")
    picture = kkt_picture(whole, np.ones(3))
    assert picture.at and not (picture.plane or picture.margin)


def test_the_points_of_a_margin_are_read_off_its_constraints():
    lines = "2 w1 + 4 w2 + w0 >= 1", "-w1 + 3 w2 + w0 <= -1"
    margin = margin_of(typed("w1^2 + w2^2", *lines))
    assert margin.points.tolist() == [[2, 4], [-1, 3]] and margin.classes.tolist() == [1, -1]
    assert margin_of(typed("w1^2 + 2 w2^2", *lines)) is None
    assert margin_of(typed("w1^2 + w2^2", lines[0], "w1 + w0 <= -2")) is None
