"""The explanation of an SQP step: the linearized constraints, the model and the merit function."""

import math

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import pluralize
from engine.common.formatting import typeset
from engine.core.anatomy import (
    Anatomy,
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
from engine.solvers.constrained.explanations.common import (
    constraint_bars,
    move_of,
    names_of,
    or_restoring,
    straight_line,
)
from engine.solvers.constrained.explanations.level_curves import level_curves

MAX_LINES = 4
MERIT = r"\text{merit}=f+\Sigma\,w_i\cdot\text{violation}_i"


@or_restoring
def explain(step: Step) -> Anatomy:
    x, parts = step.before.point.x, step.after.parts
    (d, multipliers), t = parts.solution, float(parts.t)
    terms = [FormulaTerm(r"+t\,d", move_of(step), "own", "step")]
    if parts.correction is not None:
        terms = [
            terms[0]._replace(value=d),
            FormulaTerm("+e", parts.correction, "ink", "correction"),
        ]
    formula = step.formula(*terms, where=MERIT, t=t)
    formula = formula._replace(inputs=(FormulaTerm("d", d, label="the subproblem’s solution"),))
    constraints = step.objective.constraints
    is_exact = constraints.is_linear | constraints.is_kept_whole
    lines = () if is_exact.all() else _linearized(step)
    backdrop = (*lines, *_model_contours(step))
    aim = Polyline(np.array([x, x + d])), Marker(x + d, "model’s minimum", "other")
    if is_exact.all():
        opening = "The subproblem keeps these constraints exactly as they are."
    else:
        opening = "Each constraint is replaced by its linearization at the iterate."
    if parts.is_softened:
        lead = "The linearized constraints can’t be followed, so the subproblem softens them."
    elif held := np.flatnonzero(multipliers).tolist():
        linearized = "" if is_exact[held].all() else ", linearized"
        lead = f"The quadratic model’s minimum is held back by {names_of(step, held)}{linearized}."
    else:
        lead = "No constraint holds back the quadratic model’s minimum."
    phases = (
        Phase(opening, lines),
        Phase(lead, (*backdrop, *aim), constraint_bars(step, "multipliers", multipliers)),
        Phase(
            f"{lead} {_describe_search(t, parts.correction is not None)}",
            (*backdrop, *aim * (t != 1), *formula.arrows),
            _merit_graph(step),
        ),
    )
    return Anatomy(formula, phases)


def _describe_search(t: float, is_corrected: bool) -> str:
    if is_corrected:
        return "The merit function accepts the step after a second-order correction."
    if t == 1:
        return "The merit function accepts the whole step."
    if t == 0:
        return "The merit function accepts no share of the step."
    halvings = pluralize(round(-math.log2(t)), "halving")
    return f"The merit function accepts t = {typeset(t, 3)}, after {halvings}."


def _linearized(step: Step) -> tuple[Curve, ...]:
    """Return the lines that stand for the curved constraints nearest to the model's minimum."""
    linear, d = step.after.parts.linear, step.after.parts.solution.move
    values, target = linear.values + linear.jacobian @ d, step.before.point.x + d
    order = np.argsort(np.abs(values) / np.linalg.norm(linear.jacobian, axis=1))
    curved = order[~step.objective.constraints.is_linear[order]][:MAX_LINES].tolist()
    return tuple(
        line
        for i in curved
        for line in straight_line(
            step, target, values[i], linear.jacobian[i], "linearized" * (i == curved[0]), "ink"
        )
    )


def _model_contours(step: Step) -> tuple[Curve, ...]:
    """Return the model's contours through the iterate and through the subproblem's solution."""
    (x, _, gradient), parts, reach = step.before.point, step.after.parts, step.objective.reach
    if len(x) != 2:
        return ()

    def model(points: Floats) -> Floats:
        moves = points - x
        return np.asarray(moves @ gradient + ((moves @ parts.model) * moves).sum(axis=1) / 2)

    target, size = x + parts.solution.move, length(parts.solution.move)
    levels = [0.0, *model(target[None]).tolist() * bool(parts.solution.multipliers.any())]
    radii = 1e-2 * min(size, reach), 1.5 * reach
    return level_curves(model, levels, target, parts.model, radii, "quadratic model")


def _merit_graph(step: Step) -> Section | None:
    """Return the merit function along d, with each trial. A corrected step leaves this line."""
    x, parts, constraints = step.before.point.x, step.after.parts, step.objective.constraints
    if not (parts.t and parts.solution.move.any()):
        return None
    d, tried = parts.solution.move, tuple(t for t in parts.t * 2.0 ** np.arange(4) if t <= 1)
    graph = section(step.objective, x, d, 0, 1.3 * tried[-1], "t", tried)
    t, losses = graph.curves[0].points.T
    violations = constraints.excess(constraints.at_each(x + np.outer(t, d)))
    points = np.c_[t, losses + violations @ parts.weights]
    spots = [Marker(points[0], "")]
    for each in tried:
        place, is_taken = points[t == each][0], each == parts.t and parts.correction is None
        spots.append(Marker(place, "step", "own") if is_taken else Marker(place, "", refused=True))
    beside = graph.curves * bool((violations @ parts.weights).any())
    return Section("t", (InsetCurve(points, "merit", "other"), *beside), tuple(spots))
