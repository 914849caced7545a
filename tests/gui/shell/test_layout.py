"""The Optimize page states its problem, and nothing on it is squeezed or jumps."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.views.readouts.problem import ProblemView
from tests.gui.lecturer import LEFT

CTRL = Qt.KeyboardModifier.ControlModifier


def test_the_problem_and_its_scaling_are_stated_and_one_click_turns_that_off(launch):
    app = launch("--solver", "newton", size=(1920, 1080))
    line, lengths = app.page.statement, app.sample.values(app.sample.features[0])
    assert line.typeset.words.name == "Logistic regression"
    assert f"(bill length (mm) − {lengths.mean():.6g}) / {lengths.std():.6g}" in line.summary
    assert app.table_form.formula.text == "x = (value − mean) / SD"
    app.click("Turn off")
    app.settle()
    assert app.model.scale == "none" and "xᵢ₁ = bill length (mm)  ·" in line.summary
    app.click("Standardize")
    app.settle()
    assert app.model.scale == "standard"


def test_a_penalty_is_in_sight_and_can_be_removed(launch):
    app = launch("--l2", "0.25", "--solver", "newton", size=(1024, 768))
    assert app.table_form.penalty.text == "Penalty: L2 0.25"
    assert app.page.statement.summary.startswith("λ₂ = 0.25")
    app.click("Remove")
    app.settle()
    assert app.table_form.penalty.text == "No penalty" and "λ" not in app.page.statement.summary


def test_the_whole_statement_takes_the_large_place_and_goes_onto_a_slide(launch):
    app = launch("--solver", "newton", size=(1024, 768))
    app.click("Symbols")
    app.settle()
    view = app.page.findChild(ProblemView)
    assert view.isVisible() and view.sheet.height <= view.height() and not app.landscape.isVisible()
    app.press(Qt.Key.Key_K, CTRL)
    app.click("Symbols")
    app.settle()
    assert app.landscape.isVisible()
    app.session.reset()
    app.press(Qt.Key.Key_F5)
    app.settle()
    assert app.slide.shown["problem"].title.text == "Logistic regression"


@pytest.mark.parametrize("size", [(1024, 768), (1366, 720)])
def test_no_tab_squeezes_the_plots(launch, size):
    app = launch("--solver", "newton", size=size)
    for name, tab in app.page.inspector.tabs.items():
        if tab.isVisible():
            app.panel(name)
            assert tab.width() >= tab.sizeHint().width(), name
            plots = [app.landscape, app.page.loss_curve, app.page.map]
            shown = [each for each in plots if each.isVisible()]
            assert shown == plots or (shown == plots[:2] and size[0] == 1024 and name != "step")
            assert all(each.height() > 110 and each.width() > 280 for each in shown), name


def test_the_tabs_and_the_modes_fit_beside_reveal(launch):
    app = launch("--solver", "newton", size=(1024, 768))
    app.click("Guess first")
    app.settle()
    inspector = app.page.inspector
    controls = [*inspector.tabs.values(), inspector.reveal, *inspector.modes.values()]
    assert inspector.reveal.isVisible()
    assert [each.text() for each in controls if each.width() < each.sizeHint().width()] == []


def test_the_sidebar_stays_put_as_categories_are_ticked(launch):
    features = "--features", "age,cholesterol,max_heart_rate,st_depression,sex"
    app = launch("heart", *features, "--solver", "newton", size=(1366, 768))
    width = app.table_form.width()
    app.click("Model and units")
    app.settle()
    bar = app.sidebar.area.verticalScrollBar()
    app.qtbot.waitUntil(lambda: bar.value() > 0)  # the section scrolls itself into view
    control = app.control("Categories")
    bar.setValue(bar.maximum())
    place = control.mapTo(app.window, QPoint())
    QTest.mouseClick(control, LEFT)
    menu = QApplication.activePopupWidget()
    age = next(each for each in menu.actions() if each.text() == "age")
    for categorical in [("age",), ()]:
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(age).center())
        app.settle()
        assert app.model.categorical == categorical
        assert (control.mapTo(app.window, QPoint()), app.table_form.width()) == (place, width)
    menu.close()


def test_no_choice_above_the_solvers_moves_them(launch):
    app = launch("--solver", "newton")
    before = app.sidebar.solvers.y()
    for choice in [
        ("Features", "bill_depth_mm", "body_mass_g"),
        ("Target", "sex"),
        ("Scaling", "None"),
    ]:
        app.choose(*choice)
        assert app.sidebar.solvers.y() == before, choice
