"""The Results page, worked with clicks and keys."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLabel, QSlider

from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.evaluation.evaluator import Evaluator
from tests.engine.fits import PUBLIC, needs_public_cases
from tests.gui.lecturer import LEFT, spot
from tests.gui.views.accessors import settings_of, status_of, trace_of

Key = Qt.Key
HEART = [
    *("--target", "target", "--categorical", "cp,thal,slope", "--dummies", "all", "--loss", "sum"),
    *("--scale", "minmax", "--scale-on", "all", "--test-size", "0.2", "--stop", "never"),
    *("--solver", "gradient-descent:step_size=0.01", "--max-steps", "100"),
]


def note_of(plot):
    return plot.card.line.text


@pytest.fixture
def results(launch):
    """Opens the page at the last step."""

    def open_page(*arguments):
        lecturer = launch(*arguments)
        lecturer.click(lecturer.window.page_tabs.tabs["Results"])
        press(lecturer, Key.Key_End)
        return lecturer, lecturer.window.page_tabs.pages["Results"]

    return open_page


@pytest.fixture
def gate(monkeypatch):
    """While it is clear, an evaluation takes as long as it would on a huge table."""
    gate, evaluate = threading.Event(), Evaluator.evaluate
    monkeypatch.setattr(Evaluator, "evaluate", lambda *given: gate.wait(10) and evaluate(*given))
    gate.set()
    return gate


def press(lecturer, key):
    lecturer.press(key)
    lecturer.settle()


def copied(lecturer, table):
    lecturer.click(f"Copy {table}")
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    return {name: cells for name, *cells in lines}


def test_the_penguins_have_the_figures_that_r_gives(results):
    lecturer, page = results("penguins", "--solver", "newton")
    likelihood, coefficients = copied(lecturer, "likelihood"), copied(lecturer, "coefficients")
    best = [float(likelihood[name][1]) for name in ("deviance", "null deviance", "AIC")]
    assert best == pytest.approx([57.3094825, 376.9783402, 63.3094825], abs=1e-7)
    intercept = [float(cell) for cell in coefficients["intercept"][2:5]]
    assert intercept == pytest.approx([58.074991126, 58.074991126, 10.218588])
    assert coefficients["term"][-1] == "odds ratio"
    assert page.confusion.line.text.startswith("263 of 274 rows")
    assert copied(lecturer, "confusion matrix")["actual Adelie"][:2] == ["145", "6"]
    controls = [page.findChildren(kind) for kind in (QAbstractButton, QSlider, QAbstractItemView)]
    for control in (each for found in controls for each in found if each.isVisible()):
        is_part = isinstance(control.parent(), QAbstractItemView)
        assert is_part or (control.accessibleName() and control.toolTip())


@needs_public_cases
def test_the_heart_example_can_be_followed(results):
    path = PUBLIC / "heart.csv"
    lecturer, page = results(path, *HEART)
    assert page.confusion.title.text == "Accuracy 85.25%"
    assert page.confusion.line.text == "52 of 61 test rows at step 100"
    assert copied(lecturer, "coefficients")["cp=3"][3] == "left out"


def test_the_page_follows_the_cursor_the_solver_and_the_rows(results):
    solvers = "--solver", "gradient-descent", "--solver", "newton"
    lecturer, page = results("penguins", *solvers, "--test-size", "0.25", "--max-steps", "50")
    QTest.mouseClick(page.learning.viewport(), LEFT, pos=spot(page.learning, 20, 0.4))
    press(lecturer, Key.Key_Right)
    assert note_of(page.link) == "69 test rows at step 21"
    lecturer.choose("Solver shown", "Newton")
    lecturer.choose("Rows shown", "Training")
    last = trace_of(lecturer).last
    assert page.confusion.line.text.endswith(f"of 205 training rows at step {last}")
    headings = copied(lecturer, "coefficients")["term"]
    assert headings[0] == f"Newton step {last} standardized"
    assert headings[2] == "Gradient descent step 21 table’s units"
    lecturer.click(page.coefficients.grid.viewport())
    press(lecturer, Key.Key_Home)
    assert note_of(page.learning) == "Step 0: training 0.6931, test 0.6931"
    assert page.roc.area.text == "AUC 0.500"


def test_the_cutoff_is_dragged_and_a_row_is_pointed_at(results, monkeypatch):
    lecturer, page = results("penguins", "--solver", "newton")
    link, roc, before = page.link, page.roc, page.confusion.title.text
    lecturer.drag(link.viewport(), spot(link, 5, 0.5), spot(link, 5, 0.95))
    assert settings_of(lecturer, PredictionSettings).cutoff == pytest.approx(0.95, abs=0.011)
    assert page.confusion.title.text != before
    lecturer.drag(roc.viewport(), spot(roc, 0, 0.9), spot(roc, 0.9, 1))
    assert settings_of(lecturer, PredictionSettings).cutoff == 0.01
    QTest.mouseClick(page.confusion.slider, LEFT, pos=page.confusion.slider.place_of(0.5).toPoint())
    assert page.confusion.title.text == before

    tags = []
    monkeypatch.setattr(
        "gui.views.predictions.scatter.draw_tag", lambda *given: tags.append(given[2])
    )
    evaluation = page.evaluation.evaluation
    places = evaluation.spots.places
    QTest.mouseMove(link.viewport(), spot(link, *places[places[:, 0].argmax()]))
    link.grab()
    assert tags[-1][0].endswith("Adelie")
    assert tags[-1][2].endswith("% of the loss")


@pytest.mark.parametrize(
    ("table", "measure", "heading"), [("visits", "RMSE", "rate ratio"), ("stackloss", "R²", "t")]
)
def test_counts_and_measurements_have_errors_in_place_of_classes(results, table, measure, heading):
    lecturer, page = results(table, "--solver", "newton")
    assert not (page.confusion.isVisible() or page.roc.isVisible())
    assert float(copied(lecturer, "prediction errors")[measure][0]) > 0
    assert heading in copied(lecturer, "coefficients")["term"]


def test_a_runaway_is_no_estimate_and_a_name_is_no_formula(results, tmp_path):
    path = tmp_path / "apart.csv"
    path.write_text("=1+1,y\n1.5,0\n2.5,0\n3.1,0\n4.5,1\n5.2,1\n6.5,1\n")
    lecturer, page = results(path, "--solver", "newton")
    scaled, _, slope, limit = copied(lecturer, "coefficients")["'=1+1"]
    assert float(scaled) == pytest.approx(float(slope) * np.std([1.5, 2.5, 3.1, 4.5, 5.2, 6.5]))
    assert limit == "±∞"
    assert "not estimates" in page.coefficients.caveat.text()
    assert "separated" in page.coefficients.caveat.text()


def test_a_diverged_run_is_drawn(results):
    lecturer, page = results("stackloss", "--solver", "gradient-descent:step_size=50")
    assert status_of(lecturer) == "diverged"
    page.grab()
    assert "beyond the edge" in note_of(page.link)


def test_slow_work_is_finished_but_never_shown_for_another_problem(results, gate, qtbot):
    lecturer, page = results("penguins", "--solver", "newton")
    seen = []
    page.evaluation.changed.connect(lambda: seen.append(page.evaluation.evaluation))
    gate.clear()
    for key in (Key.Key_Home, Key.Key_Right, Key.Key_Right, Key.Key_Right):
        lecturer.press(key)
    gate.set()
    lecturer.settle()
    assert [each.step for each in seen] == [0, 3]

    gate.clear()
    lecturer.press(Key.Key_Right)
    seen.clear()
    lecturer.workspace.change_model(l2=0.1)
    qtbot.waitUntil(lambda: page.evaluation.evaluation is None)
    gate.set()
    lecturer.settle()
    assert {each.results.problem for each in seen if each} == {lecturer.results.problem}


def test_a_hidden_page_does_no_work(results):
    lecturer, page = results("penguins", "--solver", "newton")
    lecturer.click(lecturer.window.page_tabs.tabs["Optimize"])
    press(lecturer, Key.Key_Home)
    assert page.evaluation.evaluation is None
    lecturer.click(lecturer.window.page_tabs.tabs["Results"])
    lecturer.settle()
    assert page.evaluation.evaluation.step == trace_of(lecturer).last


def test_counts_show_their_dispersion_and_the_errors_that_allow_for_it(results):
    lecturer, page = results("visits", "--solver", "newton")
    lecturer.click("Copy coefficients")
    headings, *_, last = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    shown = dict(zip(headings, last, strict=True))
    assert float(shown["quasi p"]) == pytest.approx(0.5, abs=0.01)
    assert float(shown["model p"]) == pytest.approx(0.031, abs=0.001)
    assert any("dispersion is 10.2" in each.text() for each in page.findChildren(QLabel))


def test_results_opens_on_the_fit_and_gives_the_step_back(launch):
    lecturer = launch("stackloss", "--l2", "0.01")
    for _ in range(3):
        press(lecturer, Key.Key_Right)
    lecturer.click(lecturer.page_tabs.tabs["Results"])
    lecturer.settle()
    status = lecturer.page_tabs.pages["Results"].status
    assert status.shown.text.startswith("Fitted model")
    assert status.penalty.text == "L2 penalty λ₂ = 0.01"
    assert float(copied(lecturer, "prediction errors")["R²"][0]) > 0.9
    lecturer.click(lecturer.page_tabs.tabs["Optimize"])
    assert lecturer.playback.step == 3
    lecturer.click(lecturer.page_tabs.tabs["Results"])
    press(lecturer, Key.Key_Home)
    assert status.shown.text.startswith("Not fitted yet: Gradient descent at step 0")
    lecturer.click("Show the last step")
    assert lecturer.playback.is_at_the_end


def test_a_typed_row_is_predicted_and_a_slip_is_named(results):
    lecturer, page = results("penguins", "--solver", "newton", "--divide", "body_mass_g=1000")
    lecturer.click("Predict a row")
    lecturer.settle()
    assert lecturer.window.focusWidget() is page.new_row.inputs["bill_length_mm"]
    lecturer.type_into("New row’s bill_length_mm", "42")
    lecturer.type_into("New row’s body_mass_g", "4500")
    z = lecturer.problem.best_coefficients @ [1, 42, 4.5]
    sums = copied(lecturer, "arithmetic of the prediction")["z, the sum"]
    assert [float(sums[2]), float(sums[4])] == pytest.approx([z, z])
    assert page.new_row.answers[1].text.endswith("Adelie" if z > 0 else "Gentoo")
    lecturer.type_into("New row’s body_mass_g", "heavy")
    assert "body_mass_g: “heavy” is not a number" in page.new_row.remarks.text()


def test_many_terms_flow_into_the_room_that_there_is(launch, tmp_path):
    cells = np.random.default_rng(0).normal(size=(60, 31))
    names = ",".join(f"c{j}" for j in range(31))
    np.savetxt(path := tmp_path / "wide.csv", cells, delimiter=",", header=names, comments="")
    lecturer = launch(path, "--solver", "newton", size=(1920, 1080))
    assert lecturer.panel("coefficients").terms_in_view() == (31, 31)
    lecturer.click(lecturer.page_tabs.tabs["Results"])
    lecturer.settle()
    lecturer.click("All terms")
    lecturer.settle()
    grids = lecturer.page_tabs.pages["Results"].coefficients.grids
    assert not any(grid.verticalScrollBar().maximum() for grid in grids if grid.isVisible())
    lecturer.session.capture()
    assert lecturer.session.scene.show == ("estimates",)
