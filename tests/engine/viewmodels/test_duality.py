"""The dual function and the optimum's sensitivity, against closed forms."""

import numpy as np
import pytest
from pytest import approx

from engine.common.progress import Cancelled
from engine.viewmodels.duality.dual_function import dual_function, dual_value
from engine.viewmodels.duality.sensitivity import sensitivity
from engine.viewmodels.duality.words import dual_words, slope_words
from tests.engine.viewmodels.test_kkt import CUSP, typed

WORKSHOP = "5x + 4y", "2x + y <= 8", "x + 2y <= 7", "x, y >= 0"


@pytest.mark.parametrize(
    ("statement", "closed_form", "peak", "words"),
    [
        (("x^2 + 2y^2", "x + y >= 3"), lambda m: 3 * m - 3 * m**2 / 8, 4, "is no duality gap"),
        (("x^2 + 2y^2", "x + y = 3"), lambda m: -3 * m - 3 * m**2 / 8, -4, "is no duality gap"),
        (("x^2 + y^2", "x <= 1"), lambda m: -m - m**2 / 4, 0, "is no duality gap"),
        (("-x^2", "x <= 1", "0 <= x <= 2"), lambda m: np.minimum(-m, m - 4), 2, "gap of 1."),
        (("x + y", "x^2 + y^2 <= 2"), lambda m: -2 * m - 0.5 / m, 0.5, "is no duality gap"),
        (  # a trust-region problem isn't convex, and yet has no gap
            ("-x^2 + y^2 + 2x", "x^2 + y^2 <= 1"),
            lambda m: np.where(m > 1, -m - 1 / (m - 1), -np.inf),
            2,
            "no duality gap was found",
        ),
    ],
)
def test_one_multiplier(statement, closed_form, peak, words):
    problem = typed(*statement)
    dual = dual_function(problem, (0,), is_rough=False)
    with np.errstate(divide="ignore"):
        true = closed_form(dual.ticks[0])
    is_seen = true > dual.best - 3 * (dual.best - np.median(true))
    assert dual.values[is_seen] == approx(true[is_seen], rel=0.01, abs=1e-6)
    assert not np.isfinite(dual.values[true == -np.inf]).any()
    assert (dual.values >= true - 1e-7)[np.isfinite(dual.values)].all()
    assert dual.peak == approx([peak], abs=1e-5) and words in dual_words(problem, dual, None)


def test_two_multipliers_of_a_quadratic_program():
    dual = dual_function(typed("x^2 + y^2", "x >= 1", "y >= 2"), (0, 1), is_rough=True)
    a, b = np.meshgrid(*dual.ticks, indexing="ij")
    assert dual.values == approx(a - a**2 / 4 + 2 * b - b**2 / 4, abs=1e-8)
    assert (*dual.peak, dual.best) == approx((2, 4, 5))


def test_the_dual_of_a_linear_program_is_finite_on_a_polygon():
    problem = typed(*WORKSHOP, maximize=True)
    dual = dual_function(problem, (0, 1), is_rough=False)
    a, b = np.meshgrid(*dual.ticks, indexing="ij")
    slack = np.minimum(2 * a + b - 5, a + 2 * b - 4)
    assert -dual.values[slack > 0.05] == approx((8 * a + 7 * b)[slack > 0.05])
    assert (dual.values[slack < -1e-6] == -np.inf).all()
    assert "g = 23 at λ₁ = 2, λ₂ = 1" in dual_words(problem, dual, None)
    place = np.ones(2)
    assert "g = +∞" in dual_words(problem, dual, (place, dual_value(problem, (0, 1), place)))


def test_a_lagrangian_that_is_always_unbounded():
    problem = typed("x*y", "x + 2y = 40", maximize=True)
    dual = dual_function(problem, (0,), is_rough=True)
    assert (dual.values == -np.inf).all() and "every λ" in dual_words(problem, dual, None)


def test_no_gap_is_claimed_while_the_dual_function_still_rises():
    problem = typed("x", "x^2 <= 0")
    assert "gap of" not in dual_words(problem, dual_function(problem, (0,), True), None)


def test_the_optimum_against_a_right_side():
    curve = sensitivity(typed("x^2 + 2y^2", "x + y >= 3"), 0, is_rough=False)
    assert curve.values == approx(2 / 3 * (3 + curve.changes).clip(0) ** 2, abs=1e-8)
    assert curve.price == approx(4)


def test_a_linear_programs_optimum_has_corners_and_an_end():
    problem = typed(*WORKSHOP, maximize=True)
    curve = sensitivity(problem, 0, is_rough=False)
    hours = 8 + np.linspace(*curve.changes[[0, -1]], 200)
    true = np.minimum.reduce([4 * hours, 2 * hours + 7, 35 + 0 * hours])
    assert np.interp(hours - 8, curve.changes, -curve.values) == approx(true)
    assert "which is 2." in slope_words(problem, curve)
    corner = typed("5x + 4y", "2x + y <= 14", *WORKSHOP[2:], maximize=True)
    assert "2 to the left of 0, and 0 to" in slope_words(corner, sensitivity(corner, 0, True))
    tight = sensitivity(typed("x^2", "x >= 1", "x <= 1.5"), 0, is_rough=False)
    assert ((tight.values == np.inf) == (tight.changes > 0.5 + 1e-9)).all()


def test_a_small_price_isnt_lost_beside_a_steep_stretch():
    curve = sensitivity(typed("(x - 1)^2 + exp(40(x - 3))", "x >= 2"), 0, is_rough=True)
    assert curve.price == approx(2)


def test_a_cusp_has_no_shadow_price():
    assert sensitivity(typed(*CUSP), 0, is_rough=True).price is None


@pytest.mark.parametrize(("search", "which"), [(dual_function, (0,)), (sensitivity, 0)])
def test_a_search_can_be_cancelled(search, which):
    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        search(typed("x^2 + 2y^2", "x + y >= 3"), which, False, cancel)
