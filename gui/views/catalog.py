"""Each view by its name, in a card. It is built, and imported, when it is first wanted."""

from collections.abc import Callable
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QPushButton, QSizePolicy, QWidget

from engine.scene.pipeline import Results
from engine.scene.views import ViewName
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, column
from gui.toolkit.widgets.card import Card
from gui.views.base.plot import Plot

if TYPE_CHECKING:
    from gui.views.results.evaluation import LiveEvaluation

DRAWERS: dict[str, str | Callable[[Workspace], object]] = {
    "landscape": "gui.views.landscape.landscape:Landscape",
    "graph": "gui.views.landscape.graph:GraphPlot",
    "line": "gui.views.line.view:LineView",
    "rates": "gui.views.rates.view:RatesView",
    "kkt": "gui.views.kkt.view:KktView",
    "dual": "gui.views.dual.view:DualView",
    "loss": "gui.views.loss_curve:LossCurve",
    "map": "gui.views.predictions.prediction_map:PredictionMap",
    "surface": "gui.views.surface.view:SurfaceView",
    "starts": "gui.views.maps.starts:StartMap",
    "settings": "gui.views.maps.settings:SettingsMap",
    "problem": "gui.views.readouts.problem:ProblemView",
    "step": "gui.views.step.panel:StepPanel",
    "iterates": "gui.views.step.iterates:IteratesView",
    "arithmetic": "gui.views.step.arithmetic:ArithmeticView",
    "race": "gui.views.readouts.race:RacePanel",
    "coefficients": "gui.views.readouts.coefficients:CoefficientsView",
    "code": "gui.views.readouts.code:CodePanel",
    "outcome": "gui.views.readouts.outcome:OutcomeView",
    "rows": "gui.views.data.rows:RowsView",
    "summary": "gui.views.data.summary:Summaries",
    "pairs": "gui.views.data.pairs:PairsView",
    "histogram": "gui.views.catalog:first_histogram",
    "second-histogram": "gui.views.catalog:second_histogram",
    "estimates": "gui.views.results.coefficients:EstimatesView",
    "curve": "gui.views.results.link:LinkView",
    "accuracy": "gui.views.results.confusion:ConfusionMatrixView",
    "misses": "gui.views.results.error_metrics:ErrorMetricsView",
    "prediction": "gui.views.results.new_row:NewRowView",
    "learning": "gui.views.results.learning_curves:LearningCurvesPlot",
    "roc": "gui.views.results.roc:Roc",
    "likelihood": "gui.views.results.likelihood:LikelihoodView",
}
"""A class, or its name so that it is imported when first needed. It is called with the workspace,
or in the package `results` with the `LiveEvaluation`.

It gives a Card, or a view that has a `card` and perhaps several `plots`, or a strip's contents.
"""


class Cards:
    def __init__(
        self, workspace: Workspace, parent: QWidget, plots: dict[str, Plot] | None = None
    ) -> None:
        """Begin with the `plots` that are already built."""
        self.built: dict[str, QWidget] = {name: plot.card for name, plot in (plots or {}).items()}
        for card in self.built.values():
            card.setParent(parent)
            card.hide()
        self.plots: list[Plot] = [*(plots or {}).values()]
        self._workspace, self._parent = workspace, parent

    def card(self, name: ViewName, results: Results) -> QWidget:
        """Return a view's card. Two views have another form for some problems."""
        form: str = name
        if name == "landscape" and len(results.problem.free) == 1:
            form = "graph"
        if name == "accuracy" and results.fit.sample.family.predicts != "classes":
            form = "misses"
        if form not in self.built:
            card = self.built[form] = self._build(form)
            card.setParent(self._parent)
            card.hide()
        return self.built[form]

    def height_of(self, strip: QWidget, most: float) -> int:
        """Return a strip's height. A table that wants more than `most` scrolls."""
        strip.ensurePolished()
        if height_wanted := getattr(strip, "height_wanted", None):
            return int(height_wanted(most))
        height = strip.sizeHint().height()
        return min(height, round(most)) if isinstance(strip, Card) else height

    def watch(self, names: tuple[ViewName, ...]) -> None:
        """Predictions are evaluated only while a view of them is on show."""
        if "evaluation" in vars(self):
            self.evaluation.watch(any(map(_is_evaluated, names)))

    @cached_property
    def evaluation(self) -> "LiveEvaluation":
        from gui.views.results.evaluation import LiveEvaluation

        evaluation = LiveEvaluation(self._workspace, self._parent)
        evaluation.changed.connect(self._rearrange)  # a table's height is known once it is filled
        return evaluation

    def _rearrange(self) -> None:
        QApplication.postEvent(self._parent, QEvent(QEvent.Type.LayoutRequest))

    def _build(self, form: str) -> QWidget:
        view = drawer(form)(self.evaluation if _is_evaluated(form) else self._workspace)
        self.plots += [view] if isinstance(view, Plot) else getattr(view, "plots", ())
        if not isinstance(card := getattr(view, "card", view), Card):
            return _strip(view)
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for button in card.findChildren(QPushButton):
            if button.text() == "Copy":
                button.hide()
        return card


def drawer(form: str) -> Any:
    """Return what builds a view, importing it if need be."""
    return resolve_name(name) if isinstance(name := DRAWERS[form], str) else name


def first_histogram(workspace: Workspace, place: int = 0) -> Plot:
    from gui.views.data.histogram import HistogramView

    return HistogramView(workspace, place, has_key=True)


def second_histogram(workspace: Workspace) -> Plot:
    return first_histogram(workspace, 1)


def _is_evaluated(form: str) -> bool:
    return str(DRAWERS[form]).startswith("gui.views.results.")


def _strip(contents: QWidget) -> QWidget:
    strip = Panel(margins=(0.8, 0.35))
    contents.setObjectName("plain")
    strip.setLayout(column(contents))
    strip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
    return strip
