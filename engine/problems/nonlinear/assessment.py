"""A run's last point is put into words here, for a problem with constraints or many variables."""

import math
from collections.abc import Callable

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import figure
from engine.core.assessment import Advice, Assessment, Remedy, RunEnd
from engine.core.kkt import Scales
from engine.core.problem import Problem
from engine.problems.nonlinear.classification import Classified
from engine.problems.nonlinear.search import Optima

MAX_SHOWN, FAR = 6, 1e4
"""So many units along an endless way down, a slope can no longer be told from none."""
NO_MULTIPLIERS = Advice(
    "No multipliers exist there: the gradients of the active constraints are dependent, so it is "
    "no KKT point, though no feasible way down was found."
)
FLAT = Advice("The function is all but flat here, so the gradient shows no way.")


def assess(
    problem: Problem,
    optima: Optima,
    scales: Scales,
    classify: Callable[[Floats], Classified],
    end: RunEnd,
    is_convex: bool,
) -> Assessment:
    (x, loss, _), constraints = end.point, problem.objective.constraints
    is_endless = optima.minimum in ("infimum", "unbounded")
    is_far = is_endless and np.abs((x - optima.centre) / scales.units).max() > FAR
    found = Classified("slope", x) if end.has_diverged or is_far else classify(x)
    where = _place(found.x, scales)
    is_at_infimum = optima.minimum == "infimum" and loss <= optima.least + 1e-9 * scales.slope
    if found.kind == "minimum" and not (is_endless and is_convex) and not is_at_infimum:
        return _minimum(problem, optima, scales, found, is_convex)
    if found.kind == "irregular":
        return Assessment("irregular", where or "a point", advice=NO_MULTIPLIERS)
    if found.kind == "saddle" and not is_at_infimum:
        return _saddle(problem, found, end, where)
    is_falling = is_endless and loss < end.first_loss
    is_falling &= (
        is_at_infimum or not optima.minima or loss < problem.objective.value(optima.minima[0].x)
    )
    if is_falling and (found.kind != "infeasible" or not end.is_at_rest):
        return Assessment("falling", remark=problem.diagnosis or "")
    if found.kind == "infeasible" or optima.minimum == "infeasible":
        excess = constraints.excess(constraints.values(x))
        worst = f"It breaks {constraints.labels[excess.argmax()]} by {figure(excess.max(), 3)}."
        return Assessment("infeasible", remark=worst)
    gap, least = loss - optima.least, "the lowest" if is_convex else "the lowest found"
    above = [f"{figure(gap, 3)} above {least}"] * (0 < gap < math.inf)
    remark = ", ".join([f"at {where}"] * bool(where) + above)
    is_flat = found.kind == "flat"
    return Assessment(
        "flat" if is_flat else "slope",
        remark=remark and f"It is {remark}.",
        advice=FLAT if is_flat else None,
    )


def _minimum(
    problem: Problem, optima: Optima, scales: Scales, found: Classified, is_convex: bool
) -> Assessment:
    """Describe a minimum, which is called "the minimum" only if nothing can be lower."""
    gap, which = problem.objective.value(found.x) - optima.least, "a local minimum"
    margin = 1e-8 * scales.slope + 1e-12 * abs(optima.least)
    if is_convex:
        which, remark = "the minimum" if found.is_strict else "a lowest point", ""
    elif problem.diagnosis:
        remark = problem.diagnosis
    elif abs(gap) <= margin:
        remark = "None lower was found."
    elif gap < 0:
        remark = "It is lower than any that the search found."
    else:
        remark = f"It is {figure(gap, 3)} above the lowest found."
    where = _place(found.x, scales)
    return Assessment("minimum", f"{which}, {where}," if where else which, remark)


def _saddle(problem: Problem, found: Classified, end: RunEnd, where: str) -> Assessment:
    assert found.lower is not None
    is_constrained = bool(len(problem.objective.constraints))
    nudged = problem.parameters(np.round(end.start + (found.lower - found.x), 6))
    nudge = Remedy("Nudge the start", start=tuple(nudged.tolist()))
    what = "a KKT point that is no minimum" if is_constrained else "a saddle or a maximum"
    cause = "The KKT conditions hold there, but there is a way down along the constraints."
    cause = cause if is_constrained else "The gradient is 0 there, but there is a way down."
    return Assessment(
        "saddle", f"{what}, {where}," if where else what, advice=Advice(cause, (nudge,))
    )


def _place(x: Floats, scales: Scales) -> str:
    """Return a point with the digits that matter, or nothing if it has too many coordinates."""
    digits = [
        figure(each, 5) for each in np.where(np.abs(x) < 1e-8 * scales.units, 0.0, x).tolist()
    ]
    return "" if len(x) > MAX_SHOWN else f"({', '.join(digits)})" if len(x) > 1 else digits[0]
