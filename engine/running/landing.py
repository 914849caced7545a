"""How a run on a function ended. It may have many minima, and saddles between them."""

import math

import numpy as np

from engine.errors import counted
from engine.function import FunctionProblem
from engine.functions.minima import kind_of
from engine.running.advice import Advice, Ending, Remedy, if_precarious, if_stalled, if_unstable
from engine.running.loops import LOSS, X
from engine.running.outcome import Outcome, at_the_limit, blow_up, stopped_short
from engine.running.stopping import AT_REST, DIVERGED, OUT_OF_STEPS
from engine.wording import figure


@np.errstate(all="ignore")
def conclude_on_function(ending: Ending, problem: FunctionProblem, verdict: int) -> Outcome:
    trace = ending.trace
    point, steps = trace.end.state.point, counted(trace.last, "step")
    has_fallen = point.loss < trace.row(0)[LOSS]
    if verdict == DIVERGED and not (problem.diagnosis and (has_fallen or not len(problem.minima))):
        return Outcome(
            "diverged", f"Diverged: {_mishap(ending)} in {steps}.", if_unstable(ending, True)
        )
    kind = "slope" if verdict == DIVERGED else kind_of(problem.objective, point)
    gap, where = point.loss - problem.reference.loss, _place(point.x.tolist())
    is_lowest = gap <= 1e-7 * (1 + abs(point.loss))
    if problem.diagnosis and is_lowest:  # the tail has merely underflowed
        kind = "slope"
    if kind == "minimum" or (kind == "level" and is_lowest):
        if verdict == OUT_OF_STEPS:
            return at_the_limit(ending, None)
        if is_lowest:
            which = "a lowest point" if len(problem.lowest) > 1 else "the minimum"
            return Outcome(
                "converged",
                f"Converged to {which}, {where}, in {steps}.",
                if_precarious(ending, point.x),
            )
        height = problem.diagnosis or f"It is {figure(gap, 3)} above the lowest."
        return Outcome(
            "converged",
            f"Converged to a local minimum, {where}, in {steps}. {height}",
            if_precarious(ending, point.x),
        )
    if kind in ("saddle", "maximum") and verdict != OUT_OF_STEPS:
        account = f"Came to rest at a {kind}, {where}, after {steps}."
        return Outcome("not_a_minimum", account, _off_the_saddle(ending, kind))
    if (problem.diagnosis and (is_lowest or not len(problem.minima))) or verdict == DIVERGED:
        return Outcome("no_minimum", f"{problem.diagnosis} The run was stopped after {steps}.")
    shortfall = (
        f"It is at {where}" + f", {figure(gap, 3)} above the lowest" * (0 < gap < math.inf) + "."
    )
    if verdict == OUT_OF_STEPS:
        return at_the_limit(ending, shortfall)
    if verdict != AT_REST and ending.stop.rule != "auto":
        return stopped_short(ending, shortfall)
    flat = Advice("The function is all but flat here, so the gradient shows no way.")
    is_flat = kind == "level" or verdict != AT_REST
    advice = flat if is_flat else if_stalled(ending)
    return Outcome("stalled", f"Stalled after {steps}, making no headway. {shortfall}", advice)


def _mishap(ending: Ending) -> str:
    x, loss, _ = ending.trace.end.state.point
    objective = ending.problem.objective
    if not math.isfinite(loss) and np.abs(x).max() < 1e3 * ending.problem.reference.size:
        return "it stepped to where the function is undefined or infinite"
    if math.isfinite(loss) and not np.isfinite(objective.at(x).gradient).all():
        return "it stepped to where the function has no gradient"
    return blow_up(ending.trace)


def _off_the_saddle(ending: Ending, kind: str) -> Advice:
    problem, trace = ending.problem, ending.trace
    curvature = problem.objective.curvature(trace.end.state.point.x)
    if not curvature.is_indefinite:
        return Advice("The slope vanishes there, though the function falls beyond it.")
    downhill = curvature.axes[:, 0] / np.linalg.norm(curvature.axes[:, 0])
    start = problem.parameters(np.round(trace.row(0)[X:] + 0.01 * downhill, 9))
    cause = (
        "The Hessian is indefinite here" if kind == "saddle" else "Every curvature is negative here"
    )
    nudge = Remedy("Nudge the start", start=tuple(start.tolist()))
    return Advice(f"{cause}: the gradient is 0, but the function curves down.", (nudge,))


def _place(x: list[float]) -> str:
    digits = (figure(round(each, 7), 5) for each in x)
    return f"({', '.join(digits)})" if len(x) > 1 else next(digits)
