import time

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

from engine.problems.tabular.terms import MAX_TERMS
from tests.engine.fits import prepared, problem_of, refusal, simulated, solve, statuses, write_table

A, B, Y = simulated("logistic", rows=60).values()
SCALERS = {
    "standard": StandardScaler(),
    "minmax": MinMaxScaler(),
    "center": StandardScaler(with_std=False),
}


def design_of(*parts):
    return prepared(*parts).problem.design


@pytest.mark.parametrize("scale", SCALERS)
@pytest.mark.parametrize("rows", ["train", "all"])
def test_scalings_are_scikit_learns(scale, rows):
    options = "heart --features age,sex,chest_pain --test-size 0.3"
    raw = design_of(options, "--scale none")
    design = design_of(options, f"--scale {scale} --scale-on {rows}")
    scaler = SCALERS[scale].fit(
        (raw.train if rows == "train" else np.c_[raw.train, raw.test])[1:].T
    )
    assert_allclose(design.train[1:].T, scaler.transform(raw.train[1:].T), atol=1e-12)
    assert_allclose(design.test[1:].T, scaler.transform(raw.test[1:].T), atol=1e-12)
    beta = np.arange(1.0, 7)
    assert_allclose(design.unscaling @ beta @ raw.test, beta @ design.test, atol=1e-10)


@pytest.mark.parametrize("scale", SCALERS)
def test_without_an_intercept_no_column_is_shifted(scale):
    assert not design_of("heart --no-intercept --scale", scale).shift.any()


def test_powers_and_products(tmp_path):
    design = design_of(write_table(tmp_path, a=A, b=B, y=Y), "--degree 3 --scale none --divide a=2")
    assert design.names[3:] == ("a^2", "a*b", "b^2", "a^3", "a^2*b", "a*b^2", "b^3")
    assert_allclose(design.train.T, PolynomialFeatures(3).fit_transform(np.c_[A / 2, B]))


@pytest.mark.parametrize(
    "levels", [("1", "2", "10"), ("1.0", "2.0", "10.0"), ("0.5", "1.50", "2"), ("01", "02", "10")]
)
@pytest.mark.parametrize("padding", ["", " "])
def test_numbers_as_categories_keep_their_spelling_and_sort_as_numbers(tmp_path, levels, padding):
    table = write_table(tmp_path, g=[padding + level for level in levels[::-1]] * 20, y=Y)
    assert design_of(table, "--categorical g").names[1:] == tuple(f"g={g}" for g in levels[1:])


def test_a_level_first_met_far_down_the_file_is_spelled_like_the_others(tmp_path):
    table = write_table(tmp_path, g=["1.0", "2.0"] * 30_000 + ["3.0"] * 60, y=np.tile(Y, 1001))
    assert design_of(table, "--categorical g").names[1:] == ("g=2.0", "g=3.0")


def test_a_category_found_only_in_the_test_rows(tmp_path):
    groups = np.array(["p", "q"] * 30)
    groups[np.random.RandomState(0).permutation(60)[0]] = "z"
    report = solve(write_table(tmp_path, a=A, g=groups, y=Y), "--test-size 0.2")
    assert "Only test rows have g = z, so they count as p." in report["notes"]
    assert list(report["reference"]["coefficients"]) == ["(Intercept)", "a", "g=q"]
    assert statuses(report) == {"converged"}


def test_the_most_terms_are_fitted():
    generator = np.random.default_rng(0)
    features, y = generator.normal(size=(MAX_TERMS, 1500)), generator.normal(size=1500)
    problem = problem_of({f"x{j}": x for j, x in enumerate(features)} | {"y": y})
    expected = np.linalg.lstsq(np.c_[np.ones(1500), features.T], y)[0]
    assert_allclose(problem.best_coefficients, expected, atol=1e-10)


def test_more_terms_are_refused_without_being_listed(tmp_path):
    table = write_table(tmp_path, **{f"x{j}": A + j * B for j in range(40)}, y=Y)
    began = time.process_time()
    assert "more than 1,000 terms" in refusal(table, "--degree 20")  # there would be 4e15
    assert time.process_time() - began < 5


def test_a_column_beyond_the_range_of_squares_is_refused(tmp_path):
    assert "Change its unit" in refusal(write_table(tmp_path, a=A * 1e200, y=Y))
