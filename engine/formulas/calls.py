"""The functions that a formula can call are recorded on its tape, and spelt, here."""

import math

from engine.formulas import machine as m
from engine.formulas.spellings import Subexpression
from engine.formulas.tape import Tape
from engine.formulas.tokens import FUNCTIONS

UNARY = {"sqrt": m.SQRT, "exp": m.EXP, "ln": m.LOG, "log": m.LOG, "abs": m.ABS}
UNARY |= {"sin": m.SIN, "cos": m.COS, "tan": m.TAN, "asin": m.ASIN, "acos": m.ACOS}
UNARY |= {"atan": m.ATAN, "sinh": m.SINH, "cosh": m.COSH, "tanh": m.TANH}
LATEX = {"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan"}
RECIPROCALS = {"sec": m.COS, "csc": m.SIN, "cot": m.TAN}
NUMPY = {"ln": "log", "asin": "arcsin", "acos": "arccos", "atan": "arctan"}
NUMPY |= {"min": "minimum", "max": "maximum"}


def call_of(
    tape: Tape, word: str, a: Subexpression, b: Subexpression | None = None
) -> Subexpression:
    """Record a call of a function, whose second argument only min and max have."""
    do = tape.apply
    if b:  # (a + b ± |a − b|) / 2
        gap = do(m.ABS, do(m.SUBTRACT, a.place, b.place))
        twice = do(m.ADD if word == "max" else m.SUBTRACT, do(m.ADD, a.place, b.place), gap)
        place = do(m.MULTIPLY, tape.put(0.5), twice)
    elif word in UNARY:
        place = do(UNARY[word], a.place)
    else:
        return _derived_call(tape, word, a)
    inside = f"{a.inside},{b.inside}" if b else a.inside
    call = f"np.{NUMPY.get(word, word)}({', '.join(each.python for each in (a, b) if each)})"
    forms = {"sqrt": rf"\sqrt{{{inside}}}", "abs": rf"\left|{inside}\right|"}
    usual = LATEX.get(word, f"\\{word}") + rf"\left({inside}\right)"
    return Subexpression(place, forms.get(word, usual), call)


def _derived_call(tape: Tape, word: str, a: Subexpression) -> Subexpression:
    """Return a call of a function that the machine computes from another, such as sec."""
    do, put = tape.apply, tape.put
    argument = rf"\left({a.inside}\right)"
    if word in RECIPROCALS:
        place = do(m.DIVIDE, put(1.0), do(RECIPROCALS[word], a.place))
        inverse = next(each for each in UNARY if UNARY[each] == RECIPROCALS[word])
        latex, python = f"\\{word}{argument}", f"(1 / np.{inverse}({a.python}))"
    elif word == "log1p":
        place = do(m.LOG, do(m.ADD, put(1.0), a.place))
        latex, python = rf"\ln\left(1+{a.latex}\right)", f"np.log1p({a.python})"
    else:
        base = word.removeprefix("log")
        place = do(m.DIVIDE, do(m.LOG, a.place), put(math.log(float(base))))
        latex, python = rf"\log_{{{base}}}{argument}", f"np.{word}({a.python})"
        if word not in FUNCTIONS:
            python = f"(np.log({a.python}) / np.log({base}))"
    return Subexpression(place, latex, python)
