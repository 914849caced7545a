"""The mathematics of the Results page, against statsmodels and scikit-learn."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace
from sklearn import metrics

from engine.core.config import SolverConfig, StopConfig
from engine.problems.regression.spec import RegressionSpec
from engine.problems.tabular.families.logistic import LOGISTIC
from engine.problems.tabular.model import Model
from engine.running.run import drive
from engine.running.stepper import X
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene
from engine.scene.views import Views
from engine.tables.source import Source
from engine.viewmodels.evaluation import learning_curves as learning
from engine.viewmodels.evaluation import ranking
from engine.viewmodels.evaluation.evaluator import Evaluator
from engine.viewmodels.evaluation.ranking import Ranking

FAMILIES = {
    "logistic": sm.families.Binomial(),
    "probit": sm.families.Binomial(sm.families.links.Probit()),
    "poisson": sm.families.Poisson(),
    "linear": sm.families.Gaussian(),
}
NEWTON, TIGHT = SolverConfig("newton"), StopConfig(tolerance=1e-12, max_steps=30)


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    """Fits a table with a target for each family, a doubled column and a group of zeros."""
    random, path = np.random.default_rng(1), tmp_path_factory.mktemp("tables") / "table.csv"
    a, b, noise = random.normal(size=(3, 200))
    z = 0.3 + a - 0.5 * b
    yes = z + noise > 0
    columns = {"a": 10 * a + 50, "b": b, "twice": 2 * b, "logistic": yes, "probit": yes}
    columns |= {"poisson": random.poisson(np.exp(z)), "linear": z + noise, "sure": ~yes & (b > 1)}
    table = np.column_stack([*columns.values()])
    np.savetxt(path, table, "%.17g", ",", header=",".join(columns), comments="")

    def solve(family, solver=NEWTON, stop=TIGHT, hold=(), **fields):
        model = replace(Model(family, family=family, features=("a", "b"), test_size=0.25), **fields)
        results = prepare(
            Scene(RegressionSpec(Source(str(path)), model), hold, solvers=(solver,), stop=stop)
        )
        drive(results.runs)
        return results

    return solve


def judged(results, step=None):
    return Evaluator(results.problem).evaluate(results, (results.last if step is None else step,))


def arrays(results, test=False):
    sample = results.problem.sample
    columns = [np.ones(len(sample.rows))] * sample.model.intercept
    design = np.column_stack([*columns, *map(sample.values, sample.features)])
    part = slice(sample.train_count, None) if test else slice(sample.train_count)
    return sample.response.values[part], design[part]


def theirs(results):
    family = results.scene.problem.model.family
    if family == "linear":
        return sm.OLS(*arrays(results)).fit()
    return sm.GLM(*arrays(results), FAMILIES[family]).fit(tol=1e-13)


@pytest.mark.parametrize("family", FAMILIES)
def test_inference_agrees_with_statsmodels(fit, family):
    results = fit(family)
    ours, expected = judged(results).inference, theirs(results)
    columns = expected.params, expected.bse, expected.tvalues, expected.pvalues
    np.testing.assert_allclose(ours[:6], [*columns, *expected.conf_int().T], rtol=1e-5)
    ratios = np.exp(expected.params[1:]) if family in ("logistic", "poisson") else [np.nan] * 2
    np.testing.assert_allclose(ours.ratios, [np.nan, *ratios], rtol=1e-6)
    assert ours.caveat.startswith("The dispersion is") if family == "poisson" else not ours.caveat


@pytest.mark.parametrize("family", FAMILIES)
def test_likelihood_agrees_with_statsmodels(fit, family):
    results = fit(family)
    evaluation, other = judged(results), theirs(results)
    if family == "linear":  # R counts the variance as a parameter, and statsmodels doesn't
        expected = other.llf, other.ssr, other.centered_tss, other.aic + 2
    else:
        expected = other.llf, other.deviance, other.null_deviance, other.aic
    assert evaluation.best == pytest.approx(expected)
    assert evaluation.likelihood == pytest.approx(expected)


def test_without_an_intercept_the_null_model_has_no_terms(fit):
    best = judged(fit("logistic", intercept=False)).best
    assert best.null_deviance == pytest.approx(2 * 150 * math.log(2))


@pytest.mark.parametrize("family", ["logistic", "probit"])
@pytest.mark.parametrize("cutoff", [0.2, 0.5])
def test_classes_agree_with_scikit_learn(fit, family, cutoff):
    results = fit(family)
    y, design = arrays(results, test=True)
    evaluation, chances = judged(results), theirs(results).predict(design)
    expected = metrics.confusion_matrix(y, chances > cutoff, labels=[1, 0]).ravel()
    assert evaluation.ranking.confusion(cutoff) == tuple(expected)
    assert evaluation.ranking.area == pytest.approx(metrics.roc_auc_score(y, chances))
    assert evaluation.scores[1].loss_per_row == pytest.approx(metrics.log_loss(y, chances))
    np.testing.assert_allclose(
        evaluation.spots.places[:, 1], chances[evaluation.rows.drawn], atol=1e-7
    )


@pytest.mark.parametrize(("family", "power"), [("linear", 0), ("poisson", 1)])
def test_errors_agree_with_scikit_learn(fit, family, power):
    results = fit(family)
    for test, score in enumerate(judged(results).scores):
        y, design = arrays(results, test)
        means = theirs(results).predict(design)
        assert score.errors == pytest.approx(
            (
                metrics.root_mean_squared_error(y, means),
                metrics.mean_absolute_error(y, means),
                metrics.mean_tweedie_deviance(y, means, power=power),
                metrics.d2_tweedie_score(y, means, power=power),
            )
        )


def test_ties_count_half_and_a_thinned_curve_keeps_its_area(monkeypatch):
    random = np.random.default_rng(0)
    y = random.integers(2, size=500)
    z = (y + random.normal(size=500)).round(1)
    expected = np.column_stack(metrics.roc_curve(y, z, drop_intermediate=False)[:2])
    curve = Ranking(LOGISTIC, z, y).curve
    np.testing.assert_allclose(np.unique(curve, axis=0), expected, atol=1e-12)
    monkeypatch.setattr(ranking, "MAX_CORNERS", 10)
    thinned = Ranking(LOGISTIC, z, y)
    assert len(thinned.curve) <= 22
    assert thinned.area == pytest.approx(metrics.roc_auc_score(y, z))


def test_one_class_has_an_accuracy_but_no_curve():
    alone = Ranking(LOGISTIC, np.array([-1.0, 2.0]), np.ones(2))
    assert math.isnan(alone.area)
    assert math.isnan(alone.confusion(0.5).specificity)
    assert alone.confusion(0.5).accuracy == 0.5


@pytest.mark.parametrize(
    ("fields", "invalid", "word"),
    [
        ({"l2": 0.1}, [True, True, True], "penalty"),
        ({"hold": (("b", 0.5),)}, [False, False, True], "Held"),
        ({"hold": (("intercept", 0.5),)}, [True, False, False], "Held"),
        ({"features": ("a", "b", "twice")}, [False, False, False, True], "collinear"),
        ({"features": ("a", "sure")}, [False, False, True], "separated"),
    ],
)
def test_nothing_invalid_is_offered(fit, fields, invalid, word):
    evaluation = judged(fit("logistic", **fields))
    inference = evaluation.inference
    for values in inference[1:6]:
        assert np.isnan(values).tolist() == invalid
    assert np.isnan(inference.ratios[invalid]).all()
    assert word in inference.caveat
    assert math.isnan(evaluation.best.aic) == (word == "penalty")
    assert np.isfinite(evaluation.iterates[0]).all()
    assert math.isnan(evaluation.inference.estimates[-1]) == (word in ("separated", "collinear"))


def test_a_collinear_term_changes_neither_aic_nor_t_tests(fit):
    plain, doubled = judged(fit("linear")), judged(fit("linear", features=("a", "b", "twice")))
    assert doubled.best == pytest.approx(plain.best)
    np.testing.assert_allclose(doubled.inference.p_values[:3], plain.inference.p_values, rtol=1e-6)


@pytest.mark.parametrize("family", FAMILIES)
def test_overflow_is_judged_without_a_warning(fit, family, monkeypatch):
    results = fit(family)
    row = results.focus.trace.row(0).copy()
    monkeypatch.setattr(results.focus.trace, "row", lambda step: row)
    for size in (1e200, np.inf, np.nan):
        row[X:] = size
        assert (judged(results).spots is None) == (size != 1e200)


@pytest.mark.parametrize("loss", ["mean", "sum"])
def test_learning_curves_leave_out_the_penalty(fit, loss, monkeypatch):
    monkeypatch.setattr(learning, "MAX_STEPS", 32)
    descent, stop = SolverConfig("gradient-descent"), StopConfig("never", max_steps=200)
    results = fit("poisson", descent, stop, l2=0.5, loss=loss, hold=(("b", -0.3),))
    train, test = learning.learning_curves(results.focus).curves
    assert (test.steps[0], test.steps[-1]) == (0, 200)
    assert len(test.steps) <= 32
    for step, value in zip(*test, strict=True):
        expected = [score.loss_per_row for score in judged(results, step).scores]
        assert [train.losses[step], value] == pytest.approx(expected)


@pytest.mark.parametrize("rows", ["train", "test"])
def test_the_rows_shares_add_up(fit, rows):
    results = fit("poisson")
    evaluation = judged(
        prepare(replace(results.scene, views=Views().changed(judged=rows)), results)
    )
    spots = range(len(evaluation.rows))
    shares = [float(evaluation.describe(spot)[-1].split("%")[0]) for spot in spots]
    assert sum(shares) == pytest.approx(100, abs=1)
