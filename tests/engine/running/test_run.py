from itertools import filterfalse

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.common.progress import Cancelled
from engine.core.config import StopConfig
from engine.core.solver import Rule
from engine.running import run as driver
from engine.running.run import drive
from engine.running.stepper import EVALUATIONS, GRADIENT_NORM, LOSS, X
from engine.running.stopping import most_steps
from tests.engine.fits import (
    TUTORIAL,
    UNCONSTRAINED,
    VARIANTS,
    finished,
    prepared,
    problem_of,
    rows_of,
    simulated,
)

SEPARATED = "penguins --features bill_length_mm,bill_depth_mm"
DESCENT = "--solver gradient-descent"


@pytest.mark.parametrize("solver", UNCONSTRAINED)
def test_the_gradient_rule_stops_at_the_first_small_gradient(solver):
    norms = rows_of(finished("heart --stop gradient=1e-3 --solver", solver))[:, GRADIENT_NORM]
    assert norms[-1] < 1e-3 <= norms[:-1].min()


@pytest.mark.parametrize("solver", ["gradient-descent", "newton"])
def test_the_loss_rule_stops_after_a_small_change_and_the_step_rule_before_a_short_step(solver):
    rows = rows_of(finished("heart --stop never --max-steps 60 --solver", solver))
    changes, lengths = (
        np.abs(np.diff(rows[:, LOSS])),
        np.linalg.norm(np.diff(rows[:, X:], axis=0), axis=1),
    )
    assert (
        finished("heart --stop loss=1e-5 --solver", solver).trace.last
        == np.argmax(changes < 1e-5) + 1
    )
    assert finished("heart --stop step=1e-3 --solver", solver).trace.last == np.argmax(
        lengths < 1e-3
    )


@pytest.mark.parametrize("solver", VARIANTS)
def test_never_takes_every_step(solver):
    run = finished("heart --stop never --max-steps 700 --solver", solver)
    assert (run.outcome.status, run.trace.last) == ("step_limit", 700)
    if not run.solver.hovers:
        assert run.outcome.message == "Reached the limit of 700 steps, at the optimum."


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("penguins", "converged", "Converged to the optimum in"),
        ("penguins --max-steps 0", "step_limit", "limit of 0 steps. The loss is"),
        (f"penguins {DESCENT} --max-steps 5", "step_limit", "while still descending"),
        (f"{TUTORIAL} {DESCENT} --max-steps 5", "step_limit", "Standardize the features"),
        (f"heart {DESCENT}:step_size=30 --max-steps 500", "step_limit", "while oscillating"),
        (f"penguins {DESCENT}:step_size=1e8", "diverged", "the loss rose from 0.6931 to"),
        (f"visits {DESCENT}:step_size=1e3", "diverged", "overflowed in 1 step. The step size"),
        (f"stackloss {DESCENT}:step_size=1.2", "diverged", "too large to settle"),
        ("penguins --stop gradient=1", "stopped_short", "Tighten the stop rule"),
        ("penguins --solver nelder-mead:simplex_size=1e-20", "stalled", "above the best"),
        (f"penguins --start=1,1,1 {DESCENT}:step_size=1e-30", "stalled", "after 0 steps"),
        ("penguins --stop gradient=1e-300", "converged", "Converged"),
        ("penguins --solver sgd", "step_limit", "Finished its 556 epochs (10,008 steps)"),
        (f"{TUTORIAL} --solver sgd", "step_limit", "while still descending"),
        ("visits --start=30,-30,30 --solver bfgs", "converged", "Converged"),
        (f"stackloss --l2 0.1 {DESCENT}:line_search=armijo --max-steps 500", "converged", "Conv"),
        (
            f"{TUTORIAL} --l1 1e-20 --start=3e99,-1e100,-1e100 --solver proximal-gradient",
            "stalled",
            "above the best",
        ),
        (SEPARATED, "no_minimum", "completely separated"),
        (f"{SEPARATED} {DESCENT}", "no_minimum", "after 100,000 steps"),
        (f"{SEPARATED} {DESCENT} --max-steps 150000", "no_minimum", "after 150,000 steps"),
        (f"{SEPARATED} --l2 0.01", "converged", "Converged"),
    ],
)
def test_every_ending_has_its_status_and_sentence(options, status, said):
    outcome = finished(options).outcome
    assert outcome.status == status
    assert said in outcome.message


def test_on_a_long_table_a_run_to_infinity_is_cut_shorter():
    columns = simulated("logistic", 100_000)
    problem = problem_of(columns | {"y": columns["a"] > 0})
    assert most_steps(StopConfig(), problem) == 9_000
    assert most_steps(StopConfig(max_steps=50_000), problem) == 50_000


def is_rule(variant):
    return isinstance(prepared("heart --solver", variant).focus.method, Rule)


@pytest.mark.parametrize("solver", [*filter(is_rule, VARIANTS)])
def test_a_rule_is_charged_one_gradient_a_step_or_its_batchs_share_of_one(solver):
    is_stochastic = solver.startswith("sgd")
    if is_stochastic:
        solver += ",batch_size=101" if ":" in solver else ":batch_size=101"
    rows = rows_of(finished("heart --stop never --max-steps 40 --solver", solver))
    assert_allclose(rows[:, EVALUATIONS], np.arange(41) * (101 / 303 if is_stochastic else 1))


def test_a_full_newton_step_is_charged_a_gradient_and_a_hessian():
    rows = rows_of(finished("heart --stop never --max-steps 40 --solver newton:line_search=none"))
    assert_allclose(rows[:, EVALUATIONS], 2 * np.arange(41))


@pytest.mark.parametrize("solver", [*filterfalse(is_rule, VARIANTS)])
def test_a_procedure_is_charged_for_every_call_that_it_makes(monkeypatch, solver):
    (run,) = prepared("heart --start=3,3,3 --max-steps 5 --solver", solver).runs
    objective, calls = run.problem.objective, []
    kernel = objective.evaluate
    monkeypatch.setattr(objective, "evaluate", lambda *given: calls.append(1) or kernel(*given))
    monkeypatch.setattr(objective, "observe", lambda x: (objective.at(x), calls.pop())[0])
    monkeypatch.setattr(driver, "conclude", lambda *_: "ended")
    drive([run])
    first, last = rows_of(run)[[0, -1], EVALUATIONS]
    assert (first, last - first) == (3 * (solver == "nelder-mead"), len(calls))


def test_a_cancelled_run_goes_on_to_the_same_end():
    def cancel_midway(activity, share):
        if run.trace.last > 100:
            raise Cancelled

    options = f"{TUTORIAL} {DESCENT} --max-steps 50000"
    (run,) = prepared(options).runs
    with pytest.raises(Cancelled):
        drive([run], cancel_midway)
    assert run.outcome is None
    drive([run])
    assert_array_equal(rows_of(run), rows_of(finished(options)))
