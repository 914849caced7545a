import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from gui.panels.solvers import SolverCard
from tests.gui.lecturer import LEFT
from tests.gui.views.test_race import EIGHT

SLIDER = "Step size α slider"


def cards(app):
    return [card for card in app.window.findChildren(SolverCard) if card.isVisible()]


def test_a_duplicate_takes_the_focus_and_is_named_by_what_differs(launch):
    app = launch()
    app.choose("Solver", "Duplicate")
    assert app.results.focus_label == "Gradient descent 2"
    app.type_into("Step size α", "0.5")
    shown = [card.method.shown for card in cards(app)]
    assert shown == ["Gradient descent α = 0.5", "Gradient descent α = 2.1"]
    app.click("Reset Step size α")
    app.settle()
    assert cards(app)[0].method.shown == "Gradient descent 1"


def test_removing_another_solver_keeps_the_focus(launch):
    app = launch("--solver", "adam", "--solver", "bfgs")
    app.choose("Add a solver", "Newton")
    app.click("Remove Adam")
    app.settle()
    assert app.results.focus_label == "Newton"


def test_an_unsuited_solver_is_marked_and_says_why(launch):
    app = launch("heart", "--l1", "0.01")
    app.click("Add a solver")
    menu = QApplication.activePopupWidget()
    listed = [*menu.actions(), *menu.actions()[-1].menu().actions()]
    actions = {action.text().split("\t")[0]: action for action in listed}
    assert not actions["Newton"].isEnabled() and actions["Coordinate descent"].isEnabled()
    assert "L1" in actions["Newton"].text() and "corner" in actions["Newton"].toolTip()
    QTest.keyClick(menu, Qt.Key.Key_Escape)


def test_rare_settings_fold_away(launch):
    app = launch("--solver", "adam")
    assert "Epsilon ε" not in [each.accessibleName() for each in app.window.findChildren(QWidget)]
    app.click("More settings")
    app.type_into("Epsilon ε", "0.001")
    assert app.run.settings["epsilon"] == 0.001


def test_of_many_cards_only_the_one_in_focus_is_open(launch):
    app = launch(*EIGHT, size=(1024, 768))
    app.click(cards(app)[4])
    app.settle()
    assert [card.status.isVisible() for card in cards(app)] == [place == 4 for place in range(8)]
    app.type_into("Batch size B", "8")
    assert app.results.runs[4].settings["batch_size"] == 8


def test_the_marks_part_the_runs_that_settle_from_those_that_do_not(launch):
    app = launch("stackloss")
    slider = app.control(SLIDER)
    assert slider.safe.edge == pytest.approx(slider.unstable.edge, abs=0.01)
    assert "can’t settle" in slider.toolTip()
    for shift, status in ((-0.03, "converged"), (0.03, "diverged")):
        QTest.mouseClick(slider, LEFT, pos=slider.place_of(slider.unstable.edge + shift).toPoint())
        app.settle()
        assert app.status == status
    app.choose("Line search", "Armijo")
    assert slider.safe is slider.unstable is None


def test_the_mark_follows_the_momentum(launch):
    app = launch("--solver", "momentum")
    before = app.control(SLIDER).unstable
    app.type_into("Momentum γ", "0.1")
    assert app.control(SLIDER).unstable.edge < before.edge


def test_nothing_shifts_while_a_slider_is_dragged(launch):
    app = launch("--solver", "momentum", "--solver", "momentum")
    app.click(cards(app)[1])
    app.settle()
    slider, parts = app.control(SLIDER), app.sidebar.solvers.findChildren(QWidget)
    before, names = [part.geometry() for part in parts], set()
    QTest.mousePress(slider, LEFT, pos=QPoint(100, 5))
    for x in (90, 60, 30):
        QTest.mouseMove(slider, QPoint(x, 5))
        app.settle()
        names.add(cards(app)[0].method.shown)
        assert [part.geometry() for part in parts] == before
    QTest.mouseRelease(slider, LEFT, pos=QPoint(30, 5))
    assert len(names) == 3 and app.control("Reset Step size α")
