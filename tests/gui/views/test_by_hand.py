"""The Iterates and By row tabs, and the Step panel's numbers, worked with clicks and keys."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.running.stepper import LOSS, X
from engine.running.trace import Trace
from gui.views.step.panel import StepPanel
from gui.views.step.worksheet import HEAD, LINE
from tests.gui.lecturer import LEFT, TUTORIAL
from tests.gui.views.accessors import step_panel, trace_of

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def pasted():
    return [line.split("\t") for line in QApplication.clipboard().text().splitlines()]


def test_the_iterates_follow_the_cursor_and_a_click_moves_it(launch):
    app = launch("heart")
    table = app.panel("iterates").table
    app.press(Key.Key_End)
    app.settle()
    assert table.lines_in_view()[-1][0] == table.marked == trace_of(app).last
    top, em = table.lines_in_view()[0][0], app.workspace.theme.em
    QTest.mouseClick(table.viewport(), LEFT, pos=QPoint(90, int((HEAD + 1.6 * LINE) * em)))
    app.settle()
    assert app.playback.step == table.marked == top + 1
    table.verticalScrollBar().setValue(3)
    app.settle()
    assert table.lines_in_view()[0][0] == 3 and app.playback.step == top + 1


def test_a_step_that_was_not_kept_is_exact_and_is_replayed_in_the_background(launch, monkeypatch):
    monkeypatch.setattr("engine.running.trace.KEPT_BYTES", 0)
    threads, iterates = set(), Trace.iterates

    def noting(trace, first, last):
        threads.add((threading.current_thread().name, first))
        return iterates(trace, first, last)

    app = launch(*TUTORIAL, "--max-steps", 200_000)
    table = app.panel("iterates").table
    monkeypatch.setattr(Trace, "iterates", noting)
    table.verticalScrollBar().setValue(123_456)
    app.settle()
    assert {name.split("_")[0] for name, k in threads if k > 100_000} == {"talweg-iterates"}
    for step, line in table.lines_in_view():
        assert_array_equal(line.exact[2:5], trace_of(app).row(step)[X:])
    assert step > 123_456


def test_the_iterates_paste_with_all_their_digits_in_either_units(launch):
    app = launch("heart", "--max-steps", 5)
    app.panel("iterates")
    app.press(Key.Key_C, CONTROL)
    app.settle()
    (head, *rows), steps = pasted(), trace_of(app).between(0, 5).rows
    assert "standardized units" in head[0]
    assert_array_equal(np.array(rows, float)[:, [1, 3, 4, 5]], steps[:, [LOSS, X, X + 1, X + 2]])
    app.click("Table’s units")
    app.settle()
    app.click("Copy iterates")
    app.settle()
    head, *rows = pasted()
    assert "the table’s units" in head[0] and app.workspace.scene.views.to_plain()["units"]
    assert_array_equal(np.array(rows[-1][3:6], float), app.problem.coefficients(steps[-1, X:]))


def test_a_hidden_step_is_in_neither_table(launch):
    app = launch("heart")
    app.press(Key.Key_P)
    iterates = app.panel("iterates").table
    assert [step for step, _ in iterates.lines_in_view()] == [0]
    rows = app.panel("arithmetic").table
    assert "f and ∇f" in rows.sheet.summary[-1].label
    app.click("Reveal")
    app.settle()
    assert rows.lines_in_view()[-1][1].label == "= β⁽¹⁾"
    app.click("Copy arithmetic")
    app.settle()
    assert app.panel("arithmetic").status.text == "Copied"
    assert len(pasted()) == 1 + 303 + 5
    assert_allclose(np.array(pasted()[-1][-3:], float), trace_of(app).row(1)[X:])


@pytest.mark.parametrize("count", [3, 31])
def test_the_step_panel_reaches_every_parameter(launch, tmp_path, count):
    numbers = np.random.default_rng(0).normal(size=(60, count))
    names = ",".join(f"c{j}" for j in range(count))
    np.savetxt(path := tmp_path / "wide.csv", numbers, delimiter=",", header=names, comments="")
    app = launch(path, "--target", "c0", "--max-steps", 3, size=(1024, 768))
    table, seen = step_panel(app).table, {}
    for _ in range(count):
        seen |= {line.label.split()[0]: line.values[0] for _, line in table.lines_in_view()}
        QTest.keyClick(table, Key.Key_Down)
    assert table.sheet.corner == "standardized" and bool(table.omission) == (count > 3)
    assert_allclose([seen[each] for each in app.problem.symbols], trace_of(app).row(1)[X:])


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)])
def test_alone_on_a_slide_the_step_fills_it(launch, size):
    panel = StepPanel(launch("heart").workspace)
    panel.resize(*size)
    panel.show()
    picture = panel.grab().toImage()
    inked = [
        y
        for y in range(picture.height())
        if len({picture.pixel(x, y) for x in range(0, picture.width(), 5)}) > 1
    ]
    assert len(inked) > 0.6 * picture.height() and panel.table.omission == ""
    panel.close()


def test_the_iterates_open_at_the_cursor_also_when_columns_are_cut_off(launch):
    app = launch("heart", "--degree", 3, "--max-steps", 50, size=(1024, 768))
    app.press(Key.Key_End)
    table = app.panel("iterates").table
    assert table.lines_in_view()[-1][0] == table.marked == 50 and "columns" in table.omission
