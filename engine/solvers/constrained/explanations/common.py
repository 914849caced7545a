"""What the explanations of the constrained methods share, such as finding a feasible start."""

from collections.abc import Callable, Sequence
from functools import wraps

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import SUBSCRIPTS, denoised, typeset
from engine.core.anatomy import Anatomy, Arrow, Bars, Curve, FormulaTerm, Phase, Tone
from engine.core.constraints import Restoration
from engine.core.solver import Step
from engine.core.vectors import length

Explainer = Callable[[Step], Anatomy]

MAX_NAMED, MAX_BARS = 3, 8
MAX_NAME = 24


def or_restoring(explain: Explainer) -> Explainer:
    """Extend an explainer to the steps that only seek a feasible point, and to those that stay."""

    @wraps(explain)
    def explain_any(step: Step) -> Anatomy:
        if isinstance(step.after.parts, Restoration):
            return _restoration(step)
        if step.after.parts is None and move_of(step).any():
            formula = step.formula(FormulaTerm("+d", move_of(step), "own", "step"))
            sentence = "This step only minimizes over the parameters that are unconfined."
            return Anatomy(formula, (Phase(sentence, formula.arrows),), "settle")
        if step.after.parts is None:
            formula = step.formula(FormulaTerm("+0", move_of(step), "own"))
            return Anatomy(formula, (Phase("It finds no better point, and stays.", ()),), "stay")
        return explain(step)

    return explain_any


def _restoration(step: Step) -> Anatomy:
    constraints, x, after = step.objective.constraints, step.before.point.x, step.after.point.x
    part = FormulaTerm("+r", move_of(step), "own", "towards feasibility")
    formula = step.formula(part, where=r"r:\text{ a move that heeds only the constraints}")
    values, here = constraints.values(x), "The iterate" if step.k else "The start"
    worst = int(np.where(constraints.is_equality, np.abs(values), values).argmax())
    if constraints.is_feasible(x):
        first = f"{here} is on a boundary, but this method must be strictly inside."
    else:
        first = f"{here} breaks {name_of(step, worst)} by {typeset(abs(values[worst]), 3)}."
    goal = "a point strictly inside" if step.after.parts.is_strict else "a feasible point"
    if not part.value.any():
        last = f"It looks for {goal}, but finds none, and stays."
    elif constraints.is_feasible(after):
        last = f"This step only finds {goal}, with no regard for the loss."
    else:
        left = typeset(constraints.violation(after), 3)
        last = f"This step ignores the loss, and only cuts the violation to {left}."
    return Anatomy(formula, (Phase(first, ()), Phase(last, formula.arrows)), "restore")


def move_of(step: Step) -> Floats:
    return step.after.point.x - step.before.point.x


def name_of(step: Step, i: int) -> str:
    """Return a constraint's label, or its number if the label is too long for a sentence."""
    label = step.objective.constraints.labels[i]
    return label if len(label) <= MAX_NAME else f"constraint {i + 1}"


def names_of(step: Step, indices: Sequence[int]) -> str:
    """Return a few constraints by name, or the count of many."""
    if len(indices) > MAX_NAMED:
        return f"{len(indices)} constraints"
    *others, last = (name_of(step, i) for i in indices)
    return f"{', '.join(others)} and {last}" if others else last


def constraint_bars(
    step: Step,
    title: str,
    values: Floats,
    before: Floats | None = None,
    indices: Sequence[int] | None = None,
) -> Bars | None:
    """Return a bar for each constraint, or for each of `indices`. Of many, the largest are kept."""
    sizes = np.abs(values) + (0 if before is None else np.abs(before))
    if not (sizes.any() and np.isfinite(sizes).all()):
        return None
    kept = np.sort(np.argsort(-sizes, kind="stable")[:MAX_BARS])
    kept = kept[sizes[kept] > 0] if indices is None else kept
    chosen = [i if indices is None else indices[i] for i in kept.tolist()]
    names = tuple(name_of(step, i) for i in chosen)
    symbols = tuple(f"c{i + 1}".translate(SUBSCRIPTS) for i in chosen)
    title += f" (the {MAX_BARS} largest)" * bool(np.count_nonzero(sizes) > MAX_BARS)
    shown = denoised(values[kept], sizes.max())
    return Bars(title, shown, None if before is None else before[kept], names, symbols)


def straight_line(
    step: Step, near: Floats, value: float, normal: Floats, label: str, tone: Tone = "other"
) -> tuple[Curve, ...]:
    """Return the line value + normalᵀ(x − near) = 0, if there are two parameters."""
    size = length(normal)
    if len(near) != 2 or not 0 < size < np.inf:
        return ()
    unit = normal / size
    along = np.linspace(-0.4, 0.4, 33) * step.objective.reach
    places = near - value / size * unit + np.outer(along, (-unit[1], unit[0]))
    return (Curve(places, label, tone, dashed=True),)


def descent_arrow(step: Step, reach: float) -> Arrow:
    """Return an arrow of a given length against the gradient, whose own length has other units."""
    x, _, gradient = step.before.point
    return Arrow(x, x - gradient * (reach / (length(gradient) or 1)), "downhill", "ink")
