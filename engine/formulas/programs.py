"""These functions compile a formula, with its derivatives, into a program for the machine."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from engine.formulas import machine as m
from engine.formulas.grammar import Formula
from engine.formulas.tape import Node, Program, Tape
from engine.formulas.terms import Summand, absolute_variable, total, varying_terms


class Expression(NamedTuple):
    """An Expression is a place among some nodes. Equal ones share their programs."""

    nodes: tuple[Node, ...]
    place: int

    @staticmethod
    def of(formula: Formula, is_negated: bool = False) -> "Expression":
        """Return a formula's objective, or its negative, without the constraints' nodes."""
        tape = Tape(formula.nodes[: formula.place + 1])
        place = tape.apply(m.NEGATE, formula.place) if is_negated else formula.place
        return Expression(tuple(tape.nodes), place)


@lru_cache(maxsize=32)
def compiled(
    expression: Expression,
    variables: tuple[str, ...],
    has_constant: bool = True,
    lasso: tuple[str, ...] = (),
) -> Program:
    """Return a program for the value, the gradient, and the Hessian's lower triangle by rows.

    The derivatives leave out the terms c·|x| of the variables in `lasso`.
    """
    tape = Tape(expression.nodes)
    value = smooth = expression.place
    if lasso or not has_constant:
        terms = varying_terms(tape, value, variables)
        smooth = total(tape, [each for each in terms if absolute_variable(tape, each) not in lasso])
        value = value if has_constant else total(tape, terms)
    gradient = tape.gradient(smooth, variables)
    rows = enumerate(tape.jacobian(gradient, variables))
    hessian = [entry for i, row in rows for entry in row[: i + 1]]
    return tape.program(variables, [value], gradient, hessian)


@lru_cache(maxsize=32)
def compiled_system(
    nodes: tuple[Node, ...], roots: tuple[int, ...], variables: tuple[str, ...]
) -> Program:
    """Return a program for some functions c, their Jacobian, and the Hessian of Σ λᵢcᵢ, by rows.

    Its first inputs are the variables, and then the multipliers λ.
    """
    tape, multipliers = Tape(nodes), [f"λ{i}" for i in range(len(roots))]
    jacobian = [entry for root in roots for entry in tape.gradient(root, variables)]
    weighted = total(tape, [*map(Summand, map(tape.put, multipliers), roots)])
    hessian = tape.jacobian(tape.gradient(weighted, variables), variables)
    entries = [entry for row in hessian for entry in row]
    return tape.program([*variables, *multipliers], roots, jacobian, entries)


def lasso_weights(
    expression: Expression, variables: Sequence[str], values: Mapping[str, float]
) -> list[float]:
    """Return, for each variable x, the c of the formula's terms c·|x|."""
    tape, weights = Tape(expression.nodes), dict.fromkeys(variables, 0.0)
    for term in varying_terms(tape, expression.place, variables):
        if name := absolute_variable(tape, term):
            weights[name] += tape.value(term.factor, values)
    return [*weights.values()]
