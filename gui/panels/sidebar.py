"""The one narrow column that holds every control."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from gui.panels.activity import Activity
from gui.panels.opening import Opener
from gui.panels.problem import ProblemPanel
from gui.panels.problems.model import ModelForm
from gui.panels.solvers import SolversPanel
from gui.panels.start_and_stop import StartForm
from gui.panels.steady_area import SteadyArea
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, button, column, row, scroll_area
from gui.toolkit.widgets.collapsible import Collapsible

TABS = {
    "Set-up": "The problem, the model and the solvers",
    "Scenes": "The lesson’s scenes and their words",
}


class Sidebar(Panel):
    """The Sidebar has a Set-up tab and a Scenes tab, which is built when it is first shown."""

    def __init__(
        self,
        workspace: Workspace,
        opener: Opener,
        build_editor: Callable[[], QWidget],
        note: QWidget,
    ) -> None:
        super().__init__(margins=(0.15, 0.15), gap=0)
        self._workspace, self._build_editor = workspace, build_editor
        self.editor: QWidget | None = None
        self.problem, self.solvers = ProblemPanel(workspace, opener), SolversPanel(workspace)
        self.model = Collapsible(
            "Model and units",
            lambda: ModelForm(workspace),
            "The kind of regression, its loss and penalties, the test rows, and the columns’ units",
        )
        self.start = Collapsible(
            "Start and stop",
            lambda: StartForm(workspace),
            "Where the solvers begin, which parameters are held fixed, and when they stop",
        )
        self.activity = Activity(workspace)
        self._controls = Panel("plain", margins=(0.55, 0.55), gap=0.75)
        self._controls.setLayout(column(self.problem, self.solvers, self.model, self.start, None))
        self.area = SteadyArea(self._controls)
        self._areas: dict[str, QScrollArea] = {"Set-up": self.area}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.area)
        self.tabs = {
            name: button(name, partial(self.select_tab, name), "leaf", TABS[name]) for name in TABS
        }
        for tab in self.tabs.values():
            tab.setCheckable(True)
        top = Panel("bar", margins=(0.55, 0), gap=0.3)
        top.setLayout(row(*((tab, 1) for tab in self.tabs.values())))
        self.setLayout(column(top, (self._stack, 1), self.activity, note))
        self.select_tab("Set-up")
        workspace.activity_changed.connect(self._update_enabled)
        opener.typing_wanted.connect(partial(self.select_tab, "Set-up"))
        workspace.restyled.connect(self._fit)
        self._fit()

    def select_tab(self, name: str) -> None:
        if name not in self._areas:
            self.editor = self._build_editor()
            self._areas[name] = scroll_area(self.editor)
            self._stack.addWidget(self._areas[name])
        if self._stack.currentWidget() is not self._areas[name]:
            if not self.tabs[name].hasFocus():
                self.window().setFocus()  # or the first box of the other tab would take the keys
            self._stack.setCurrentWidget(self._areas[name])
        for each, tab in self.tabs.items():
            tab.setChecked(each == name)

    def _update_enabled(self) -> None:
        """Disable the controls while another problem is opening, as they still show the old one."""
        self._controls.setEnabled(not self._workspace.opening)
        self.model.setVisible(self._workspace.fitted is not None)
        for each in (self.solvers, self.start):
            each.setHidden(self._workspace.scene.is_words_alone)

    def _fit(self) -> None:
        self.setFixedWidth(self._workspace.theme.px(17))
