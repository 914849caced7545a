"""The feasible region in a view, moving a constraint, and the gap and the maps under them."""

import pickle

import numpy as np
import pytest

from engine.common.values import Bounds
from engine.core.basins import CellOutcome
from engine.core.config import SolverConfig
from engine.core.quadratic import solve_qp
from engine.problems.function.spec import FunctionSpec
from engine.running.run import drive
from engine.running.stepper import LOSS
from engine.running.sweeps.cells import run_singly
from engine.running.sweeps.outcomes import classify
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene
from engine.viewmodels import loss_curve
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.region import find_region, points_at, standing_at
from engine.viewmodels.maps.starts import start_sweep
from engine.viewmodels.race import race_row

BOWL, VIEW = "(x-3)^2+4(y-2)^2", Bounds(-2.13, 4.4, -1.9, 3.07)
TRIANGLE = ("labour: x+2y<=4", "x,y>=0")


def solved(text, lines, solver="sqp", start=None, **fields):
    spec = FunctionSpec(text, subject_to=lines, **fields)
    results = prepare(Scene(spec, solvers=(SolverConfig(solver),), start=start))
    drive(results.runs)
    return results


def plane_of(*lines):
    objective = FunctionSpec(BOWL, subject_to=lines).typed.objective(())[0]
    return Plane(objective, (0, 1), np.zeros(2), "slice")


def area(ring):
    x, y = ring.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 * np.prod(np.ptp(VIEW.corners, axis=0))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [(TRIANGLE, 4), (("x^2+y^2<=1",), np.pi), (("|x-0.3|+|y|<=1",), 2), (("x>=1", "x<=0"), 0)],
)
def test_a_region_has_its_true_area(lines, expected):
    (ring,) = find_region(plane_of(*lines), VIEW).shapes[-1]
    assert area(ring) == pytest.approx(expected, rel=2e-3)


def test_a_diamond_has_sharp_corners():
    plane = plane_of("|x-0.3|+|y|<=1")
    points = points_at(plane, VIEW, find_region(plane, VIEW).shapes[-1][0])
    for corner in ((1.3, 0), (-0.7, 0), (0.3, 1), (0.3, -1)):
        assert np.linalg.norm(points - corner, axis=1).min() < 0.004  # half a pixel


@pytest.mark.parametrize("lines", [TRIANGLE, ("y>=x^2", "x+y<=2"), ("x^2+y^2>=1", "ln(x+1)>=y")])
def test_edges_are_feasible_with_the_broken_side_on_their_left(lines):
    plane = plane_of(*lines)
    constraints, region = plane.objective.constraints, find_region(plane, VIEW)
    assert len(region.boundaries) == len(constraints)
    for i, _, edge in region.boundaries:
        assert constraints.at_each(points_at(plane, VIEW, edge.reshape(-1, 2))).max() < 0.01
        left = edge[:, :2] + (edge[:, 2:] - edge[:, :2])[:, ::-1] * (-1, 1)
        assert (constraints.at_each(points_at(plane, VIEW, left))[:, i] > 0).mean() > 0.97


def test_an_equality_is_not_drawn_along_its_pole():
    plane = plane_of("y=1/x")
    (boundary,) = find_region(plane, VIEW).boundaries
    x, y = points_at(plane, VIEW, boundary.edge.reshape(-1, 2)).T
    assert x * y == pytest.approx(1, abs=0.01)


def test_active_and_broken_constraints_are_told_apart():
    active, broken = standing_at(plane_of(*TRIANGLE).objective.constraints, np.array([6.0, -1.0]))
    assert (active.tolist(), broken.tolist()) == ([True, False, False], [False, False, True])


def test_a_projection_onto_one_face_is_that_of_the_quadratic_program():
    constraints = plane_of(*TRIANGLE).objective.constraints
    for target in np.random.default_rng(0).normal(1, 3, (100, 2)):
        move = solve_qp(np.eye(2), np.zeros(2), constraints.linearize(target)).move
        assert constraints.project(target) == pytest.approx(target + move, abs=1e-12)


def test_the_first_view_holds_the_region_and_a_start_inside_it():
    problem = solved(BOWL, TRIANGLE).problem
    assert (problem.usual_view[0] < (0, 0)).all()
    assert (problem.usual_view[1] > (4, 2)).all()
    assert problem.objective.constraints.values(problem.start(None)).max() < -0.1


def test_a_map_can_be_sent_to_a_child_process_after_a_run():
    sweep = start_sweep(solved(BOWL, TRIANGLE))
    places = np.array([[1.0, 0.5]])
    copy = pickle.loads(pickle.dumps(sweep))
    assert (run_singly(copy, places, 50) == run_singly(sweep, places, 50)).all()


def test_the_gap_of_an_infeasible_iterate_is_its_distance_from_the_optimum():
    results = solved(BOWL, TRIANGLE, "penalty")
    run, steps = results.focus, results.focus.trace.decimated
    below = 4.5 - steps.rows[1, LOSS]
    assert below > 0.01
    assert loss_curve.measure(results).of(run, steps)[1] - 4.5 == pytest.approx(below)
    assert race_row(run, 1).gap == pytest.approx(below)
    assert race_row(run).floor < 1e-10


def test_the_curve_of_a_maximized_objective_is_its_own_value():
    results = solved("3x+5y", ("x<=4", "2y<=12", "3x+2y<=18", "x,y>=0"), maximize=True)
    assert "f* = 36" in loss_curve.measure(results).tip
    shown = prepare(
        Scene(
            results.scene.problem,
            views=results.scene.views.changed(curve="loss"),
            solvers=results.scene.solvers,
        ),
        results,
    )
    measure = loss_curve.measure(shown)
    assert measure.best == pytest.approx(36)
    assert measure.of(results.focus, results.focus.trace.decimated)[-1] == pytest.approx(36)


@pytest.mark.parametrize(
    ("text", "lines", "solver"),
    [
        *((BOWL, TRIANGLE, name) for name in ("projected-gradient", "barrier", "active-set")),
        *(("x*y", ("x^2+y^2=2",), name) for name in ("sqp", "penalty", "augmented-lagrangian")),
        ("-x^2-2y^2", ("-1<=x,y<=1",), "interior-point"),
        ("x^2+y^2", ("x+y>=3", "x^2+y^2<=1"), "sqp"),
    ],
)
def test_a_cell_of_the_start_map_ends_as_its_run_does(text, lines, solver):
    results = solved(text, lines, solver)
    places = np.vstack([np.random.default_rng(1).uniform(-2, 2, (2, 2)), [0, 0.5]])
    endings = run_singly(start_sweep(results), places, 200)
    outcomes, _ = classify(results.problem, results.problem.basin_index(), endings)
    statuses = {
        "converged": CellOutcome.MINIMUM,
        "not_a_minimum": CellOutcome.SADDLE,
        "infeasible": CellOutcome.INFEASIBLE,
    }
    for place, outcome, ending in zip(places.tolist(), outcomes, endings, strict=True):
        run = prepare(results.scene.started_at(np.array(place)), results).focus
        drive([run])
        assert (outcome, ending[0]) == (statuses[run.outcome.status], run.trace.last)
