"""The explanations of projected gradient descent, and of the Frank-Wolfe method."""

import numpy as np

from engine.common.formatting import denoised, typeset
from engine.core.anatomy import Anatomy, FormulaTerm, InsetCurve, Marker, Phase, Polyline, Shape
from engine.core.constraints import EPSILON, rounding_of
from engine.core.sections import section
from engine.core.solver import Step
from engine.core.step_words import GRADIENT, gradient_input
from engine.core.vectors import length
from engine.solvers.constrained.explanations.common import (
    descent_arrow,
    move_of,
    names_of,
    or_restoring,
    straight_line,
)

ACCURACY = 1e-7
"""The linear subproblem is solved to this share of the way to its solution."""


@or_restoring
def explain_projection(step: Step) -> Anatomy:
    (x, _, gradient), (alpha, u) = step.before.point, step.after.parts
    constraints, back = step.objective.constraints, step.after.point.x - u
    formula = step.formula(
        FormulaTerm(rf"-\alpha\,{GRADIENT}", u - x, "ink", "gradient step"),
        FormulaTerm("+(P(u)-u)", back, "own", "projection"),
        where=rf"u=\point^{{(k)}}-\alpha\,{GRADIENT}",
        α=alpha,
    )._replace(inputs=(gradient_input(gradient),))
    descent, lead = formula.arrows[0], "The gradient step"
    if alpha < step.settings.step_size:
        lead += f", with α cut to {typeset(alpha, 3)},"
    if constraints.is_feasible(u):
        sentence = f"{lead} ends at a feasible point, so the projection leaves it there."
        return Anatomy(formula, (Phase(sentence, formula.arrows),), "inside")
    linear, outside = constraints.linearize(u), Marker(u, "u")
    broken = np.flatnonzero(~(linear.excess(linear.values) <= rounding_of(linear, u))).tolist()
    phases = (
        Phase(f"{lead} leads to u, which breaks {names_of(step, broken)}.", (descent, outside)),
        Phase(
            f"{lead} leads outside, to u. The nearest feasible point, P(u), is "
            f"{typeset(length(back), 3)} away.",
            (outside, *formula.arrows),
        ),
    )
    return Anatomy(formula, phases, "project")


@or_restoring
def explain_frank_wolfe(step: Step) -> Anatomy:
    (x, loss, gradient), (s, gap, gamma) = step.before.point, step.after.parts
    formula = step.formula(
        FormulaTerm(r"+\gamma\,(s-\point^{(k)})", move_of(step), "own", "step"),
        where=rf"\text{{gap}}={GRADIENT}^\top(\point^{{(k)}}-s)",
        γ=gamma,
        gap=gap,
    )
    shown = denoised(s, ACCURACY / EPSILON * length(s - x) / 16)
    corner = FormulaTerm("s", shown, label="the linear subproblem’s solution")
    formula = formula._replace(inputs=(gradient_input(gradient), corner))
    downhill, name = descent_arrow(step, 0.3 * length(s - x)), _name_of_solution(step)
    touching = straight_line(step, s, 0.0, gradient, "linear model’s lowest level")
    backdrop: tuple[Shape, ...] = (*touching, Polyline(np.array([x, s])), Marker(s, "s", "other"))

    graph = section(step.objective, x, s - x, 0, 1, "γ", (gamma,))
    model = InsetCurve(np.array([[0, loss], [1, loss - gap]]), "linear model", "other")
    fall = InsetCurve(np.array([[1, loss], [1, loss - gap]]), "gap", "quiet", dashed=True)
    graph = graph._replace(curves=(*graph.curves, model, fall), lowest=loss - gap)
    taken = Marker(np.array([gamma, step.after.point.loss]), "step", "own")

    promise = f"The gap is {typeset(gap, 3)}"
    if step.objective.is_convex:
        promise += ", so the loss here is within that of optimal"
    rule = "the schedule" if step.settings.step_rule == "diminishing" else "a search"
    phases = (
        Phase("The loss is replaced by its linear model at the iterate.", (downhill,)),
        Phase(f"That is lowest at the {name} s. {promise}.", (downhill, *backdrop), graph),
        Phase(
            f"It heads for the {name} s, and {rule} gives γ = {typeset(gamma, 3)}. {promise}.",
            (*backdrop, *formula.arrows),
            graph._replace(spots=(taken,)),
        ),
    )
    return Anatomy(formula, phases)


def _name_of_solution(step: Step) -> str:
    s, constraints = step.after.parts.place, step.objective.constraints
    linear = constraints.linearize(s)
    margins = np.linalg.norm(linear.jacobian, axis=1) * ACCURACY * length(s - step.before.point.x)
    normals = linear.jacobian[constraints.is_linear & (linear.values >= -margins)]
    is_vertex = len(normals) and np.linalg.matrix_rank(normals) == len(s)
    return "vertex" if is_vertex else "feasible point"
