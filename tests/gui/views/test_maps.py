import multiprocessing

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog

from engine.common.progress import no_progress
from engine.core.basins import CellOutcome
from engine.export.request import ExportRequest, Size
from engine.problems.function.spec import FunctionSpec
from engine.running.plugins.template import TEMPLATE
from engine.running.run import drive
from engine.running.sweeps import refinement as filling
from engine.scene.pipeline import prepare
from engine.scene.scene import Scene
from engine.scene.view_settings import SweepSettings
from gui.export.page import composed_page
from tests.gui.lecturer import LEFT, spot


@pytest.fixture(autouse=True)
def coarse(monkeypatch):
    monkeypatch.setattr(filling, "AFFORDABLE_SECONDS", 0.2)


def show(lecturer, title):
    lecturer.choose("The large view", title)
    return lecturer.control(title)


def click(lecturer, plot, x, y):
    QTest.mouseClick(plot.viewport(), LEFT, pos=spot(plot, x, y))
    lecturer.settle()


def test_a_click_on_the_start_map_runs_the_cell_that_was_read(launch):
    lecturer = launch("--function", "himmelblau")
    plot = show(lecturer, "Start map")
    grid = plot.grid
    assert grid.is_finished
    assert len(grid.minima) == 4
    QTest.mouseMove(plot.viewport(), spot(plot, -3, -2))
    click(lecturer, plot, -3, -2)
    run = lecturer.results.focus
    assert run.start == pytest.approx([-3, -2], abs=0.1)
    assert plot.reading[0] == f"reaches minimum 3 at (−3.78, −3.28) in {run.trace.last} steps"
    assert plot.grid is grid


def test_a_click_on_the_settings_map_adopts_the_cell_on_a_table(launch):
    lecturer = launch("penguins", "--solver", "momentum")
    plot = show(lecturer, "Settings map")
    grid = plot.grid
    place, cell = grid.nearest((1.3, 0.6))
    click(lecturer, plot, *place)
    run = lecturer.results.focus
    assert (run.settings["step_size"], run.settings["momentum"]) == (10 ** place[0], place[1])
    assert (cell["outcome"], cell["steps"]) == (CellOutcome.MINIMUM, run.trace.last)
    assert plot.grid is grid
    assert "oscillates" in plot.key.accessibleDescription()

    lecturer.choose("What the settings map shows", "Up", "Steps")
    lecturer.choose("What the settings map shows", "Max. steps", "200")
    views = lecturer.workspace.scene.views
    assert (views[SweepSettings].map_settings, views[SweepSettings].map_steps) == (
        ("step_size",),
        200,
    )
    assert (len(plot.grid.cells), plot.grid.budget) == (1, 200)


def test_the_start_map_zooms_and_takes_typed_ranges(launch):
    lecturer = launch("--function", "himmelblau")
    plot = show(lecturer, "Start map")
    at, none = QPointF(spot(plot, 1, 1)), Qt.KeyboardModifier.NoModifier
    wheel = QWheelEvent(
        at,
        at,
        QPoint(),
        QPoint(0, 600),
        Qt.MouseButton.NoButton,
        none,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(plot.viewport(), wheel)
    lecturer.settle()
    assert all(-3 < scale.low < 1 < scale.high < 4 for scale in plot.grid.sweep.scales)
    for text in ("1 2", "1 1 2 3", "4 2 1 3"):
        lecturer.choose("What the start map shows", "Type")
        dialog = next(
            each for each in lecturer.window.findChildren(QInputDialog) if each.isVisible()
        )
        dialog.setTextValue(text)
        dialog.accept()
        lecturer.settle()
    assert lecturer.workspace.scene.views[SweepSettings].map_ranges == (("x", 2, 4), ("y", 1, 3))
    assert len(plot.grid.minima) == 1


def test_the_maps_follow_the_focus_and_rest_while_hidden(launch):
    lecturer = launch("--function", "x^4 - 3x^2 + x", "--solver", "adam", "--solver", "pure-newton")
    starts = show(lecturer, "Start map")
    grid, settings = starts.grid, show(lecturer, "Settings map")
    lecturer.workspace.focus_next()
    lecturer.settle()
    assert "no numeric setting" in settings.refusal
    assert starts.grid is grid
    assert show(lecturer, "Start map").grid.sweep.entry.name == "pure-newton"


def test_stopping_a_map_ends_its_children(launch, qtbot, monkeypatch):
    monkeypatch.setattr(filling, "AFFORDABLE_SECONDS", 1e4)
    lecturer = launch("--function", "himmelblau", "--solver", "nelder-mead")
    lecturer.workspace.change_views(large="starts")
    plot = lecturer.control("Start map")
    qtbot.waitUntil(lambda: bool(plot.grid and multiprocessing.active_children()), timeout=20_000)
    lecturer.choose("What the start map shows", "Stop")
    qtbot.waitUntil(lambda: not multiprocessing.active_children())
    assert plot.is_stopped
    assert not plot.grid.is_finished


def test_a_map_is_presented(launch):
    lecturer = launch("--function", "himmelblau")
    on_page = show(lecturer, "Start map")
    lecturer.press(Qt.Key.Key_F5)
    lecturer.settle()
    (plot,) = (
        each
        for each in QApplication.allWidgets()
        if type(each) is type(on_page) and each is not on_page and each.isVisible()
    )
    assert plot.grid.is_finished


@pytest.mark.parametrize("view", ["starts", "settings"])
def test_an_export_waits_for_the_finished_map(view, qapp, home, tmp_path):
    results = prepare(Scene(FunctionSpec("himmelblau")))
    drive(results.runs)
    order = ExportRequest(tmp_path / "map.png", results.scene, view)
    with composed_page(order, results, Size(800, 600), no_progress) as sheet:
        assert sheet.slide.cards.plots[-1].grid.is_finished
        assert sheet.image().pixelColor(300, 380).hsvSaturation() > 20


@pytest.mark.parametrize("title", ["Start map", "Settings map"])
def test_a_solver_files_map_follows_its_edits_and_survives_a_crash(launch, tmp_path, title):
    (file := tmp_path / "mine.py").write_text(source := TEMPLATE.read_text())
    app = launch("--function", "booth", "--solver", file, "--solver", "momentum")
    plot = show(app, title)
    assert plot.grid.is_finished and plot.choice.shown.startswith("mine.py")
    assert CellOutcome.MINIMUM in plot.grid.outcomes

    def save(text, is_shown):
        file.write_text(text)
        app.qtbot.waitUntil(lambda: bool(is_shown()), timeout=60_000)
        app.settle()

    save(source.replace("x - step", "y - step"), lambda: plot.card.footnote.text())
    assert "NameError" in plot.card.footnote.text() and "fails" in plot.key.accessibleDescription()
    save("def solve(", lambda: plot.refusal)
    assert "SyntaxError" in plot.refusal and plot.grid is None
    errors = []
    app.window.workspace.refused.connect(lambda error, _: errors.append(str(error)))
    save(f"{source}import os; os._exit(7)", lambda: errors)
    assert "The map stopped" in errors[0] and "exit code 7" in errors[0] and plot.is_stopped
    save(source, lambda: plot.grid and plot.grid.is_finished)
    assert CellOutcome.MINIMUM in plot.grid.outcomes and not plot.is_stopped
