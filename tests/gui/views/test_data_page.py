"""The Data page, worked with clicks and keys."""

import threading

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.problems.tabular.spec import model_of
from engine.tables.source import Source
from gui.views.data import summary
from tests.gui.lecturer import LEFT, spot

CONTROL = Qt.KeyboardModifier.ControlModifier
MEASURES = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")


def features_of(lecturer):
    return model_of(lecturer.results.scene.problem).features


def explore(launch, *arguments, sheet="Tables", size=(1280, 800)):
    lecturer = launch(*arguments, size=size)
    lecturer.click("Data")
    lecturer.click(sheet)
    lecturer.settle()
    return lecturer, lecturer.window.page_tabs.pages["Data"]


def line(grid, row):
    model = grid.model()
    return [model.index(row, column).data().strip() for column in range(model.columnCount())]


def sort_by(lecturer, grid, column):
    header = grid.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(column) + 20, header.height() // 2)
    QTest.mouseClick(header.viewport(), LEFT, pos=place)
    lecturer.settle()


def click_panel(lecturer, pairs, *panel):
    QTest.mouseClick(pairs, LEFT, pos=pairs.matrix.box(panel).center().toPoint())
    lecturer.settle()


def test_rows_say_what_became_of_them(launch):
    _, page = explore(launch, "penguins", "--test-size", 0.25)
    assert line(page.rows, 3)[:5] == ["5", "× incomplete", "Adelie", "Torgersen", "–"]
    assert line(page.rows, 343)[1] == "× other class"
    assert page.rows.tally.text == "205 used · 69 test · 2 incomplete · 68 other class"
    assert "Dropped 2 rows" in page.notes.toPlainText()
    assert "Kristen Gorman" in page.notes.toPlainText()


def test_a_heading_sorts_up_then_down_then_not_at_all(launch):
    lecturer, page = explore(launch, "penguins")
    for first in ("32.1", "59.6", "39.1"):
        sort_by(lecturer, page.rows, 4)
        assert line(page.rows, 0)[4] == first


def test_the_summary_describes_the_rows_used_or_all(launch):
    lecturer, page = explore(launch, "penguins", size=(1024, 768))
    assert line(page.summary, 0)[5] == "Adelie: 55.1% · Gentoo: 44.9%"
    assert line(page.summary, 2)[5::4] == ["42.703", "42"]
    assert line(page.summary, 5)[5::4] == ["4318.1", "4262.5"]
    assert page.summary.horizontalScrollBar().maximum() == 0
    assert page.summary.verticalScrollBar().maximum() == 0
    lecturer.choose("Rows described", "All 344")
    assert line(page.summary, 5)[:5] == ["body_mass_g", "feature", "342", "2", "94"]


def test_cells_stay_text_when_shown_and_copied(launch, tmp_path, monkeypatch):
    path = tmp_path / "odd.csv"
    path.write_text("x,<b>note,y\n" + "-1.5,=1+1 <img src=a> and more,a\n2,,b\n3,,a\n1,,b\n")
    lecturer, page = explore(launch, path)
    assert "<b>note is left out" in page.notes.toPlainText()
    assert "&lt;img" in page.rows.model().index(0, 3).data(Qt.ItemDataRole.ToolTipRole)
    page.rows.setFocus()
    lecturer.press(Qt.Key.Key_C, CONTROL)
    lecturer.settle()
    assert QApplication.clipboard().text().splitlines()[:3] == [
        "Row\tRole\tx\t<b>note\ty",
        "2\tused\t-1.5\t'=1+1 <img src=a> and more\ta",
        "3\tused\t2\t\tb",
    ]
    monkeypatch.setattr("gui.views.data.rows.MAX_COPIED", 10)
    with lecturer.qtbot.waitSignal(lecturer.workspace.refused):
        lecturer.press(Qt.Key.Key_C, CONTROL)


def test_a_click_on_a_panel_picks_the_features(launch):
    lecturer, page = explore(launch, "penguins", sheet="Plots")
    assert (page.pairs.pairs.names, page.pairs.framed()) == (MEASURES, [(0, 3)])
    click_panel(lecturer, page.pairs, 2, 1)
    assert features_of(lecturer) == MEASURES[1:3]
    assert (page.pairs.pairs.names, page.pairs.framed()) == (MEASURES, [(1, 2)])
    assert tuple(view.histogram.name for view in page.histograms) == MEASURES[1:3]
    click_panel(lecturer, page.pairs, 3, 3)
    assert page.histograms[0].histogram.name == "body_mass_g"


def test_a_panel_with_a_numeric_target_picks_one_feature(launch):
    lecturer, page = explore(launch, "stackloss", sheet="Plots")
    click_panel(lecturer, page.pairs, 0, 3)
    assert features_of(lecturer) == ("air_flow",)
    assert page.histograms[1].histogram.name == "stack_loss"


def test_columns_and_rows_of_the_plots_can_be_chosen(launch):
    lecturer, page = explore(launch, "penguins", sheet="Plots")
    lecturer.choose("Columns to pair", "island", "bill_depth_mm")
    assert page.pairs.pairs.names == ("island", MEASURES[0], *MEASURES[2:])
    lecturer.choose("Rows described", "All")
    pairs = page.pairs.pairs
    assert pairs.groups.names == ("Adelie", "Gentoo", "Chinstrap")
    lecturer.choose("Second histogram’s column", "island")
    view = page.histograms[1]
    assert view.histogram.counts[:, 0].tolist() == [44, 124, 0]
    plain = view.grab().toImage()
    QTest.mouseMove(view.viewport(), spot(view, 0, 50))
    assert view.grab().toImage() != plain


def test_the_keys_still_play_after_clicks(launch):
    lecturer, page = explore(launch, "penguins")
    clicked = (page.rows.viewport(), page.notes.viewport(), "Plots", page.pairs)
    for step, control in enumerate(clicked, 1):
        lecturer.click(control)
        lecturer.settle()
        lecturer.press(Qt.Key.Key_Home)
        for _ in range(step):
            lecturer.press(Qt.Key.Key_Right)
        assert lecturer.playback.step == step


def test_nothing_is_computed_while_hidden_and_nothing_stale_is_shown(launch, monkeypatch):
    lecturer, page = explore(launch, "penguins")
    asked, release, summarize = [], threading.Event(), summary.summarize

    def slowly(sample, *others):
        asked.append(sample.table.name)
        release.wait(10)
        return summarize(sample, *others)

    monkeypatch.setattr(summary, "summarize", slowly)
    lecturer.click("Optimize")
    lecturer.workspace.open(Source("heart"))
    lecturer.settle()
    assert not asked
    lecturer.click("Data")
    lecturer.qtbot.waitUntil(lambda: asked == ["heart"])
    assert not page.summary.lines
    lecturer.workspace.open(Source("stackloss"))
    lecturer.qtbot.waitUntil(lambda: not lecturer.workspace.opening)
    release.set()
    lecturer.settle()
    assert len(page.summary.lines) == 4
    assert page.rows.model().rowCount() == 21
