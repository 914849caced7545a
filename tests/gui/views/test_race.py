from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontInfo, QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.running.stepper import GRADIENT_NORM, X
from gui.toolkit.theme import DARK
from tests.gui.lecturer import LEFT, spot

CURVE = "Loss curve's scales"
THREE = ("--solver", "gradient-descent", "--solver", "momentum", "--solver", "newton")
EIGHT = (
    *THREE,
    *("--solver", "gradient-descent:step_size=0.5", "--solver", "sgd", "--solver", "adam"),
    *("--solver", "conjugate-gradient", "--solver", "nelder-mead"),
)


def test_the_table_follows_the_runs_and_a_click_moves_the_focus(launch):
    app = launch(*THREE)
    table = app.panel("race").table
    assert [row.title for row in table.rows] == app.results.labels
    status, steps, evaluations, _, _, *rates = table.rows[2].cells
    assert (status, steps, evaluations, rates) == ("converged", "9", "18", ["quadratic"] * 2)
    QTest.mouseClick(table, LEFT, pos=table.row_box(1).center())
    app.settle()
    assert app.results.focus_label == "Momentum"
    assert [row.is_chosen for row in table.rows] == [False, True, False]
    app.type_into("Step size α", "1e9")
    assert table.rows[0].cells[0] == "diverged"


def test_eight_solvers_fit_a_small_window(launch):
    app = launch(*EIGHT, size=(1024, 768))
    table = app.panel("race").table
    metrics = QFontMetrics(app.workspace.theme.figures(0.9))
    assert (app.window.width(), app.window.height()) == (1024, 768)
    assert table.visibleRegion().boundingRect().contains(table.row_box(7))
    assert max(table.spans().values())[1] <= table.width()
    for row in table.rows:
        for j, (left, right) in table.spans().items():
            cell = row.cells[j]
            assert metrics.horizontalAdvance(cell) <= right - left + 1e-6


def test_a_hidden_table_does_nothing(launch):
    app = launch()
    table = app.panel("race").table
    before = table.rows
    app.panel("coefficients")
    app.type_into("Step size α", "1")
    assert table.rows is before
    table = app.panel("race").table
    assert table.rows[0].cells[1] == f"{app.results.last:,}"


def test_predicting_gives_nothing_away(launch):
    app = launch(*THREE)
    table, curve = app.panel("race").table, app.page.loss_curve
    app.workspace.change_views(predict=True)
    app.playback.go_to(2)
    app.settle()
    assert {row.cells[:2] for row in table.rows} == {("under way", "2")}
    assert {row.cells[5] for row in table.rows} == {"too few steps"}
    assert app.control("Status").text == "Outcome hidden"
    assert "Converged" not in app.control("Status").toolTip()
    assert curve.frame.bounds.bottom > -3 and curve.frame.bounds.right < 11
    app.workspace.change_views(predict=False)
    app.settle()
    assert table.rows[2].cells[0] == "converged" and curve.frame.bounds.bottom < -15


def test_the_curve_plots_the_gradient_and_a_parameter(launch):
    app = launch("--solver", "newton")
    curve, run = app.page.loss_curve, app.results.focus
    steps = run.trace.between(0, 5)
    app.choose(CURVE, "Gradient norm")
    assert curve.places(run, steps)[:, 1] == pytest.approx(np.log10(steps.rows[:, GRADIENT_NORM]))
    app.choose(CURVE, "A parameter", "β₂")
    assert curve.places(run, steps)[:, 1] == pytest.approx(steps.rows[:, X + 2])
    problem = app.results.problem
    assert curve.measure.best == problem.reference.parameters[2]
    app.choose("Features", "bill_depth_mm", "body_mass_g")  # it is gone, and so is the optimum
    assert curve.measure.best is None


def test_the_curve_plots_a_channel_of_the_runs_that_record_it(launch):
    app = launch("penguins", "--solver", "sgd:step_size=2", "--solver", "newton", size=(1024, 768))
    curve, (sgd, newton) = app.page.loss_curve, app.results.runs
    app.choose(CURVE, "Step size")
    assert curve.y_axis.title == "Step size αₖ"
    steps = sgd.trace.decimated
    assert curve.places(sgd, steps)[:, 1] == pytest.approx(2 / (1 + steps.numbers / 100))
    bounds = curve.frame.bounds
    assert -0.3 < bounds.bottom < 0.02 and 2 < bounds.top < 2.3 and len(curve.y_ticks) > 1
    assert {path.run: len(path.stroke) > 0 for path in curve.paths} == {sgd: True, newton: False}
    QTest.mouseClick(curve.viewport(), LEFT, pos=spot(curve, np.log10(101), 1))
    assert app.playback.step == pytest.approx(100, rel=0.05)
    app.press(Qt.Key.Key_H)
    assert not app.picture().isNull()
    app.choose(CURVE, "Objective value")
    assert curve.measure.channel is None


@pytest.mark.parametrize("against", ["Against evaluations", "Against time"])
@pytest.mark.parametrize(("place", "step"), [(2, 7), (0, 900)])
def test_a_click_on_a_curve_brings_its_marker_there(launch, against, place, step):
    app = launch(*THREE, size=(1920, 1080))
    app.choose(CURVE, against)
    curve, run = app.page.loss_curve, app.results.runs[place]
    (point,) = curve.places(run, run.trace.between(step, step))
    QTest.mouseClick(curve.viewport(), LEFT, pos=spot(curve, *point))
    assert app.playback.step == pytest.approx(step, rel=0.03)


def test_the_code_follows_the_focus_the_settings_and_the_theme(launch):
    app = launch(*THREE)
    text = app.panel("code").text
    assert text.toPlainText().startswith("engine/solvers/first_order/gradient_descent.py")
    assert "return x - settings.step_size * gradient" in text.toPlainText()
    app.choose("Line search", "Armijo")
    assert "def backtrack" in text.toPlainText()
    app.workspace.change_views(focus=1)
    app.workspace.restyle(replace(DARK, em=app.workspace.theme.em))
    app.settle()
    assert "def momentum_update" in text.toPlainText() and DARK.ink in text.document().toHtml()
    assert QFontInfo(text.font()).fixedPitch()


def test_the_code_can_be_copied_and_leaves_the_keys_to_playback(launch):
    app = launch()
    text = app.panel("code").text
    source = text.toPlainText()
    app.click(text.viewport())
    text.setFocus()
    app.press(Qt.Key.Key_Right)
    assert app.playback.step == 1
    app.press(Qt.Key.Key_Space)
    assert app.playback.playing
    for key in (Qt.Key.Key_A, Qt.Key.Key_C):
        app.press(key, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == text.toPlainText() == source
    QApplication.clipboard().clear()
