"""What the lessons on projection and on penalties say is so."""

import numpy as np
import pytest
from pytest import approx

from engine.solvers.constrained.central_path import central_point
from tests.engine.lessons.test_built_in import end, gaps, path, run, runs, status, steps

PROJECTION, PENALTIES = "projection-and-frank-wolfe", "penalties-and-barriers"


@pytest.mark.parametrize("step_size", [0.02, 0.12, 0.3])
def test_every_step_size_has_the_same_fixed_point(step_size):
    assert end(run(PROJECTION, "Sliding", step_size=step_size)) == approx([12 / 7, 8 / 7])


def test_the_projected_step_is_undone_at_the_last_stop():
    out, back = runs(PROJECTION, "Sliding")[0].explain(18).formula.parts
    assert back.value == approx(-out.value, abs=1e-3)


def test_the_bound_on_projected_gradient_descent_holds():
    descent = run(PROJECTION, "Sliding", step_size=1 / 6)
    first = ((descent.start - end(descent)) ** 2).sum()
    assert (gaps(descent)[1:] <= 6 * first / (2 * np.arange(1, steps(descent) + 1))).all()


def test_frank_wolfe_zigzags_at_a_rate_of_one_over_k():
    slow, fast = runs(PROJECTION, "The price")
    assert status(fast) == "converged" and (path(slow) @ [1, 2] < 4).all()
    assert gaps(slow)[150] / gaps(slow)[75] == approx(0.5, abs=0.04)
    corners = [slow.trace.state(k).parts.place for k in range(1, 9)]
    assert np.array(corners) == approx(np.tile([[4, 0], [0, 2]], (4, 1)), abs=1e-6)


def test_only_a_minimum_on_an_edge_is_slow():
    assert steps(run(PROJECTION, "Your turn", letters={"a": 0, "b": 3})) == 1
    assert gaps(run(PROJECTION, "Your turn", letters={"a": 1, "b": 0.8}))[-1] < 1e-10


def test_cholesterol_enters_only_a_larger_diamond():
    (small,) = runs(PROJECTION, "The lasso")
    assert steps(small) == 1 and end(small) == approx([0, -0.7])
    assert run(PROJECTION, "The lasso", model={"radius": 1.1}).problem.reference.parameters[0] > 0


def test_the_penalty_leaves_a_violation_of_two_over_one_plus_its_weight():
    violations = 2 - path(runs(PENALTIES, "Charge")[0])[1:6].sum(axis=1)
    assert violations == approx(2 / (1 + 4.0 ** np.arange(5)))


def test_the_augmented_lagrangian_keeps_its_weight():
    (shifted,) = runs(PENALTIES, "The augmented")
    assert 2 - path(shifted)[1:8].sum(axis=1) == approx(2 / 5.0 ** np.arange(1, 8))
    assert shifted.trace.state(8).memory.weight == 4
    assert shifted.trace.end.state.memory.multipliers == approx([2])


def test_the_gap_on_the_central_path_is_under_five_times_the_weight():
    weights = np.geomspace(0.02, 30, 6)
    shares = [gaps(run(PENALTIES, "Walk", weight=float(mu)))[1] / mu for mu in weights]
    assert max(shares) < 5 and shares[0] == approx(2, abs=0.1)


def test_the_interior_point_method_soon_runs_beside_the_path():
    (near,) = runs(PENALTIES, "Interior")
    for k in (3, 4, 5):
        state = near.trace.state(k)
        aim = central_point(near.problem.objective, state.point.x, state.parts.mu)
        assert state.point.x == approx(aim.x, abs=0.1)
    assert steps(run(PENALTIES, "Interior", centring=0.9)) > 3 * steps(near)


def test_the_penalty_comes_from_outside_and_the_others_from_inside():
    for each, is_inside in zip(runs(PENALTIES, "From outside"), (False, True, True), strict=True):
        worst = each.problem.objective.constraints.at_each(path(each)[1:]).max(axis=1)
        assert status(each) == "converged" and ((worst < 0) == is_inside).all()
