"""The Results page: coefficients, likelihood and predictions, all at the cursor."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout

from engine.scene.view_settings import PredictionSettings
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, column, container, row, with_tooltip
from gui.toolkit.widgets.splitter import Splitter
from gui.views.results.coefficients import EstimatesView
from gui.views.results.confusion import ConfusionMatrixView
from gui.views.results.error_metrics import ErrorMetricsView
from gui.views.results.evaluation import LiveEvaluation
from gui.views.results.learning_curves import LearningCurvesPlot
from gui.views.results.likelihood import LikelihoodView
from gui.views.results.link import LinkView
from gui.views.results.new_row import NewRowView
from gui.views.results.roc import Roc
from gui.views.results.status import ResultsStatus

WIDE_PAGE = 1.5
"""On a page of this shape two plots lie side by side, as stacked they would be slivers."""


class ResultsPage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.5)
        self.status = ResultsStatus(workspace)
        self.evaluation = evaluation = LiveEvaluation(workspace, self)
        self.coefficients = EstimatesView(evaluation, may_expand=True)
        self.fit = LikelihoodView(evaluation)
        self.new_row = NewRowView(evaluation)
        self.new_row.hide()
        self.link = LinkView(evaluation)
        self.confusion = ConfusionMatrixView(evaluation)
        self.error_metrics = ErrorMetricsView(evaluation)
        self.learning, self.roc = LearningCurvesPlot(evaluation), Roc(evaluation)
        self._views = views = Panel("plain", margins=(0, 0), gap=0.7)
        self._curves = Panel("plain", margins=(0, 0), gap=0.7)
        self._curves.setLayout(row((self.learning.card, 6), (self.roc.card, 5)))
        self._plots = column((self.link.card, 1), (self._curves, 1))
        tables = column((self.confusion, 1), (self.error_metrics, 1), (self.fit, 1))
        views.setLayout(row((self._plots, 1), tables))
        self.splitter = Splitter()
        self.splitter.addWidget(container(column(self.coefficients, self.new_row)))
        self.splitter.addWidget(views)
        with_tooltip(
            self.splitter.handle(1),
            "Room for the coefficients",
            "Drag it, or press Down, to see more terms",
        )
        self.setLayout(column(self.status, (self.splitter, 1)))
        self._workspace = workspace
        self._arranged: object = None
        self._predicts = False
        evaluation.changed.connect(self._arrange)
        self.status.predict.clicked.connect(self.new_row.take_keys)

    def showEvent(self, event: QShowEvent) -> None:
        self.evaluation.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.evaluation.watch(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        results, theme = self._workspace.fitted, self._workspace.theme
        if not results:
            return
        has_classes = results.fit.sample.family.predicts == "classes"
        self.confusion.setVisible(has_classes)
        self.roc.card.setVisible(has_classes)
        self.error_metrics.setVisible(not has_classes)
        settings = results.scene.views[PredictionSettings]
        self._predicts = settings.new_row is not None
        is_low = self.width() > WIDE_PAGE * self.height() and not has_classes
        ways = QBoxLayout.Direction
        self._plots.setDirection(ways.LeftToRight if is_low else ways.TopToBottom)
        self.new_row.setVisible(self._predicts)
        self._views.setVisible(self._predicts or not settings.all_terms)
        for part in (self.coefficients, self._curves, self.fit):
            part.setVisible(not self._predicts)
        if not (evaluation := self.evaluation.evaluation):
            return
        terms = len(results.fit.held), results.fit.solver_units, evaluation.inference.caveat
        shape = theme.em, self.size(), terms, self._predicts, self._views.isHidden()
        if shape != self._arranged:
            self._arranged = shape
            for table in (self.confusion, self.error_metrics, self.fit):
                table.setFixedWidth(min(max(self.width() * 3 // 10, theme.px(23)), theme.px(26)))
            self.coefficients.setMinimumHeight(theme.px(8))
            self.splitter.setHandleWidth(theme.px(0.7))
            QTimer.singleShot(0, self, self._share_height)

    def _share_height(self) -> None:
        height = self.splitter.height()
        wanted = height // 2 if self._predicts else self.coefficients.height_wanted(0.34 * height)
        self.splitter.setSizes([wanted, height - wanted - self.splitter.handleWidth()])
