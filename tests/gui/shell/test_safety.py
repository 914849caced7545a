"""Bad input, and changes in mid-run: the window says why, and keeps what it had."""

import threading

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from tests.gui import monkey_hands as hands

ENDLESS = ("--stop", "never", "--max-steps", "1000000000")
GOOD = "hours,passed\n1,no\n2,no\n3,yes\n4,no\n5,yes\n6,yes\n"


def drop(app, path):
    over_a_plot = app.landscape.mapTo(app.window, QPointF(200, 200))
    hands.drop(app.window.windowHandle(), over_a_plot, path)
    app.settle()


def test_a_table_opens_by_a_drop_by_the_menu_and_by_a_paste(launch, tmp_path):
    for name in ("dropped.csv", "chosen.csv"):
        (tmp_path / name).write_text(GOOD)
    app = launch()
    drop(app, tmp_path / "dropped.csv")
    assert app.table_form.target.shown == "passed: yes vs no"

    app.press(Qt.Key.Key_O, Qt.KeyboardModifier.ControlModifier)
    name = app.window.findChild(QFileDialog).findChild(QLineEdit)
    QTest.keyClicks(name, "chosen.csv\r")
    app.settle()
    assert app.name_text == "chosen.csv"

    app.activate()
    QApplication.clipboard().setText(GOOD.replace(",", "\t") + "7\tyes\n")
    app.press(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    app.settle()
    assert len(app.sample.rows) == 7


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "bad.csv"),
        (b"", "empty"),
        (bytes(range(256)) * 8, "text"),
        (b"x,y\n1,a\n2,a\n3,a\n", "one class"),
    ],
    ids=["missing", "empty", "binary", "one class"],
)
def test_a_bad_file_gets_a_sentence_and_loses_nothing(launch, tmp_path, content, said):
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    app = launch()
    app.press(Qt.Key.Key_Right)
    runs, scene = app.results.runs, app.workspace.scene
    drop(app, tmp_path / "bad.csv")
    assert app.window.banner.isVisible()
    assert said in app.banner_text
    assert (app.results.runs, app.workspace.scene, app.playback.step) == (runs, scene, 1)
    assert app.sidebar.problem.isEnabled()


def test_an_unknown_column_at_launch_is_named_with_the_nearest(launch):
    app = launch("--target", "specis")
    assert "Did you mean “species”" in app.banner_text
    assert app.sample.target == "species"


@pytest.mark.parametrize("step_size", ["1e6", "1e300"])
def test_a_step_size_that_blows_up_is_explained_over_the_same_landscape(launch, step_size):
    app = launch()
    bounds = app.landscape.frame.bounds
    app.type_into("Step size α", step_size)
    app.press(Qt.Key.Key_End)
    app.window.grab()
    assert app.status == "diverged"
    assert "is too large to settle" in app.outcome_text
    assert app.landscape.frame.bounds.left == pytest.approx(bounds.left, rel=0.1)


def test_a_run_streams_and_can_be_stopped_resumed_and_replaced(launch, qtbot):
    app = launch(*ENDLESS, settle=False)
    activity = app.sidebar.activity
    qtbot.waitUntil(lambda: app.playback.last > 10_000 and activity.isVisible(), timeout=60_000)
    app.click(activity.stop)
    app.settle()
    stopped, run = app.playback.last, app.run
    assert app.workspace.status_of(run) == "stopped"
    app.click(activity.resume)
    qtbot.waitUntil(lambda: app.playback.last > 2 * stopped)
    assert app.run is run
    app.click("Start and stop")
    app.type_into("Max. steps", "50")
    assert app.playback.last == 50


def test_closing_in_mid_run_ends_the_run(launch, qtbot):
    app = launch(*ENDLESS, settle=False)
    qtbot.waitUntil(lambda: app.playback.last > 10_000, timeout=60_000)
    app.press(Qt.Key.Key_Q, Qt.KeyboardModifier.ControlModifier)
    assert not app.window.isVisible() and not app.results.finished
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("talweg")]


def test_markup_in_a_column_name_stays_text(launch, tmp_path):
    (tmp_path / "odd.csv").write_text(GOOD.replace("hours", "<b>x</b> & y"))
    app = launch(tmp_path / "odd.csv")
    assert app.page.map.x_axis.title == "<b>x</b> & y"
    app.click("Features")
    boxes = [each for each in QApplication.activePopupWidget().actions() if each.isCheckable()]
    assert boxes[0].text() == "<b>x</b> && y"
    QApplication.activePopupWidget().close()


def test_a_stray_class_is_left_out_as_a_guess_that_can_be_changed(launch, tmp_path):
    (tmp_path / "slip.csv").write_text(GOOD + GOOD.partition("\n")[2] * 3 + "4,yse\n")
    app = launch(tmp_path / "slip.csv")
    assert app.table_form.rows.text == "24 of 25 rows used"
    assert app.sample.guessed
