"""The rules of composition show that an expression is a low polynomial, or is convex or concave."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.formulas import machine as m
from engine.formulas.tape import Tape


class Form(NamedTuple):
    """A Form is what the rules have shown of an expression. What they can't show is False."""

    degree: float = math.inf
    """An upper bound on its degree as a polynomial."""
    is_convex: bool = False
    is_concave: bool = False
    is_nonnegative: bool = False
    value: float = math.nan
    """Its value, if it is a constant."""

    def times(self, factor: float) -> "Form":
        kept = self.is_convex, self.is_concave
        convex, concave = kept if factor >= 0 else kept[::-1]
        return Form(self.degree, convex, concave, self.is_nonnegative and factor >= 0)

    def plus(self, other: "Form") -> "Form":
        both = (self[i] and other[i] for i in range(1, 4))
        return Form(max(self.degree, other.degree), *map(bool, both))


@np.errstate(all="ignore")
def forms_of(tape: Tape, roots: Sequence[int], values: Mapping[str, float]) -> list[Form]:
    """Return the form of each expression. A name that has no value is a variable."""
    forms = dict[int, Form]()
    for place in tape.needed(roots):
        node = tape.nodes[place]
        if isinstance(node, tuple):
            forms[place] = _composed(node[0], forms[node[1]], forms[node[2]], node[1] == node[2])
        elif isinstance(node, str) and node not in values:
            forms[place] = Form(1, True, True)
        else:
            forms[place] = _constant(values[node] if isinstance(node, str) else node)
    return [forms[root] for root in roots]


def _constant(value: float) -> Form:
    return Form(0, True, True, value >= 0, value)


def _composed(operation: int, a: Form, b: Form, is_same: bool) -> Form:
    if a.degree == b.degree == 0:
        return _constant(m.operate(operation, np.float64(a.value), np.float64(b.value)))
    if operation in (m.ADD, m.SUBTRACT):
        return a.plus(b if operation == m.ADD else b.times(-1))
    if operation == m.NEGATE or (operation == m.DIVIDE and b.degree == 0):
        return a.times(-1 if operation == m.NEGATE else b.value)
    rises_from_0 = a.degree == 1 or (a.is_convex and a.is_nonnegative)
    if operation == m.MULTIPLY:
        if 0 in (a.degree, b.degree):
            return b.times(a.value) if a.degree == 0 else a.times(b.value)
        return Form(a.degree + b.degree, is_same and rises_from_0, False, is_same)
    if operation == m.ABS:
        return Form(is_convex=rises_from_0, is_nonnegative=True)
    if operation in (m.EXP, m.COSH):
        is_convex = a.is_convex if operation == m.EXP else rises_from_0
        return Form(is_convex=is_convex, is_nonnegative=True)
    is_root = operation == m.SQRT or (operation == m.POWER and 0 < b.value < 1)
    return Form(is_concave=a.is_concave and (is_root or operation == m.LOG), is_nonnegative=is_root)
