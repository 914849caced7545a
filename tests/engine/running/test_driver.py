import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine.progress import Cancelled
from engine.running.driver import drive
from engine.running.loops import GRADIENT_NORM, LOSS, X
from engine.solvers.catalog import SOLVERS
from tests.engine.fits import TUTORIAL, finished, prepared

SEPARATED = "penguins --features bill_length_mm,bill_depth_mm"
DESCENT = "--solver gradient-descent"


def rows_of(run):
    return run.trace.between(0, run.trace.last).rows


@pytest.mark.parametrize("solver", SOLVERS)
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


@pytest.mark.parametrize("solver", SOLVERS)
def test_never_takes_every_step(solver):
    run = finished("heart --stop never --max-steps 700 --solver", solver)
    assert run.outcome == ("step_limit", "Reached the limit of 700 steps, at the optimum.")


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("penguins", "converged", "Converged to the optimum in"),
        ("penguins --max-steps 0", "step_limit", "limit of 0 steps. The loss is"),
        (f"penguins {DESCENT} --max-steps 5", "step_limit", "while still descending"),
        (f"{TUTORIAL} {DESCENT} --max-steps 5", "step_limit", "Standardize the features"),
        (f"heart {DESCENT}:step_size=30 --max-steps 500", "step_limit", "while oscillating"),
        (f"penguins {DESCENT}:step_size=1e8", "diverged", "the loss rose from 0.6931 to"),
        (f"visits {DESCENT}:step_size=1e3", "diverged", "overflowed in 1 step. Try a smaller"),
        (f"stackloss {DESCENT}:step_size=1.2", "diverged", "Try a smaller step size"),
        ("penguins --stop gradient=1", "stopped_short", "Tighten the stop rule"),
        ("penguins --solver nelder-mead:simplex_size=1e-20", "stalled", "above the best"),
        (f"penguins --start=1,1,1 {DESCENT}:step_size=1e-30", "stalled", "after 0 steps"),
        ("penguins --stop gradient=1e-300", "converged", "Converged"),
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
