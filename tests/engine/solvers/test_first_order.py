"""The update rules against PyTorch, and their step sizes against theory."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from engine.running.stepper import LOSS, X
from tests.engine.fits import DATA, finished, gap_of, prepared, rows_of
from tests.engine.solvers.rosenbrock import Walk

CASES = json.loads((DATA / "solver_iterates.json").read_text())
MARKED = [
    "gradient-descent:line_search=none",
    "momentum:momentum=0",
    "momentum:momentum=0.5",
    "momentum:momentum=0.9",
    "nesterov:momentum=0",
    "nesterov:momentum=0.9",
    "proximal-gradient:variant=ista",
    "proximal-gradient:variant=fista",
]
SCENES = ["stackloss", "heart", "heart --family probit --l2 0.1", "visits"]
CORNERED = [
    (f"{name} --l1 {l1}", solver)
    for name, l1 in [("heart", 0.02), ("stackloss", 7)]
    for solver in MARKED[-2:]
]
CROSSED = [(scene, solver) for scene in SCENES for solver in MARKED] + CORNERED


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["solver"])
def test_the_iterates_are_pytorchs(case):
    walk = Walk(case["solver"], 100, case["start"])
    path = walk.path
    if "look_ahead_points" in case:
        path = path + 0.9 * np.array([state.memory.velocity for state in walk.states])
    for step, expected in (case.get("iterates") or case["look_ahead_points"]).items():
        assert_allclose(path[int(step)], expected, rtol=0, atol=1e-9)


def test_without_a_penalty_ista_is_gradient_descent():
    ista = Walk("proximal-gradient:variant=ista,step_size=0.001", 50)
    assert_allclose(ista.path, Walk("gradient-descent:step_size=0.001", 50).path, rtol=1e-14)


def test_fista_is_the_textbooks():
    run = finished("heart --l1 0.15 --start=1,1,-1 --solver proximal-gradient --max-steps 20")
    objective, alpha, path = run.problem.objective, run.settings["step_size"], [run.start] * 2
    for k in range(20):
        y = path[-1] + (k - 1) / (k + 2) * (path[-1] - path[-2])
        z = y - alpha * objective.at(y).gradient
        path.append(np.sign(z) * np.maximum(abs(z) - alpha * objective.lasso, 0))
    assert_allclose(rows_of(run)[:, X:], path[1:], atol=1e-13)


def limits_and_runner(scene, solver):
    (run,) = prepared(scene, "--solver", solver).runs

    def stepped(size, start, options):
        place = ",".join(map(str, start))
        return finished(scene, f"--solver {solver},step_size={size} --start={place}", options)

    return run.solver.limits(run.problem.spectrum, run.settings), run.problem, stepped


@pytest.mark.parametrize(("scene", "solver"), CROSSED)
def test_a_run_settles_just_below_the_upper_mark_and_not_just_above(scene, solver):
    limits, problem, stepped = limits_and_runner(scene, solver)
    near = problem.reference.parameters + np.array([1e-3, 2e-3, -1e-3])
    assert stepped(0.98 * limits.unstable, near, "").outcome.status == "converged"
    # FISTA's momentum is slow to grow, and it could arrive before that throws it off.
    above = stepped(1.02 * limits.unstable, near, "--stop never --max-steps 20000")
    assert gap_of(above) > 1e-6
    assert "too large to settle" in above.outcome.message


@pytest.mark.parametrize(("scene", "solver"), CROSSED)
def test_just_below_the_lower_mark_the_loss_always_falls(scene, solver):
    limits, _, stepped = limits_and_runner(scene, solver)
    carries = solver.endswith(("0.5", "0.9", "fista"))
    assert (limits.safe is None) == (carries or scene == "visits")
    if limits.safe:
        assert limits.safe <= limits.unstable * (1 + 1e-12)
        for start in np.random.default_rng(0).normal(size=(3, 3)) * [[0], [1], [20]]:
            losses = rows_of(stepped(0.999 * limits.safe, start, "--max-steps 300"))[:, LOSS]
            assert np.diff(losses).max() <= 1e-14 * losses[-1]


def test_on_a_quadratic_the_lower_mark_is_sharp():
    limits, _, stepped = limits_and_runner("stackloss", MARKED[0])
    losses = rows_of(stepped(1.01 * limits.safe, [0, 0, 0], "--max-steps 50"))[:, LOSS]
    assert losses[-1] > losses[-2]


@pytest.mark.parametrize(
    "solver",
    [
        "gradient-descent",
        "momentum:momentum=0.1",
        "nesterov:momentum=0.1",
        "proximal-gradient:variant=ista",
        "coordinate-descent",
    ],
)
def test_the_rate_is_the_one_observed(solver):
    run = finished("stackloss --stop never --max-steps 60 --solver", solver)
    gaps = rows_of(run)[:, LOSS] - run.problem.reference.loss
    rate = run.solver.rate(run.problem.spectrum, run.settings)
    assert (gaps[60] / gaps[30]) ** (1 / 30) == approx(rate.figure, rel=1e-3)


@pytest.mark.parametrize("solver", MARKED[:-1])
def test_an_absurd_step_size_has_no_rate(solver):
    (run,) = prepared(f"heart --l2 100 --solver {solver},step_size=1e308").runs
    assert run.solver.rate(run.problem.spectrum, run.settings) is None


@pytest.mark.parametrize("variant", ["ista", "fista"])
def test_proximal_gradient_shrinks_a_formulas_absolute_values(variant):
    formula = "(x-0.5)^2 + (y-3)^2 + 2(|x| + a|y|)"
    run = finished(
        ["--function", formula, "--set", "a=0.5"], f"--solver proximal-gradient:variant={variant}"
    )
    assert run.outcome.status == "converged"
    assert run.trace.end.state.point.x.tolist() == [0.0, pytest.approx(2.5)]
    assert "moves x by up to 1 and y by up to 0.5" in run.explain(0).phases[-1].sentence
    smooth = finished("--function x^2 --solver proximal-gradient").explain(0).phases[-1].sentence
    assert smooth.startswith("Nothing is shrunk: only a term such as 2|x|, with its corner at 0,")
