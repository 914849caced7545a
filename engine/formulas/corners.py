"""An inequality with corners, such as |x| + |y| ≤ 1, is split into its smooth sides."""

from collections.abc import Sequence

from engine.formulas import machine as m
from engine.formulas.tape import Tape
from engine.formulas.terms import Summand, all_terms, total

MAX_SIDES = 64


def smooth_sides(tape: Tape, root: int, variables: Sequence[str]) -> list[int]:
    """Return the places of expressions whose maximum is this one, with no terms c·|a| for c > 0.

    The formula's `max` is made of such a term. With too many sides, it is returned as it is.
    """
    sides, pending = list[int](), [root]
    while pending:
        terms = _collected(tape, place := pending.pop(), variables)
        corners = [each for each in terms if _is_convex_corner(tape, each)]
        if not corners:
            sides.append(place if place == root else total(tape, terms))
            continue
        corner = max(corners, key=lambda each: each.expression)  # one that holds others comes first
        others, inside = [each for each in terms if each != corner], _operand(tape, corner)
        for factor in (tape.apply(m.NEGATE, corner.factor), corner.factor):
            pending.append(total(tape, [*others, Summand(factor, inside)]))
        if len(sides) + len(pending) > MAX_SIDES:
            return [root]
    return [*dict.fromkeys(sides)]


def _collected(tape: Tape, root: int, variables: Sequence[str]) -> list[Summand]:
    """Return the terms of a sum, with like ones added up, and none whose factor comes to 0."""
    factors = dict[int, int]()
    for factor, place in all_terms(tape, root, tape.varying([root], variables)):
        factors[place] = tape.apply(m.ADD, factors[place], factor) if place in factors else factor
    return [Summand(each, place) for place, each in factors.items() if tape.number(each) != 0]


def _is_convex_corner(tape: Tape, term: Summand) -> bool:
    node = tape.nodes[term.expression]
    return isinstance(node, tuple) and node[0] == m.ABS and (tape.number(term.factor) or 0) > 0


def _operand(tape: Tape, term: Summand) -> int:
    node = tape.nodes[term.expression]
    assert isinstance(node, tuple)
    return node[1]
