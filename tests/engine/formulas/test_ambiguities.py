import json
import math

import numpy as np
import pytest

from engine.formulas.ambiguities import AmbiguousFormula
from engine.formulas.grammar import disambiguated, parse
from engine.problems.function.objective import FormulaObjective
from engine.viewmodels.typesetting import uncached_outline
from tests.engine.fits import DATA

X, Y = 0.7, 1.3
REPORTED = json.loads((DATA / "spellings.json").read_text(encoding="utf-8"))


def value_of(text, at=(X, Y)):
    letters, variables = dict.fromkeys(parse(text).letters, 2.0), parse(text).variables
    variables = variables if variables[1:] else ("x", "y")[: len(at)]
    return FormulaObjective(text, variables, letters, np.zeros(len(at))).value(np.array(at, float))


@pytest.mark.parametrize("case", REPORTED, ids=lambda case: case["function"])
def test_a_reported_spelling_is_read_rightly_or_refused(case):
    if case["function"] in ("sin 2(x+1)", "e^-2x"):
        with pytest.raises(AmbiguousFormula):
            parse(case["function"])
    else:
        assert value_of(case["function"], case["at"]) == pytest.approx(case["value"], rel=1e-14)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log10 x + Log2|y|", math.log10(X) + math.log2(Y)),
        ("xlog1p(y) + log7(x)", X * math.log1p(Y) + math.log(X, 7)),
        ("sec x + cot(y) + x ctg x", 1 / math.cos(X) + 1 / math.tan(Y) + X / math.tan(X)),
        ("2e^x y + e^xe^y", 2 * math.exp(X) * Y + math.exp(X + Y)),
        ("e^xsin(y) + e^x(x+1)", math.exp(X) * (math.sin(Y) + X + 1)),
        ("bsin(x) + axcos(y)", 2 * math.sin(X) + 2 * X * math.cos(Y)),
        (
            "pisin(x) + arctan(y) + a b exp(x)",
            math.pi * math.sin(X) + math.atan(Y) + 4 * math.exp(X),
        ),
        ("sincos(x) + lnabs(y)", math.sin(math.cos(X)) + math.log(Y)),
        ("10^-3x + e²y + e^-x^2/2", X / 1000 + math.e**2 * Y + math.exp(-X * X) / 2),
        ("a(x-1)^2 + ax(1-x) + x^ay^b", 2 * (X - 1) ** 2 + 2 * X * (1 - X) + (X * Y) ** 2),
        ("sin x/x + sin pi y + ln2x", math.sin(X) / X + math.sin(math.pi * Y) + math.log(2 * X)),
    ],
)
def test_plain_spellings_are_read(text, expected):
    assert value_of(text) == pytest.approx(expected, rel=1e-14)
    names = {"np": np, "x": X, "y": Y, "a": 2, "b": 2}
    assert eval(parse(text).python, names) == pytest.approx(expected)
    assert uncached_outline(parse(text).latex).width > 0


@pytest.mark.parametrize(
    ("text", "said", "by_the_grammar"),
    [
        ("x(1)^2 + x(2)^2", "write x[1]", 5 * X),
        ("g(x) + y", "no function “g”", 2 * X + Y),
        ("lg(x)", "Did you mean “log”?", 4 * X),
        ("sgn x", "no function “sgn”", 8 * X),
        ("expit(x)", "no function “expit”", math.exp(4) * X),
        ("asinh x", "no function “asinh”", math.inf),
        ("arsinh(x)", "no function “arsinh”", 4 * math.sinh(X)),
        ("2artanh x", "no function “artanh”", 8 * math.tanh(X)),
        ("xArcosh(y)", "no function “Arcosh”", 4 * X * math.cosh(Y)),
        ("fabs(x)", "Did you mean “abs”?", 2 * X),
        ("fmax(x, y)", "no function “fmax”", 2 * Y),
        ("acot(x)", "no function “acot”", 2 / math.tan(X)),
        ("rsqrt(x)", "no function “rsqrt”", 2 * math.sqrt(X)),
        ("Asin(x)", "no function “Asin”", math.asin(X)),
        ("e^xy", "round the power", math.exp(X) * Y),
        ("e^-ax", "round the power", math.exp(-2) * X),
        ("e^-0.5x^2", "round the power", math.exp(-0.5) * X * X),
        ("e^-2|x|", "round the power", math.exp(-2) * X),
        ("2^3x", "round the power", 8 * X),
        ("x^1/2", "x^(1/2)", X / 2),
        ("E**x", "small e", 2**X),
        ("sin x/2", "argument of sin", math.sin(X) / 2),
        ("sin x e^-x", "argument of sin", math.sin(X * math.exp(-X))),
        ("cos 2*x", "argument of cos", math.cos(2) * X),
        ("exp2(x)", "argument of exp", math.exp(2) * X),
        ("max(√2x, λ)", "argument of sqrt", 2),
        ("1/2pi x", "round the divisor", math.pi * X / 2),
    ],
)
def test_an_ambiguous_spelling_is_refused_and_can_be_spelt_out(text, said, by_the_grammar):
    with pytest.raises(AmbiguousFormula) as caught:
        parse(text)
    assert said in str(caught.value)
    assert value_of(disambiguated(text)) == pytest.approx(by_the_grammar)
