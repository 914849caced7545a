"""This module sets a step's formula in the problem's notation, with its numbers beneath it."""

import re
from collections.abc import Sequence

import numpy as np

from engine.common.formatting import ROUNDING, denoised, digits_to_distinguish, typeset
from engine.core.anatomy import FormulaTerm, UpdateFormula
from engine.core.problem import Problem
from engine.core.step_words import GRADIENT
from engine.core.worksheet import Heading, Line, Worksheet
from engine.viewmodels.iterates import name_beside
from engine.viewmodels.rounding import TermSizes

MAX_LABEL = 22
LETTER_F = re.compile(r"(?<![a-zA-Z\\])f(?![a-zA-Z])")
ON_A_CURVE = {
    f"H^{{-1}}{GRADIENT}": rf"{GRADIENT}/\nabla^2 f(\point^{{(k)}})",
    r"\nabla^2 f": " f''",
    r"\nabla f": " f'",
    r"\nabla g": " g'",
    "'^": "'{}^",
    "'_": "'{}_",
    r"\point": " x",
}
"""What a function of one variable writes in place of vectors and matrices, in this order."""


def in_notation(formula: UpdateFormula, problem: Problem) -> UpdateFormula:
    """Return a formula with the problem's own letter for the point, and with primes on a curve.

    A maximized f is written −f, as that is what the solver minimizes.
    """
    where, numbers = formula.where, formula.numbers
    changes = {r"\point": f" {problem.vocabulary.point}"}
    if problem.objective.size == 1 and problem.vocabulary.is_symbolic:
        changes, where = ON_A_CURVE, "" if where.startswith("H=") else where
        numbers = {symbol.replace("‖∇f‖", "|f′|"): each for symbol, each in numbers.items()}

    def lettered(latex: str) -> str:
        for old, new in changes.items():
            latex = latex.replace(old, new)
        return LETTER_F.sub("({-}f)", latex) if problem.vocabulary.sign < 0 else latex

    def shown(term: FormulaTerm, latex: str = "") -> FormulaTerm:
        return term._replace(latex=lettered(latex or term.latex))

    return UpdateFormula(
        shown(formula.result),
        shown(formula.origin, rf"=\;{formula.origin.latex}"),
        tuple(shown(part, rf"{part.latex[0]}\;{part.latex[1:]}") for part in formula.parts),
        numbers,
        lettered(where),
        tuple(map(shown, formula.inputs)),
    )


def without_noise(formula: UpdateFormula, before: TermSizes, after: TermSizes) -> UpdateFormula:
    """Return a formula with 0 wherever one of its numbers is only rounding noise."""

    def clean(term: FormulaTerm, sizes: object) -> FormulaTerm:
        return term._replace(value=denoised(term.value, sizes))

    def clean_input(term: FormulaTerm) -> FormulaTerm:
        power = term.gradient_power or term.latex == GRADIENT
        return clean(term, (ROUNDING * before.gradient) ** power / ROUNDING) if power else term

    numbers = dict(formula.numbers)
    if "‖∇f‖" in numbers:
        numbers["‖∇f‖"] = denoised(numbers["‖∇f‖"], float(np.min(before.gradient)))
    return formula._replace(
        result=clean(formula.result, after.x),
        origin=clean(formula.origin, before.x),
        parts=tuple(clean(part, after.x) for part in formula.parts),
        numbers=numbers,
        inputs=tuple(map(clean_input, formula.inputs)),
    )


def formula_sheet(
    formula: UpdateFormula, problem: Problem, first: Sequence[int], is_whole: bool
) -> Worksheet:
    """Return a column for each term, and a line for each free parameter, beginning with `first`.

    Until the step is whole, only the iterate that it starts from has numbers.
    """
    result, origin, parts, _, _, inputs = formula
    pairs = zip(origin.value.tolist(), result.value.tolist(), strict=True)
    digits = max(6, *(digits_to_distinguish(*pair, 10) for pair in pairs))
    headings = [
        Heading("after the step", latex=result.latex, digits=digits),
        Heading("before the step", latex=origin.latex, digits=digits),
        *(Heading(part.label, latex=part.latex, tone=part.tone, is_signed=True) for part in parts),
        *(Heading(term.label, latex=term.latex, begins_group=term is inputs[0]) for term in inputs),
    ]
    table = np.column_stack([term.value for term in formula.terms]).tolist()
    lines = []
    for j in dict.fromkeys([*first, *range(len(table))]):
        label = f"{problem.symbols[j]} {name_beside(problem, int(problem.free[j]))}".strip()
        label = label if len(label) <= MAX_LABEL else f"{label[:11]}…{label[12 - MAX_LABEL :]}"
        lines.append(Line(label, table[j] if is_whole else [None, table[j][1]]))
    corner = problem.solver_units.removeprefix("the ").replace("ed units", "ed")
    return Worksheet(corner, headings, lines, caption=problem.solver_units)


def without_names(sheet: Worksheet) -> Worksheet:
    """Return a narrower worksheet, in which each parameter has its symbol alone."""
    return sheet._replace(
        lines=[line._replace(label=line.label.split()[0]) for line in sheet.lines]
    )


def scalars(formula: UpdateFormula) -> list[str]:
    """Return a step's scalars, each such as "α = 0.5"."""
    return [f"{symbol} = {typeset(value, 6)}" for symbol, value in formula.numbers.items()]
