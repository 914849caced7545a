"""Each view by its name, in a card. It is built, and imported, when it is first wanted."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QPushButton, QSizePolicy, QWidget

from engine.pipeline import Results
from engine.scene import ViewName
from gui.anatomy.panel import StepPanel
from gui.panels.readout import Readout
from gui.panels.verdict import Verdict
from gui.plots.card import Card
from gui.plots.landscape import Landscape
from gui.plots.loss_curve import LossCurve
from gui.plots.loss_line import LossLine
from gui.plots.plot import Plot
from gui.plots.prediction_map import PredictionMap
from gui.widgets.basics import Panel, column
from gui.workspace import Workspace

if TYPE_CHECKING:
    from gui.judge.judge import Judge

JUDGED = {"estimates", "curve", "accuracy", "learning", "roc", "likelihood"}


class Cards:
    def __init__(
        self, workspace: Workspace, parent: QWidget, plots: dict[str, Plot] | None = None
    ) -> None:
        """Some `plots` may have been built already."""
        self.built: dict[str, QWidget] = {name: plot.card for name, plot in (plots or {}).items()}
        for card in self.built.values():
            card.setParent(parent)
            card.hide()
        self.plots: list[Plot] = [*(plots or {}).values()]
        """Those of the Optimize page."""
        self._workspace, self._parent = workspace, parent

    def card(self, name: ViewName, results: Results) -> QWidget:
        """Two views have another form for some problems."""
        form: str = name
        if name == "landscape" and len(results.problem.free) == 1:
            form = "line"
        if name == "accuracy" and results.fit.sample.family.predicts != "classes":
            form = "misses"
        if form not in self.built:
            card = self.built[form] = self._build(form)
            card.setParent(self._parent)
            card.hide()
        return self.built[form]

    def height_of(self, strip: QWidget, most: float) -> int:
        """A table that wants more than `most` scrolls."""
        strip.ensurePolished()
        if height_wanted := getattr(strip, "height_wanted", None):
            return int(height_wanted(most))
        height = strip.sizeHint().height()
        return min(height, round(most)) if isinstance(strip, Card) else height

    def watch(self, names: tuple[ViewName, ...]) -> None:
        """Predictions are judged only while a view of them is on show."""
        if "judge" in vars(self):
            self.judge.watch(bool(JUDGED.intersection(names)))

    @cached_property
    def judge(self) -> "Judge":
        from gui.judge.judge import Judge

        judge = Judge(self._workspace, self._parent)
        judge.changed.connect(self._rearrange)  # a table's height is known once it is filled
        return judge

    def _rearrange(self) -> None:
        QApplication.postEvent(self._parent, QEvent(QEvent.Type.LayoutRequest))

    def _build(self, form: str) -> QWidget:
        plots = {"landscape": Landscape, "line": LossLine, "loss": LossCurve, "map": PredictionMap}
        if form in plots:
            self.plots.append(plots[form](self._workspace))
            card: QWidget = self.plots[-1].card
            return card
        if form == "surface":
            from gui.surface.view import SurfaceView

            self.plots.append(surface := SurfaceView(self._workspace))
            return surface.card
        if form in ("starts", "settings"):
            from gui.maps.settings import SettingsMap
            from gui.maps.starts import StartMap

            plot = (StartMap if form == "starts" else SettingsMap)(self._workspace)
            self.plots.append(plot)
            return plot.card
        if form in ("step", "race", "coefficients", "outcome", "code"):
            return self._read_out(form)
        card = self._judged(form) if form in (*JUDGED, "misses") else self._explored(form)
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for button in card.findChildren(QPushButton):
            if button.text() == "Copy":
                button.hide()
        return card

    def _read_out(self, form: str) -> QWidget:
        from gui.panels.code import CodePanel
        from gui.panels.race import RacePanel

        if form == "code":
            return Card("Code", CodePanel(self._workspace, fills=True))
        kinds = {"step": StepPanel, "race": RacePanel, "coefficients": Readout, "outcome": Verdict}
        strip, contents = Panel(margins=(0.8, 0.35)), kinds[form](self._workspace)
        contents.setObjectName("plain")
        strip.setLayout(column(contents))
        strip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        return strip

    def _explored(self, form: str) -> QWidget:
        from gui.explore.histogram import HistogramView
        from gui.explore.pairs import PairsView
        from gui.explore.rows import Rows
        from gui.explore.summary import Summaries

        if form.endswith("histogram"):
            return HistogramView(self._workspace, int(form != "histogram"), has_key=True).card
        view: Rows | Summaries | PairsView
        view = (Rows if form == "rows" else Summaries if form == "summary" else PairsView)(
            self._workspace
        )
        return view.card

    def _judged(self, form: str) -> QWidget:
        from gui.judge.coefficients import Coefficients
        from gui.judge.confusion import Calls
        from gui.judge.fit import Fit
        from gui.judge.learning import LearningCurves
        from gui.judge.link import LinkView
        from gui.judge.misses import Misses
        from gui.judge.roc import Roc

        tables = {"estimates": Coefficients, "accuracy": Calls, "misses": Misses, "likelihood": Fit}
        plots = {"curve": LinkView, "learning": LearningCurves, "roc": Roc}
        card: QWidget = tables[form](self.judge) if form in tables else plots[form](self.judge).card
        return card
