"""How a run ended: its status, and a sentence that says why and what to try."""

from typing import Literal, NamedTuple

import numpy as np

from engine.errors import counted
from engine.objectives.objective import Point
from engine.problem import Problem
from engine.running.loops import LOSS, X
from engine.running.stopping import AT_REST, DIVERGED, OUT_OF_STEPS
from engine.running.trace import Trace
from engine.scene import Stop
from engine.solvers.solver import Solver

Status = Literal["converged", "stopped_short", "step_limit", "diverged", "stalled", "no_minimum"]

NEAR = 1e-4
"""A point is at the minimum if the Newton step that remains is this share of 1 + ‖β‖."""


class Outcome(NamedTuple):
    status: Status
    message: str


def conclude(problem: Problem, solver: Solver, stop: Stop, trace: Trace, verdict: int) -> Outcome:
    point, steps = trace.end.state.point, counted(trace.last, "step")
    if problem.diagnosis:
        ending = "blew up" if verdict == DIVERGED else "was stopped"
        return Outcome(
            "no_minimum",
            f"{problem.diagnosis} The run {ending} after {steps}. "
            "Add an L2 penalty, or use fewer features.",
        )
    if verdict == DIVERGED:
        rise = f"rose from {trace.row(0)[LOSS]:.4g} to {point.loss:.4g}"
        blow = rise if np.isfinite(point.loss) else "overflowed"
        return Outcome("diverged", f"Diverged: the loss {blow} in {steps}. {solver.if_unstable}")
    arrived = _at_minimum(problem, point)
    if verdict == OUT_OF_STEPS:
        if arrived:
            return Outcome("step_limit", f"Ran out of steps after {steps}, at the optimum.")
        doing, advice = "still descending", "Allow more steps, or try a faster solver."
        if _oscillating(trace):
            doing, advice = "oscillating", solver.if_unstable
        said = f"Ran out of steps after {steps}, {doing}. {_shortfall(problem, point)} {advice}"
        return Outcome("step_limit", said)
    if arrived:
        many = ", one of many, since columns are collinear" if problem.reference.flat.size else ""
        return Outcome("converged", f"Converged to the optimum in {steps}{many}.")
    if verdict == AT_REST or stop.rule == "auto":
        return Outcome(
            "stalled",
            f"Stalled after {steps}: it can make no more progress. {_shortfall(problem, point)} "
            "Try other settings, another start or standardized features.",
        )
    return Outcome(
        "stopped_short",
        f"Met the stop rule after {steps}, short of the optimum. {_shortfall(problem, point)} "
        "Tighten the stop rule.",
    )


def _at_minimum(problem: Problem, point: Point) -> bool:
    """In standardized units as well as the solver's, where a tiny coefficient could be all wrong."""
    reference = problem.reference
    remaining = reference.gauge @ point.gradient
    own = np.linalg.norm(reference.basis @ remaining) * reference.size
    return bool(np.linalg.norm(remaining) < NEAR and own < NEAR * (1 + np.linalg.norm(point.x)))


def _oscillating(trace: Trace) -> bool:
    """Whether the last steps raised the loss, or went back and forth without lowering it."""
    rows = trace.between(max(trace.last - 20, 0), trace.last).rows
    changes, moves = np.diff(rows[:, LOSS]), np.diff(rows[:, X:], axis=0)
    noise = 1e-12 * abs(rows[-1, LOSS])
    turned = (moves[1:] * moves[:-1]).sum(axis=1) < 0
    return bool((changes > noise).any() or (turned.any() and changes.sum() > -noise))


def _shortfall(problem: Problem, point: Point) -> str:
    """How far a point is from the optimum: in loss, and in the coefficient that is most wrong."""
    best = problem.reference.nearest_optimum(point.x)
    errors = np.abs(problem.coefficients(point.x) - problem.coefficients(best))
    worst = int(np.argmax(errors * problem.design.spread))
    return (
        f"The loss is {max(point.loss - problem.reference.loss, 0):.3g} above the best, and "
        f"{problem.design.names[worst]} is {errors[worst]:.3g} from its best value."
    )
