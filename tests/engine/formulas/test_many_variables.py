"""Numbered variables, indexed sums, lines of constraints, and derivatives in many variables."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize

from engine.common.errors import InputError
from engine.formulas.convexity import forms_of
from engine.formulas.grammar import Naming, parse
from engine.formulas.tokens import FormulaError
from engine.problems.function.typed import read
from engine.viewmodels.typesetting import uncached_outline

ROSENBROCK = "sum(i=1..n-1, 100(x[i+1]-x[i]^2)^2 + (1-x[i])^2)"


def objective_of(text, *lines, **values):
    return read(text, tuple(values.items()), lines).objective(())[0]


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        ("x1 + x_1 + x[1] + x₁ + x_{1} + X1", ("x1",)),
        ("x10 + x2 + w3 + x[0]", ("x0", "x2", "x10", "w3")),
        ("z + y + x", ("x", "y", "z")),
        ("y^2", ("x", "y")),
        ("x1x2 + 2x3", ("x1", "x2", "x3")),
        ("x[y+1] + 2[x+y]", ("x", "y")),
        ("θ1 + theta_2", ("theta1", "theta2")),
        ("f(x1, x2) = sum(i=1..2, x_i^2)", ("x1", "x2")),
        ("sum(i=1..2, sum(j=i+1..3, x[i]x[j]))", ("x1", "x2", "x3")),
        ("x + sum(i=2..1, x[i])", ("x",)),
    ],
)
def test_variables_are_found_and_ordered(text, variables):
    assert parse(text).variables == variables
    assert uncached_outline(parse(text).latex).width > 0


def test_a_name_with_a_value_is_no_variable_and_declared_ones_may_be_words():
    assert objective_of("x^2 + z", z=3).value(np.ones(1)) == 4
    formula = parse("3chairs + 2 tables + x", ("chairs <= 4",), Naming(("tables", "chairs")))
    assert (formula.variables, formula.letters) == (("tables", "chairs"), ("x",))


@pytest.mark.parametrize("n", [2, 3, 10, 100])
def test_rosenbrock_agrees_with_scipy_and_its_gradient_costs_a_few_values(n):
    objective, x = objective_of(ROSENBROCK, n=n), np.random.default_rng(n).normal(size=n)
    assert objective.value(x) == pytest.approx(optimize.rosen(x))
    assert_allclose(objective.at(x).gradient, optimize.rosen_der(x), atol=1e-11)
    assert_allclose(objective.hessian(x), optimize.rosen_hess(x), atol=1e-11)
    assert objective.program.counts[n] < 4 * objective.program.counts[0]


def test_a_dense_gradient_costs_a_few_values_too():
    program = objective_of("log(sum(i=1..n, exp(x[i]))) * sum(i=1..n, x[i]^2)", n=60).program
    assert program.counts[60] < 4 * program.counts[0]


terms = st.recursive(
    st.sampled_from(["x", "y", "z", "x1", "1.5"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["({}-{})", "({}*{})", "({}/(2+{}^2))", "sin({}+{})", "((2+{}^2)^sin({}))"]
        ),
        inner,
        inner,
    ),
    max_leaves=8,
)


@given(terms)
def test_derivatives_agree_with_differences_and_the_python_with_the_machine(term):
    text = f"{term} + x y z x1"
    objective, x = objective_of(text, f"{text} <= 1"), np.array([0.3, 0.7, -0.4, 0.9])
    values, gradients, _ = objective.at_each(x + 1e-5 * np.r_[np.eye(4), -np.eye(4)], True)
    close = {"rtol": 1e-5, "atol": 1e-6}
    assert_allclose(objective.at(x).gradient, (values[:4] - values[4:]) / 2e-5, **close)
    assert_allclose(objective.hessian(x), (gradients[:4] - gradients[4:]) / 2e-5, **close)
    assert_allclose(objective.constraints.linearize(x).jacobian[0], objective.at(x).gradient)
    assert_allclose(
        objective.constraints.hessian(x, np.array([2.0])), 2 * objective.hessian(x), atol=1e-12
    )
    names, at = {"np": np, "x": x[0], "y": x[2], "z": x[3], "x_": {1: x[1]}}, x
    assert eval(parse(text).python, names) == pytest.approx(objective.value(at))


@pytest.mark.parametrize(
    ("line", "expanded"),
    [
        ("0 <= x <= 4", ["0 ≤ x", "x ≤ 4"]),
        ("x, y ≥ 0", ["x ≥ 0", "y ≥ 0"]),
        ("x >= 0, y >= 0", ["x ≥ 0", "y ≥ 0"]),
        ("0 <= x, y <= 4", ["0 ≤ x", "x ≤ 4", "0 ≤ y", "y ≤ 4"]),
        ("labour: 2x + y =< 8", ["2x + y ≤ 8"]),
        ("max(x, y) == a", ["max(x, y) = a"]),
        ("x[i] >= i for i=1..2", ["x[1] ≥ 1", "x[2] ≥ 2"]),
        ("x[i] >= 0, i = 1..2", ["x[1] ≥ 0", "x[2] ≥ 0"]),
        ("sum(i=1..3, x[i]) = 1", ["sum(i=1..3, x[i]) = 1"]),
    ],
)
def test_a_line_is_expanded_into_simple_constraints(line, expanded):
    constraints = parse("x + y", (line,)).constraints
    assert [each.text for each in constraints] == expanded
    assert all(uncached_outline(each.latex).width > 0 for each in constraints)


@pytest.mark.parametrize(
    ("line", "pointed_at", "said"),
    [
        ("x + y", "x + y", "needs <="),
        ("x < 4", "<", "Write <="),
        ("x != 4", "!=", "can't be used"),
        ("0 <= x >= y", ">=", "one way"),
        ("x <= 0,5", "0,5", "as in 0.5"),
        ("x <= y, y <= z", "y, y", "two ways"),
        ("a <= 3", "a <= 3", "no variable"),
        ("sum(i=1..3, xi) <= 1", "xi", "write x[i]"),
        ("sum(i=1..3, x[i-2]) <= 1", "x[i-2]", "0 or more"),
        ("sum(i=1..2.5, x[i]) <= 1", "i=1..2.5", "whole number"),
        ("sum(x) <= 1", "x", "Write a sum"),
        ("x[i] >= 0 for i=1..999999", "x[i] >= 0 for i=1..999999", "at most 200"),
    ],
)
def test_a_mistake_in_a_constraint_is_pointed_at(line, pointed_at, said):
    with pytest.raises(FormulaError) as caught:
        parse("x + y", ("x >= 0", line))
    error = caught.value
    assert (error.line, error.text[error.start : error.end]) == (2, pointed_at)
    assert said in str(error)


@pytest.mark.parametrize(
    ("text", "said"),
    [("sum(i=1..101, x[i])", "100 variables"), ("sum(i=1..9999, sum(j=1..9999, x))", "too many")],
)
def test_a_formula_past_the_limits_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        parse(text)


@pytest.mark.parametrize(
    ("text", "degree", "is_convex", "is_concave"),
    [
        ("2x - y/a + 1", 1, True, True),
        ("(x - y)^2 + a z^2", 2, False, False),
        ("(x - y)^4 - a exp(z)", np.inf, True, False),
        ("log(x) + sqrt(1 - y^2)", np.inf, False, True),
        ("x^3", 3, False, False),
    ],
)
def test_the_rules_of_composition_claim_only_what_holds(text, degree, is_convex, is_concave):
    formula = parse(text)
    (form,) = forms_of(formula.tape(), [formula.place], {"a": -2.0})
    assert form[:3] == (degree, is_convex, is_concave)
