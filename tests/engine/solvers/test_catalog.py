"""Every solver, crossed with every family, against statsmodels and scikit-learn."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge

from engine.running.stepper import LOSS
from tests.engine.fits import (
    SETTLING,
    VARIANTS,
    finished,
    gap_of,
    refusal,
    simulated,
    solve,
    values,
    write_table,
)

MODELS = {
    "logistic": lambda y, x: sm.GLM(y, x, sm.families.Binomial()).fit(tol=1e-14),
    "probit": lambda y, x: sm.GLM(y, x, sm.families.Binomial(sm.families.links.Probit())).fit(
        tol=1e-14
    ),
    "poisson": lambda y, x: sm.GLM(y, x, sm.families.Poisson()).fit(tol=1e-13),
    "linear": lambda y, x: sm.OLS(y, x).fit(),
}
# scikit-learn 1.10 replaces C by its inverse.
STRENGTH = {"alpha": 20.0} if "alpha" in LogisticRegression().get_params() else {"C": 1 / 20}
PENALIZED = {
    "logistic": LogisticRegression(**STRENGTH, solver="newton-cholesky", tol=1e-12),
    "poisson": PoissonRegressor(alpha=0.1, solver="newton-cholesky", tol=1e-12),
    "linear": Ridge(alpha=0.1 * 200),
}
every_settling_solver = pytest.mark.parametrize("solver", SETTLING)


@pytest.mark.parametrize("solver", [name for name in VARIANTS if name not in SETTLING])
@pytest.mark.parametrize("family", MODELS)
def test_a_solver_that_hovers_comes_near_and_says_why_it_is_no_nearer(tmp_path, solver, family):
    table = write_table(tmp_path, **simulated(family))
    run = finished(table, f"--family {family} --max-steps 20000 --solver {solver}")
    first_gap = run.trace.row(0)[LOSS] - run.problem.reference.loss
    assert gap_of(run) < (0.03 if "constant" in solver else 0.001) * first_gap
    assert run.outcome.status in ("step_limit", "converged")
    assert run.solver.hovers in run.outcome.message or "the optimum" in run.outcome.account


@every_settling_solver
@pytest.mark.parametrize("family", MODELS)
@pytest.mark.parametrize("intercept", [True, False])
def test_the_fit_agrees_with_statsmodels(tmp_path, solver, family, intercept):
    a, b, y = simulated(family).values()
    a = 3 * a + 1
    expected = MODELS[family](y, np.c_[np.ones(200), a, b][:, 1 - intercept :])
    options = f"--family {family} --solver {solver} {'' if intercept else '--no-intercept'}"
    (run,) = solve(write_table(tmp_path, a=a, b=b, y=y), options)["runs"]
    assert run["status"] == "converged"
    assert_allclose(values(run["coefficients"]), expected.params, rtol=1e-6)
    assert_allclose(values(run["std_errors"]), expected.bse, rtol=1e-6)
    assert run["neg_log_likelihood"] == approx(-expected.llf, rel=1e-10)


@every_settling_solver
@pytest.mark.parametrize("family", PENALIZED)
def test_the_penalized_fit_agrees_with_scikit_learn(tmp_path, solver, family):
    a, b, y = simulated(family).values()
    expected = PENALIZED[family].fit(np.c_[2 * a, b], y)
    options = f"--family {family} --solver {solver} --l2 0.1 --scale none"
    (run,) = solve(write_table(tmp_path, a=2 * a, b=b, y=y), options)["runs"]
    assert run["status"] == "converged"
    assert_allclose(run["parameters"], np.r_[expected.intercept_, expected.coef_.ravel()], 1e-6)
    assert set(run["std_errors"].values()) == {None}


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("gradient-descent:stepsize=1", "Did you mean “step_size”?"),
        ("gradient-descent:step_size=nan", "must be a number above 0"),
        ("newton:line_search=armjo", "Did you mean “armijo”?"),
        ("momentum:momentum=1", "at least 0 and less than 1"),
        ("sgd:batch_size=2.5", "a whole number from 1"),
        ("bfgs:c2=1", "c2 must be above 0 and less than 1"),
        ("newton:c1=0", "c1 must be above 0 and less than 1"),
        ("bfgs --l1 0.1", "Use proximal-gradient or coordinate-descent"),
        ("nelder-mead --degree 10", "at most 60 parameters"),
    ],
)
def test_bad_settings_are_refused(entry, said):
    assert said in refusal("penguins --solver", entry)
