"""This module keeps the line view on the step at the cursor, and on the phase that is shown."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from engine.viewmodels.landscape.step_explanation import StepExplanation
from engine.viewmodels.layout import shown_views
from engine.viewmodels.line import LineGraph, line_graph
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.workspace import Workspace
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import column, container, with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.export_mode import is_on_a_slide
from gui.toolkit.widgets.text_box import draw_fitted_text
from gui.views.line.conditions import WIDE, ConditionRow
from gui.views.line.plot import LinePlot

TIP = "φ(α) is what is minimized, f or else −f, at x + αd: from the iterate x in the direction d"
ARMIJO = (
    "c1",
    "c₁",
    "Armijo",
    "φ(α) ≤ φ(0) + c₁αφ′(0)",
    "Sufficient decrease: the function must fall by at least c₁ of what its tangent predicts",
)
CURVATURE = (
    "c2",
    "c₂",
    "Curvature",
    "|φ′(α)| ≤ c₂|φ′(0)|",
    "The strong Wolfe form: at most c₂ of the first slope may be left, downhill or uphill",
)
ACROSS, DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
TALL = 19
"""A card of fewer ems than this has no room for a sentence."""


class Sentence(Guarded, QWidget):
    """A Sentence has a box of fixed height, so that the plot stays put as its words change."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.text = workspace, ""

    def show_text(self, text: str, width: int) -> None:
        self.text, theme = text, self._workspace.theme
        self.setFixedHeight(
            theme.px(1.4 if width > theme.px(54) else 2.6 if width > theme.px(28) else 3.8)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_fitted_text(
                painter, self._workspace.theme, self.text, QRectF(self.rect()), 1.0, True
            )


class LineView(LinePlot):
    """A LineView shows the function along the step of the solver in focus, with its conditions."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._worker = CoalescingWorker(workspace.worker("line"))
        self._computed: tuple[StepExplanation, LineGraph | str] | None = None
        self.conditions = ConditionRow(workspace, *ARMIJO), ConditionRow(workspace, *CURVATURE)
        self.sentence = Sentence(workspace)
        self.card = Card("Along the step", self)
        self._rows = column(*self.conditions)
        self.card.underline(container(column(self._rows, self.sentence)))
        with_tooltip(self.card.title, "Along the step", TIP)
        for signal in (workspace.changed, workspace.restyled, workspace.explainer.changed):
            signal.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.isVisible():  # it is also resized while it is being built
            self._follow()

    def _follow(self) -> None:
        results, explainer = self.workspace.results, self.workspace.explainer
        if not (results and self.isVisible()):
            return
        if explanation := explainer.explanation:
            run, step, anatomy = explanation.run, explanation.step, explanation.anatomy
            self._worker.request(
                (run, step),
                lambda task: task.post(
                    self._receive, (explanation, line_graph(run, step, anatomy))
                ),
            )
        if explainer.is_too_fast:
            self._show_none("Pause, or slow down, to see the function along each step.")
        elif not results.focus.trace.last:
            self._show_none("No step has been taken.")
        elif explanation and self._computed:
            if self._computed[0][:2] == explanation[:2]:
                self._show(explanation, self._computed[1])
        else:
            self._show_none("")

    def _receive(self, computed: tuple[StepExplanation, LineGraph | str]) -> None:
        """Show a graph even if the next is wanted by now, or a drag would show none."""
        self._computed, explainer = computed, self.workspace.explainer
        if explainer.explanation and not explainer.is_too_fast:
            self._show(*computed)

    def _show_none(self, reason: str) -> None:
        self.card.title.show_text("Along the step", steady=True)
        self.show_graph(reason)
        self._show_beneath("")

    def _show(self, explanation: StepExplanation, graph: LineGraph | str) -> None:
        results, explainer, step = (
            self.workspace.results,
            self.workspace.explainer,
            explanation.step,
        )
        assert results and explainer.explanation
        is_wide = self.card.width() >= self.theme.px(2 * WIDE)
        name = (results.labels if is_wide else results.brief_labels)[results.focus_place]
        self.card.title.show_text(f"Step {step:,} to {step + 1:,}: {name}")
        if isinstance(graph, str) or not explainer.phase:
            self.show_graph(graph)
            self._show_beneath("")
            return
        left = len(explainer.explanation.anatomy.phases) - 1 - explainer.phase_number
        is_trying = graph.is_tested or len(graph.trials) > 1
        self.show_graph(graph, graph.trials_until(left) if is_trying or not left else ())
        trial = explainer.phase.sentence if self.trials else graph.opening
        self._show_beneath(trial if left else graph.summary)

    def _show_beneath(self, sentence: str) -> None:
        results, graph = self.workspace.results, self.graph
        assert results
        usual = (graph.c1, graph.c2) if graph and not graph.is_tested else (None, None)
        for row, constant, colour in zip(self.conditions, usual, self.colours[1:], strict=True):
            row.show_constant(constant, colour)
        is_wide = self.card.width() >= self.theme.px(2 * WIDE + 14)
        self._rows.setDirection(ACROSS if is_wide else DOWN)
        self._rows.setSpacing(self.theme.px(2 if is_wide else 0.15))
        self._rows.setContentsMargins(0, self.theme.px(0.3), 0, 0)
        beside = shown_views(results) if is_on_a_slide(self) else (results.scene.views.panel,)
        is_told = "step" in beside and self.conditions[0].untested.isHidden()
        self.sentence.setVisible(not is_told and self.card.height() >= self.theme.px(TALL))
        self.sentence.show_text(sentence, self.card.width())
        self.setAccessibleDescription(sentence or self.reason)
