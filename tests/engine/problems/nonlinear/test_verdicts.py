"""What is said of constrained problems and of their runs is true, whichever solver ran."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize

from engine.solvers.catalog import SOLVERS
from tests.engine.fits import (
    CONSTRAINED,
    IN_A_POLYGON,
    PUBLIC,
    needs_public_cases,
    prepared,
    refusal,
    solve,
    statuses,
    values,
)


def options_for(function, *lines, start=None):
    given = [f"--start={start}"] if start else []
    return [f"--function={function}", *(f"--subject-to={line}" for line in lines), *given]


def race(options, *more):
    """Solve with every constrained solver that suits the problem."""
    offered = prepared(options, *more, "--solver sqp").problem.capabilities
    names = [name for name in CONSTRAINED if name in SOLVERS and offered >= {*SOLVERS[name].needs}]
    return solve(options, *more, "--max-steps 300", [f"--solver={name}" for name in names])


def test_a_product_mix_has_the_shadow_prices_of_its_dual():
    lines = "labour: 2x + y <= 8", "x + 2y <= 10", "x, y >= 0"
    report = race(options_for("3x + 2y", *lines), "--maximize")
    assert len(report["runs"]) == 8 and statuses(report) == {"converged"}
    for each in (report["reference"], *report["runs"]):
        assert each["loss"] == approx(14) and each["shadow_prices"] == approx([4 / 3, 1 / 3, 0, 0])
    assert all("the maximum, (2, 4)" in run["message"] for run in report["runs"])


@pytest.mark.parametrize(
    "line", ["x^2 + 2y^2 <= {}", "{} >= x^2 + 2y^2", "x y = {}", "x - y >= {}"]
)
def test_a_shadow_price_is_the_slope_of_the_optimum_in_the_right_side(line):
    def reference(shift):
        typed = f"{line.format(2)} + {shift}"
        return solve(options_for("(x-3)^2 + (y-2)^2", typed))["reference"]

    slope = (reference(1e-4)["loss"] - reference(-1e-4)["loss"]) / 2e-4
    assert reference(0)["shadow_prices"] == approx([slope], rel=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_random_quadratic_programs_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    target, rows = random.integers(-5, 6, 4), random.integers(-3, 4, (3, 4)) + 0.5
    function = "+".join(f"{j + 1}(x{j}-({t}))^2" for j, t in enumerate(target))
    lines = ["+".join(f"({a})x{j}" for j, a in enumerate(row)) + "<=2" for row in rows]
    report = race(options_for(function, *lines, "-3 <= x[i] <= 3 for i=0..3"))
    expected = optimize.minimize(
        lambda x: np.arange(1, 5) @ (x - target) ** 2,
        np.zeros(4),
        bounds=[(-3, 3)] * 4,
        constraints=optimize.LinearConstraint(rows, ub=2),
        method="SLSQP",
        tol=1e-12,
    )
    assert report["reference"]["loss"] == approx(expected.fun, rel=1e-7, abs=1e-7)
    for run in report["runs"]:
        assert run["status"] == "converged" or run["solver"] == "frank-wolfe"
        if run["status"] == "converged":
            assert values(run["coefficients"]) == approx(
                values(report["reference"]["coefficients"]), abs=1e-5
            )


@pytest.mark.parametrize(
    ("problem", "minimum", "status"),
    [
        (("x + y", "x + y >= 3", "x, y <= 1"), "infeasible", "infeasible"),
        (("x", "x^2 + y^2 <= 1", "x + y >= 3"), "infeasible", "infeasible"),
        (("x", "x^2 + y^2 = 1", "x^2 + y^2 = 4"), "infeasible", "infeasible"),
        (("-x - y", "x, y >= 0", "x - y <= 1"), "unbounded", "no_minimum"),
        (("-x", "y >= x^2"), "unbounded", "no_minimum"),
        (("y^2 - log(x)", "x >= 1"), "unbounded", "no_minimum"),
        (("exp(-x) + y^2", "y >= 1"), "infimum", "no_minimum"),
    ],
)
def test_a_problem_with_no_optimum_is_named(problem, minimum, status):
    report = race(options_for(*problem, start="2,2"))
    assert (report["reference"]["minimum"], statuses(report)) == (minimum, {status})
    assert report["reference"]["loss"] == (approx(1) if minimum == "infimum" else None)
    assert report["reference"]["shadow_prices"] is None


@pytest.mark.parametrize(
    "problem",
    [
        ("y", "y^3 >= x^2"),
        ("x + y", "x^2 + y^2 <= 0"),
        ("y", "(x-1)^2 + y^2 <= 1", "(x+1)^2 + y^2 <= 1"),
        ("-x", "y <= -x^3", "y >= 0"),
    ],
)
def test_a_minimum_with_no_multipliers_is_never_called_converged(problem):
    report = race(options_for(*problem, start="-0.5,1"))
    assert "converged" not in statuses(report)
    assert values(report["reference"]["coefficients"]) == approx([0, 0], abs=1e-3)
    assert report["reference"]["shadow_prices"] is None
    assert any("No multipliers exist" in note for note in report["notes"])


@pytest.mark.parametrize(
    ("problem", "start"),
    [
        (("y", "x^2 + y^2 = 1"), "0,1"),
        (("y - x^2", "y >= 0", "0 <= x <= 1"), "0,0"),
        (("x^3 + y", "y >= 0", "x >= -1"), "0,0"),
        (("(y - x^2)(y - 2x^2) + z", "z >= 0", "x^2 + y^2 <= 4"), "0,0,0"),
    ],
)
def test_a_kkt_point_with_a_way_down_is_no_minimum(problem, start):
    (run,) = solve(options_for(*problem, start=start))["runs"]
    assert run["status"] == "not_a_minimum" and run["shadow_prices"] is None


@settings(max_examples=15, deadline=None)
@given(st.integers(-6, 6), st.integers(-6, 6), st.integers(-3, 3), st.sampled_from([0, 1e5]))
def test_a_verdict_survives_a_change_of_units(of_f, of_c, of_x, constant):
    x, y = f"(x/1e{of_x})", f"(y/1e{of_x})"
    function = f"1e{of_f}*({constant} + ({x}-3)^2 + ({y}-4)^2)"
    report = solve(options_for(function, f"1e{of_c}*({x}^2 + {y}^2) <= 1e{of_c}", start="0,0"))
    for each in (report["reference"], *report["runs"]):
        assert values(each["coefficients"]) == approx(10.0**of_x * np.array([0.6, 0.8]), rel=1e-5)
    assert statuses(report) == {"converged"}


@pytest.mark.parametrize("solver", ["projected-gradient", "frank-wolfe", "barrier", "active-set"])
def test_a_method_that_needs_a_feasible_start_finds_one_and_says_so(solver):
    assert "feasible start" in solve(IN_A_POLYGON, "--solver", solver)["runs"][0]["message"]


@pytest.mark.parametrize(
    ("solver", "line", "said"),
    [
        ("newton", "x >= 1", "would ignore the constraints. Use sqp"),
        ("frank-wolfe", "x >= 1", "needs a bounded convex feasible set"),
        ("projected-gradient", "x y >= 1", "needs a convex feasible set"),
        ("active-set", "x^2 + y^2 <= 1", "needs a convex quadratic program"),
        ("barrier", "x^2 + y^2 = 1", "curved equality"),
    ],
)
def test_a_solver_that_does_not_suit_says_why(solver, line, said):
    assert said in refusal(options_for("x^2 + y^2", line), "--solver", solver)


def test_a_start_by_name_may_leave_variables_out():
    results = prepared(options_for("x1^2 + x2^2 + x10^4", start="x_10=3,x[1]=2"), "--solver newton")
    assert results.runs[0].start.tolist() == [2, 1, 3]
    assert "twice" in refusal(options_for("x1^2 + x2^2", start="x1=1,x_1=2"))


def published(name):
    cases = json.loads((PUBLIC / "problems" / name).read_text("utf-8")) if PUBLIC else []
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def options_of(case):
    start = ",".join(f"{name}={value}" for name, value in case["start"].items())
    return options_for(case["minimize"], *case.get("subject_to", ()), start=start)


@needs_public_cases
@published("constrained.json")
def test_published_constrained_problems(case):
    report, close = race(options_of(case)), {"rel": 1e-6, "abs": 1e-8}
    assert report["reference"]["loss"] == approx(case["optimum"], **close)
    minima = [case["optimum"], *(each["value"] for each in case.get("other_local_minima", ()))]
    for run in report["runs"]:
        if run["status"] == "converged" and "continuum" not in case.get("note", ""):
            assert run["violation"] < 1e-6 and run["loss"] in [approx(e, **close) for e in minima]
    sqp = report["runs"][-1]
    assert sqp["status"] == {"HS13": "stalled", "HS33": "not_a_minimum"}.get(
        case["name"], "converged"
    )
    if "multipliers" in case:
        assert report["reference"]["shadow_prices"] == approx(case["multipliers"], **close)


@needs_public_cases
@published("unconstrained.json")
def test_published_unconstrained_problems(case):
    report = solve(options_of(case))
    assert report["reference"]["loss"] == approx(case["optimum"], rel=1e-8, abs=1e-12)
    assert statuses(report) == {"converged"}
