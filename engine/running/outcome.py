"""How a run ended: its status, and a sentence that says why and what to try."""

from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.errors import counted
from engine.objectives.objective import Point
from engine.problem import Problem
from engine.running.loops import LOSS, X
from engine.running.stopping import AT_REST, DIVERGED, OUT_OF_STEPS
from engine.running.trace import Trace
from engine.scene import Stop
from engine.solvers.solver import Solver
from engine.wording import figure

Status = Literal["converged", "stopped_short", "step_limit", "diverged", "stalled", "no_minimum"]

NEAR = 1e-4
"""A point is at the minimum if the Newton step that remains is this share of 1 + ‖β‖."""


class Outcome(NamedTuple):
    status: Status
    message: str


@np.errstate(all="ignore")  # a run may end anywhere, and is judged, not warned of
def conclude(problem: Problem, solver: Solver, stop: Stop, trace: Trace, verdict: int) -> Outcome:
    point, steps = trace.end.state.point, counted(trace.last, "step")
    if problem.diagnosis:
        ending = "blew up" if verdict == DIVERGED else "was stopped"
        remedy = "Add an L2 penalty, or use fewer features."
        return Outcome(
            "no_minimum", f"{problem.diagnosis} The run {ending} after {steps}. {remedy}"
        )
    if verdict == DIVERGED:
        return Outcome("diverged", f"Diverged: {_blow_up(trace)} in {steps}. {solver.if_unstable}")
    if verdict == OUT_OF_STEPS:
        doing = _doing_at_the_limit(problem, solver, stop, trace)
        return Outcome("step_limit", f"Reached the limit of {steps}{doing}")
    if _at_minimum(problem, point):
        many = (
            " It is one of many, as columns are collinear." if problem.reference.flat.size else ""
        )
        return Outcome("converged", f"Converged to the optimum in {steps}.{many}")
    shortfall = _shortfall(problem, point)
    if verdict == AT_REST or stop.rule == "auto":
        remedy = _remedy_for_stalling(problem, solver, trace)
        return Outcome("stalled", f"Stalled after {steps}, making no headway. {shortfall} {remedy}")
    said = f"Met the stop rule after {steps}, short of the optimum."
    return Outcome("stopped_short", f"{said} {shortfall} Tighten the stop rule.")


def _blow_up(trace: Trace) -> str:
    first, last = trace.row(0)[LOSS], trace.end.state.point.loss
    if first < last < np.inf:
        return f"the loss rose from {figure(first, 4)} to {figure(last, 4)}"
    return "the numbers overflowed"


def _doing_at_the_limit(problem: Problem, solver: Solver, stop: Stop, trace: Trace) -> str:
    point = trace.end.state.point
    if _at_minimum(problem, point):
        unmet = "" if stop.rule == "never" else ", but not near enough to meet the stop rule"
        return f", at the optimum{unmet}."
    shortfall = _shortfall(problem, point)
    if _oscillating(trace):
        return f" while oscillating. {shortfall} {solver.if_unstable}"
    doing = " while still descending" if trace.last else ""
    return f"{doing}. {shortfall} {_try(problem, 'more steps or a faster solver')}"


def _remedy_for_stalling(problem: Problem, solver: Solver, trace: Trace) -> str:
    if problem.reference.flat.size:
        return _try(problem, "an L2 penalty or fewer terms")
    return solver.if_unstable if _oscillating(trace) else _try(problem, "another start or solver")


def _try(problem: Problem, remedy: str) -> str:
    """Scaling comes first, where it is left to try: it is the commonest cause of slowness."""
    scaled = problem.sample.model.scale == "standard"
    return f"Try {remedy}." if scaled else f"Standardize the features, or try {remedy}."


def _at_minimum(problem: Problem, point: Point) -> bool:
    """In standardized units too: in the solver's, a tiny coefficient could be all wrong."""
    reference = problem.reference
    if reference.flat.size and abs(point.loss - reference.loss) <= 1e-14 * abs(reference.loss):
        return True  # with collinear columns, only the loss is sure to be well defined
    remaining = reference.gauge @ point.gradient
    own = np.linalg.norm(reference.basis @ remaining) * reference.size
    near = np.linalg.norm(remaining) < NEAR and own < NEAR * (1 + np.linalg.norm(point.x))
    return bool(near) and not _undercuts(problem, point)


def _undercuts(problem: Problem, point: Point) -> bool:
    """Whether a solver has gained from what little tells nearly collinear columns apart."""
    best = problem.reference.loss
    margin = 1e-7 * best + 1e-20 * problem.reference.size**2
    return problem.reference.flat.size > 0 and point.loss < best - margin


def _oscillating(trace: Trace) -> bool:
    """Whether the loss rose in the run's second half, or the last steps went back and forth.

    Just above the largest safe step size, bursts come between long calm descents.
    """
    numbers, rows = trace.outline.steps
    losses = rows[numbers >= trace.last // 2, LOSS]
    moves = np.diff(trace.between(max(trace.last - 20, 0), trace.last).rows[:, X:], axis=0)
    net, travelled = np.linalg.norm(moves.sum(axis=0)), np.linalg.norm(moves, axis=1).sum()
    return bool((np.diff(losses) > 1e-8 * abs(losses[-1])).any() or net < 0.1 * travelled)


def _shortfall(problem: Problem, point: Point) -> str:
    """How far a point is from the optimum: in loss, and in the coefficient that is most wrong."""
    gap = point.loss - problem.reference.loss
    if _undercuts(problem, point):
        return f"The loss is {figure(-gap, 3)} below the reference, which omits collinear columns."
    best = problem.reference.nearest_optimum(point.x)
    errors = np.abs(problem.coefficients(point.x) - problem.coefficients(best))
    # A collinear term has no one best value to be held against.
    worst = int(np.argmax(errors * _reach(problem) * np.where(problem.ambiguous, 1e-30, 1)))
    height = f"{figure(gap, 3)} above the best" if gap > 0 else "within rounding of the best"
    return (
        f"The loss is {height}, and {problem.design.names[worst]} is "
        f"{figure(errors[worst], 3)} from its best value."
    )


def _reach(problem: Problem) -> Floats:
    """How far a unit of each coefficient moves a prediction, so that errors can be compared."""
    reach = problem.design.spread.copy()
    reach[problem.free] /= np.diag(problem.reference.basis)
    return reach
