"""The views kkt and dual, used with real clicks and drags."""

import pytest
from pytest import approx

from engine.scene.view_settings import DualSettings, KktSettings
from gui.views.dual.view import DualView
from gui.views.kkt.view import KktView
from tests.gui.lecturer import spot

POLYGON = "2x + y <= 6", "x + 2y <= 6", "x, y >= 0"


def typed(launch, text, *lines, size=(1600, 1000)):
    constraints = (each for line in lines for each in ("--subject-to", line))
    return launch(f"--function={text}", *constraints, "--solver", "sqp", size=size)


def show(lecturer, title, kind):
    lecturer.choose("The large view", title)
    lecturer.settle()
    return lecturer.window.findChild(kind)


def ticks(view):
    return "".join("-+"[line.holds] for line in view.checklist.lines)


def test_the_conditions_follow_the_cursor_in_the_second_plot(launch):
    lecturer = typed(launch, "(x - 3.5)^2 + (y - 3.5)^2", *POLYGON)
    view = lecturer.window.findChild(KktView)
    assert view.cone.isVisible() and "-" in ticks(view)
    lecturer.workspace.playback.go_to(lecturer.workspace.results.last)
    lecturer.settle()
    assert ticks(view) == "++++" and view.picture.at.multipliers == approx([1, 1, 0, 0])


def test_a_dragged_point_is_saved_and_shows_a_negative_multiplier(launch):
    lecturer = typed(launch, "(x - 3.5)^2 + (y - 3.5)^2", *POLYGON)
    view = show(lecturer, "KKT", KktView)
    lecturer.drag(view.cone.viewport(), spot(view.cone, 2, 2), spot(view.cone, 2.98, 0.03))
    assert lecturer.workspace.scene.views[KktSettings].kkt_point == (3, 0)
    assert ticks(view) == "++-+" and "λ₄ would have to be negative" in view.checklist.verdict
    lecturer.choose("Where the conditions are tested", "At the iterate")
    assert lecturer.workspace.scene.views[KktSettings].kkt_point is None
    lecturer.choose("Where the conditions are tested", "At a point")
    assert lecturer.workspace.scene.views[KktSettings].kkt_point and view.picture.at.is_active.any()


@pytest.mark.parametrize(
    ("arguments", "picture"),
    [
        (["--function=(x - 2)^2", "--subject-to=0 <= x <= 1"], "interval"),
        (["--function=x^2 + y^2 + z^2", "--subject-to=x + y + z >= 1"], None),
        (["penguins", "--region=l1=1"], "cone"),
    ],
)
def test_each_problem_gets_a_true_picture_or_none(launch, arguments, picture):
    lecturer = launch(*arguments, "--solver", "projected-gradient")
    view = show(lecturer, "KKT", KktView)
    lecturer.workspace.playback.go_to(lecturer.workspace.results.last)
    lecturer.settle()
    assert [plot for plot in view.plots if plot.isVisible()] == (
        [getattr(view, picture)] if picture else []
    )
    assert ticks(view) == "++++" and not view.grab().isNull()


def test_a_multiplier_is_dragged_and_a_second_is_chosen(launch):
    lecturer = typed(launch, "x^2 + y^2", "x >= 1", "y >= 2")
    view = show(lecturer, "Duality", DualView)
    assert "no duality gap" in view.sentence.text and "which is 2." in view.sentence.text
    plot = view.function
    lecturer.drag(plot.viewport(), spot(plot, 2, 4.5), spot(plot, 1, 4.5))
    (marked,) = lecturer.workspace.scene.views[DualSettings].multipliers
    assert marked == approx(1, abs=0.03) and view.marked[1] == approx(4 + marked - marked**2 / 4)
    lecturer.choose("The constraints that are priced", "Second multiplier", "λ₂")
    assert view.dual[1].peak == approx([2, 4]) and view.marked is None


def test_the_dual_view_follows_a_slider(launch, qtbot):
    lecturer = typed(launch, "x^2 + 2y^2", "x + y >= b")
    view = show(lecturer, "Duality", DualView)
    for b in (2.0, 2.5, 3.0):
        lecturer.workspace.move_slider("b", b)
    qtbot.waitUntil(lambda: not lecturer.workspace.is_steering)
    lecturer.settle()
    assert view.dual[1].best == approx(6) and view.curve[1].price == approx(4)
