"""A typed formula is checked here, and compiled with its derivatives into a program."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.common.values import LARGEST
from engine.formulas.ambiguities import AmbiguousFormula, refuse_ambiguities
from engine.formulas.parser import read_expression
from engine.formulas.tape import Program
from engine.formulas.terms import absolute_variable, total, varying_terms
from engine.formulas.tokens import FormulaError, tokens_of

MOST_LETTERS = 8


class Formula(NamedTuple):
    """A Formula is a valid formula, typeset, with its variables and its other letters."""

    latex: str
    python: str
    """An exported script holds this code. Talweg never runs it."""
    variables: tuple[str, ...]
    """The variables are x, or x and y."""
    letters: tuple[str, ...]
    """The other names, whose values the user chooses."""


@lru_cache(maxsize=64)
def parse(text: str) -> Formula:
    """Return the checked form of a typed formula.

    Parameters
    ----------
    text : str
        A function of x, or of x and y. Any other letter is a parameter.

    Raises
    ------
    FormulaError
        If the text is malformed, or could be read in two ways.

    Examples
    --------
    >>> parse("a x^2 + y").letters
    ('a',)
    """
    tape, whole = read_expression(text)
    refuse_ambiguities(text, list(tokens_of(text)))
    names = [node for node in tape.nodes if isinstance(node, str)]
    letters = tuple(name for name in names if name not in ("x", "y"))
    if len(letters) == len(names):
        raise FormulaError("A formula needs x, or x and y, as in x^2 + 3y^2.", 0, len(text))
    if len(letters) > MOST_LETTERS:
        raise FormulaError(
            f"A formula can have {MOST_LETTERS} letters besides x and y.", 0, len(text)
        )
    return Formula(whole.latex, whole.python, ("x", "y") if "y" in names else ("x",), letters)


@lru_cache(maxsize=32)
def compiled(
    text: str, variables: tuple[str, ...], has_constant: bool = True, lasso: tuple[str, ...] = ()
) -> Program:
    """Return a program for the value, the gradient, and the Hessian's lower triangle by rows.

    The derivatives leave out the terms c·|x| of the variables in `lasso`.
    """
    tape, whole = read_expression(text)
    value = smooth = whole.place
    if lasso or not has_constant:
        terms = varying_terms(tape, value, variables)
        smooth = total(tape, [each for each in terms if absolute_variable(tape, each) not in lasso])
        value = value if has_constant else total(tape, terms)
    gradient = [tape.derivative(smooth, name) for name in variables]
    hessian = [
        tape.derivative(slope, name)
        for row, slope in enumerate(gradient)
        for name in variables[: row + 1]
    ]
    return tape.program(variables, [value, *gradient, *hessian])


def lasso_weights(text: str, variables: tuple[str, ...], values: dict[str, float]) -> list[float]:
    """Return, for each variable x, the c of the formula's terms c·|x|."""
    tape, whole = read_expression(text)
    weights = dict.fromkeys(variables, 0.0)
    for term in varying_terms(tape, whole.place, variables):
        if name := absolute_variable(tape, term):
            weights[name] += tape.value(term.factor, values)
    return [*weights.values()]


def is_differentiable_at(text: str, values: dict[str, float]) -> bool:
    """Return whether a formula and its gradient are finite, given a value for every name."""
    tape, whole = read_expression(text)
    slopes = [tape.derivative(whole.place, name) for name in parse(text).variables]
    with np.errstate(all="ignore"):
        return all(abs(tape.value(place, values)) < LARGEST for place in (whole.place, *slopes))


def disambiguated(text: str) -> str:
    """Return a formula unchanged, or if it is ambiguous, as the grammar alone would read it."""
    try:
        parse(text)
    except AmbiguousFormula:
        python = read_expression(text)[
            1
        ].python  # which spells out every product and every argument
        return re.sub(r"np\.|imum(?=\()|_", "", python).replace("E**", "(E)**")
    except FormulaError:
        pass
    return text
