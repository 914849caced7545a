import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from engine.core.curvature import diagonalize
from engine.core.objective import Point
from engine.running.stepper import LOSS, X
from engine.solvers.second_order.newton import newton_direction
from tests.engine.fits import finished


def path(options, solver):
    trace = finished(options, "--solver", solver, "--stop never --max-steps 3").trace
    return trace.between(0, 3).rows[:, X:]


@pytest.mark.parametrize("scene", ["penguins", "visits", "stackloss"])
def test_fisher_scoring_is_newton_for_a_canonical_link(scene):
    assert_allclose(path(scene, "fisher-scoring"), path(scene, "newton"))


def test_for_probit_fisher_scoring_is_reweighted_least_squares_and_newton_is_not():
    objective = finished("heart --family probit").problem.objective
    design, beta, iterates = objective.columns.T, np.zeros(3), [np.zeros(3)]
    for _ in range(3):
        z = design @ beta
        mean, density = stats.norm.cdf(z), stats.norm.pdf(z)
        roots = density / np.sqrt(mean * (1 - mean))
        working = z + (objective.response - mean) / density
        iterates.append(beta := np.linalg.lstsq(design * roots[:, None], working * roots)[0])
    assert_allclose(path("heart --family probit", "fisher-scoring"), iterates, rtol=1e-10)
    assert np.abs(path("heart --family probit", "newton")[2] - iterates[2]).max() > 1e-4


def test_the_line_search_rescues_a_start_from_which_the_full_step_blows_up():
    assert (
        finished("heart --start=5,5,5 --solver newton:line_search=none").outcome.status
        == "diverged"
    )
    run = finished("heart --start=5,5,5")
    assert run.outcome.status == "converged"
    assert np.diff(run.trace.between(0, run.trace.last).rows[:, LOSS]).max() < 1e-15


@pytest.mark.parametrize(
    "hessian", [[[1, 0], [0, -2]], [[1, 1], [1, 1]], [[0, 0], [0, 0]], [[np.inf, 0], [0, 1]]]
)
def test_the_direction_leads_downhill_whatever_the_hessian(hessian):
    point = Point(np.zeros(2), 1.0, np.array([1.0, 3.0]))
    assert point.gradient @ newton_direction(diagonalize(np.array(hessian, float)), point) < 0


def test_pure_newton_takes_the_unmodified_step_even_uphill():
    x, iterates = np.array([0.0, 1.0]), []
    assert np.linalg.eigvalsh(optimize.rosen_hess(x))[0] < 0
    for _ in range(4):
        iterates.append(x)
        x = x - np.linalg.solve(optimize.rosen_hess(x), optimize.rosen_der(x))
    assert_allclose(path("--function rosenbrock --start=0,1", "pure-newton"), iterates, atol=1e-9)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ("saddle --start=-1.8,0.3", "saddle"),
        ("x^2-y^2 --start=1,2", "saddle"),
        ("x*y --start=1,2", "saddle"),
        ("himmelblau", "maximum"),
        ("cos(x) --start=0.4", "maximum"),
    ],
)
def test_a_saddle_or_a_maximum_attracts_pure_newton_and_the_verdict_says_so(options, kind):
    outcome = finished("--function", options, "--solver pure-newton").outcome
    assert outcome.status == "not_a_minimum" and f"at a {kind}" in outcome.account


def test_pure_newton_blows_up_where_its_equations_have_no_solution():
    run = finished("--function x^4+x --start=0 --solver pure-newton")
    assert (run.outcome.status, run.trace.last) == ("diverged", 1)
    assert "singular" in run.explain(0).phases[-1].sentence
