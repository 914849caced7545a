"""The explanation of an active-set step: the working set, and what joins or leaves it."""

from collections.abc import Sequence

import numpy as np

from engine.common.formatting import denoised, typeset
from engine.core.anatomy import Anatomy, Bars, Curve, FormulaTerm, Marker, Phase, Polyline, Shape
from engine.core.solver import Step
from engine.core.step_words import gradient_input
from engine.core.vectors import length
from engine.solvers.constrained.explanations.common import (
    constraint_bars,
    descent_arrow,
    move_of,
    name_of,
    names_of,
    or_restoring,
    straight_line,
)


@or_restoring
def explain(step: Step) -> Anatomy:
    working = step.after.parts.before
    held = f"holds {names_of(step, working)} with equality" if working else "is empty"
    opening = Phase(f"The working set {held}.", _lines(step, working))
    return _move(step, opening) if step.after.parts.dropped is None else _drop(step, opening)


def _move(step: Step, opening: Phase) -> Anatomy:
    (x, _, gradient), change = step.before.point, step.after.parts
    along = " along the working set" * bool(change.before)
    formula = step.formula(
        FormulaTerm(r"+t\,d", move_of(step), "own", "step"),
        where=r"d:\text{ a way down}" if change.is_ray else r"d:\text{ to the lowest point}",
        t=change.t,
    )
    direction = FormulaTerm("d", change.move, label=f"the direction{along}")
    formula = formula._replace(inputs=(gradient_input(gradient), direction))
    aim: tuple[Shape, ...] = ()
    if change.is_ray:
        heading = f"The loss falls in a straight line{along}"
    else:
        heading = f"It heads for the lowest point{along}"
        aim = Polyline(np.array([x, x + change.move])), Marker(x + change.move, "aim", "other")
    bars = None
    if change.added is not None:
        when = f"at t = {typeset(change.t, 3)}" if change.t else "at once"
        result = f", but {name_of(step, change.added)} blocks the way {when}, and joins the set."
    elif change.is_ray:
        result = ", and no constraint is in the way."
    else:
        bars, aim, result = _multipliers(step), (), ", and gets there."
        is_free = step.objective.constraints.is_equality[[*change.before]]
        if ((np.asarray(_estimates(step)) >= 0) | is_free).all():
            result += " No inequality has a negative multiplier, so it is optimal."
    phases = (
        opening,
        Phase(f"{heading}.", (*opening.shapes, *(aim or formula.arrows))),
        Phase(heading + result, (*_lines(step, step.after.memory), *aim, *formula.arrows), bars),
    )
    return Anatomy(formula, phases, "move" if change.added is None else "add")


def _drop(step: Step, opening: Phase) -> Anatomy:
    change, bars = step.after.parts, _multipliers(step)
    formula = step.formula(
        FormulaTerm("+0", move_of(step), "own"),
        where=r"\nabla f+\Sigma\,\lambda_i\nabla c_i=0\text{ over the working set}",
    )._replace(inputs=(gradient_input(step.before.point.gradient),))
    name, downhill = name_of(step, change.dropped), descent_arrow(step, step.objective.reach / 8)
    value = typeset(_estimates(step)[change.before.index(change.dropped)], 3)
    leaving = (
        each._replace(label="dropped", tone="quiet") for each in _lines(step, [change.dropped])
    )
    phases = (
        opening,
        Phase(
            "No move along the working set lowers the loss, so its multipliers are worked out.",
            (*opening.shapes, downhill),
            bars,
        ),
        Phase(
            f"The multiplier of {name} is {value}: the loss falls on moving inside it. "
            "So it leaves the working set.",
            (*_lines(step, step.after.memory), *leaving, downhill, *formula.arrows),
            bars,
        ),
    )
    return Anatomy(formula, phases, "drop")


def _estimates(step: Step) -> list[float]:
    """Return the multipliers of the step's working set, where the step ends."""
    (x, _, gradient), working = step.after.point, [*step.after.parts.before]
    normals = step.objective.constraints.linearize(x).jacobian[working]
    sizes = length(gradient) / np.linalg.norm(normals, axis=1)
    return [*denoised(np.linalg.lstsq(normals.T, -gradient)[0], 1e3 * sizes)]


def _multipliers(step: Step) -> Bars | None:
    values = np.array(_estimates(step))
    return constraint_bars(step, "multipliers", values, indices=step.after.parts.before)


def _lines(step: Step, working: Sequence[int]) -> tuple[Curve, ...]:
    x = step.after.point.x
    values, normals, _ = step.objective.constraints.linearize(x)
    return tuple(
        line._replace(dashed=False)
        for i in working
        for line in straight_line(step, x, values[i], normals[i], "working set" * (i == working[0]))
    )
