"""The explanations of the methods whose step is one whole minimization of f plus further terms."""

from functools import partial

import numpy as np

from engine.common.errors import pluralize
from engine.common.formatting import typeset
from engine.core.anatomy import (
    Anatomy,
    Bars,
    Curve,
    FormulaTerm,
    InsetCurve,
    Marker,
    Phase,
    Polyline,
    Section,
)
from engine.core.sections import section
from engine.core.solver import Step
from engine.core.vectors import length
from engine.solvers.constrained.central_path import central_path
from engine.solvers.constrained.explanations.common import constraint_bars, move_of, or_restoring
from engine.solvers.constrained.explanations.level_curves import can_draw_contours, level_curves
from engine.solvers.constrained.subproblem import MAX_STEPS, derivatives

LEVELS = np.array([0.02, 0.08, 0.2, 0.4])
"""The contours' heights above the minimum, as shares of the range of f around it."""
LOWEST = r"\text{minimize}\;\;f"


@or_restoring
def explain_penalty(step: Step) -> Anatomy:
    constraints, x, mu = step.objective.constraints, step.after.point.x, step.before.memory.weight
    opening = f"Each violation v adds (μ/2)·v² to the loss, with μ = {typeset(mu, 3)}."
    if constraints.is_feasible(x):
        result = "That point is feasible, so the penalty there is 0."
    else:
        result = f"That leaves a violation of {typeset(constraints.violation(x), 3)}."
        result += f" Then {_next_weight(step)}."
    where = LOWEST + r"+\frac{\mu}{2}\,\Sigma\,v_i^2"
    return _minimization(step, "penalized function", where, opening, result)


@or_restoring
def explain_augmented_lagrangian(step: Step) -> Anatomy:
    before, after = step.before.memory, step.after.memory
    opening = f"The penalty has the weight μ = {typeset(before.weight, 3)}, and " + (
        "each multiplier shifts its wall by λ/μ."
        if before.multipliers.any()
        else "no multiplier shifts it, as all are 0."
    )
    is_clipped = (~step.objective.constraints.is_equality & (after.multipliers == 0)).any()
    update = "λ ← λ + μc".replace(" ", "\N{NO-BREAK SPACE}")
    result = f"Then {update}" + ", but at least 0 for an inequality" * bool(is_clipped)
    result += ". Progress was slow, so " if after.weight > before.weight else ", and "
    result += f"{_next_weight(step)}."
    is_equality, shifted = step.objective.constraints.is_equality, r"(c_i+\lambda_i/\mu)"
    if not is_equality.all():
        shifted = r"\text{violation}" + shifted if is_equality.any() else shifted + "_{+}"
    where = LOWEST + rf"+\frac{{\mu}}{{2}}\,\Sigma\,{shifted}^2"
    bars = constraint_bars(step, "multipliers", after.multipliers, before.multipliers)
    return _minimization(step, "augmented Lagrangian", where, opening, result, bars=bars)


@or_restoring
def explain_barrier(step: Step) -> Anatomy:
    objective, mu, found = step.objective, step.before.memory.weight, step.after.parts
    opening = f"The barrier, with μ = {typeset(mu, 3)}, rises without bound at each boundary."
    result = f"Then {_next_weight(step)}."
    count = np.count_nonzero(~objective.constraints.is_equality)
    # Where mμ nears rounding, the point is no longer central enough for the theorem.
    is_sure = count * mu > 1e-10 * (abs(step.after.point.loss) + step.settings.weight)
    if objective.is_convex and objective.constraints.is_convex and is_sure:
        bound = typeset(count * mu, 3)
        result = f"There the loss is within mμ = {bound} of optimal. {result}"
    path = () if found.has_run_away else central_curve(step, mu)
    where = LOWEST + r"-\mu\,\Sigma\,\log({-}c_i)"
    return _minimization(step, "barrier function", where, opening, result, path)


def central_curve(step: Step, mu: float) -> tuple[Curve, ...]:
    """Return the central path, if the problem has one that is quick to trace."""
    places = central_path(step.objective, step.after.point.x, mu)[::-1]  # named at its inner end
    return (Curve(places, "central path", "ink", dashed=True),) if len(places) > 1 else ()


def _next_weight(step: Step) -> str:
    before, after = step.before.memory.weight, step.after.memory.weight
    if after == before:
        return "μ stays"
    return f"μ {'grows' if after > before else 'falls'} to {typeset(after, 3)}"


def _minimization(
    step: Step,
    name: str,
    where: str,
    opening: str,
    result: str,
    backdrop: tuple[Curve, ...] = (),
    bars: Bars | None = None,
) -> Anatomy:
    """Return the phases of a subproblem: its landscape, Newton's way down it, and what follows."""
    found, mu, move = step.after.parts, step.before.memory.weight, move_of(step)
    part = FormulaTerm("+d", move, "own", "step")
    steps, weight = pluralize(len(found.path) - 1, "Newton step"), f"With μ = {typeset(mu, 3)}"
    if found.has_run_away or len(found.path) >= MAX_STEPS:
        formula = step.formula(part, μ=mu)
        fate = "seems to fall without bound" if found.has_run_away else f"outlasts {steps}"
        then = "It goes as far as Newton’s method got" if move.any() else "The iterate stays"
        last = Phase(f"{weight}, the {name} {fate}. {then}.", formula.arrows)
        return Anatomy(formula, (Phase(opening, ()), last))
    formula, graph = step.formula(part, where=where, μ=mu), _graph(step, name)
    backdrop = (*_contours(step, name), *backdrop)
    if move.any():
        lead = f"{weight}, the {name} is minimized in {steps}."
    else:
        lead = f"{weight}, Newton’s method can’t lower the {name}."
    way = Polyline(np.array(found.path), "Newton’s steps" * (len(found.path) > 2), "ink")
    phases = (
        Phase(opening, backdrop, graph and graph._replace(spots=graph.spots[:1])),
        Phase(lead, (*backdrop, way, Marker(step.after.point.x, "", "own")), graph),
        Phase(f"{lead} {result}", (*backdrop, *formula.arrows), bars or graph),
    )
    return Anatomy(formula, phases)


def _graph(step: Step, name: str) -> Section | None:
    """Return the graph of the subproblem along the step, with the loss beside it."""
    x, move = step.before.point.x, move_of(step)
    if not move.any():
        return None
    loss = section(step.objective, x, move, 0, 1.6, "along the step", (1,))
    t = loss.curves[0].points[:, 0]
    points = np.c_[t, step.after.parts.values(step.objective, x + np.outer(t, move))]
    spots = Marker(points[0], ""), Marker(points[t == 1][0], "step", "own")
    return loss._replace(curves=(InsetCurve(points, name, "other"), *loss.curves), spots=spots)


def _contours(step: Step, name: str) -> tuple[Curve, ...]:
    """Return contours at much the same heights in every step, so that they show the weight."""
    objective, found, centre = step.objective, step.after.parts, step.after.point.x
    if not can_draw_contours(objective):
        return ()
    function, reach = partial(found.values, objective), objective.reach
    around = objective.at_each(centre + reach / 4 * np.vstack([np.eye(2), -np.eye(2)]))[0]
    lowest, first = function(np.array([centre, step.before.point.x]))
    heights = LEVELS * np.ptp([step.after.point.loss, *around[np.isfinite(around)]])
    if 1e-12 * abs(lowest) < first - lowest < heights[0] / 3:  # one for a zoom to the step
        heights = np.r_[first - lowest, heights]
    linear = objective.constraints.linearize(centre)
    hessian = derivatives(objective, found.terms, step.after.point, linear)[1]
    radii = 1e-2 * min(length(move_of(step)) or reach, reach / 10), 1.5 * reach
    return level_curves(function, [*(lowest + heights)], centre, hessian, radii, name)
