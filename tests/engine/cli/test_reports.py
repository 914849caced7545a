import pytest

from tests.engine.fits import UNCONSTRAINED, solve, talweg


def test_the_json_has_the_race():
    descent, newton, wild = solve(
        "stackloss --solver gradient-descent --solver newton --solver momentum:step_size=100"
    )["runs"]
    assert descent["evaluations"] == descent["steps"] and descent["seconds"] > 0
    assert descent["gap"] == pytest.approx(0, abs=1e-12)
    factor = pytest.approx(descent["theoretical_rate"]["factor"], rel=0.01)
    assert descent["observed_rate"] == {"kind": "linear", "factor": factor, "is_bound": False}
    assert newton["theoretical_rate"] == {"kind": "quadratic"}
    assert wild["observed_rate"] == {"kind": "none", "reason": "diverging"}
    assert wild["theoretical_rate"] is None


def test_eight_solvers_fit_a_terminal():
    solvers = list(UNCONSTRAINED.values())[::2][:8]
    status, out, _ = talweg("solve heart", *(f"--solver {each.name}" for each in solvers))
    lines = out.splitlines()
    assert status == 0 and max(map(len, lines)) <= 120
    heading = next(place for place, line in enumerate(lines) if "observed rate" in line)
    assert [line.split("  ")[0] for line in lines[heading + 1 :][:8]] == [s.title for s in solvers]


def test_with_an_l1_penalty_the_default_solver_takes_corners():
    (run,) = solve("heart --l1 0.01")["runs"]
    assert (run["solver"], run["status"]) == ("proximal-gradient", "converged")
