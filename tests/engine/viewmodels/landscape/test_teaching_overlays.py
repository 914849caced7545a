"""Contours' values, saddles and maxima, and the chord, against what can be worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.common.formatting import parse_number
from engine.common.values import Bounds
from engine.problems.function.objective import FormulaObjective
from engine.viewmodels.landscape.chord import sample_chord
from engine.viewmodels.landscape.contours import BANDS, sample_contours
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.stationary import saddles_and_maxima
from tests.engine.viewmodels.landscape.test_plane import around, plane_of

VIEW = Bounds(-2.4, 2.7, -2.3, 2.6)


def function(text):
    names = ("x", "y")[: 1 + ("y" in text)]
    objective = FormulaObjective(text, names, {}, np.zeros(len(names)))
    return Plane(objective, tuple(range(len(names))), np.zeros(len(names)), "slice")


def check_values(plane, contours):
    contours = contours.with_round_levels()
    values = [parse_number(name.replace(",", "")) for name in contours.names]
    assert len(values) == BANDS - 1 and (np.diff(values) > 0).all()
    for value, spacing, lines in zip(values, np.gradient(values), contours.levels, strict=True):
        errors = np.abs(plane.heights(np.vstack(lines)[::5])[0] - value)
        assert np.median(errors) < 0.03 * spacing


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("x^2 + 3y^2", 0),
        ("1e6 + 1e-3 (x^2 + y^2)", 1e6),
        ("x^2 - y^2", -np.inf),
        ("(1 - x)^2 + 100 (y - x^2)^2", 0),
        ("(3 - x exp(4y))^2 + (2 - x)^2", 0),
        ("log(4 - x - y)", -np.inf),
    ],
)
def test_a_contour_lies_at_the_value_that_is_written_on_it(text, best):
    plane = function(text)
    check_values(plane, *sample_contours(plane, VIEW, best, best > -np.inf))


def test_so_does_that_of_a_profile():
    plane, problem = plane_of("penguins", "profile")
    *_, contours = sample_contours(plane, around(plane, 0.5), problem.reference.loss, True)
    check_values(plane, contours)


@pytest.mark.parametrize("rate", [3, 10, 40])
def test_an_exponential_wall_leaves_levels_for_the_rest(rate):
    plane = function(f"(3 - x exp({rate} y))^2 + (2 - x)^2")
    [contours] = sample_contours(plane, VIEW, 0, True)
    assert np.ptp(contours.bands[:140].astype(int)) >= 2
    assert np.bincount(contours.bands.astype(int).ravel()).max() < 0.4 * contours.bands.size


@pytest.mark.parametrize("inside", ["4 - x - y", "4 - x^2 - y^2", "x - 0.123 y"])
def test_the_edge_of_a_domain_is_found_to_a_fraction_of_a_pixel(inside):
    [contours] = sample_contours(function(f"log({inside})"), VIEW, -np.inf, False)
    edge = np.vstack(contours.holes)
    edge = edge[(np.abs(edge - 0.15) < (2.5, 2.4)).all(axis=1)]
    values, slopes, _ = function(inside).objective.at_each(edge, derivatives=True)
    assert len(edge) > 50
    assert (np.abs(values) / np.hypot(*slopes.T)).max() < 5 / 1_000


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("x^2 - 3y^2", ["saddle, λ = −6 and 2"]),
        ("1e9 + 1e-6 x y", ["saddle, λ = −1e−6 and 1e−6"]),
        ("exp(-x^2 - 2y^2)", ["maximum, λ = −4 and −2"]),
        ("x^3 - 3x y^2", ["saddle, λ = 0 and 0"]),
        ("-x^4 - y^2", ["maximum, λ = −2 and 0"]),
        ("-(y - x^2)(y - 2x^2)", ["saddle, λ = −2 and 0"]),
        ("x^3 - 3x", ["maximum, f″ = −6"]),
        ("(x - 1)^3", ["inflection, f″ = 0"]),
        ("-x^4", ["maximum, f″ = 0"]),
        *[(none, []) for none in ("x^4 + y^4", "x + y^2", "x^3 + 0.001x", "1/x", "-|x| - x^2")],
        *[(none, []) for none in ("|x| - y^2", "tanh(40x)", "0x + 0y", "-(x^2 + y^2 - 1)^2 + 0x")],
    ],
)
def test_only_true_saddles_and_maxima_are_marked(text, labels):
    found = saddles_and_maxima(function(text).objective, VIEW)
    assert [point.label for point in found] == labels


def test_himmelblaus_four_saddles_and_maximum_are_the_published_ones():
    objective = function("(x^2 + y - 11)^2 + (x + y^2 - 7)^2").objective
    found = sorted(saddles_and_maxima(objective, Bounds(-5, 5, -5, 5)), key=lambda each: each.x[0])
    assert [each.kind for each in found] == ["saddle", "maximum", "saddle", "saddle", "saddle"]
    assert_allclose(found[1].x, (-0.270845, -0.923039), atol=1e-6)
    assert max(np.abs(objective.at(each.x).gradient).max() for each in found) < 1e-9


def test_any_quadratics_saddle_has_its_matrixs_eigenvalues():
    chance = np.random.default_rng(0)
    for a, b, c, u, v in chance.uniform(0.1, 2, (8, 5)).round(3).tolist():
        text = f"{a}(x - {u})^2 + {b}(x - {u})(y + {v}) - {c}(y + {v})^2"
        [point] = saddles_and_maxima(function(text).objective, VIEW)
        assert_allclose(point.x, (u, -v))
        assert_allclose(point.eigenvalues, np.linalg.eigvalsh([[2 * a, b], [b, -2 * c]]))


@pytest.mark.parametrize(
    ("text", "ends", "verdict"),
    [
        ("-x^2", [[-1], [1]], "Not convex: 1 above the chord."),
        ("1e9 - 1e-3 x^2", [[-1], [1]], "Not convex: 0.001 above the chord."),
        ("x^2 - y^2", [[0, -2], [0, 2]], "Not convex: 4 above the chord."),
        ("x^2 - y^2", [[-2, 0], [2, 0]], "No point found above this chord."),
        ("-x^2", [[1], [1]], "No point found above this chord."),
        ("sqrt(x^2 - 1)", [[-2], [2]], "Not convex: undefined on the way."),
        ("ln(x)", [[-1], [1]], "Undefined, or huge, at an end."),
    ],
)
def test_a_chord_disproves_convexity_or_says_nothing(text, ends, verdict):
    assert sample_chord(function(text), np.array(ends, float)).verdict == verdict


@pytest.mark.parametrize(
    "text", ["|x| + |y|", "|x + 1e6| - 1e6 + 0.1|y|", "sqrt(x^2 + y^2)", "ln(exp(x) + exp(y))"]
)
def test_rounding_never_convicts_a_convex_function(text):
    plane = function(text)
    for ends in np.random.default_rng(1).uniform(-2, 2, (40, 2, 2)):
        assert not sample_chord(plane, ends).is_above.any()
