"""An inequality with corners is the same as its smooth sides, and is solved through them."""

import numpy as np
import pytest
from pytest import approx

from engine.formulas.grammar import parse
from engine.problems.function.typed import read
from tests.engine.fits import solve, values


@pytest.mark.parametrize(
    ("left", "count"),
    [
        ("|x| + 2|y - 1|", 4),
        ("max(|x|, |y|)", 4),
        ("max(x^2, y) + a", 2),
        ("-min(x, y)", 2),
        ("x - |y|", 1),
        ("a|x| + y", 1),
    ],
)
def test_the_largest_side_is_the_constraint(left, count):
    objective = read(f"{left} + 0x y", subject_to=(f"{left} <= 1",)).objective(())[0]
    points = np.random.default_rng(0).normal(size=(50, 2))
    sides = objective.constraints.at_each(points)
    assert sides.shape[1] == count
    assert sides.max(axis=1) == approx(objective.at_each(points)[0] - 1)


def test_too_many_sides_are_left_whole():
    assert len(parse("x1", ("sum(i=1..10, |x[i]|) <= 1",)).constraints) == 1


def test_the_diamond_has_one_shadow_price():
    report = solve("--function (x-2)^2+(y-0.5)^2 --subject-to |x|+|y|<=1 --subject-to x>=-3")
    for each in (report["reference"], *report["runs"]):
        assert values(each["coefficients"]) == approx([1, 0], abs=1e-9)
        assert each["shadow_prices"] == approx([-2, 0])
    assert report["constraints"] == ["|x|+|y| ≤ 1", "x ≥ -3"]
