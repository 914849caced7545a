"""The methods that search along lines, by their defining properties and against SciPy."""

from collections import deque
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize
from scipy.sparse.linalg import cg

from engine.core.config import SolverConfig
from engine.running.stepper import X
from engine.solvers.line_search import C1, backtrack, wolfe
from engine.solvers.second_order.bfgs import BFGS, bfgs_update
from engine.solvers.second_order.l_bfgs import CurvaturePair, two_loop
from tests.engine.fits import TUTORIAL, finished, prepared, rows_of
from tests.engine.solvers.rosenbrock import ROSENBROCK, Walk

PLACES = st.tuples(st.floats(-3, 0.9), st.floats(-3, 3)).map(np.array)
QUADRATIC = "stackloss --features air_flow,water_temperature,acid_concentration --scale minmax"


def meets_wolfe(before, after, c2, c1=C1):
    move = after.x - before.x
    slope = before.gradient @ move
    falls = after.loss <= before.loss + c1 * slope
    return slope < 0 and falls and abs(after.gradient @ move) <= c2 * -slope


@settings(max_examples=200)
@given(PLACES, st.integers(-30, 30), st.sampled_from([0.9, 0.1, 1e-4]))
def test_the_strong_wolfe_conditions_hold_from_any_first_trial(x, power, c2):
    point = ROSENBROCK.at(x)
    search = wolfe(ROSENBROCK.at, point, -point.gradient, 10.0**power, c2)
    assert meets_wolfe(point, search.taken.point, c2)


@settings(max_examples=300)
@given(
    PLACES, st.integers(-8, 8), st.lists(st.integers(1, 99), min_size=2, max_size=2, unique=True)
)
def test_the_strong_wolfe_conditions_hold_for_any_constants_in_order(x, power, percents):
    point, (c1, c2) = ROSENBROCK.at(x), np.sort(percents) / 100
    search = wolfe(ROSENBROCK.at, point, -point.gradient, 10.0**power, c2, c1)
    assert meets_wolfe(point, search.taken.point, c2, c1)


@pytest.mark.parametrize(
    "solver",
    [
        "gradient-descent:line_search=wolfe,",
        "bfgs:",
        "l-bfgs:",
        "conjugate-gradient:",
        "fletcher-reeves:",
    ],
)
@pytest.mark.parametrize(("c1", "c2"), [(0.3, 0.4), (0.7, 0.8), (0.001, 0.01)])
def test_each_wolfe_search_uses_the_chosen_constants(solver, c1, c2):
    for before, after in pairwise(Walk(f"{solver}c1={c1},c2={c2}", 10).states):
        assert meets_wolfe(before.point, after.point, c2, c1)


@pytest.mark.parametrize("solver", ["gradient-descent", "newton", "fisher-scoring"])
def test_each_backtracking_search_uses_the_chosen_constant(solver):
    for before, after in pairwise(Walk(f"{solver}:line_search=armijo,c1=0.7", 10).states):
        assert meets_wolfe(before.point, after.point, np.inf, 0.7)


def test_a_large_constant_in_the_function_does_not_switch_c1_off():
    run = finished("--function x^2+1e10 --start=1 --solver newton:c1=0.6 --max-steps 1")
    assert run.trace.row(1)[X] == approx(0.5)


@pytest.mark.parametrize("given", ["c1=0.95", "c1=0.999999", "c2=1e-6", "c1=0.9", "c2=0.0001"])
def test_a_constant_that_is_left_alone_makes_way_for_the_chosen_one(given):
    (run,) = prepared("heart --solver", f"bfgs:{given}").runs
    assert 0 < run.settings.c1 < run.settings.c2 < 1


@given(st.lists(st.tuples(st.sampled_from([0, 1]), st.floats(0, 1)), min_size=2, max_size=6))
def test_a_slider_pushes_the_other_constant_along(moves):
    entry = SolverConfig("bfgs", (("c1", 0.1), ("c2", 0.5)))
    for place, share in moves:
        setting = BFGS.settings[place]
        entry = BFGS.with_setting(entry, setting.name, value := setting.at(share, 0.5))
        chosen = BFGS.chosen(entry)
        assert chosen[setting.name] == value and 0 < chosen["c1"] < chosen["c2"] < 1


def test_fletcher_reeves_follows_the_textbooks_recurrence():
    states, direction = Walk("fletcher-reeves", 25).states, np.zeros(2)
    gradients = [optimize.rosen_der(state.point.x) for state in states]
    for k, (before, after) in enumerate(pairwise(states)):
        gamma = np.sum(gradients[k] ** 2) / np.sum(gradients[k - 1] ** 2) if k else 0
        direction, move = gamma * direction - gradients[k], after.point.x - before.point.x
        assert_allclose(move / np.hypot(*move), direction / np.hypot(*direction), atol=1e-8)


def test_on_a_quadratic_fletcher_reeves_is_scipys_linear_conjugate_gradient():
    run, iterates = finished(QUADRATIC, "--solver fletcher-reeves"), []
    objective = run.problem.objective
    hessian, right = objective.hessian(run.start), -objective.at(run.start).gradient
    cg(hessian, right, rtol=0, maxiter=4, callback=lambda x: iterates.append(x.copy()))
    assert_allclose(rows_of(run)[1:5, X:], iterates, rtol=1e-7)


@settings(max_examples=60)
@given(PLACES)
def test_backtracking_takes_the_first_halving_that_falls_enough(x):
    point = ROSENBROCK.at(x)
    search = backtrack(ROSENBROCK.at, point, -point.gradient)
    falls = [t.point.loss <= point.loss + C1 * t.t * search.start.slope for t in search.trials]
    assert falls == [False] * (len(falls) - 1) + [True]
    assert all(later.t == earlier.t / 2 for earlier, later in pairwise(search.trials))


@pytest.mark.parametrize(
    ("solver", "c2"),
    [
        ("bfgs", 0.9),
        ("l-bfgs", 0.9),
        ("conjugate-gradient", 0.1),
        ("fletcher-reeves", 0.1),
        ("gradient-descent:line_search=wolfe", 0.9),
        ("gradient-descent:line_search=exact", 1e-7),
    ],
)
def test_every_step_meets_its_wolfe_conditions(solver, c2):
    for before, after in pairwise(Walk(solver, 15).states):
        assert meets_wolfe(before.point, after.point, c2)


@pytest.mark.parametrize(
    ("solver", "method"),
    [
        ("bfgs", "BFGS"),
        ("l-bfgs", "L-BFGS-B"),
        ("conjugate-gradient", "CG"),
        ("nelder-mead", "Nelder-Mead"),
    ],
)
@pytest.mark.parametrize("start", [(-1.2, 1), (0, 1), (3, -3)])
def test_the_minimum_is_scipys(solver, method, start):
    slope = None if method == "Nelder-Mead" else optimize.rosen_der
    expected = optimize.minimize(optimize.rosen, start, jac=slope, method=method, tol=1e-12)
    assert_allclose(Walk(solver, 2 * expected.nit, start).path[-1], expected.x, atol=1e-6)


def test_bfgs_keeps_the_secant_equation_and_scipys_update():
    states = Walk("bfgs", 25).states
    peer = optimize.BFGS(init_scale="auto")
    peer.initialize(2, "inv_hess")
    for before, after in pairwise(states):
        s, y = after.point.x - before.point.x, after.point.gradient - before.point.gradient
        peer.update(s, y)
        assert_allclose(after.memory @ y, s, rtol=1e-8)
        assert_allclose(after.memory, peer.get_matrix(), rtol=1e-8)
        assert np.linalg.eigvalsh(after.memory)[0] > 0


@settings(max_examples=40)
@given(st.integers(1, 8), st.integers(1, 6), st.integers(0, 99))
def test_the_two_loops_are_the_bfgs_updates(size, count, seed):
    generator = np.random.default_rng(seed)
    root, steps = generator.normal(size=(size + 2, size)), generator.normal(size=(count, size))
    changes = steps @ root.T @ root
    pairs = deque(CurvaturePair(s, y, 1 / (s @ y)) for s, y in zip(steps, changes, strict=True))
    (s, y, _), gradient = pairs[-1], generator.normal(size=size)
    inverse = s @ y / (y @ y) * np.eye(size)
    for s, y, rho in pairs:
        v = np.eye(size) - rho * np.outer(y, s)
        expected = v.T @ inverse @ v + rho * np.outer(s, s)
        inverse = bfgs_update(inverse, s, y)
        assert_allclose(inverse, expected, atol=1e-10)
    assert_allclose(two_loop(pairs, gradient), inverse @ gradient, atol=1e-10)


@pytest.mark.parametrize("memory", [1, 3])
def test_l_bfgs_remembers_its_last_steps(memory):
    walk = Walk(f"l-bfgs:memory={memory}", 8)
    changes = np.diff([[each.point.x, each.point.gradient] for each in walk.states], axis=0)
    assert_allclose([(s, y) for s, y, _ in walk.states[-1].memory], changes[-memory:], rtol=0)


@pytest.mark.parametrize(("solver", "steps"), [("newton", 1), ("conjugate-gradient", 4)])
def test_a_quadratic_takes_newton_one_step_and_conjugate_gradient_n(solver, steps):
    run = finished(QUADRATIC, "--solver", solver)
    assert (run.outcome.status, run.trace.last) == ("converged", steps)
    assert_allclose(rows_of(run)[-1, X:], run.problem.reference.parameters, rtol=1e-9)


def test_on_a_quadratic_the_directions_are_conjugate():
    run = finished(QUADRATIC, "--solver conjugate-gradient")
    moves = np.diff(rows_of(run)[:, X:], axis=0)
    products = moves @ run.problem.objective.hessian(run.start) @ moves.T
    assert_allclose(products, np.diag(np.diag(products)), atol=1e-8)


def test_powells_restarts_keep_conjugate_gradient_from_circling():
    run = finished("penguins --scale none --solver conjugate-gradient --max-steps 3000")
    assert run.outcome.status == "converged"


@pytest.mark.parametrize("scene", [TUTORIAL, "visits", "heart --l1 0.1 --start=1,1,-1"])
def test_coordinate_descent_moves_one_parameter_to_its_best(scene):
    run = finished(scene, "--solver coordinate-descent --max-steps 9")
    objective = run.problem.objective
    for k, (before, after) in enumerate(pairwise(rows_of(run)[:, X:])):
        axis = np.eye(3)[k % 3]
        assert (before == after)[axis == 0].all()
        best = optimize.minimize_scalar(lambda t, x=before, e=axis: objective.value(x + t * e))
        assert objective.value(after) == approx(best.fun, rel=1e-10)
