import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize

from engine.common.values import Bounds
from engine.core.capabilities import FINITE_SUM
from engine.problems.function.gallery import GALLERY
from engine.problems.function.search.minima import find_minima
from engine.running.run import drive
from engine.scene.changes import remedied
from engine.viewmodels.landscape.contours import sample_contours
from engine.viewmodels.landscape.plane import Plane
from tests.engine.fits import UNCONSTRAINED, finished, prepared, refusal, solve

LEAST = {"six-hump-camel": -1.0316284535, "saddle": -1.0}
FOR_FUNCTIONS = [name for name, solver in UNCONSTRAINED.items() if FINITE_SUM not in solver.needs]


def ending(formula, options=""):
    return solve(["--function", formula], options)["runs"][0]


@pytest.mark.parametrize("name", [name for name, each in GALLERY.items() if each.minima])
def test_the_known_minima_are_what_a_search_finds(name):
    problem = prepared("--function", name).problem
    assert problem.reference.loss == approx(LEAST.get(name, 0), abs=1e-9)
    found = find_minima(problem.objective)
    assert found.minimum == "attained" and found.least == approx(problem.reference.loss, abs=1e-9)
    for minimum in problem.minima:
        assert np.linalg.norm(found.minima - minimum, axis=1).min() < 1e-6


def test_rosenbrock_is_scipys():
    objective, x = prepared("--function rosenbrock").problem.objective, np.array([0.3, -2.0])
    assert_allclose(objective.at(x).gradient, optimize.rosen_der(x))
    assert_allclose(objective.hessian(x), optimize.rosen_hess(x))


@pytest.mark.parametrize("solver", FOR_FUNCTIONS)
@pytest.mark.parametrize("name", ["himmelblau", "six-hump-camel", "quadratic"])
def test_every_solver_reaches_a_minimum_and_explains_its_steps(name, solver):
    run = finished("--max-steps 5000 --function", name, "--solver", solver)
    x, _, gradient = run.trace.end.state.point
    is_minimum = np.linalg.eigvalsh(run.problem.objective.hessian(x))[0] > 0
    assert is_minimum or run.solver.seeks_stationary_point
    assert run.outcome.status == ("converged" if is_minimum else "not_a_minimum")
    assert np.abs(gradient).max() < 1e-4
    assert run.explain(0).phases[-1].sentence


def test_the_quadratics_letters_set_its_condition_number_and_its_turn():
    problem = prepared("--function quadratic --set kappa=50 --set θ=30").problem
    values, axes = np.linalg.eigh(problem.objective.hessian(np.zeros(2)))
    assert problem.condition_number == approx(50) and problem.spectrum.lipschitz_bound == approx(50)
    assert values[0] == approx(1) and axes[1, 0] / axes[0, 0] == approx(np.tan(np.pi / 6))


@pytest.mark.parametrize(
    ("formula", "options", "status", "said"),
    [
        ("saddle", "--start=1,0 --solver gradient-descent", "not_a_minimum", "is indefinite here"),
        ("x^2 - y^2", "--start=1,0 --solver gradient-descent", "not_a_minimum", "at a saddle"),
        ("cos x", "--start=0", "not_a_minimum", "at a maximum"),
        ("x^3", "--start=1", "not_a_minimum", "falls beyond it"),
        ("x + y", "", "no_minimum", "without bound"),
        ("x + y", "--solver gradient-descent", "no_minimum", "without bound"),
        ("exp(x) + y^2", "", "no_minimum", "towards 0"),
        ("ln|x - 1|", "--solver nelder-mead", "no_minimum", "without bound"),
        ("x^3 - 3x", "", "converged", "a local minimum, 1,"),
        ("rastrigin", "--start=1.1,0", "converged", "0.995 above the lowest"),
        ("x^4", "", "converged", "the minimum"),
        ("|x| + |y - 1|", "--solver nelder-mead", "converged", "(0, 1)"),
        ("|x| + |y - 1|", "--solver gradient-descent --max-steps 99", "step_limit", "a corner"),
        (
            "quadratic",
            "--solver gradient-descent:step_size=0.2 --max-steps 999",
            "step_limit",
            "less than 0.2.",
        ),
        (
            "quadratic",
            "--start=1,0 --solver gradient-descent:step_size=0.5",
            "converged",
            "wouldn’t stay",
        ),
        ("(x - 100)^2 + (y + 3000)^2", "", "converged", "the minimum, (100, -3,000)"),
        ("plateau", "--start=40,40 --solver gradient-descent", "stalled", "all but flat"),
        ("rosenbrock", "--stop gradient=5", "stopped_short", "above the lowest"),
        ("rosenbrock", "--hold y=4 --start=3", "converged", "1.9994"),
        ("x ln x", "--start=3 --solver gradient-descent:step_size=9", "diverged", "undefined"),
    ],
)
def test_every_ending_is_named_truly(formula, options, status, said):
    run = ending(formula, options)
    assert run["status"] == status and said in run["message"]


@pytest.mark.parametrize("solver", ["newton", "bfgs", "trust-region", "nelder-mead", "l-bfgs"])
def test_solvers_keep_inside_the_domain(solver):
    run = ending("x - ln(1 - x^2 - y^2)", f"--start=0.9,0.3 --solver {solver}")
    assert run["status"] == "converged"
    assert_allclose(run["parameters"], [1 - 2**0.5, 0], atol=1e-5)


def test_the_landscape_is_blank_where_the_function_is_undefined():
    problem = prepared(["--function", "y^2 + x ln x"]).problem
    plane = Plane(problem.objective, (0, 1), np.zeros(2), "slice")
    (contours,) = sample_contours(plane, Bounds(-1, 1, -1, 1), problem.reference.loss, True)
    assert contours.blank[:, :155].all() and not contours.blank[:, 165:].any()
    assert min(line[:, 0].min() for line in contours.lines) >= 0


def test_theory_says_nothing_of_a_minimum_with_no_curvature():
    assert ending("x^2 + y^4")["theoretical_rate"] is None
    assert ending("rosenbrock")["theoretical_rate"] == {"kind": "quadratic"}


def test_on_a_hilltop_newtons_formula_has_the_modified_hessian():
    anatomy = finished("--function himmelblau --start=0,0").explain(0)
    assert r"\tilde{H}" in anatomy.formula.parts[0].latex
    assert "Hessian is negative definite here" in anatomy.phases[-1].sentence


def test_a_nudge_gets_a_run_off_a_saddle():
    results = prepared("--function saddle --start=1,0 --solver gradient-descent")
    drive(results.runs)
    start = remedied(results.scene, results.focus.outcome.advice.remedies[0], 0).start
    assert ending("saddle", f"--start={start[0]},{start[1]}")["status"] == "converged"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--function rosenbrok", "Did you mean “rosenbrock”?"),
        ("--function 'x + * y'", "\n  x + * y\n      ^\n"),
        ("--function x^2 --solver sgd", "a function has none"),
        ("--function x^2 --l2 1", "--l2 is for a table"),
        ("--function x^2 --set a=1", "no letter “a”"),
        ("--function 'ln x' --start=-1", "undefined at this start"),
        ("--function 'sqrt(-1 - x^2)'", "undefined wherever"),
        ("--function x^2 --start=1,2", "needs 1"),
        ("penguins --function x^2", "not both"),
    ],
)
def test_bad_input_is_refused(options, said):
    assert said in refusal(options)


def test_a_formula_may_begin_with_a_minus():
    assert solve("--function -cos(x) --start=1")["reference"]["loss"] == -1
