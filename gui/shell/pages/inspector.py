"""The card beneath the plots: one of several read-outs, and how the run in focus ended."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.scene.views import VIEWS, ViewName, tabbed_views
from engine.viewmodels.layout import open_tab
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, button, column, row
from gui.views.catalog import drawer
from gui.views.readouts.outcome import OutcomeView
from gui.views.step.modes import MODES


class Inspector(Panel):
    """An Inspector shows one read-out at a time, and builds each when it is first shown.

    A read-out gets the height of its size hint. The tabs lie beneath it, so they stay put.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(margins=(0.8, 0.45), gap=0.25)
        self._workspace = workspace
        self.panels: dict[ViewName, QWidget] = {}
        self.tabs = {
            name: button(view.title, partial(workspace.change_views, panel=name), "leaf", view.tab)
            for name, view in tabbed_views().items()
        }
        self.outcome = OutcomeView(workspace)
        self.modes = {
            mode: button(
                mode.title, partial(mode.toggle, workspace), "mode", f"{mode.tip} ({mode.key})"
            )
            for mode in MODES
        }
        self.reveal = button(
            "Reveal", partial(workspace.explainer.move, 1), "remedy", "Show the step (→)"
        )
        self.reveal.hide()
        for control in (*self.tabs.values(), *self.modes.values()):
            control.setCheckable(True)
            control.clicked.connect(self._refresh)
        header = row(*self.tabs.values(), None, self.reveal, *self.modes.values())
        self._body = column()
        self.setLayout(column(self._body, header, self.outcome))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        workspace.changed.connect(self._refresh)
        workspace.explainer.changed.connect(self._offer_to_reveal)
        self._refresh()  # now, or the plots would be laid out twice

    def _offer_to_reveal(self) -> None:
        self.reveal.setVisible(self._workspace.explainer.is_hidden)

    def hasHeightForWidth(self) -> bool:
        return False

    def _refresh(self) -> None:
        views, results = self._workspace.scene.views, self._workspace.results
        chosen = open_tab(views, results.problem) if results else views.panel
        if chosen not in self.panels:
            self.panels[chosen] = drawer(chosen)(self._workspace)
            self._body.addWidget(self.panels[chosen])
        for mode, control in self.modes.items():
            control.setChecked(mode.is_on(views))
        for name, tab in self.tabs.items():
            tab.setChecked(name == chosen)
            tab.setHidden(results is not None and not VIEWS[name].suits(results.problem))
        has_table = self._workspace.scene.problem.table
        self.tabs["coefficients"].setText("Coefficients" if has_table else "Position")
        for tab in self.tabs.values():
            tab.setAccessibleName(f"{tab.text()} tab")
        for name, panel in sorted(self.panels.items(), key=lambda each: each[0] == chosen):
            panel.setVisible(name == chosen)
