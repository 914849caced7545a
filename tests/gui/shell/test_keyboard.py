"""The whole window without a mouse, and playback's keys after one."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLineEdit,
    QListView,
    QMenuBar,
    QPlainTextEdit,
    QSlider,
    QSplitterHandle,
    QTableView,
    QTextEdit,
    QWidget,
)

from gui.toolkit.widgets.focus_ring import FocusRing, has_focus_ring
from gui.views.readouts.solver_table import SolverTable
from tests.gui.lecturer import LEFT

Key, Modifier = Qt.Key, Qt.KeyboardModifier
CONTROLS = (
    *(QAbstractButton, QLineEdit, QSlider, QTableView, QListView, QPlainTextEdit, QTextEdit),
    *(QMenuBar, QSplitterHandle, SolverTable),
)
RACE = "--solver", "gradient-descent:step_size=1", "--solver", "adam"
MOST_TABS = 150


def press(*keys, modifier=Modifier.NoModifier):
    """Wherever the system would send them."""
    for key in keys:
        window = QApplication.activePopupWidget() or QApplication.activeWindow()
        QTest.keyClick(window.windowHandle(), key, modifier)
        QApplication.processEvents()


def tab_to(name):
    for _ in range(MOST_TABS):
        press(Key.Key_Tab)
        if (focus := QApplication.focusWidget()).accessibleName() == name:
            return focus
    raise AssertionError(f"Tab never comes to {name}")


def walk(app, window=None):
    """Tab once round, check every control on the way and that none is missed, and name them."""
    app.settle()
    window, visited = window or app.window, []
    press(Key.Key_Tab)
    while (focus := QApplication.focusWidget()) not in visited:
        name = focus.accessibleName()
        assert name and focus.toolTip(), (type(focus), name)
        assert has_focus_ring(focus), name
        assert focus.visibleRegion().contains(focus.rect().center()), name
        visited.append(focus)
        press(Key.Key_Tab)
    assert focus is visited[0]
    press(Key.Key_Backtab, modifier=Modifier.ShiftModifier)
    assert QApplication.focusWidget() is visited[-1]
    assert sum(ring.isVisible() for ring in window.findChildren(FocusRing)) == 1
    shown = [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, CONTROLS) and each.isVisible() and each.window() is window
        if not isinstance(each.parent(), QTableView)  # a table's corner is Ctrl+A
    ]
    missed = [each for each in shown if each.isEnabled() and each not in visited]
    assert [(type(each), each.accessibleName()) for each in missed] == []
    assert all(each.accessibleName() and each.toolTip() for each in shown)
    return [each.accessibleName() for each in visited]


def walk_dialog(app):
    app.settle()
    (dialog,) = (each for each in app.window.findChildren(QDialog) if each.isVisible())
    dialog.activateWindow()
    app.qtbot.waitUntil(dialog.isActiveWindow)
    names = walk(app, dialog)
    press(Key.Key_Escape)
    assert not any(each.isVisible() for each in app.window.findChildren(QDialog))
    app.activate()
    return names


def test_tab_reaches_every_control_of_a_table_in_reading_order(launch):
    app = launch(*RACE, "--test-size", "0.2", size=(1024, 768))
    for fold in ("Start and stop", "Model and units", "More settings"):
        tab_to(fold)
        press(Key.Key_Return)
    press(Key.Key_Escape)
    tab_to("Speed")
    names = walk(app)
    landmarks = [
        *("Data", "Menus", "Present", "Set-up", "Table or function", "Add a solver"),
        *("Step size α", "Step size α slider", "Family", "Stopping criterion", "The large view"),
        *("The small view", "Step tab", "Play or pause", "Timeline", "Speed"),
    ]
    assert sorted(landmarks, key=names.index) == landmarks
    for fold in ("Start and stop", "Model and units"):
        app.click(fold)
    for place, control in (
        ("Race tab", "The race"),
        ("Coefficients tab", "Each solver at the cursor"),
        ("Code tab", "The solver’s source"),
        ("Data", "Rows of the table"),
        ("Plots", "Columns to pair"),
        ("Results", "Cutoff"),
    ):
        tab_to(place)
        press(Key.Key_Space)
        assert control in walk(app)
    assert not app.playback.playing


def test_tab_reaches_every_control_of_a_function_and_its_lesson(launch):
    app = launch("--function", "a*x^2 + y^2")
    assert {"Formula", "a slider", "Position tab"} <= {*walk(app)}
    app.workspace.change_views(large="starts", small="settings")
    walk(app)
    for _ in range(2):
        press(Key.Key_K, modifier=Modifier.ControlModifier)
    app.workspace.change_views(large="surface", small="landscape")
    app.type_into("Step", "soon")
    assert {"Scenes", "Scene caption", "Update scene", "Close"} <= {*walk(app)}


def test_tab_reaches_every_control_of_every_dialog(launch):
    app = launch()
    press(Key.Key_Question)
    assert walk_dialog(app) == ["Close"]
    press(Key.Key_K, modifier=Modifier.ControlModifier)
    for key, control in (
        (Key.Key_L, "Step size"),
        (Key.Key_I, "Column types"),
        (Key.Key_E, "Usual sizes"),
        (Key.Key_N, "Don’t save"),
    ):
        press(key, modifier=Modifier.ControlModifier)
        assert control in walk_dialog(app)


def test_the_ringed_control_takes_its_keys_until_escape(launch):
    app = launch(*RACE)
    tab_to("Step size α slider")
    press(Key.Key_Left, Key.Key_Left)
    app.settle()
    assert app.results.runs[0].settings["step_size"] < 1 and app.playback.step == 0
    press(Key.Key_Escape, Key.Key_Right)
    assert app.playback.step == 1
    tab_to("Timeline")
    press(Key.Key_Right)
    assert app.playback.step == 2
    app.panel("race")
    tab_to("The race")
    press(Key.Key_Down)
    assert app.results.focus_place == 1


def test_dropdowns_and_menus_are_worked_by_keys(launch):
    app = launch()
    tab_to("Scaling")
    press(Key.Key_Space, Key.Key_Down, Key.Key_Return)
    app.settle()
    assert app.model.scale == "minmax"
    tab_to("Features")
    press(Key.Key_Down, Key.Key_Down, Key.Key_Space, Key.Key_Down, Key.Key_Space, Key.Key_Escape)
    app.settle()
    assert len(app.model.features) == 4
    tab_to("Solver")
    press(Key.Key_Return, Key.Key_Down, Key.Key_Return)
    app.settle()
    assert app.results.labels == ["Momentum"]
    app.qtbot.waitUntil(lambda: has_focus_ring(app.control("Solver")))
    for opener in (lambda: (tab_to("Menus"), press(Key.Key_Return)), lambda: press(Key.Key_F10)):
        opener()
        assert QApplication.activePopupWidget().title() == "File"
        press(Key.Key_Escape, Key.Key_Escape)
    press(Key.Key_Escape, Key.Key_Space)
    assert app.playback.playing


def test_tables_are_worked_by_keys(launch):
    app = launch()
    app.click("Data")
    app.settle()
    rows = tab_to("Rows of the table")
    press(Key.Key_Right, Key.Key_Right, Key.Key_Down, Key.Key_Return)
    app.settle()
    assert rows.order.by == "species" and app.playback.step == 0
    app.click("Results")
    app.settle()
    handle = tab_to("Room for the coefficients")
    top = handle.y()
    press(Key.Key_Down)
    assert handle.y() > top


@pytest.mark.parametrize("name", ["Step size α slider", "Race tab", "Rows of the table"])
def test_a_click_gives_the_keys_back_to_playback(launch, name):
    app = launch()
    if name.startswith("Rows"):
        app.click("Data")
        app.settle()
    control = tab_to(name)
    middle = control.mapTo(app.window, control.rect().center())
    QTest.mouseClick(app.window.windowHandle(), LEFT, pos=middle + QPoint(1, 0))
    app.settle()
    assert not has_focus_ring(control)
    press(Key.Key_End)
    assert app.playback.step == app.results.last
    press(Key.Key_Home, Key.Key_Right, Key.Key_Right, Key.Key_Left)
    assert app.playback.step == 1
    press(Key.Key_Space)
    assert app.playback.playing


@pytest.mark.parametrize(("name", "typed"), [("Step size α", "fast"), ("Test size", "0.9999")])
def test_a_refused_field_keeps_the_keys(launch, name, typed):
    app = launch()
    app.click("Model and units")
    before = app.control(name).text()
    app.type_into(name, typed)
    assert app.window.banner.isVisible()
    assert app.control(name).hasFocus() and app.control(name).selectedText() == before
    press(Key.Key_Escape, Key.Key_Space)
    assert app.playback.playing and not app.window.banner.isVisible()


def test_every_menu_command_says_what_it_does(launch):
    commands = launch().window.commands
    actions = [each for each in commands.of(*commands.menus) if each.text()]
    assert len(actions) > 50
    assert [each.text() for each in actions if not each.toolTip().startswith("<qt>")] == []
