"""What the constrained methods say and draw of a step is true of it."""

import numpy as np
import pytest
from pytest import approx

from engine.core.anatomy import Curve, Marker
from engine.viewmodels.iterates import Iterates
from engine.viewmodels.landscape.step_explanation import explain_step
from engine.viewmodels.line import line_graph
from engine.viewmodels.rates import errors_of
from tests.engine.fits import CONSTRAINED, IN_A_POLYGON, finished, prepared, solver_of
from tests.engine.test_common import check_explanation

DISC = "--function 'x + y' --subject-to 'x^2 + y^2 <= 2' --start=0.5,0.2"
HALF_LINE = "--function 'x^2' --subject-to '1 <= x <= 3' --start=4"
PROBLEMS = [
    IN_A_POLYGON,
    DISC,
    HALF_LINE,
    "heart --region l1=0.5",
    "heart --region l2=0.5",
    "--function '3x + 2y' --maximize --subject-to '2x + y <= 8' --subject-to '0 <= x, y <= 5'",
    "--function '2(x^2 + y^2 - 1) - x' --subject-to 'x^2 + y^2 = 1' --start=0.6,0.8",
    "--function rosenbrock --subject-to 'x^2 + y^2 <= 1'",
    "--function 'x^2 + y^2' --subject-to 'x >= 2' --subject-to 'x + y^2 <= 1'",
    "--function 'x - y' --subject-to 'x, y >= 0'",
    "--function 'x^2 + 2y^2 + 3z^2' --subject-to 'x + y + z = 1' --subject-to 'x, y, z >= 0.2'",
]


def sentences(run):
    return [run.explain(k).phases[-1].sentence for k in range(run.trace.last)]


def shapes(run, k, kind):
    return [each for each in run.explain(k).phases[-1].shapes if isinstance(each, kind)]


@pytest.mark.parametrize("options", PROBLEMS)
def test_every_step_adds_up_and_can_be_typeset(options):
    offered = prepared(options, "--solver sqp").problem.capabilities
    for name in (name for name in CONSTRAINED if offered >= {*solver_of(name).needs}):
        run = finished(options, "--max-steps 30 --solver", name)
        for k in {0, 1, 2, run.trace.last - 1} & {*range(run.trace.last)}:
            check_explanation(run, k)
            assert explain_step(run, k).outlines


@pytest.mark.parametrize("name", ["projected-gradient", "frank-wolfe", "barrier", "active-set"])
def test_a_step_that_finds_a_feasible_start_says_so(name):
    first, last = finished(IN_A_POLYGON, "--max-steps 2 --solver", name).explain(0).phases
    assert first.sentence.startswith("The start breaks") and first.sentence.endswith(" by 1.")
    assert last.sentence.startswith("This step only finds")


def test_a_projection_onto_a_disc_is_along_a_radius():
    run = finished(DISC, "--max-steps 1 --solver projected-gradient:step_size=3")
    (outside,) = shapes(run, 0, Marker)
    assert outside.place == approx([-2.5, -2.8])
    assert f"is {np.hypot(2.5, 2.8) - 2**0.5:.3g} away" in sentences(run)[0]


def test_the_frank_wolfe_gap_bounds_the_optimality_gap():
    run = finished(IN_A_POLYGON, "--max-steps 6 --solver frank-wolfe:step_rule=diminishing")
    for k in range(1, 6):
        point, corners = run.trace.state(k).point, np.array([[0, 0], [3, 0], [3, 0.5], [0, 2]])
        gap = run.explain(k).formula.numbers["gap"]
        assert gap == approx(((point.x - corners) @ point.gradient).max())
        assert gap >= point.loss - run.problem.reference.loss and "vertex" in sentences(run)[k]


@pytest.mark.parametrize(
    ("solver", "added"),
    [
        ("penalty:weight=10", lambda c: 5 * c.clip(0) ** 2),
        ("barrier:weight=0.3", lambda c: -0.3 * np.log(-c)),
    ],
)
def test_contours_are_level_curves_of_the_subproblem(solver, added):
    curves = shapes(finished(DISC, "--max-steps 1 --solver", solver), 0, Curve)
    contours = [each.places for each in curves if not each.dashed]
    assert len(contours) >= 4
    for places in contours:
        heights = places.sum(axis=1) + added((places**2).sum(axis=1) - 2)
        assert np.ptp(heights) < 0.01


@pytest.mark.parametrize("name", ["barrier", "interior-point"])
def test_the_central_path_of_a_disc_is_a_radius(name):
    run = finished(DISC, "--max-steps 2 --solver", name)
    (path,) = (each.places for each in shapes(run, 1, Curve) if each.label == "central path")
    assert path[:, 0] == approx(path[:, 1], abs=1e-7)
    assert path[[0, -1], 0] == approx([-1, 0], abs=0.01)


def test_the_active_set_method_follows_the_textbook_example():
    """Nocedal and Wright, example 16.4, whose first multipliers are −2 and −1."""
    lines = "x - 2y >= -2", "x + 2y <= 6", "x - 2y <= 2", "x, y >= 0"
    options = ["--function=(x-1)^2 + (y-2.5)^2", *(f"--subject-to={each}" for each in lines)]
    run = finished(options, "--start=2,0 --solver active-set")
    assert [run.explain(k).move for k in range(5)] == ["drop", "move", "drop", "add", "move"]
    assert run.explain(0).phases[-1].inset.values == approx([-2, -1])
    assert "at t = 0.6" in sentences(run)[3] and "optimal" in sentences(run)[4]
    assert "optimal" not in sentences(run)[1]


def test_sqp_lands_on_the_linearized_constraint():
    run = finished(
        "--function '(x-2)^2 + y^2' --subject-to 'x^2 + y^2 = 1' --start=1,1 --solver sqp"
    )
    (line,) = (each for each in shapes(run, 0, Curve) if each.label == "linearized")
    assert line.places.sum(axis=1) == approx(1.5)


def test_a_maximized_function_is_never_mistaken_for_its_negative():
    run = finished("--function '5 - x^2 - y^2' --maximize --start=1,1 --solver gradient-descent")
    told = explain_step(run, 0)
    assert all("({-}f)" in term.latex for term in (*told.formula.parts, *told.formula.inputs))
    assert "against the gradient of −f" in told.anatomy.phases[-1].sentence
    (line,) = Iterates(run, False).lines(range(1))
    assert line.values == approx([3, 8**0.5, 1, 1, -2, -2])


def test_the_line_and_rates_views_heed_the_constraints():
    run = finished(DISC, "--solver penalty")
    assert "ignore constraints" in line_graph(run, 0, run.explain(0))
    errors = errors_of(run)
    assert errors.limit.x == approx([-1, -1]) and errors.theory is None
    assert errors.ratios[1][3] == approx(0.1, rel=0.01)
