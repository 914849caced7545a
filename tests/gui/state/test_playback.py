import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.running.stepper import LOSS
from tests.gui.lecturer import LEFT, TUTORIAL, spot

Key = Qt.Key


def test_opens_on_the_penguins_with_gradient_descent_at_step_0(launch):
    app = launch()
    assert "Talweg" in app.window.windowTitle()
    assert [run.solver.name for run in app.results.runs] == ["gradient-descent"]
    assert (app.playback.step, app.playback.playing) == (0, False)
    assert app.table_form.rows.text == "274 of 344 rows used"
    assert app.contour_layer.rendered.contours.lines
    assert app.landscape.choice.shown.startswith("Profile")


def test_keys_step_and_jump(launch):
    app = launch("--solver", "newton")
    last = app.playback.last
    for key, step in [
        (Key.Key_Left, 0),
        (Key.Key_Right, 1),
        (Key.Key_Right, 2),
        (Key.Key_Left, 1),
        (Key.Key_End, last),
        (Key.Key_Right, last),
        (Key.Key_Left, last - 1),
        (Key.Key_Home, 0),
    ]:
        app.press(key)
        assert app.playback.step == step


@pytest.mark.parametrize(
    "name", ["Loss landscape", "Probability map", "Step size α slider", "Timeline"]
)
def test_keys_work_after_a_click(launch, name):
    app = launch()
    control = app.control(name)
    app.click(getattr(control, "viewport", lambda: control)())
    app.settle()
    before = app.playback.step
    app.press(Key.Key_Right)
    assert app.playback.step == before + 1
    app.press(Key.Key_Space)
    assert app.playback.playing
    app.press(Key.Key_Left)
    assert not app.playback.playing


def test_playing_ends_at_the_last_step_and_starts_over(launch, qtbot):
    app = launch("--solver", "newton")
    app.choose("Speed", "8×")
    app.click(app.timeline.play)
    qtbot.waitUntil(lambda: not app.playback.playing)
    assert app.playback.step == app.playback.last
    app.press(Key.Key_Space)
    assert app.playback.playing
    assert app.playback.step < 3


def test_a_typed_step_shows_its_exact_coefficients_beside_the_optimum(launch):
    app = launch(*TUTORIAL)
    assert app.timeline.total.text == "of 541,364"
    app.type_into("Step", "1,000")
    run, best = app.panel("coefficients").table.lines
    assert run.cells[1:] == pytest.approx([7.70678787, 1.17674905, -2.90766425])
    assert best.cells == pytest.approx([28.6547412675, 58.074991126, -8.9986924822, -4.3634122])
    assert "0.106" in app.outcome_text


def test_scrubbing_and_clicking_the_loss_curve_move_the_cursor(launch):
    app = launch(*TUTORIAL)
    slider, curve = app.timeline.slider, app.page.loss_curve
    app.drag(slider, slider.place_of(0.1).toPoint(), slider.place_of(1).toPoint() + QPoint(5, 0))
    assert app.playback.step == 541_364
    QTest.mouseClick(curve.viewport(), LEFT, pos=spot(curve, 2.0, 0))
    assert app.playback.step == pytest.approx(99, abs=3)
    shown = app.panel("coefficients").table.lines[0].cells[0]
    assert shown == app.run.trace.row(app.playback.step)[LOSS]


def test_going_back_to_a_step_shows_the_same_picture(launch):
    app = launch("--solver", "nelder-mead")
    pictures = []
    for keys in ([Key.Key_Right] * 5, [Key.Key_Right], [Key.Key_Left]):
        for key in keys:
            app.press(key)
        pictures.append(app.picture())
    assert pictures[0] == pictures[2] != pictures[1]


def test_a_hurried_hand_on_the_timeline_has_its_step_explained_once_it_rests(launch):
    app = launch()
    slider, explainer = app.control("Timeline"), app.workspace.explainer
    QTest.mousePress(slider, LEFT, pos=slider.place_of(0.3).toPoint())
    app.qtbot.waitUntil(lambda: not explainer.is_too_fast)
    with app.qtbot.waitSignal(app.playback.switched):
        for share in (0.4, 0.5, 0.6, 0.7):
            QTest.mouseMove(slider, slider.place_of(share).toPoint())
    app.settle()
    assert explainer.is_current and explainer.explanation.step == app.playback.step > 10
    QTest.mouseRelease(slider, LEFT)
