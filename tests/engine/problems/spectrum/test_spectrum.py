"""The quadratic with a chosen spectrum, and what the lesson on conditioning says of it."""

import numpy as np
import pytest
from pytest import approx

from engine.problems.spectrum.problem import chosen_eigenvalues
from engine.running.stepper import X
from engine.viewmodels.rates import errors_of
from tests.engine.fits import finished, prepared, refusal, solve
from tests.engine.lessons.test_built_in import run
from tests.engine.problems.regression.test_script import exported


@pytest.mark.parametrize("seed", range(20))
def test_eigenvalues_run_from_1_to_kappa_in_so_many_clusters(seed):
    generator = np.random.default_rng(seed)
    size, clusters = generator.integers(2, 40, 2).tolist()
    kappa, width = 10 ** generator.uniform(0.1, 6), generator.choice([0, 0.01])
    values = chosen_eigenvalues(size, kappa, clusters, width)
    assert (len(values), values[0], values[-1]) == (size, 1, approx(kappa))
    gaps = np.diff(values)
    assert gaps.min() >= 0 and (gaps > gaps.max() / 2).sum() + 1 == min(clusters, size)


def test_conjugate_gradient_takes_the_steps_of_the_linear_method():
    found = finished("--function spectrum --set n=1000 --solver conjugate-gradient")
    values, x = np.linspace(1, 100, 1000), np.ones(1000)
    d = residual = -values * x
    for k in range(1, 40):
        t = residual @ residual / (d @ (values * d))
        x, old, residual = x + t * d, residual, residual - t * values * d
        d = residual + residual @ residual / (old @ old) * d
        assert found.trace.row(k)[X:] == approx(x, abs=1e-8)


@pytest.mark.parametrize("solver", ["gradient-descent", "adam", "newton", "trust-region", "l-bfgs"])
def test_solvers_reach_the_minimum_in_1000_variables(solver):
    (found,) = solve("--function clustered-spectrum --set n=1000 --solver", solver)["runs"]
    assert found["status"] == "converged" and np.abs(found["parameters"]).max() < 1e-7


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--set n=1001", "from 2 to 1,000"),
        ("--set n=2.5", "whole"),
        ("--set kappa=0.5", "from 1 to"),
        ("--set cluster=2", "clusters"),
        ("--maximize", "not for a chosen spectrum"),
    ],
)
def test_bad_options_are_named(options, words):
    assert words in refusal("--function spectrum", options)


def test_the_condition_number_is_that_of_the_free_variables():
    problem = prepared("--function spectrum --set n=3 --set kappa=9 --hold x3=2").problem
    assert (problem.condition_number, problem.reference.loss) == (5, 18)


def test_the_script_repeats_the_run(tmp_path):
    options = "--function spectrum --set n=30 --hold x2=1 --solver conjugate-gradient --max-steps 6"
    script = exported(tmp_path, options)
    assert script["f"](script["x"]) == approx(solve(options)["runs"][0]["loss"])


def test_an_even_spread_is_nearly_the_worst_case():
    errors = errors_of(spread := run("conditioning", "$\\kappa$ is not"))
    assert errors.bound.factor == approx(9 / 11)
    ratios = errors.ratios[1]
    assert (ratios[:3] < 0.78).all() and ratios[10:60] == approx(9 / 11, abs=0.03)
    mean_factor = (errors.distances[60] / errors.distances[0]) ** (1 / 60)
    assert mean_factor == approx(errors.bound.factor, abs=0.01)
    easy = run("conditioning", "$\\kappa$ is not", letters={"kappa": 4})
    hard = run("conditioning", "$\\kappa$ is not", letters={"kappa": 400})
    assert 7 < hard.trace.last / easy.trace.last < 12 and spread.outcome.status == "converged"


def test_each_cluster_takes_a_step():
    for clusters in range(2, 13):
        found = run("conditioning", "A step for each", letters={"clusters": clusters})
        assert (found.trace.last, found.outcome.status) == (clusters, "converged")
        assert errors_of(found).bound.factor == approx(9 / 11)
    wide, touching = (run("conditioning", "A step for", letters={"width": w}) for w in (0.01, 1))
    assert 10 < wide.trace.last < 50
    assert touching.trace.last == run("conditioning", "$\\kappa$ is not").trace.last
