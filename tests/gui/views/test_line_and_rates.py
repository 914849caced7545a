"""The views line and rates, used with real clicks and keys."""

import pytest
from PySide6.QtCore import Qt

from gui.views.line.view import LineView
from gui.views.rates.view import RatesView

WOLFE = "gradient-descent:line_search=wolfe,step_size=1,c1=0.3,c2=0.4"


def show(lecturer, title, kind):
    lecturer.choose("The large view", title)
    lecturer.settle()
    return lecturer.window.findChild(kind)


def slide_to(lecturer, slider, share):
    lecturer.qtbot.mouseClick(
        slider, Qt.MouseButton.LeftButton, pos=slider.place_of(share).toPoint()
    )
    lecturer.settle()


def test_the_sliders_rerun_the_solver_and_push_each_other(launch):
    lecturer = launch("heart", "--start=0,0.8,0.8", "--solver", WOLFE)
    view = show(lecturer, "Line search", LineView)
    first, second = (row.slider for row in view.conditions)
    ((low, high),) = view.graph.curvature
    slide_to(lecturer, second, 0.2)
    settings = lecturer.workspace.results.focus.settings
    assert settings.c1 < settings.c2 == view.graph.c2 == pytest.approx(0.04, abs=0.01)
    assert low < view.graph.curvature[0][0] < view.trials[-1].alpha < high
    slide_to(lecturer, first, 0.9)
    settings = lecturer.workspace.results.focus.settings
    assert settings.c2 > settings.c1 == view.graph.c1 == pytest.approx(0.8, abs=0.03)


def test_the_sliders_work_on_a_slide(launch):
    lecturer = launch("second-order", "--scene", "3")
    lecturer.press(Qt.Key.Key_F5)
    lecturer.settle()
    (view,) = (each for each in lecturer.projection.findChildren(LineView) if each.isEnabled())
    slide_to(lecturer, view.conditions[1].slider, 0.9)
    assert view.graph.c2 == pytest.approx(0.8, abs=0.03) and len(view.graph.trials) == 1


def test_trials_appear_phase_by_phase_and_not_before_a_guess(launch):
    lecturer = launch("heart", "--start=0,0.8,0.8", "--solver", WOLFE)
    view, counts = show(lecturer, "Line search", LineView), []
    lecturer.workspace.change_views(fine=True, predict=True)
    for _ in range(5):
        lecturer.settle()
        counts.append(len(view.trials))
        lecturer.press(Qt.Key.Key_Right)
    assert counts == [0, 0, 1, 2, 2]


def test_only_the_conditions_that_a_solver_tests_have_sliders(launch):
    lecturer = launch("heart", *["--solver", "newton", "--solver", "bfgs", "--solver", "momentum"])
    view, seen = show(lecturer, "Line search", LineView), []
    for _ in range(3):
        seen.append([row.slider.isVisible() for row in view.conditions])
        sentence = view.sentence.text
        lecturer.workspace.focus_next()
        lecturer.settle()
    assert seen == [[True, False], [True, True], [False, False]] and "would meet" in sentence


def test_the_rates_leave_out_a_run_with_no_minimum(launch):
    lecturer = launch(*["--function", "saddle", "--solver", "newton", "--solver", "pure-newton"])
    view = show(lecturer, "Rates", RatesView)
    assert [run.label for run in view.errors.runs] == ["Newton"]
    assert view.table.rows[1].cells == ("no minimum in sight", "no rate is claimed")
    lecturer.workspace.change(solvers=lecturer.workspace.scene.solvers[1:])
    lecturer.settle()
    assert not view.errors.isVisible() and "no error to measure" in view.remark.text()


def test_the_rates_keep_what_is_ahead_hidden(launch):
    lecturer = launch("--function", "quadratic")
    view = show(lecturer, "Rates", RatesView)
    assert "Observed: linear ×0.900" in view.remark.text() and view.errors.frame.bounds.bottom < -9
    lecturer.workspace.change_views(suspense=True)
    lecturer.settle()
    assert "Observed: hidden" in view.remark.text() and view.errors.frame.bounds.bottom > -1


def test_a_race_of_eight_cuts_no_name_in_a_small_window(launch):
    sizes = [f"--solver=gradient-descent:step_size=0.00{n}5" for n in range(1, 5)]
    others = [f"--solver={name}" for name in ("conjugate-gradient", "trust-region", "sgd", "bfgs")]
    lecturer = launch("penguins", "--max-steps=2000", *sizes, *others, size=(1024, 768))
    table = lecturer.panel("race").table
    assert len(table.rows) == 8 and table.is_whole and {0, 1, 4, 5} <= table.spans().keys()
