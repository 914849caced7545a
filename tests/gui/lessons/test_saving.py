"""Saving, opening, quitting, and what is left after a crash."""

import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from engine.lessons.store import open_lesson, path_of_lesson, save_lesson
from gui.toolkit.widgets.question import Question
from tests.gui.shell.test_safety import GOOD, drop

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
DIE_HOLDING_A_LOCK = """
import os, sys
from PySide6.QtCore import QLockFile
lock = QLockFile(sys.argv[1])
os._exit(not lock.tryLock(0))
"""


def pick(app, path):
    dialog = next(each for each in app.window.findChildren(QFileDialog) if each.isVisible())
    name = dialog.findChild(QLineEdit)
    name.setText(str(path))
    QTest.keyClick(name, Key.Key_Return)
    app.activate()
    app.settle()


def answer(app, text):
    app.click(text)
    if app.window.isVisible() and not QApplication.activeModalWidget():
        app.activate()
    app.settle()


def is_asking(app):
    return any(each.isVisible() for each in app.window.findChildren(Question))


def crash(app):
    """The threads end, and nobody is asked."""
    app.workspace.close()
    app.window.hide()
    app.workspace.closing.disconnect()


@pytest.fixture
def saved(launch, tmp_path):
    """A lesson of one scene, whose table came from outside its folder."""
    (tmp_path / "marks.csv").write_text(GOOD)
    (tmp_path / "course").mkdir()
    app = launch(tmp_path / "marks.csv")
    app.press(Key.Key_S, CTRL)
    pick(app, tmp_path / "course" / "week")
    return app, tmp_path / "course" / "week.toml"


def test_save_captures_copies_the_table_once_and_says_so(saved, launch, tmp_path):
    app, path = saved
    assert "marks.csv has a copy in week-data" in app.toast_text
    assert app.window.windowTitle() == "week – Talweg"
    (tmp_path / "marks.csv").unlink()
    app.write_in("Scene title", "First")
    app.press(Key.Key_S, CTRL)
    app.press(Key.Key_S, CTRL)
    app.press(Key.Key_Escape)
    app.press(Key.Key_T)
    app.settle()
    assert [each.name for each in (path.parent / "week-data").iterdir()] == ["marks.csv"]

    later = launch()
    assert later.workspace.theme.name == "Dark"
    recent = later.window.commands.menus["File"].actions()[1].menu()
    recent.aboutToShow.emit()
    entries = {action.text().partition(" ")[0]: action for action in recent.actions()}
    assert "marks.csv" in entries
    entries["week.toml"].trigger()
    later.settle()
    assert (later.window.caption.title, later.sample.target) == ("First", "passed")
    assert later.control("List of scenes")


def test_saving_an_altered_scene_asks_what_to_include(saved):
    app, path = saved
    app.click("Set-up")
    app.type_into("Step size α", "0.25")
    app.press(Key.Key_S, CTRL)
    answer(app, "Save without them")
    assert not open_lesson(str(path)).scenes[0].solvers[0].settings
    assert "not in it" in app.toast_text
    assert "*" not in app.window.windowTitle()
    app.press(Key.Key_S, CTRL)
    answer(app, "Update and save")
    assert open_lesson(str(path)).scenes[0].solvers[0].settings == (("step_size", 0.25),)


def test_a_built_in_lesson_is_saved_as_a_copy(launch, tmp_path):
    before, app = path_of_lesson("step-size").read_bytes(), launch("step-size")
    app.press(Key.Key_S, CTRL)
    pick(app, tmp_path / "week 1.2")
    assert open_lesson(str(tmp_path / "week 1.2.toml")) == open_lesson("step-size")
    assert path_of_lesson("step-size").read_bytes() == before


def test_leaving_asks_first_and_a_bad_lesson_loses_nothing(saved, tmp_path, home):
    app, path = saved
    app.write_in("Lesson title", "Mine")
    (tmp_path / "bad.toml").write_text("format = 1\n[[scene]]\nsorce = 'heart'")
    drop(app, tmp_path / "bad.toml")
    assert "Scene 1: There is no key “sorce”" in app.banner_text
    assert not is_asking(app)
    for key in (Key.Key_Q, Key.Key_N):
        app.press(key, CTRL)
        answer(app, "Cancel")
        assert app.window.windowTitle() == "Mine* – Talweg"
    app.press(Key.Key_O, CTRL)
    app.window.findChildren(QFileDialog)[-1].reject()
    drop(app, path)
    answer(app, "Save")
    assert app.session.lesson.title == "Mine"
    assert not app.session.history.can_undo
    app.press(Key.Key_D, CTRL)
    app.qtbot.waitUntil(lambda: any(home.glob("unsaved/*.json")))
    app.press(Key.Key_Q, CTRL)
    app.click("Don’t save")
    assert not app.window.isVisible()
    assert (len(open_lesson(str(path)).scenes), [*home.glob("unsaved/*")]) == (1, [])


def test_quitting_waits_for_a_save_and_stays_if_it_fails(saved, monkeypatch):
    app, path = saved
    app.write_in("Lesson title", "Mine")
    shutil.rmtree(path.parent)
    path.parent.write_text("a file where the folder was")
    app.press(Key.Key_Q, CTRL)
    answer(app, "Save")
    assert "not saved" in app.banner_text
    assert app.window.windowTitle() == "Mine* – Talweg"

    path.parent.unlink()
    path.parent.mkdir()
    gate = threading.Event()
    monkeypatch.setattr(
        "gui.lessons.document.save_lesson", lambda *given: gate.wait(10) and save_lesson(*given)
    )
    app.press(Key.Key_S, CTRL)
    app.press(Key.Key_Q, CTRL)
    assert app.window.isVisible() and not is_asking(app)
    gate.set()
    app.qtbot.waitUntil(app.window.isHidden)
    assert open_lesson(str(path)).title == "Mine"


def test_a_missing_table_is_found_for_every_scene(saved, launch, tmp_path):
    app, path = saved
    app.press(Key.Key_D, CTRL)
    app.press(Key.Key_S, CTRL)
    app.settle()
    (path.parent / "week-data" / "marks.csv").write_text(GOOD + "7,yes\n")
    drop(app, path)
    assert "has changed" in app.table_notice.text.text()
    assert len(app.sample.rows) == 7
    shutil.rmtree(path.parent / "week-data")

    later = launch(path)
    assert "is missing" in later.table_notice.text.text()
    later.click("Find it…")
    pick(later, tmp_path / "marks.csv")
    assert later.session.lesson.tables == [str(tmp_path / "marks.csv")]
    assert later.sample.target == "passed"
    assert not later.table_notice.isVisible()


def test_unsaved_work_is_offered_after_a_crash_and_to_one_window_only(launch, home, qtbot):
    app = launch()
    QApplication.clipboard().setText(GOOD)
    app.press(Key.Key_V, CTRL)
    app.settle()
    app.press(Key.Key_K, CTRL)
    app.write_in("Scene title", "Kept")
    app.click("Set-up")
    app.type_into("Step size α", "0.25")
    qtbot.waitUntil(lambda: any("0.25" in p.read_text() for p in home.glob("unsaved/*.json")))
    beside = launch()
    assert not beside.recovery_notice.isVisible()
    beside.leave()
    standing, (file,) = app.session.history.present, home.glob("unsaved/*.json")
    crash(app)
    subprocess.run(
        [sys.executable, "-c", DIE_HOLDING_A_LOCK, file.with_suffix(".lock")],
        check=True,
        timeout=60,
    )

    ignoring, second = launch(), launch()
    assert "1 scene" in ignoring.recovery_notice.text.text()
    assert not second.recovery_notice.isVisible()
    ignoring.leave()
    later = launch()
    answer(later, "Restore")
    assert later.session.history.present == standing
    assert later.run.settings["step_size"] == 0.25
    assert "*" in later.window.windowTitle()
    assert len([*home.glob("unsaved/*.json")]) == 1 and not file.exists()


@pytest.mark.parametrize("junk", [b"\xff\0{", b'{"theme": 3, "recent": [1], "place": 9}'])
def test_damaged_files_at_home_are_harmless(launch, home, junk):
    (home / "unsaved").mkdir()
    for name in ("preferences.json", "unsaved/a.json", "unsaved/a.lock"):
        (home / name).write_bytes(junk)
    app = launch()
    assert not (app.window.banner.isVisible() or app.recovery_notice.isVisible())
    app.press(Key.Key_T)
    app.settle()
    assert "Dark" in (home / "preferences.json").read_text()
