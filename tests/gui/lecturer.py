"""Works the real window with clicks and keys."""

from PySide6.QtCore import QAbstractAnimation, QPointF, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QScrollArea, QWidget

from engine.cli.options import request_from, scene_parser
from gui.shell.app import open_window
from gui.state.io_queue import IoQueue

LEFT = Qt.MouseButton.LeftButton
TUTORIAL = [
    *("penguins", "--divide", "bill_length_mm=10", "--divide", "body_mass_g=1000"),
    *("--scale", "none", "--loss", "sum", "--stop", "step=1e-6"),
    *("--solver", "gradient-descent:step_size=0.001"),
]


class Lecturer:
    """A Lecturer works one window. Tests reach its parts by these names, not by their nesting."""

    # What is computed.
    results = property(lambda self: self.workspace.results)
    run = property(lambda self: self.results.focus)
    status = property(lambda self: self.run.outcome.status)
    problem = property(lambda self: self.results.problem)
    spec = property(lambda self: self.results.scene.problem)
    model = property(lambda self: self.spec.model)
    sample = property(lambda self: self.results.fit.sample)

    # The parts of the window.
    document = property(lambda self: self.window.controller.document)
    file_actions = property(lambda self: self.window.controller.file_actions)
    table_notice = property(lambda self: self.window.controller.tables)
    recovery_notice = property(lambda self: self.window.controller.recovery.notice)
    projection = property(lambda self: self.window.presenter.projection)
    slide = property(lambda self: self.projection.slide)
    footer = property(lambda self: self.projection.footer)
    projected_theme = property(lambda self: self.projection.viewpoint.theme)
    clicker = property(lambda self: self.window.presenter.clicker)
    sidebar = property(lambda self: self.window.sidebar)
    timeline = property(lambda self: self.window.timeline)
    page_tabs = property(lambda self: self.window.page_tabs)
    pager = property(lambda self: self.window.pager)
    table_form = property(lambda self: self.sidebar.problem.forms["regression"])
    function_form = property(lambda self: self.sidebar.problem.forms["function"])
    scene_form = property(lambda self: self.sidebar.editor.editor.form)
    landscape = property(lambda self: self.page.landscape)
    contour_layer = property(lambda self: self.landscape.contour_layer)

    # What it says.
    name_text = property(lambda self: self.window.header.name.text)
    banner_text = property(lambda self: self.window.banner.text.text())
    toast_text = property(lambda self: self.window.controller.toast.text.text())
    consent_text = property(lambda self: self.window.consent_notice.text.text())
    outcome_text = property(lambda self: self.page.inspector.outcome.text)

    def __init__(self, qtbot, arguments, size):
        scene = request_from(scene_parser("talweg", "").parse(arguments), "gradient-descent")
        self.qtbot = qtbot
        self.window = open_window(scene, QSize(*size))
        self.workspace, self.page = self.window.workspace, self.window.optimize
        self.playback, self.session = self.workspace.playback, self.window.session
        self.activate()

    def activate(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def settle(self):
        """Wait until no thread has work."""

        def is_quiet():
            for _ in range(4):  # a result causes a layout, which may cause more work
                QApplication.processEvents()
                if any(each.task for each in (self.workspace.solving, *self.workspace.workers)):
                    return False
                if any(each.pending for each in self.workspace.findChildren(IoQueue)):
                    return False
            return True

        self.qtbot.waitUntil(is_quiet, timeout=60_000)

    def leave(self):
        """Close the window, whatever is unsaved or being asked."""
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        self.qtbot.waitUntil(lambda: not self.document.pending_saves)
        self.file_actions.quit_anyway()

    def control(self, name):
        """The visible control that a screen reader would call by this name."""
        QApplication.processEvents()
        found = self.window.findChildren(QWidget)
        control = next(each for each in found if each.accessibleName() == name and each.isVisible())
        for area in self.sidebar.findChildren(QScrollArea):
            area.ensureWidgetVisible(control)
        return control

    def click(self, control):
        QTest.mouseClick(self.control(control) if isinstance(control, str) else control, LEFT)

    def panel(self, name):
        """Turn to a read-out beneath the plots."""
        self.click(self.page.inspector.tabs[name])
        self.settle()
        return self.page.inspector.panels[name]

    def picture(self):
        """Of the Optimize page, once all is still."""
        self.settle()
        morph = self.landscape.overlay.animation
        self.qtbot.waitUntil(lambda: morph.state() == QAbstractAnimation.State.Stopped)
        return self.page.grab().toImage()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self.window.windowHandle(), key, modifier)

    def type_into(self, name, text):
        field = self.control(name)
        self.click(field)
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def write_in(self, name, text):
        """Type at the end of what a box holds."""
        self.control(name).setFocus()
        self.press(Qt.Key.Key_End)
        self.write(text)

    def write(self, text):
        """Through the window, where shortcuts get their chance."""
        for character in text:
            QTest.keyClick(self.window.windowHandle(), character)
        self.settle()

    def choose(self, dropdown, *entries):
        """Open a dropdown and click entries by the start of their text, going into submenus."""
        self.click(dropdown)
        menu = QApplication.activePopupWidget()
        for entry in [*_submenu_with(menu, entries), *entries]:
            action = next(a for a in menu.actions() if a.text().startswith(entry) and a.isEnabled())
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
            if submenu := action.menu():
                self.qtbot.waitUntil(submenu.isVisible)
            self.settle()
            menu = QApplication.activePopupWidget()
        for _ in range(len(entries) + 1):
            if menu := QApplication.activePopupWidget():
                QTest.keyClick(menu, Qt.Key.Key_Escape)
        assert not QApplication.activePopupWidget()
        self.activate()
        self.settle()

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT, pos=start)
        for share in (0.25, 0.5, 0.75, 1):
            QApplication.processEvents()
            QTest.mouseMove(widget, start + (end - start) * share)
        QTest.mouseRelease(widget, LEFT, pos=end)
        self.settle()


def _submenu_with(menu, entries):
    """The title of the submenu that holds the first entry, if the menu itself doesn't."""

    def holds(menu):
        return any(each.text().startswith(entries[0]) for each in menu.actions())

    if not entries or holds(menu):
        return []
    return [each.text() for each in menu.actions() if each.menu() and holds(each.menu())][:1]


def spot(plot, x, y):
    """Where a plot shows these coordinates, in its widget's pixels."""
    return (plot.frame.point(x, y) + QPointF(plot.box.pos())).toPoint()
