"""An outcome is a run's status, with a sentence that says why it ended and what to try.

The problem assesses the last point, and this module words that for every kind of problem alike.
"""

from typing import Literal, NamedTuple

import numpy as np

from engine.common.errors import pluralize
from engine.common.formatting import figure
from engine.core.assessment import Advice, Assessment, Remedy, RunEnd
from engine.core.config import SolverConfig
from engine.core.constraints import Restoration
from engine.core.solver import Rule
from engine.core.vectors import length
from engine.running.advice import (
    ATTRACTED,
    UPHILL,
    instability_advice,
    slowness_advice,
    stall_advice,
    unstable_minimum_advice,
)
from engine.running.stepper import LOSS, X
from engine.running.stopping import AT_REST, DIVERGED, OUT_OF_STEPS, RULE_MET
from engine.running.symptoms import FinishedRun, goes_back_and_forth, goes_uphill, is_oscillating

Status = Literal[
    "converged", "stopped_short", "step_limit", "diverged", "stalled", "not_a_minimum",
    "no_minimum", "infeasible", "failed", "not_run",  # the last two are for a user's solver file
]  # fmt: skip

MANY_STEPS = 20_000
TIGHTEN = Remedy("Tighten the stop rule", stop={"rule": "auto"})


class Outcome(NamedTuple):
    """An Outcome holds how a run ended: a status, a sentence that says so, and any advice."""

    status: Status
    account: str
    advice: Advice = Advice()

    @property
    def message(self) -> str:
        return f"{self.account} {self.advice.text}".strip()


@np.errstate(all="ignore")  # a run may end anywhere, and is judged, not warned of
def conclude(run: FinishedRun, verdict: int) -> Outcome:
    """Return the outcome of a run that the stop test ended with this verdict."""
    (status, account, advice), oriented = _conclude(run, verdict), run.problem.vocabulary.oriented
    return Outcome(status, f"{oriented(account)} {_entry(run)}".strip(), advice)


def _entry(run: FinishedRun) -> str:
    """Return a sentence on the first step, if it only sought a feasible start."""
    constraints = run.problem.objective.constraints
    if not (len(constraints) and run.trace.last) or SolverConfig(run.solver.name).is_plugin:
        return ""
    if ((constraints.values(run.trace.row(0)[X:].copy()) < 0) & ~constraints.is_equality).all():
        return ""  # it began strictly inside, so the step needn't be taken again to see
    after = run.trace.states(0)[1]
    if not (isinstance(after.parts, Restoration) and constraints.is_feasible(after.point.x)):
        return ""
    return f"Its first step found a {'strictly ' * after.parts.is_strict}feasible start."


def _conclude(run: FinishedRun, verdict: int) -> Outcome:
    problem, trace, first = run.problem, run.trace, run.trace.row(0)
    end = RunEnd(
        trace.end.state.point, first[X:], first[LOSS], verdict == DIVERGED, verdict == AT_REST
    )
    found, steps = problem.assess(end), pluralize(trace.last, "step")
    if found.kind == "minimum":
        return _at_a_minimum(run, verdict, found)
    own = found.advice and found.advice._replace(
        cause=problem.vocabulary.oriented(found.advice.cause)
    )
    advice = UPHILL if goes_uphill(run) else own
    if found.kind == "infeasible" and problem.reference.minimum == "infeasible":
        return Outcome(
            "infeasible", f"{problem.diagnosis} The run ended after {steps}. {found.remark}"
        )
    if found.kind == "infeasible" and verdict == AT_REST:
        account = f"Came to rest outside the constraints after {steps}. {found.remark}"
        return Outcome("infeasible", account, slowness_advice(run))
    if found.kind == "irregular" and verdict != DIVERGED:
        status: Status = "step_limit" if verdict == OUT_OF_STEPS else "stalled"
        return Outcome(status, f"Stopped at {found.place} after {steps}.", own or Advice())
    is_stuck = verdict == OUT_OF_STEPS and not run.solver.hovers and goes_back_and_forth(run)
    if found.kind == "falling" and not (is_stuck and found.remark):
        how = "blew up" if end.is_lost and not end.point.loss < end.first_loss else "was stopped"
        ending = f"ended after {steps}: {found.place}" if found.place else f"{how} after {steps}"
        account = f"{problem.diagnosis} The run {ending}."
        return Outcome("no_minimum", account, advice or Advice())
    if verdict == DIVERGED:
        account = f"Diverged: {found.place or _blow_up(end)} in {steps}."
        return Outcome("diverged", account, instability_advice(run, blew_up=True))
    if verdict == OUT_OF_STEPS:
        return _at_the_step_limit(run, found.remark)
    if found.kind in ("saddle", "maximum"):
        advice = ATTRACTED if run.solver.seeks_stationary_point else advice
        return Outcome(
            "not_a_minimum", f"Came to rest at {found.place} after {steps}.", advice or Advice()
        )
    if verdict == RULE_MET and run.stop.rule != "auto":
        slow = slowness_advice(run)
        account = f"Met the stop rule after {steps}, short of the optimum. {found.remark}"
        return Outcome(
            "stopped_short",
            account,
            Advice(slow.cause, (*slow.remedies[: bool(slow.cause)], TIGHTEN)),
        )
    if advice is None:
        is_swinging = run.settings.get("line_search") == "none" and is_oscillating(run)
        advice = instability_advice(run) if is_swinging else stall_advice(run)
    return Outcome("stalled", f"Stalled after {steps}, making no headway. {found.remark}", advice)


def _at_a_minimum(run: FinishedRun, verdict: int, found: Assessment) -> Outcome:
    steps = pluralize(run.trace.last, "step")
    if verdict == OUT_OF_STEPS:
        unmet = "" if run.stop.rule == "never" else ", but not near enough to meet the stop rule"
        where = "the optimum" if found.place == "the optimum" else "a minimum"
        return Outcome("step_limit", f"{_limit(run)}, at {where}{unmet}.")
    if verdict == RULE_MET and (onward := _next_step_length(run)):
        account = f"Met the stop rule after {steps}, while passing through a minimum."
        account += f" Its next step would take it {figure(onward, 3)} away."
        return Outcome("stopped_short", account, Advice("", (TIGHTEN,)))
    slow = slowness_advice(run) if run.trace.last > MANY_STEPS and not found.remark else Advice()
    account = f"Converged to {found.place} in {steps}. {found.remark}".strip()
    return Outcome("converged", account, slow if slow.cause else unstable_minimum_advice(run))


def _next_step_length(run: FinishedRun) -> float:
    """Return how far momentum would carry a run that the user's stop rule caught, if far."""
    method, state = run.solver.method_for(run.settings), run.trace.end.state
    if run.stop.rule == "auto" or not isinstance(method, Rule) or not len(state.memory):
        return 0.0
    onward = length(method.next_move(run.problem.objective, run.settings, state, run.trace.last))
    return onward if onward > 1e3 * run.problem.resting_step else 0.0


def _blow_up(end: RunEnd) -> str:
    if end.first_loss < end.point.loss < np.inf:
        return f"the loss rose from {figure(end.first_loss, 4)} to {figure(end.point.loss, 4)}"
    return "the numbers overflowed"


def _limit(run: FinishedRun) -> str:
    last = run.trace.last
    if "epochs" in run.settings and last < run.stop.max_steps:
        return f"Finished its {pluralize(run.settings['epochs'], 'epoch')} ({last:,} steps)"
    return f"Reached the limit of {pluralize(last, 'step')}"


def _at_the_step_limit(run: FinishedRun, shortfall: str) -> Outcome:
    if len(run.problem.objective.constraints):  # f may rightly rise, to meet them
        doing, advice = "", slowness_advice(run, True)
    elif goes_uphill(run):
        doing, advice = " while climbing", UPHILL
    elif is_oscillating(run):
        doing, advice = " while oscillating", instability_advice(run)
    else:
        doing, advice = " while still descending" * (run.trace.last > 0), slowness_advice(run, True)
    return Outcome("step_limit", f"{_limit(run)}{doing}. {shortfall}", advice)
