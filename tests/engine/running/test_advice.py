"""Each cause is named where it holds, and each remedy that is offered mends the run."""

import pytest

from engine.common.errors import InputError
from engine.running.run import drive
from engine.scene.changes import remedied
from engine.scene.pipeline import prepare
from tests.engine.fits import DATA, TUTORIAL, finished, gap_of, prepared

DESCENT = "--solver gradient-descent"
OVERSHOOTS = DATA / "awkward" / "newton_overshoots.csv"


def run_and_remedied(*options):
    results = prepared(*options)
    drive(results.runs)
    run = results.focus
    again = [
        prepare(remedied(results.scene, each, 0)).focus for each in run.outcome.advice.remedies
    ]
    drive(again)
    return run, again


def titles(run):
    return [each.title for each in run.outcome.advice.remedies]


@pytest.mark.parametrize(
    ("options", "cause", "remedies"),
    [
        (
            f"stackloss {DESCENT}:step_size=1.2",
            "optimum needs less than 1.12",
            ["Use a step size of 0.56"],
        ),
        (
            "stackloss --solver nesterov:step_size=0.8",
            "too large to settle",
            ["Use a step size of 0.56"],
        ),
        ("heart --solver adam:step_size=1e7", "curvature on the way", ["Use a step size of 0.11"]),
        (f"visits --start=5,5,5 {DESCENT}", "curvature on the way", ["Switch to Newton"]),
        ("visits --start=5,5,5 --solver sgd", "curvature on the way", ["Switch to Newton"]),
        (
            "visits --start=5,5,5 --l1 0.1 --solver proximal-gradient",
            "on the way",
            ["Switch to coordinate descent"],
        ),
        (
            "heart --start=5,5,5 --solver newton:line_search=none",
            "too flat at step 0",
            ["Turn the line search on"],
        ),
        (
            f"{TUTORIAL} {DESCENT}",
            "condition number is 35,885",
            ["Standardize the features", "Switch to Newton"],
        ),
        (
            f"heart {DESCENT}:step_size=1e-6",
            "always falls up to",
            ["Use a step size of 3", "Switch to Newton"],
        ),
        (
            "heart --solver momentum:step_size=1e-7",
            "is cautious",
            ["Use a step size of 3", "Switch to Newton"],
        ),
        (
            "heart --solver momentum:momentum=0.9999 --max-steps 2000",
            "momentum of 0.9999",
            ["Use a momentum of 0.9"],
        ),
        (
            "heart --solver adam:beta1=0.9999 --max-steps 2000",
            "momentum of 0.9999",
            ["Use a momentum of 0.9"],
        ),
        ("heart --solver momentum --max-steps 60", "needs longer to settle", ["Allow 600 steps"]),
        (f"heart {DESCENT} --max-steps 5", "", ["Allow 50 steps"]),
        (f"heart {DESCENT} --stop step=0.01", "", ["Tighten the stop rule"]),
        (
            "heart --solver nelder-mead:simplex_size=1e-20",
            "simplex has collapsed",
            ["Switch to Newton"],
        ),
        ("penguins --features bill_length_mm,bill_depth_mm", "", ["Add an L2 penalty"]),
    ],
)
def test_after_the_remedy_it_converges(options, cause, remedies):
    run, again = run_and_remedied(options)
    assert run.outcome.status != "converged"
    assert cause in run.outcome.advice.cause and bool(cause) == bool(run.outcome.advice.cause)
    assert titles(run) == remedies
    assert {each.outcome.status for each in again} == {"converged"}


@pytest.mark.parametrize(
    ("options", "cause", "remedy"),
    [
        ("visits --solver rmsprop --max-steps 20000", "need not shrink", "Use a step size of"),
        ("heart --solver sgd:schedule=constant", "Each minibatch", "Use the cosine schedule"),
        ("heart --solver sgd", "Each minibatch", "Run ten times the epochs"),
        ("penguins --solver sgd --max-steps 100000", "", "Allow 1,000,000 steps"),
        (f"{TUTORIAL} --solver sgd", "condition number", "Standardize the features"),
    ],
)
def test_after_the_remedy_a_solver_that_hovers_ends_much_nearer(options, cause, remedy):
    run, (again, *_) = run_and_remedied(options)
    assert cause in run.outcome.advice.cause and titles(run)[0].startswith(remedy)
    assert gap_of(again) < gap_of(run) / 3


def test_the_line_search_mends_newtons_overshoot():
    run, (again,) = run_and_remedied(OVERSHOOTS, "--solver newton:line_search=none")
    assert (run.outcome.status, again.outcome.status) == ("diverged", "converged")


def test_a_slow_arrival_is_explained_too():
    run, again = run_and_remedied(TUTORIAL, "--solver momentum")
    assert run.outcome.status == "converged" and "long and narrow" in run.outcome.message
    assert max(each.trace.last for each in again) < run.trace.last / 100


def test_collinear_columns_are_not_blamed_for_a_loose_stop_rule():
    run, _ = run_and_remedied(f"heart --features age,sex --dummies all {DESCENT} --stop step=0.1")
    assert (run.outcome.status, run.outcome.advice.cause) == ("stopped_short", "")


def test_pure_newton_is_not_told_to_nudge_its_start_or_check_its_sign():
    for options in ("--function saddle", "--function himmelblau", "heart --start=5,5,5"):
        advice = finished(options, "--solver pure-newton").outcome.advice
        assert [remedy.solver for remedy in advice.remedies] == ["newton"]


def test_wolfes_constants_are_refused_out_of_order_only_where_both_apply():
    with pytest.raises(InputError, match="needs 0 < c1 < c2 < 1, but c1 is"):
        finished("heart --solver bfgs:c1=0.5,c2=0.1")
    assert finished("heart --solver gradient-descent:line_search=armijo,c1=0.5,c2=0.1").outcome
