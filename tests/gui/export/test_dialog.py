"""The Export menu and its dialog, worked with clicks and keys."""

import multiprocessing

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog, QLineEdit

from engine.common.values import Bounds
from gui.export.dialog import ExportDialog
from gui.toolkit.theme import DARK
from tests.engine.fits import simulated, write_table
from tests.gui.export.test_export import words_of

CONTROL = Qt.KeyboardModifier.ControlModifier


def opened(lecturer, format=None, view=None, size=None):
    lecturer.press(Qt.Key.Key_E, CONTROL)
    dialog = lecturer.window.findChild(ExportDialog)
    assert dialog.isVisible() and not dialog.isModal()
    for dropdown, entry in ((dialog.kinds, format), (dialog.views, view)):
        if entry:
            lecturer.choose(dropdown, entry)
    if size:
        type_into(dialog.size_field, size)
    return dialog


def type_into(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def save_as(lecturer, dialog, path):
    lecturer.click(dialog.save_button)
    (files,) = (each for each in dialog.findChildren(QFileDialog) if each.isVisible())
    files.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    files.setOption(QFileDialog.Option.DontConfirmOverwrite)
    lecturer.click(files.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Save))


def test_it_exports_the_step_phase_zoom_and_theme_on_show(launch, tmp_path):
    lecturer = launch("--solver", "newton")
    lecturer.workspace.restyle(DARK)
    lecturer.workspace.change_views(fine=True, bounds=Bounds(-300, 300, -300, 300))
    lecturer.playback.go_to(2)
    lecturer.settle()
    lecturer.press(Qt.Key.Key_Right)
    dialog = opened(lecturer, "SVG", size="1000x700")
    save_as(lecturer, dialog, tmp_path / "figure")
    lecturer.settle()
    svg = tmp_path / "figure.svg"
    assert dialog.status.text() == "Saved figure.svg."
    assert all(words in words_of(svg) for words in ("Step 2 of 9", "phase 2 of", "−200"))
    assert all(text in svg.read_text("utf-8") for text in ('width="1000"', DARK.card))


def test_a_tick_makes_the_figure_bare(launch, tmp_path):
    lecturer = launch("--solver", "newton")
    dialog = opened(lecturer, "SVG", "Landscape", "500x400")
    QTest.mouseClick(
        dialog.bare, Qt.MouseButton.LeftButton, pos=QPoint(8, dialog.bare.height() // 2)
    )
    save_as(lecturer, dialog, tmp_path / "a.svg")
    lecturer.settle()
    assert "bill length" in words_of(tmp_path / "a.svg") and "Step" not in words_of(
        tmp_path / "a.svg"
    )


def test_one_view_goes_to_the_clipboard(launch):
    lecturer = launch()
    dialog = opened(lecturer, view="Loss curve", size="500x400")
    lecturer.click(dialog.copy_button)
    lecturer.settle()
    assert QApplication.clipboard().image().size().toTuple() == (500, 400)
    QApplication.clipboard().clear()


@pytest.mark.parametrize("quits", [False, True])
def test_a_film_that_is_cut_short_keeps_the_earlier_one(launch, qtbot, tmp_path, quits):
    (path := tmp_path / "a.mp4").write_text("earlier")
    lecturer = launch()
    dialog = opened(lecturer, "MP4")
    type_into(dialog.seconds, "600")
    save_as(lecturer, dialog, path)
    qtbot.waitUntil(lambda: dialog.status.text() == "Filming", timeout=20_000)
    lecturer.activate()
    lecturer.press(Qt.Key.Key_Right)
    assert lecturer.playback.step == 1
    if quits:
        lecturer.window.close()
    else:
        lecturer.click(dialog.cancel_button)
    qtbot.waitUntil(lambda: len([*tmp_path.iterdir()]) == 1, timeout=1 if quits else 5000)
    assert (path.read_text(), multiprocessing.active_children()) == ("earlier", [])


def test_a_handout_and_a_script(launch, tmp_path):
    lecturer = launch("step-size")
    dialog = opened(lecturer, "PDF handout")
    save_as(lecturer, dialog, tmp_path / "a.pdf")
    lecturer.settle()
    pages = (tmp_path / "a.pdf").read_bytes().count(b"/Type /Page\n")
    assert pages == len(lecturer.session.lesson.scenes)
    lecturer.choose(dialog.kinds, "Python")
    save_as(lecturer, dialog, tmp_path / "fit.py")
    lecturer.settle()
    assert dialog.status.text() == "Saved fit.py. It reads fit-data.csv, so keep the two together."


def test_mistakes_are_said_in_place(launch, tmp_path):
    table = write_table(tmp_path, **simulated("linear"))
    lecturer, said = launch(table), []
    lecturer.workspace.refused.connect(lambda error, scene: said.append(str(error)))
    dialog = opened(lecturer, view="ROC", size="huge")
    lecturer.click(dialog.save_button)
    type_into(dialog.size_field, "400x300")
    save_as(lecturer, dialog, tmp_path / "a.png")
    lecturer.settle()
    lecturer.choose(dialog.kinds, "CSV")
    save_as(lecturer, dialog, table)
    for error, words in zip(said, ("1920x1080", "two classes", "overwrite the table"), strict=True):
        assert words in error
    assert [*tmp_path.iterdir()] == [table]


def test_a_run_that_was_stopped_is_not_finished(launch, qtbot, tmp_path):
    lecturer = launch("--stop", "never", "--max-steps", "1000000000", settle=False)
    qtbot.waitUntil(lambda: lecturer.playback.last > 1000, timeout=60_000)
    lecturer.workspace.stop()
    lecturer.settle()
    save_as(lecturer, opened(lecturer, "SVG", "Race"), tmp_path / "a.svg")
    lecturer.settle()
    assert "stopped" in words_of(tmp_path / "a.svg")
