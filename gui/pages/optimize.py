"""The main page: the landscape beside the loss curve and the map, over the read-outs."""

from PySide6.QtWidgets import QWidget

from gui.anatomy.panel import StepPanel
from gui.panels.inspector import Inspector
from gui.panels.readout import Readout
from gui.plots.landscape import Landscape
from gui.plots.loss_curve import LossCurve
from gui.plots.loss_line import LossLine
from gui.plots.prediction_map import PredictionMap
from gui.widgets.basics import Panel, column, row
from gui.workspace import Workspace


class OptimizePage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.7)
        self._workspace = workspace
        self.landscape = Landscape(workspace)
        self.loss_curve, self.map = LossCurve(workspace), PredictionMap(workspace)
        self.loss_line: LossLine | None = None
        self.inspector = Inspector(
            workspace,
            {
                "step": lambda: StepPanel(workspace),
                "race": self._build_race,
                "coefficients": lambda: Readout(workspace),
                "code": self._build_code,
            },
        )
        self._left = column((self.landscape.card, 1))
        right = column((self.loss_curve.card, 9), (self.map.card, 11))
        self.setLayout(column((row((self._left, 27), (right, 23)), 1), self.inspector))
        workspace.changed.connect(self._choose_landscape)

    def _build_race(self) -> QWidget:
        from gui.panels.race import RacePanel

        return RacePanel(self._workspace)

    def _build_code(self) -> QWidget:
        from gui.panels.code import CodePanel

        return CodePanel(self._workspace)

    def _choose_landscape(self) -> None:
        results = self._workspace.results
        is_curve = results is not None and len(results.problem.free) == 1
        if is_curve and not self.loss_line:
            self.loss_line = LossLine(self._workspace)
            self._left.insertWidget(0, self.loss_line.card, 1)
        self.landscape.card.setVisible(not is_curve)
        if self.loss_line:
            self.loss_line.card.setVisible(is_curve)
        views = self._workspace.scene.views
        for plot in filter(None, (self.landscape, self.loss_line, self.map)):
            plot.explain(views.dissects or views.panel in ("step", "code"))
