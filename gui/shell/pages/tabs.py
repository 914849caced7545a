"""The pages and their tabs. A page is built when it is first shown, to keep the launch short."""

from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.scene.views import PageName
from gui.state.table_editor import TableEditor
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import button, label

TIPS = {
    "Data": "The table’s rows, figures and plots",
    "Optimize": "What is minimized, and the solvers on their way down",
    "Results": "The fitted model: its coefficients and predictions",
}
BUILDERS = {
    "Data": "gui.shell.pages.data:DataPage",
    "Results": "gui.shell.pages.results:ResultsPage",
}


class PageTabs(QStackedWidget):
    """PageTabs shows the current page, or what Talweg is doing until there are results."""

    def __init__(self, workspace: Workspace, optimize: QWidget) -> None:
        super().__init__()
        self.pages = {"Optimize": optimize}
        self.tabs = {
            name: button(
                name, partial(self.select_tab, name), "tab", f"{TIPS[name]} (Ctrl+{number})"
            )
            for number, name in enumerate(TIPS, 1)
        }
        self.waiting = label("Starting", "title")
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.waiting)
        self.addWidget(optimize)
        self._workspace = workspace
        self._editor = TableEditor.of(workspace)
        self._editor.changed.connect(self._show)
        self._overlay: QWidget | None = None
        self._data_page: PageName = "tables"
        for tab in self.tabs.values():
            tab.setCheckable(True)
        workspace.activity_changed.connect(self._show)
        workspace.changed.connect(self._show)
        self._show()

    def select_tab(self, name: str) -> None:
        if self._workspace.scene.problem.table:
            self._workspace.change_views(page=self._data_page if name == "Data" else name.lower())
        self._show()

    def set_overlay(self, overlay: QWidget | None) -> None:
        """Show a widget in place of any page, or the pages again if it is None."""
        self._overlay = overlay
        if overlay and self.indexOf(overlay) < 0:
            self.addWidget(overlay)
        self._show()

    def _show(self) -> None:
        task, results = self._workspace.solving.task, self._workspace.results
        scene = (results or self._workspace).scene
        without_table: PageName = "tables" if self._editor.is_open else "optimize"
        page = scene.views.page if scene.problem.table else without_table
        name = "Data" if page in ("tables", "plots") else page.capitalize()
        self._data_page = page if name == "Data" else self._data_page
        if name not in self.pages:
            self.pages[name] = resolve_name(BUILDERS[name])(self._workspace)
            self.addWidget(self.pages[name])
        for each, tab in self.tabs.items():
            tab.setChecked(each == name)
            tab.setVisible(each == name or bool(scene.table_name))  # the others are about a table
        if self._overlay:
            self.setCurrentWidget(self._overlay)
        elif results:
            self.setCurrentWidget(self.pages[name])
        else:
            self.waiting.setText(
                f"{task.activity[0] or 'Starting'}…" if task else "No table is open."
            )
