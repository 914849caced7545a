"""The one narrow column that holds every control."""

from gui.panels.activity import Activity
from gui.panels.opening import Opener
from gui.panels.preparation import ModelForm
from gui.panels.problem import ProblemForm
from gui.panels.solvers import SolversPanel
from gui.panels.start_and_stop import StartForm
from gui.widgets.basics import Panel, column, scrolling
from gui.widgets.fold import Fold
from gui.workspace import Workspace


class Sidebar(Panel):
    def __init__(self, workspace: Workspace, opener: Opener) -> None:
        super().__init__(margins=(0.15, 0.15), gap=0)
        self._workspace = workspace
        self.problem, self.solvers = ProblemForm(workspace, opener), SolversPanel(workspace)
        self.model = Fold(
            "Model and units",
            lambda: ModelForm(workspace),
            "Family, loss, penalty, split and units",
        )
        self.start = Fold(
            "Start and stop",
            lambda: StartForm(workspace),
            "The start, held parameters and the stop rule",
        )
        self.activity = Activity(workspace)
        self._controls = Panel("plain", margins=(0.55, 0.55), gap=0.75)
        self._controls.setLayout(column(self.problem, self.solvers, self.model, self.start, None))
        self.area = scrolling(self._controls)
        self.setLayout(column((self.area, 1), self.activity))
        workspace.worked.connect(self._lock)
        workspace.restyled.connect(self._fit)
        self._fit()

    def _lock(self) -> None:
        """While another table is being opened, these controls speak of the wrong one."""
        self._controls.setEnabled(not self._workspace.opening)

    def _fit(self) -> None:
        self.setFixedWidth(self._workspace.theme.px(17))
