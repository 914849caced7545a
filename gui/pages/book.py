"""The pages and their tabs. A page is built when it is first shown, to keep the launch short."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.widgets.basics import button, label
from gui.workspace import Workspace


class Book(QStackedWidget):
    """Until there is something to show, it says what Talweg is doing instead."""

    def __init__(
        self, workspace: Workspace, builders: Mapping[str, Callable[[], QWidget]], first: str
    ) -> None:
        super().__init__()
        self.pages: dict[str, QWidget] = {}
        self.tabs = {name: button(name, partial(self.turn_to, name), "tab") for name in builders}
        self.waiting = label("Starting", "title")
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.waiting)
        self._workspace, self._builders, self._name = workspace, builders, first
        for tab in self.tabs.values():
            tab.setCheckable(True)
        workspace.worked.connect(self._show)
        self.turn_to(first)

    def turn_to(self, name: str) -> None:
        if name not in self.pages:
            self.pages[name] = self._builders[name]()
            self.addWidget(self.pages[name])
        self._name = name
        for each, tab in self.tabs.items():
            tab.setChecked(each == name)
        self._show()

    def _show(self) -> None:
        task = self._workspace.solving.task
        if self._workspace.results:
            self.setCurrentWidget(self.pages[self._name])
        else:
            self.waiting.setText(
                f"{task.activity[0] or 'Starting'}…" if task else "No table is open."
            )
