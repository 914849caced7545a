"""These functions take a formula apart into the terms that it adds up."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

from engine.formulas import machine as m
from engine.formulas.tape import Tape


class Summand(NamedTuple):
    """A Summand holds the places of a constant factor and of the expression that it multiplies."""

    factor: int
    expression: int


def varying_terms(tape: Tape, root: int, variables: Sequence[str]) -> list[Summand]:
    """Return the terms of a sum that depend on a variable, with constant factors multiplied out.

    Other spellings of c·|x|, such as |2x|, |−x| and √(x²), are put in that form.
    """
    varying = tape.varying([root], variables)
    terms = all_terms(tape, root, varying)
    return [_as_penalty(tape, term, varying) for term in terms if term.expression in varying]


def all_terms(tape: Tape, root: int, varying: set[int]) -> list[Summand]:
    """Return the terms of a sum, including the constant ones unless they are 0."""

    def parts(factor: int, operation: int, a: int, b: int) -> Iterator[Summand]:
        if operation in (m.ADD, m.SUBTRACT):
            yield Summand(factor, a)
            yield Summand(factor if operation == m.ADD else tape.apply(m.NEGATE, factor), b)
        elif operation == m.NEGATE:
            yield Summand(tape.apply(m.NEGATE, factor), a)
        elif operation in (m.MULTIPLY, m.DIVIDE) and b not in varying:
            yield Summand(tape.apply(operation, factor, b), a)
        elif operation == m.MULTIPLY and a not in varying:
            yield Summand(tape.apply(operation, factor, a), b)

    terms, pending = [], [Summand(tape.put(1.0), root)]
    while pending:
        factor, place = term = pending.pop()
        node = tape.nodes[place]
        inner = [*parts(factor, *node)] if isinstance(node, tuple) and place in varying else []
        pending += reversed(inner)
        terms += [] if inner or node == 0 else [term]
    return terms


def _as_penalty(tape: Tape, term: Summand, varying: set[int]) -> Summand:
    """Return a term as c·|x| if it is equal to that, or else unchanged."""
    node = tape.nodes[term.expression]
    if not isinstance(node, tuple):
        return term
    operation, inside, power = node
    is_root = operation == m.SQRT or (operation == m.POWER and tape.number(power) == 0.5)
    square = tape.nodes[inside]
    if is_root and isinstance(square, tuple) and square == (m.MULTIPLY, square[1], square[1]):
        inside = square[1]
    elif operation != m.ABS:
        return term
    factors, places = zip(*all_terms(tape, inside, varying), strict=True)
    if len(set(places)) > 1 or not isinstance(tape.nodes[places[0]], str):
        return term
    scale = tape.apply(m.ABS, reduce(partial(tape.apply, m.ADD), factors))
    return Summand(tape.apply(m.MULTIPLY, term.factor, scale), tape.apply(m.ABS, places[0]))


def total(tape: Tape, terms: Sequence[Summand]) -> int:
    """Return the place of the terms' sum."""
    products = [
        place if tape.number(factor) == 1 else tape.apply(m.MULTIPLY, factor, place)
        for factor, place in terms
    ]
    return reduce(partial(tape.apply, m.ADD), products) if products else tape.put(0.0)


def absolute_variable(tape: Tape, term: Summand) -> str | None:
    """Return the name x if the term is a multiple of |x|."""
    node = tape.nodes[term.expression]
    inside = tape.nodes[node[1]] if isinstance(node, tuple) and node[0] == m.ABS else None
    return inside if isinstance(inside, str) else None
