"""The manual's first lecture, step by step, and what it must not stumble over."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from engine.lessons.store import open_lesson
from tests.gui.lessons.test_saving import pick

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
CAPTION = (
    r"Gradient descent needs {steps} steps with $\alpha$ = {step_size}. Newton needs {steps@2}."
)


def voyage(folder):
    random = np.random.default_rng(0)
    age, fare, deck = random.normal([30, 40, 3], [10, 12, 1], (200, 3)).T
    survived = random.logistic(size=200) < 0.05 * (fare - age) - 0.5
    path = folder / "voyage.csv"
    table = np.c_[age, fare, deck, survived]
    np.savetxt(path, table, "%.4g", ",", header="Age,Fare,Deck,Survived", comments="")
    return path


def accept_suggestion(app):
    dialog = next(each for each in app.window.findChildren(QFileDialog) if each.isVisible())
    path = Path(dialog.selectedFiles()[0])
    pick(app, path)
    return path


def test_from_a_table_to_a_handout(launch, tmp_path):
    assert CAPTION in (Path(__file__).parents[2] / "docs/first-lecture.md").read_text("utf-8")
    app = launch()
    app.press(Key.Key_O, CTRL)
    pick(app, voyage(tmp_path))
    app.choose("Features", "Keep only", "Age")
    app.choose("Features", "Fare")
    assert app.model.features == ("Age", "Fare")
    app.choose("Add a solver", "Newton")
    app.press(Key.Key_K, CTRL)
    app.write_in("Lesson title", "Who survived")
    app.write_in("Scene caption", CAPTION)
    app.press(Key.Key_Escape)
    app.click("Results")
    app.settle()
    assert app.page_tabs.pages["Results"].status.shown.text.startswith("Fitted model")
    app.press(Key.Key_K, CTRL)
    app.press(Key.Key_S, CTRL)
    assert accept_suggestion(app) == tmp_path / "who-survived.toml"
    first, second = open_lesson(str(tmp_path / "who-survived.toml")).scenes
    assert (first.caption, second.views.page) == (CAPTION, "results")
    app.window.commands.of("Handout of the lesson…")[0].trigger()
    assert accept_suggestion(app) == tmp_path / "who-survived-handout.pdf"
    assert (tmp_path / "who-survived-handout.pdf").read_bytes().startswith(b"%PDF")


def test_an_untitled_lessons_handout_is_named_after_its_file(launch, tmp_path):
    app = launch()
    app.press(Key.Key_K, CTRL)
    app.press(Key.Key_S, CTRL)
    pick(app, tmp_path / "week-3.toml")
    app.window.commands.of("Handout of the lesson…")[0].trigger()
    assert accept_suggestion(app) == tmp_path / "week-3-handout.pdf"


def test_a_wide_table_ends_on_a_whole_column(launch):
    solvers = ("--solver", "gradient-descent", "--solver", "newton", "--solver", "momentum")
    app = launch("heart", *solvers, size=(1024, 768))
    for name, grid in (("Data", "Rows of the table"), ("Results", "Coefficients")):
        app.click(name)
        app.settle()
        grid = app.control(grid)
        edge = grid.viewport().width()
        assert grid.horizontalScrollBar().maximum() > 0
        assert grid.columnViewportPosition(grid.columnAt(edge)) == edge


def test_an_opened_fold_is_scrolled_into_view(launch):
    app = launch("--solver", "momentum", "--solver", "adam", size=(1024, 768))
    app.click("Start and stop")
    last = app.sidebar.start.findChildren(type(app.timeline.step))[-1]
    app.qtbot.waitUntil(lambda: not last.visibleRegion().isEmpty())
