"""No crash, edit elsewhere or failed save costs a lecturer any work."""

import json
import os
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QFileDialog

from engine.common.errors import InputError
from engine.lessons.store import open_lesson
from engine.running.plugins.consent import is_allowed
from engine.running.plugins.template import TEMPLATE
from gui.panels.solver_files.editor import SolverEditor
from gui.toolkit.widgets.question import Question
from tests.gui.export.test_dialog import opened, save_as
from tests.gui.lessons.test_saving import answer, crash, is_asking, pick
from tests.gui.shell.test_safety import GOOD

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
WEEK = '# my notes\nformat = 1\ntitle = "Week 3"\n\n[[scene]]\nfunction = "booth"  # a bowl\n'
RELEASED_DRAFT = Path(__file__).parents[2] / "data" / "recovery-format-1.json"
TITLE = "Typed before the crash"
WITH_TITLE = f'{WEEK}title = "{TITLE}"\n'


@pytest.fixture
def week(tmp_path):
    (path := tmp_path / "week.toml").write_text(WEEK)
    return path


def wait_until_kept(app, home, words):
    app.qtbot.waitUntil(lambda: any(words in p.read_text() for p in home.glob("unsaved/*.json")))


def save(app):
    app.press(Key.Key_S, CTRL)
    app.settle()


def question_of(app):
    (question,) = (each for each in app.window.findChildren(Question) if each.isVisible())
    return question


@pytest.fixture(params=["this version", "the released version"])
def crashed(request, launch, home, week):
    if request.param == "this version":
        app = launch(week)
        app.click("Edit the lesson")
        app.write_in("Scene title", TITLE)
        wait_until_kept(app, home, TITLE)
        crash(app)
    else:
        (home / "unsaved").mkdir()
        draft = RELEASED_DRAFT.read_text().replace('"week.toml"', json.dumps(str(week)))
        (home / "unsaved" / "a.json").write_text(draft)
    return week


def test_a_save_after_restore_asks_before_it_overwrites_newer_edits(crashed, launch):
    crashed.write_text(newer := WEEK.replace("Week 3", "Week 4"))
    app = launch()
    answer(app, "Restore")
    save(app)
    assert "changed" in question_of(app).question.text() and crashed.read_text() == newer
    crashed.write_text(newest := f"# newest\n{newer}")
    app.click("Overwrite")
    app.settle()
    assert is_asking(app) and crashed.read_text() == newest
    answer(app, "Overwrite")
    assert crashed.read_text() == f"# newest\n{WITH_TITLE}"


def test_comments_last_through_restore_and_save_as(crashed, launch):
    app = launch()
    answer(app, "Restore")
    app.press(Key.Key_S, CTRL | Qt.KeyboardModifier.ShiftModifier)
    pick(app, copy := crashed.with_name("copy.toml"))
    assert (copy.read_text(), crashed.read_text()) == (WITH_TITLE, WEEK)


def test_only_a_change_of_content_is_asked_about(launch, week):
    app = launch(week)
    app.click("Edit the lesson")
    app.write_in("Scene title", TITLE)
    week.write_text(WEEK)
    save(app)
    assert week.read_text() == WITH_TITLE
    before = week.stat()
    week.write_text(same_size := WITH_TITLE.replace("3", "4"))
    os.utime(week, ns=(before.st_atime_ns, before.st_mtime_ns))
    save(app)
    assert is_asking(app) and week.read_text() == same_size


def test_undo_brings_back_a_deleted_scene_s_comments_after_a_save(launch, week):
    week.write_text(text := f'{WEEK}\n[[scene]]\nfunction = "beale"\n')
    app = launch(week)
    app.click("Edit the lesson")
    app.click("Delete")
    save(app)
    assert "a bowl" not in week.read_text()
    app.press(Key.Key_Z, CTRL)
    save(app)
    assert week.read_text() == text


def test_a_full_disk_is_told_first_as_a_failed_save(launch, week, monkeypatch):
    def refuse(*_):
        refusals.append(InputError("No space left on device."))
        raise refusals[-1]

    app, refusals = launch(week), []
    monkeypatch.setattr("gui.lessons.document.save_lesson", refuse)
    monkeypatch.setattr("gui.lessons.recovery.write_value", refuse)
    app.press(Key.Key_D, CTRL)
    save(app)
    app.qtbot.waitUntil(lambda: len(refusals) > 1)
    app.settle()
    assert app.banner_text.startswith("The lesson was not saved. No space")
    monkeypatch.undo()
    save(app)
    assert app.window.banner.isHidden() and len(open_lesson(str(week)).scenes) == 2


def test_an_export_spares_the_lesson_and_the_copy_of_its_table(launch, tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "marks.csv").write_text(GOOD)
    app = launch(tmp_path / "marks.csv")
    app.press(Key.Key_S, CTRL)
    pick(app, lesson := tmp_path / "course" / "a.toml")
    (link := tmp_path / "link.csv").hardlink_to(lesson)
    dialog = opened(app, "CSV")
    for path, kind in ((link, "lesson"), (lesson.parent / "a-data" / "marks.csv", "table")):
        save_as(app, dialog, path)
        said = f"{path.name} was not saved. The export would overwrite the {kind}"
        assert dialog.status.text().startswith(said)
    save_as(app, dialog, link.with_suffix(""))
    assert question_of(app).question.text() == "Replace link.csv?"


@pytest.fixture
def typing(launch, tmp_path):
    """A window whose solver's editor has a line that is not saved."""
    (path := tmp_path / "mine.py").write_text(TEMPLATE.read_text())
    app = launch("--function", "booth", "--solver", path)
    app.click("Edit")
    editor = app.window.findChild(SolverEditor)
    QTest.keyClicks(editor.text, "# my idea ")
    return app, editor, path


def choose(app, text):
    buttons = question_of(app).findChildren(QAbstractButton)
    app.click(next(each for each in buttons if each.text() == text))


def test_a_solver_s_text_is_restored_after_a_crash_and_not_run(typing, launch, home, monkeypatch):
    app, editor, path = typing
    wait_until_kept(app, home, "my idea")
    crash(app)
    editor.done(0)
    monkeypatch.setattr("engine.running.plugins.consent._allowed", set())
    path.write_text(theirs := f"# theirs\n{TEMPLATE.read_text()}")
    later = launch()
    assert "edits to mine.py" in later.recovery_notice.text.text()
    later.click("Restore")
    later.settle()
    editor = later.window.findChild(SolverEditor)
    assert editor.text.toPlainText().startswith("# my idea") and not is_allowed(str(path))
    later.click(editor.save_button)
    assert path.read_text() == theirs
    choose(later, "Overwrite")
    assert path.read_text().startswith("# my idea") and is_allowed(str(path))


def test_quitting_saves_a_solver_s_text(typing, home):
    app, _, path = typing
    app.window.close()
    assert app.window.isHidden() and path.read_text().startswith("# my idea")
    assert not [*home.glob("unsaved/*")]


@pytest.mark.parametrize("choice", ["Save as…", "Overwrite", "Discard my edits"])
def test_quitting_asks_about_a_solver_that_changed_outside(typing, home, choice):
    app, editor, path = typing
    path.write_bytes(theirs := "# café, in another encoding".encode("cp1252"))
    for close in (editor.close, editor.close, app.window.close):
        close()
        assert question_of(app).question.text() == "mine.py was not saved"
        choose(app, "Cancel")
        assert editor.isVisible() and app.window.isVisible()
    app.window.close()
    choose(app, choice)
    if choice == "Save as…":
        (dialog,) = editor.findChildren(QFileDialog)
        dialog.accept()
    assert app.window.isHidden() and not [*home.glob("unsaved/*")]
    holders = [each.name for each in path.parent.glob("*.py") if b"my idea" in each.read_bytes()]
    assert holders == {"Save as…": ["mine_2.py"], "Overwrite": ["mine.py"]}.get(choice, [])
    assert (path.read_bytes() == theirs) == (choice != "Overwrite")


def test_the_editor_keeps_the_text_of_a_file_that_is_deleted(typing):
    app, editor, path = typing
    app.click(editor.save_button)
    text = path.read_text()
    path.unlink()
    app.qtbot.waitUntil(lambda: "missing" in editor.status.text())
    app.click(editor.save_button)
    assert path.read_text() == text


def test_a_lesson_is_unsaved_once_its_copy_of_a_solver_is_out_of_date(typing, tmp_path):
    app, editor, _ = typing
    (tmp_path / "course").mkdir()
    app.activate()
    app.press(Key.Key_S, CTRL)
    pick(app, lesson := tmp_path / "course" / "a.toml")
    app.window.close()
    assert not editor.unsaved
    choose(app, "Save")
    app.qtbot.waitUntil(app.window.isHidden)
    (copy,) = open_lesson(str(lesson)).solver_files
    assert Path(copy).read_text().startswith("# my idea")


def test_quitting_takes_in_a_field_that_is_being_typed_in(launch, week):
    app = launch(week)
    app.click("Edit the lesson")
    (field := app.control("Stops")).setFocus()
    field.selectAll()
    QTest.keyClicks(field, "0 7")
    app.press(Key.Key_Q, CTRL)
    choose(app, "Save")
    app.qtbot.waitUntil(app.window.isHidden)
    assert open_lesson(str(week)).scenes[0].stops == (0, 7)
