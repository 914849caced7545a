"""The line view's intervals, against closed forms and against what the solvers accept."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize

from engine.viewmodels.line import line_graph
from tests.engine.fits import VARIANTS, finished

WOLFE = "gradient-descent:line_search=wolfe"


def graph_of(options, step=0):
    run = finished(options, f"--stop never --max-steps {step + 1}")
    return line_graph(run, step, run.explain(step))


def holds(intervals, alpha):
    return any(low <= alpha <= high for low, high in intervals)


@pytest.mark.parametrize(("c1", "c2"), [(1e-4, 0.9), (0.3, 0.5), (0.7, 0.8), (1e-4, 1e-3)])
def test_on_a_parabola_the_intervals_have_closed_forms(c1, c2):
    graph = graph_of(f"--function 2x^2 --start=1 --solver {WOLFE},c1={c1},c2={c2}")
    best = 1 / 4
    assert graph.armijo == [approx((0, 2 * (1 - c1) * best), rel=1e-5)]
    assert graph.curvature == [approx(((1 - c2) * best, (1 + c2) * best), rel=1e-5)]
    assert graph.accepted == [approx(((1 - c2) * best, min(1 + c2, 2 - 2 * c1) * best), rel=1e-5)]


def test_the_curve_and_its_slope_are_scipys():
    x = np.array([-1.2, 1])
    graph, d = graph_of(f"--function rosenbrock --solver {WOLFE}"), -optimize.rosen_der(x)
    for alpha, loss, slope in graph.samples:
        assert loss == approx(optimize.rosen(x + alpha * d))
        assert slope == approx(optimize.rosen_der(x + alpha * d) @ d, abs=1e-6)


@settings(max_examples=40)
@given(
    st.sampled_from(["--function himmelblau", "--function rastrigin", "heart --start=3,3,3"]),
    st.sampled_from(
        [f"{WOLFE},c2=0.6,", "bfgs:c2=0.7,", "newton:", "gradient-descent:line_search=armijo,"]
    ),
    st.sampled_from([1e-4, 0.2, 0.45]),
    st.integers(0, 2),
)
def test_a_trial_lies_in_the_accepted_intervals_just_when_it_is_taken(problem, solver, c1, step):
    graph = graph_of(f"{problem} --solver {solver}c1={c1}", step)
    if isinstance(graph, str):
        assert "rounding" in graph or "doesn’t move" in graph
        return
    assert graph.is_tested and (graph.curvature is None) == ("c2" not in solver)
    for trial in graph.trials:
        assert trial.alpha > graph.reach or holds(graph.accepted, trial.alpha) == trial.is_taken


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_solver_has_a_graph_with_its_step_on_the_curve(variant):
    graph = graph_of(f"heart --start=1,1,1 --solver {variant}", 1)
    for trial in (each for each in graph.trials if each.is_taken):
        assert np.interp(trial.alpha, *graph.samples[:, :2].T) == approx(trial.loss)
    assert graph.summary.endswith(".")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("x^2 --solver gradient-descent:step_size=0.01", "α = 0.01, would meet Armijo’s"),
        ("x^2 --solver gradient-descent:step_size=0.01", "too short for the curvature"),
        ("x^2 --solver gradient-descent:step_size=0.4", "would meet both"),
        ("x^2 --solver gradient-descent:step_size=0.99", "too long for the curvature"),
        ("x^2 --solver gradient-descent:step_size=1.1", "would fail Armijo’s"),
        ("cos(x) --solver pure-newton", "doesn’t set out downhill"),
    ],
)
def test_a_step_with_no_search_is_compared_with_the_conditions(options, said):
    assert said in graph_of(f"--start=0.5 --function {options}").summary


def test_the_slope_at_an_l1_corner_is_that_to_the_right():
    graph = graph_of("heart --l1 0.05 --solver proximal-gradient")
    (_, start, slope), (alpha, loss, _) = graph.samples[:2]
    assert slope == approx((loss - start) / alpha, rel=0.02)


def test_rounding_noise_is_not_drawn():
    assert "lost in rounding" in graph_of("heart --solver gradient-descent", 45)


def test_the_trials_appear_with_their_phases():
    run = finished("heart --start=5,5,5 --solver newton")
    anatomy = run.explain(0)
    graph = line_graph(run, 0, anatomy)
    for left, phase in enumerate(reversed(anatomy.phases)):
        count = len(graph.trials_until(left))
        if left:
            assert phase.sentence.startswith(f"Trial {count},") == (count > 0)
    assert graph.trials_until(0) == graph.trials
