"""The explanation of a Newton step: the quadratic model, its minimum, and the line search."""

from collections.abc import Callable

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import denoised, typeset
from engine.core.anatomy import (
    Anatomy,
    Ellipse,
    FormulaTerm,
    InsetCurve,
    Marker,
    Parabola,
    Phase,
    Section,
    UpdateFormula,
    Weights,
)
from engine.core.curvature import Curvature
from engine.core.objective import Point
from engine.core.solver import Step
from engine.core.step_words import GRADIENT, is_lost_in_rounding
from engine.core.vectors import length
from engine.solvers.explanations.line_search import search_phases

LEVELS = (1.0, 0.5, 0.15)
"""The model's contours, as shares of its height at the iterate above its minimum."""
HESSIAN = r"H=\nabla^2 f(\point^{(k)})"
MATCHES = "A quadratic model matches the loss’s slope and curvature here."


def explain_newton(expected: bool) -> Callable[[Step], Anatomy]:
    """Return the explainer for Newton's method, or for Fisher scoring if `expected`."""

    def explain(step: Step) -> Anatomy:
        point, search = step.before.point, step.after.parts
        curvature = step.objective.curvature(point.x, expected)
        matrix, where = ("I", r"I=\mathbb{E}\,\nabla^2 f") if expected else ("H", HESSIAN)
        opening = MATCHES
        if curvature.is_indefinite:
            matrix, where = r"\tilde{H}", r"\tilde{H}:\nabla^2 f\text{, made positive definite}"
            opening = "The Taylor quadratic here has no minimum, so the Hessian is modified."
        part = FormulaTerm(rf"-\alpha\,{matrix}^{{-1}}{GRADIENT}", search.move, "own", "step")
        formula = step.formula(part, where=where, α=search.taken.t)
        return _towards_the_minimum(step, formula, curvature, opening, expected)

    return explain


def explain_pure_newton(step: Step) -> Anatomy:
    point, search = step.before.point, step.after.parts
    curvature = step.objective.curvature(point.x)
    part = FormulaTerm(rf"-H^{{-1}}{GRADIENT}", search.move, "own", "step")
    formula = step.formula(part, where=HESSIAN)
    if not curvature.is_indefinite:
        return _towards_the_minimum(step, formula, curvature, MATCHES, expected=False)
    sign = _definiteness(curvature)
    kind = "saddle" if sign == "indefinite" else "maximum"
    target = Marker(point.x + search.direction, f"model’s {kind}", "other")
    lead = f"The Hessian is {sign}, so the step heads for the model’s {kind}"
    phases = [
        Phase(MATCHES, ()),
        Phase(f"The model’s gradient vanishes at its {kind}.", (target,)),
        *search_phases(step, search, formula, (target,), lead),
    ]
    return _with_parabola(step, formula, phases)


def _towards_the_minimum(
    step: Step, formula: UpdateFormula, curvature: Curvature, opening: str, expected: bool
) -> Anatomy:
    point, search = step.before.point, step.after.parts
    contours = model_contours(point, curvature, search.direction)
    # On a quadratic, the landscape already names this point as the minimum.
    is_exact = length(step.after.point.gradient) <= 1e-9 * length(point.gradient)
    lowest = Marker(point.x + search.direction, "" if is_exact else "model’s minimum", "other")
    predicted = float(denoised(-search.start.slope / 2, abs(point.loss)))
    lead = _describe_defect(curvature) or _describe_reduction(step, predicted)
    phases = [
        Phase(opening, contours),
        Phase(f"The model predicts a fall of {typeset(predicted, 3)}.", (*contours, lowest)),
        *search_phases(step, search, formula, (*contours, lowest), lead),
    ]
    weights = step.objective.row_weights(point.x, expected)
    rows = None if weights is None else Weights(weights)
    return _with_parabola(step, formula, [phase._replace(rows=rows) for phase in phases])


def _with_parabola(step: Step, formula: UpdateFormula, phases: list[Phase]) -> Anatomy:
    """Return the anatomy, with the model on each graph. It is level at the full step."""
    search = step.after.parts
    loss, slope = search.start.point.loss, search.start.slope
    drawn = (each._replace(inset=with_model(each.inset, loss, slope, -slope)) for each in phases)
    return Anatomy(formula, tuple(drawn), model=Parabola(search.direction, slope, -slope))


def model_contours(point: Point, curvature: Curvature, newton: Floats) -> tuple[Ellipse, ...]:
    """Return contours of the quadratic model, the outermost through the iterate."""
    shape_matrix = -float(point.gradient @ newton) * curvature.pseudo_inverse
    names = (f"{'modified' if curvature.is_indefinite else 'quadratic'} model", "", "")
    return tuple(
        Ellipse(point.x + newton, level * shape_matrix, name, "other")
        for level, name in zip(LEVELS, names, strict=True)
    )


def with_model(graph: object, loss: float, slope: float, curvature: float) -> Section | None:
    """Add the model's parabola to a graph of the loss along a line."""
    if not isinstance(graph, Section):
        return None
    t = graph.curves[0].points[:, 0]
    parabola = InsetCurve(np.c_[t, loss + t * (slope + t * curvature / 2)], "model", "other")
    return graph._replace(curves=(*graph.curves, parabola))


def _definiteness(curvature: Curvature) -> str:
    """Name the kind of a Hessian that has a negative eigenvalue."""
    if curvature.values.max() > curvature.zero_tolerance:
        return "indefinite"
    return "negative semidefinite" if curvature.flat.any() else "negative definite"


def _describe_defect(curvature: Curvature) -> str:
    if curvature.is_indefinite:
        kind = _definiteness(curvature)
        return f"The Hessian is {kind} here, so its negative curvature is counted as positive"
    if curvature.flat.any():
        return "The Hessian is singular here, so the model is flat in some direction"
    return ""


def _describe_reduction(step: Step, predicted: float) -> str:
    actual = step.before.point.loss - step.after.point.loss
    if step.after.parts.taken.t != 1 or not actual > 0 or is_lost_in_rounding(step):
        return "The step heads for the quadratic model’s minimum"
    return f"The model predicts a fall of {typeset(predicted, 3)} and gets {typeset(actual, 3)}"
