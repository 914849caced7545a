"""What the lessons on multipliers, the KKT conditions and duality say is so."""

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx
from sklearn.svm import SVC

from engine.lessons.captions import filled
from engine.running.stepper import X
from engine.viewmodels.kkt.boundary import marked_point, on_boundary
from engine.viewmodels.kkt.conditions import kkt_point
from engine.viewmodels.kkt.margin import margin_of
from tests.engine.lessons.test_built_in import computed, scene_of

LAGRANGE, KKT, DUALITY = "lagrange-multipliers", "kkt-and-active-sets", "duality-and-shadow-prices"


def results_of(name, title, **letters):
    scene = scene_of(name, title)
    for letter, value in letters.items():
        scene = replace(scene, problem=scene.problem.with_slider(letter, value))
    results = computed(scene.set_up)
    return type(results)(results.scene.shown_as(scene), results.problem, results.runs)


@pytest.mark.parametrize(
    ("name", "title", "letters", "multipliers", "kind"),
    [
        (LAGRANGE, "Walk along", {}, [-5.6], None),
        (LAGRANGE, "Three equations", {}, [-4], "minimum"),
        (LAGRANGE, "Candidates", {}, [-0.5], "saddle"),
        (LAGRANGE, "When there is no", {}, [0.5, 0], "irregular"),
        (KKT, "A wall", {}, [-2], None),
        (KKT, "At a corner", {}, [1, 1, 0, 0], "minimum"),
        (KKT, "At a corner", {"a": 2.75}, [0, 1.5, 0, 0], "minimum"),
        (KKT, "At a corner", {"a": 5}, [3, 0, 0, 0], "minimum"),
        (KKT, "Not sufficient", {}, [1, 0, 0, 0], "saddle"),
        (KKT, "Not necessary", {}, [0, 0, 0], "irregular"),
    ],
)
def test_a_marked_point(name, title, letters, multipliers, kind):
    results = results_of(name, title, **letters)
    at = kkt_point(results.problem, on_boundary(results.problem, marked_point(results)))
    assert at.multipliers == approx(multipliers) and at.kind == kind


@pytest.mark.parametrize(
    ("name", "title", "letters", "text", "expected"),
    [
        (LAGRANGE, "The lowest", {}, "{best x} {best y} {best_loss} {violation}", "2 1 6 0"),
        (LAGRANGE, "What the", {"b": 4.5}, "{multiplier 1} {shadow_price 1}", "−6 6"),
        (LAGRANGE, "What the", {"b": 0}, "{shadow_price 1} {violation 0}", "0 3"),
        (LAGRANGE, "A field", {}, "{best_loss} {loss} {shadow_price fence}", "200 200 10"),
        (KKT, "An inequality", {"a": 2.5}, "{multiplier 1}", "1.5"),
        (KKT, "An inequality", {"a": 0.5}, "{multiplier 1} {multiplier 2}", "0 {multiplier 2}"),
        (KKT, "Only the support", {"t": 3.01}, "{multiplier 3}", "0"),
        (DUALITY, "A price", {}, "{dual_value} {multiplier 1}", "2.625 4"),
        (DUALITY, "What is an hour", {}, "{shadow_price wood} {dual_value}", "1 23"),
        (DUALITY, "What is an hour", {"h": 3.4}, "{shadow_price labour}", "4"),
        (DUALITY, "What is an hour", {"h": 13.9}, "{shadow_price labour}", "2"),
        (DUALITY, "What is an hour", {"h": 14.1}, "{shadow_price labour}", "0"),
        (DUALITY, "Without convexity", {}, "{best_loss} {dual_value} {multiplier 1}", "−1 −2 2"),
    ],
)
def test_a_caption_quotes_the_constraints(name, title, letters, text, expected):
    assert filled(text, results_of(name, title, **letters)) == expected


def test_the_active_set_method_stops_where_its_caption_says():
    results = results_of(KKT, "The active-set")
    rows = [results.focus.trace.row(k)[X:].copy() for k in (0, 2, 4, results.last)]
    assert np.array(rows) == approx(np.array([(2, 0), (1, 0), (1, 1.5), (1.4, 1.7)]))
    points = [kkt_point(results.problem, x) for x in rows]
    assert [at.is_negative.sum() for at in points] == [2, 1, 0, 0]
    assert [at.checks[0].holds for at in points] == [True, True, False, True]


@pytest.mark.parametrize("t", [5, 2.9, 1.5])
def test_the_widest_margin_is_a_support_vector_machines(t):
    results = results_of(KKT, "Only the support", t=t)
    margin, x = margin_of(results.problem), results.focus.trace.end.state.point.x
    machine = SVC(kernel="linear", C=1e6, tol=1e-8).fit(margin.points, margin.classes)
    assert x == approx([*machine.coef_[0], *machine.intercept_], abs=1e-4)
    multipliers = kkt_point(results.problem, x).multipliers
    assert multipliers[machine.support_] == approx(np.abs(machine.dual_coef_[0]), abs=1e-4)
    assert (multipliers[2] > 0) == (t < 3)
