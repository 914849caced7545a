"""The rates view's numbers: bounds hold, x* is the run's own, and noise is left out."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from engine.running.stepper import X
from engine.viewmodels.rates import errors_of
from tests.engine.fits import finished, rows_of, solve, talweg

SEARCH = "gradient-descent:line_search="
BOUNDED = [
    "gradient-descent",
    f"{SEARCH}exact",
    f"{SEARCH}wolfe",
    f"{SEARCH}wolfe,c1=0.1,c2=0.2",
    f"{SEARCH}wolfe,c1=0.8,c2=0.9",
    f"{SEARCH}armijo",
    f"{SEARCH}armijo,c1=0.4",
    f"{SEARCH}armijo,c1=0.8",
    f"{SEARCH}armijo,c1=0.4,step_size=0.001",
    "conjugate-gradient",
    "fletcher-reeves",
]


def errors(*options):
    return errors_of(finished(*options))


def check_bound(run, minimum):
    """The view withholds a bound that fails, so there must be one, and it must hold."""
    bound, distances = errors_of(run).bound, np.linalg.norm(rows_of(run)[:, X:] - minimum, axis=1)
    promised = bound.constant * bound.factor ** np.arange(len(distances)) * distances[0]
    assert bound.factor < 1 and (distances <= promised * (1 + 1e-9) + 1e-11).all()


@settings(max_examples=120)
@given(
    st.sampled_from(BOUNDED),
    st.sampled_from([1, 1.5, 10, 300]),
    st.sampled_from([0, 30]),
    st.tuples(st.integers(1, 50), st.integers(-9, 9)),
)
def test_a_bound_holds_at_every_step_on_any_quadratic(solver, kappa, theta, start):
    problem = f"--function quadratic --set kappa={kappa} --set theta={theta} --max-steps 60"
    check_bound(finished(problem, "--start={},{} --solver".format(*start), solver), 0)


@pytest.mark.parametrize("solver", BOUNDED)
def test_a_bound_holds_for_least_squares(solver):
    features = "--features air_flow,water_temperature,acid_concentration --scale minmax"
    run = finished("stackloss", features, "--max-steps 200 --solver", solver)
    objective = run.problem.objective
    check_bound(run, np.linalg.lstsq(objective.columns.T, objective.response)[0])


def test_the_worst_start_attains_kantorovichs_factor():
    found = errors(f"--function quadratic --start=10,1 --solver {SEARCH}exact")
    assert_allclose(found.ratios[1], 9 / 11, rtol=1e-6)
    assert found.bound == approx((9 / 11, 10**0.5, True))


@pytest.mark.parametrize(
    "problem",
    [
        "heart",
        "visits",
        "--function x^2+x^4",
        "--function x^2+y^2+abs(x-9)/9",
        "--function 1-cos(x) --start=1",
    ],
)
def test_only_a_quadratic_has_a_bound(problem):
    found = errors(problem, "--solver gradient-descent")
    assert found.bound is None and found.theory_words.endswith("(only asymptotic)")


@pytest.mark.parametrize("solver", ["gradient-descent", "momentum", "nesterov:momentum=0.1"])
def test_the_observed_factor_is_the_asymptotic_one(solver):
    found = errors("penguins --solver", solver)
    assert 1 - found.observed.figure == approx(1 - found.asymptotic.figure, rel=0.05)


@pytest.mark.parametrize(
    ("options", "observed", "theory"),
    [
        ("heart --solver newton", "quadratic", "quadratic (only asymptotic)"),
        ("heart --solver bfgs", "superlinear", "superlinear (only asymptotic)"),
        (
            "--function rosenbrock --solver bfgs:c2=0.056",
            "superlinear",
            "superlinear (only asymptotic)",
        ),
        ("heart --solver newton:c1=0.6", "linear ×0.50", "linear (only asymptotic)"),
        (
            "--function ackley --solver gradient-descent",
            "linear ×0.24",
            "linear ×0.24 (only asymptotic)",
        ),
        ("--function x^2 --solver gradient-descent", "too few steps", "0 after one step"),
        ("--function x^4 --solver newton", "linear ×0.67", "no rate is claimed"),
        (
            "--function (x-1)^4 --solver gradient-descent --max-steps 9999",
            "sublinear 1/k^0.5",
            "no rate is claimed",
        ),
    ],
)
def test_the_rates_in_words(options, observed, theory):
    found = errors(options)
    assert (found.observed_words, found.theory_words) == (observed, theory)


@pytest.mark.parametrize("steps", [8, 5000])
def test_x_star_is_the_minimum_that_the_run_approaches(steps):
    found = errors(f"--function six-hump-camel --start=1.8,-0.9 --max-steps {steps}")
    assert_allclose(found.limit.x, [1.7036067149699814, -0.7960835686726251])


def test_in_a_level_valley_x_star_is_where_the_run_ends():
    assert_allclose(errors("--function (x+y)^2 --start=3,1").limit.x, [1, -1], atol=1e-8)


@pytest.mark.parametrize(
    "options",
    [
        "--function saddle --solver pure-newton",
        "--function saddle --start=1,0 --max-steps 3",
        "--function exp(-x) --max-steps 50",
        "--function rosenbrock --solver gradient-descent:step_size=1",
        "--function (x+y)^2 --start=3,1 --max-steps 3 --solver gradient-descent:step_size=0.01",
        "penguins --features bill_length_mm,bill_depth_mm --solver newton",
    ],
)
def test_with_no_x_star_nothing_is_claimed(options):
    assert errors(options) is None


@pytest.mark.parametrize("problem", ["heart", "--function himmelblau", "--function booth"])
@pytest.mark.parametrize("solver", ["gradient-descent", "newton", "bfgs", "nelder-mead"])
def test_running_on_into_rounding_adds_no_ratios(problem, solver):
    short, long = (
        errors(problem, f"--stop never --max-steps {n} --solver", solver) for n in (600, 1200)
    )
    assert long.steps[-1] == short.steps[-1] < 600
    if solver == "gradient-descent":
        assert_allclose(long.ratios[1][-5:], long.asymptotic.figure, rtol=0.01)


def test_the_report_has_the_rates():
    (run,) = solve("--function quadratic --solver gradient-descent")["runs"]
    distance = run["distance"]
    assert distance["minimum"] == [0, 0] and distance["observed_rate"]["factor"] == approx(0.9)
    assert distance["bound"] == {"constant": 1, "factor": approx(0.9), "proved_in": "2-norm"}
    assert (
        "0.900ᵏ e₀ (a bound in the 2-norm)"
        in talweg("solve --function quadratic --solver gradient-descent")[1]
    )
    assert solve("--function saddle --solver pure-newton")["runs"][0]["distance"] is None
