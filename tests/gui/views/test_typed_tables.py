import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QPushButton

from engine.lessons.store import open_lesson
from engine.tables.datasets import load_table
from gui.state.table_editor import TableEditor
from gui.toolkit.widgets.question import Question

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
HOMEWORK = "hours\tgrade\n1\t2\n2\t3\n3\t5\n4\t4\n5\t6\n6\t8\n"
SPECIAL = {"\t": Key.Key_Tab, "\n": Key.Key_Return}


def type_cells(user, text):
    for character in text:
        user.press(SPECIAL.get(character, character))
    user.settle()


def cells(user):
    return TableEditor.of(user.workspace).sheet.rows


def answer(user, text):
    question = next(each for each in user.window.findChildren(Question) if each.isVisible())
    user.click(next(each for each in question.findChildren(QPushButton) if each.text() == text))


def save_as(user, path):
    dialog = next(each for each in user.window.findChildren(QFileDialog) if each.isVisible())
    dialog.findChild(QLineEdit).setText(str(path))
    dialog.accept()
    user.settle()


@pytest.fixture
def student(launch):
    user = launch("--function", "x^2 + y^2")
    user.press(Key.Key_T, CTRL)
    type_cells(user, HOMEWORK)
    return user


def test_a_typed_homework_is_fitted_and_keeps_its_set_up_through_edits(student):
    line = np.polyfit([1, 2, 3, 4, 5, 6], [2, 3, 5, 4, 6, 8], 1)[::-1]
    assert student.problem.best_coefficients == pytest.approx(line)
    assert not student.window.banner.isVisible()
    student.workspace.change_model(scale="none")
    student.settle()
    student.workspace.change(start=(1.0, 2.0))
    student.settle()
    type_cells(student, "7\t9\n")
    assert (len(student.sample.rows), student.model.scale) == (7, "none")
    assert student.results.scene.start == (1.0, 2.0)
    for _ in range(2):
        student.press(Key.Key_Z, CTRL)
    student.settle()
    assert student.problem.best_coefficients == pytest.approx(line)


def test_the_windows_undo_takes_the_sheet_along(student):
    before = cells(student)
    type_cells(student, "7\n")
    student.press(Key.Key_Escape)
    student.press(Key.Key_Z, CTRL)
    student.settle()
    assert cells(student) == before
    assert student.control("Cells of the table")


def test_an_answer_about_a_slip_lasts_through_later_edits(student):
    type_cells(student, "7o\t9\n")
    student.click("Count such cells as missing")
    student.control("Cells of the table").setFocus()
    type_cells(student, "8\t9\n")
    assert (len(student.sample.rows), student.sample.incomplete) == (7, 1)


def test_turning_the_page_takes_the_cell_being_typed(student):
    type_cells(student, "7\t9")
    student.press(Key.Key_3, CTRL)
    student.settle()
    assert len(student.sample.rows) == 7
    assert student.page_tabs.pages["Results"].status.shown.text.startswith("Fitted model")


def test_keys_paste_and_commands_work_as_in_a_spreadsheet(launch):
    user = launch("penguins")
    user.press(Key.Key_T, CTRL)
    type_cells(user, "1\t0\n2")
    user.press(Key.Key_Right)
    type_cells(user, "1\n")
    assert cells(user) == (("", ""), ("1", "0"), ("2", "1"))
    user.press(Key.Key_Left)
    QApplication.clipboard().setText("3\t0\n4\t1\n")
    user.press(Key.Key_V, CTRL)
    user.press(Key.Key_Delete)
    assert cells(user)[3:] == (("", "0"), ("4", "1"))
    user.settle()
    user.choose("Rows and columns", "Delete the selected rows")
    user.choose("Rows and columns", "Insert a column")
    assert cells(user)[1:] == (("", "1", "0"), ("", "2", "1"), ("", "4", "1"))
    assert (user.model.family, user.model.features) == ("logistic", ("x2",))


def test_editing_a_file_in_place_leaves_the_file_alone(launch, tmp_path):
    (path := tmp_path / "marks.csv").write_text(text := "a,b\n1,2.5\n2,3.5\n3,5.5\n")
    user = launch(path)
    user.press(Key.Key_1, CTRL)
    user.settle()
    rows = user.control("Rows of the table")
    place = rows.visualRect(rows.model().index(1, 3)).center()
    QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=place)
    type_cells(user, "40\n")
    assert user.sample.response.values.tolist() == [2.5, 40, 5.5]
    assert path.read_text() == text


def test_quitting_asks_about_typed_cells_and_saves_them(student, tmp_path):
    assert not student.window.close()
    answer(student, "Save as CSV…")
    save_as(student, path := tmp_path / "homework.csv")
    assert path.read_text(encoding="utf-8-sig") == HOMEWORK.replace("\t", ",")
    assert not student.window.isVisible()


def test_a_saved_lesson_takes_the_cell_being_typed(student, tmp_path):
    type_cells(student, "7\t9")
    student.press(Key.Key_S, CTRL)
    student.settle()
    save_as(student, path := tmp_path / "homework.toml")
    source = open_lesson(str(path)).scenes[0].problem.table
    assert source.name.startswith(str(tmp_path))
    assert load_table(source).column("grade").values[-1] == 9
    assert student.window.close()


def test_cells_that_cannot_be_fitted_are_recovered(student, launch):
    type_cells(student, "7o\t9\n")
    typed = cells(student)
    student.workspace.close()  # as at a log-out, when nobody is asked
    later = launch("penguins")
    assert "Typed table" in later.recovery_notice.text.text()
    later.click("Restore")
    later.settle()
    assert cells(later) == typed
    assert later.control("Cells of the table")
    assert len(later.sample.rows) >= 6
