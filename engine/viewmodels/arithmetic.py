"""This module works a step out row by row, from the problem's sums and the solver's update."""

import re
from collections.abc import Mapping

import numpy as np

from engine.common.formatting import denoised, superscript, typeset
from engine.core.anatomy import FormulaTerm
from engine.core.solver import Rule
from engine.core.worksheet import Line, Worksheet
from engine.running.run import Run
from engine.running.stepper import X
from engine.viewmodels.iterates import SMOOTH_PART
from engine.viewmodels.landscape.step_explanation import explain_step

STEP_SIZES = {r"\alpha": "α", r"\alpha_k": "αₖ"}
GRADIENT_STEP = re.compile(r"-\\;(\\alpha|\\alpha_k)\\,\\nabla ([fg])(_B)?\([^/]*\)")
MAX_LISTED = 4
"""A caption quotes the parameters if there are no more than this."""


@np.errstate(all="ignore")
def step_arithmetic(run: Run, step: int, with_update: bool = True) -> Worksheet:
    """Return the arithmetic of the gradient that a step uses, and of its update.

    That is a minibatch's gradient for SGD, and the look-ahead point's for Nesterov's method. The
    last iterate has no update.
    """
    problem, rule, has_next = run.problem, run.method, step < run.trace.last
    x, batch, place = run.trace.row(step)[X:].copy(), None, _iterate(run, step)
    if has_next and isinstance(rule, Rule):
        before, after = run.trace.states(step)
        gradient, settings, rows = after.parts
        batch = rows if rule.batches else None
        if rule.ahead:
            x = rule.ahead.result(x, gradient, before.memory, settings, step)
            place = f"the look-ahead point from {place}"
    sheet = problem.row_arithmetic(x, batch)
    if len(beta := problem.parameters(x)) <= MAX_LISTED:
        shown = denoised(beta, np.abs(problem.parameters(problem.term_sizes(x, np.abs(x))[0])))
        place += f" = ({', '.join(typeset(each, 6) for each in shown.tolist())})"
    rows_used = "" if batch is None else f", with f the loss of a minibatch of {len(batch):,}"
    notes = [f"At {place} in {problem.solver_units}{rows_used}", sheet.caption]
    notes += [SMOOTH_PART] * (not problem.objective.is_smooth)
    update = _update(run, step) if has_next and with_update else []
    blanks = [None] * (len(sheet.headings) - len(x))
    update = [line._replace(values=[*blanks, *line.values]) for line in update]
    return sheet._replace(summary=[*sheet.summary, *update], caption=".  ".join(notes))


def _update(run: Run, step: int) -> list[Line]:
    explanation = explain_step(run, step)
    result, origin, parts, numbers, *_ = explanation.formula
    labels = [_iterate(run, step), _iterate(run, step + 1)]
    if run.solver.shapes:  # a simplex moves its worst vertex, and not the iterate
        labels = ["worst vertex", "new vertex"]
    return [
        Line(labels[0], origin.value.tolist(), is_result=True),
        *(Line(_part_label(part, numbers), part.value.tolist()) for part in parts),
        Line(f"= {labels[1]}", result.value.tolist(), is_result=True),
    ]


def _part_label(part: FormulaTerm, numbers: Mapping[str, float]) -> str:
    """Return what a part of the move is called or, for a multiple of the gradient, what it is."""
    if match := GRADIENT_STEP.fullmatch(part.latex):
        size = STEP_SIZES[match[1]]
        if size in numbers:
            return f"−{size}∇{match[2]}, with {size} = {typeset(numbers[size], 6)}"
    return f"+ {part.label}"


def _iterate(run: Run, step: int) -> str:
    """Return an iterate's symbol, such as β⁽³⁾."""
    return f"{run.problem.symbols[0][0]}⁽{superscript(step)}⁾"
