import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from engine.formulas.grammar import parse
from engine.formulas.tokens import FormulaError
from engine.problems.function.objective import FormulaObjective
from engine.viewmodels.typesetting import uncached_outline

X, Y = 0.7, -1.3


def surface(text, **values):
    return FormulaObjective(text, ("x", "y"), values, np.zeros(2))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(1-x)^2 + 100(y-x^2)^2", (1 - X) ** 2 + 100 * (Y - X**2) ** 2),
        ("x**2 - 2xy", X**2 - 2 * X * Y),
        ("f(x, y) = -x^2", -(X**2)),
        ("z = 2^-x^2", 2 ** -(X**2)),
        ("x^2^3", X**8),
        ("x^2y", X**2 * Y),
        ("x² − 3·y³ + x⁻¹", X**2 - 3 * Y**3 + 1 / X),
        ("1/2x^2", X**2 / 2),
        ("x/2/y", X / 2 / Y),
        ("2e-3x + 2e^x - 2e-x", 0.002 * X + 2 * math.exp(X) - 2 * math.e - X),
        ("2pix + πy", 2 * math.pi * X + math.pi * Y),
        ("ln x + log(x) + log10(x) + log2(x)", 2 * math.log(X) + math.log10(X) + math.log2(X)),
        ("sin 2x cos y", math.sin(2 * X) * math.cos(Y)),
        ("sin^2 x + Sin(X)^2", 2 * math.sin(X) ** 2),
        ("xsin(y)", X * math.sin(Y)),
        ("|x - |y|| + 2|y| + abs(y)", abs(X - abs(Y)) + 3 * abs(Y)),
        ("√x + sqrt[x + 1]", math.sqrt(X) + math.sqrt(X + 1)),
        ("max(x, y) - 2min(0, y)", X - 2 * Y),
        ("(x + 1)(y + 1)2", 2 * (X + 1) * (Y + 1)),
        ("arctan x + tanh y + asin x", math.atan(X) + math.tanh(Y) + math.asin(X)),
        ("x--y", X + Y),
    ],
)
def test_a_formula_means_what_people_mean_by_it(text, expected):
    assert surface(text).value(np.array([X, Y])) == pytest.approx(expected, rel=1e-14)
    assert eval(parse(text).python, {"np": np, "x": X, "y": Y}) == pytest.approx(expected)
    assert uncached_outline(parse(text).latex).width > 0


def test_other_letters_are_named_and_take_values():
    assert parse("a x^2 + bx + θ + alpha")[2:4] == (("x",), ("a", "b", "theta", "alpha"))
    assert surface("ax^p", a=3.0, p=2.0).hessian(np.array([-2.0, 0.0]))[0, 0] == 6


@pytest.mark.parametrize(
    ("text", "culprit", "said"),
    [
        ("x^2 + (y", "(", "never closed"),
        ("x^2 + y)", ")", "closes nothing"),
        ("x + * y", "*", "should come before"),
        ("x 2 + y", "2", "Put *"),
        ("x/2y", "/", "two ways"),
        ("0,5x", ",", "decimals with a point"),
        ("sqr(x)", "sqr", "Did you mean “sqrt”?"),
        ("sinn(x)", "sinn", "Did you mean “sin”?"),
        ("x + 9^9^9^9", "9^9^9", "too large"),
        ("x + ln(-1)", "ln(-1)", "undefined"),
        ("__import__('os')", "import", "no function"),
        ("x.real", ".", "can't be used"),
        ("3 + a", "3 + a", "needs a variable"),
        ("(" * 900 + "x" + ")" * 900, "(", "nested"),
        ("x" + "+x" * 5_000, "x", "10,000 characters"),
    ],
)
def test_a_mistake_is_pointed_at(text, culprit, said):
    with pytest.raises(FormulaError) as caught:
        parse(text)
    assert said in str(caught.value)
    assert text[caught.value.start : caught.value.end] == culprit


def test_the_longest_formula_is_differentiated():
    text = "+".join(f"sin({n}x)y" for n in range(1, 170))
    expected = sum(n * math.cos(n * X) for n in range(1, 170))
    assert surface(text).hessian(np.array([X, Y]))[0, 1] == pytest.approx(expected)


SMOOTH = ["sin", "cos", "atan", "tanh", "exp", "sinh", "cosh", "sqrt", "ln", "tan", "asin", "acos"]
formulas = st.recursive(
    st.sampled_from(["x", "y", "x", "y", "2", "0.5", "pi"]),
    lambda part: st.one_of(
        st.builds("{}({})".format, st.sampled_from([*SMOOTH, "abs", "-"]), part),
        st.builds("({}){}({})".format, part, st.sampled_from([*"+-*/^", ""]), part),
        st.builds("({})^{}".format, part, st.integers(-3, 5)),
    ),
    max_leaves=8,
)


@given(formulas, st.floats(0.1, 0.9), st.floats(0.1, 0.9))
def test_derivatives_agree_with_finite_differences(text, x, y):
    try:
        function = surface(text)
    except FormulaError:
        assume(False)
    here, nudges = np.array([x, y]), np.eye(2)

    def differences(h):
        ahead, behind = (function.at_each(here + sign * h * nudges, True) for sign in (1, -1))
        with np.errstate(all="ignore"):
            return np.r_[
                (ahead[0] - behind[0]) / (2 * h), ((ahead[1] - behind[1]) / (2 * h)).ravel()
            ]

    fine, coarse = differences(1e-6), differences(1e-5)
    assume(abs(function.value(here)) < 1e3 and np.isfinite([fine, coarse]).all())
    assume(np.allclose(fine, coarse, rtol=1e-6, atol=1e-6))  # no corner or pole is near
    exact = np.r_[function.at(here).gradient, function.hessian(here).ravel()]
    assume(np.isfinite(exact).all())
    assert_allclose(exact, fine, rtol=1e-4, atol=1e-4)


@given(st.lists(st.sampled_from([*"xy+-*/^()|,.e12 ²√a_'\n", "sin", "max", "**", "=", "9^9"])))
def test_any_text_is_a_formula_or_a_mistake(pieces):
    text = "".join(pieces)
    try:
        assert parse(text).variables[0] == "x"
    except FormulaError as mistake:
        assert 0 <= mistake.start <= len(text)
