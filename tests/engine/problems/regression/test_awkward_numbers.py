"""Numbers that break naive fits. Each gets the right answer, or a status that admits it hasn't."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize, special, stats
from sklearn.preprocessing import PolynomialFeatures

from tests.engine.fits import (
    SETTLING,
    prepared,
    race,
    refusal,
    simulated,
    solve,
    statuses,
    values,
    write_table,
)

FAMILIES = ["logistic", "probit", "poisson", "linear"]
CLASSES = simulated("logistic")
A, B, Y = CLASSES.values()


@pytest.fixture
def plain_slopes(tmp_path):
    return values(solve(write_table(tmp_path, **CLASSES))["reference"]["coefficients"])[1:]


@pytest.mark.parametrize("scale", ["standard", "minmax", "center", "none"])
def test_1e9_beside_1e_minus_9(tmp_path, plain_slopes, scale):
    report = solve(write_table(tmp_path, a=(A + 3) * 1e9, b=B * 1e-9, y=Y), "--scale", scale)
    assert statuses(report) == {"converged"}
    slopes = values(report["runs"][0]["coefficients"])[1:]
    assert_allclose(slopes * [1e9, 1e-9], plain_slopes, rtol=1e-8)


@pytest.mark.parametrize("scale", ["standard", "minmax", "center", "none"])
def test_a_timestamp_with_a_small_spread(tmp_path, scale):
    seconds = np.round(30 * A)
    expected = solve(write_table(tmp_path, a=seconds, b=B, y=Y))["reference"]
    report = solve(write_table(tmp_path, a=1.7e12 + seconds, b=B, y=Y), "--scale", scale)
    for kind in ("coefficients", "std_errors"):
        assert_allclose(values(report["reference"][kind])[1:], values(expected[kind])[1:], 1e-8)
    (run,) = report["runs"]
    assert (run["status"], run["loss"]) == ("converged", approx(expected["loss"], rel=1e-12))


@pytest.mark.parametrize("wild", [1e4, 1e7, 987_654_321_098])
def test_one_wild_value_is_not_separation(tmp_path, wild):
    expected = solve(write_table(tmp_path, **CLASSES))["reference"]["coefficients"]
    report = solve(write_table(tmp_path, a=[*A, wild], b=[*B, 0], y=[*Y, 1]))
    assert report["reference"]["coefficients"] == approx(expected, rel=1e-4)
    (run,) = report["runs"]
    assert (run["status"], run["coefficients"]) == ("converged", approx(expected, rel=1e-4))


def test_counts_in_the_millions(tmp_path):
    counts = np.random.default_rng(0).poisson(np.exp(16 + 0.3 * A - 0.2 * B))
    expected = sm.GLM(counts, np.c_[np.ones(200), A, B], sm.families.Poisson()).fit()
    report = race(
        write_table(tmp_path, a=A, b=B, y=counts),
        "--family poisson",
        solvers=[name for name in SETTLING if "=none" not in name and name != "pure-newton"],
    )
    assert statuses(report) == {"converged"}
    for run in report["runs"]:
        assert_allclose(values(run["coefficients"]), expected.params, rtol=1e-6)
        assert run["neg_log_likelihood"] == approx(-expected.llf, rel=1e-7)


def test_a_probit_outlier_far_in_the_tail_is_not_clipped(tmp_path):
    columns = simulated("probit", rows=20_000)
    columns["a"][0], columns["y"][0] = -60, 1
    signed = (2 * columns["y"] - 1) * np.array([np.ones(20_000), columns["a"], columns["b"]])
    expected = optimize.minimize(
        lambda beta: -special.log_ndtr(beta @ signed).mean(), [0, 0, 0], tol=1e-9
    )
    assert expected.x @ signed[:, 0] < -20
    (run,) = solve(write_table(tmp_path, **columns), "--family probit")["runs"]
    assert run["loss"] == approx(expected.fun, rel=1e-11)
    assert_allclose(values(run["coefficients"]), expected.x, rtol=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("start", ["30,-30,30", "-1e4,0,0"])
def test_newton_comes_back_from_far_starts(tmp_path, family, start):
    report = solve(write_table(tmp_path, **simulated(family)), f"--family {family} --start={start}")
    assert statuses(report) == {"converged"}
    assert report["runs"][0]["coefficients"] == approx(report["reference"]["coefficients"], 1e-8)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("held", ["a=50", "intercept=-800"])
def test_terms_held_at_far_values(tmp_path, family, held):
    table = write_table(tmp_path, **simulated(family))
    report = race(table, f"--family {family} --hold {held} --max-steps 5000")
    best, runs = report["reference"]["loss"], {run["solver"]: run for run in report["runs"]}
    assert runs["newton"]["status"] == "converged"
    assert runs["nelder-mead"]["loss"] == approx(best, rel=1e-9)
    assert runs["fisher-scoring"]["status"] in ("converged", "stalled")


@pytest.mark.parametrize("option", ["--hold a=1e90", "--start=1e3,0,0", "--l2 1e-300"])
def test_what_a_float_cannot_hold_is_refused(tmp_path, option):
    message = refusal(write_table(tmp_path, **simulated("poisson")), "--family poisson", option)
    assert "too large to compute" in message or "lost in rounding" in message


@pytest.mark.parametrize(("level", "unit"), [(1e9, 1.0), (0.0, 1e-12), (1e12, 1e9)])
def test_a_linear_target_of_any_size(tmp_path, level, unit):
    a, b, y = simulated("linear").values()
    expected = np.linalg.lstsq(np.c_[np.ones(200), a, b], y)[0]
    table = write_table(tmp_path, a=a, b=b, y=level + unit * y)
    report = race(table, "--family linear", solvers=SETTLING)
    for run in report["runs"]:
        # Their ε and their dying steps have units, so they may arrive without settling.
        has_arrived = run["solver"] in ("adagrad", "adam") and "at the optimum" in run["message"]
        assert run["status"] == "converged" or has_arrived
        assert_allclose(values(run["coefficients"])[1:] / unit, expected[1:], rtol=1e-3)


def test_an_exact_linear_fit(tmp_path):
    report = race(write_table(tmp_path, a=A, b=B, y=1 + 2 * A - B), solvers=SETTLING)
    assert statuses(report) == {"converged"}
    for run in report["runs"]:
        assert_allclose(values(run["coefficients"]), [1, 2, -1], rtol=1e-8)


def test_a_faint_penalty_on_separated_classes_has_an_optimum(tmp_path):
    report = solve(write_table(tmp_path, a=A, b=B, y=1 * (A > B)), "--l2 1e-30")
    assert statuses(report) == {"converged"}
    assert report["runs"][0]["coefficients"] == approx(report["reference"]["coefficients"], 1e-6)


@pytest.mark.parametrize("dataset", ["penguins", "heart"])
def test_a_high_degree_whose_hessian_is_past_a_floats_precision(dataset):
    """The same curves, from centred features, are well enough conditioned for BFGS."""
    sample = prepared(dataset).problem.sample
    centred = [stats.zscore(sample.values(feature)) for feature in sample.features]
    design = np.linalg.qr(PolynomialFeatures(5).fit_transform(np.transpose(centred)))[0]
    signed = design.T * (2 * sample.response.values - 1)
    expected = optimize.minimize(
        lambda beta: np.logaddexp(0, -beta @ signed).sum(),
        np.zeros(len(signed)),
        jac=lambda beta: -signed @ special.expit(-beta @ signed),
        options={"gtol": 1e-13},
    )
    (run,) = solve(dataset, "--degree 5 --loss sum")["runs"]
    assert (run["status"], run["loss"]) == ("converged", approx(expected.fun, rel=1e-7))


def test_nelder_mead_does_not_idle_in_rounding_noise(tmp_path):
    table = write_table(tmp_path, year=np.round(2000 + 5 * A), y=Y)
    (run,) = solve(table, "--degree 3 --solver nelder-mead --max-steps 20000")["runs"]
    assert run["status"] in ("converged", "stalled")


def test_a_run_that_gets_below_the_reference_does_not_claim_its_optimum(tmp_path):
    table = write_table(tmp_path, a=1e9 + A, b=1e9 + A + 1e-6 * B, y=Y)
    report = solve(table, "--solver nelder-mead")
    (run,) = report["runs"]
    assert report["reference"]["aliased"] == ["b"]
    assert (run["status"] == "stalled") == (run["loss"] < report["reference"]["loss"] - 1e-6)


@pytest.mark.parametrize("degree", [3, 4])
def test_powers_of_a_calendar_year_are_not_taken_for_collinear(tmp_path, degree):
    years = np.round(2000 + 10 * A)
    report = solve(write_table(tmp_path, year=years, y=B), f"--degree {degree}")
    misses = B - np.polynomial.Polynomial.fit(years, B, degree)(years)
    assert (report["reference"]["aliased"], report["runs"][0]["status"]) == ([], "converged")
    assert report["runs"][0]["loss"] == approx(np.mean(misses**2) / 2, rel=1e-7)


def test_the_rounding_of_timestamps_is_not_fitted(tmp_path):
    start, length = 1.7e9 + 30 * A, 5 * B
    table = write_table(tmp_path, start=start, length=length, end=start + length, y=Y)
    assert solve(table)["reference"]["aliased"] == ["end"]
