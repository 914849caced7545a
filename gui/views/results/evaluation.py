"""This module evaluates the step at the cursor, for the Results page's views to observe."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.evaluation.evaluator import Evaluation, Evaluator, uses_test_rows
from engine.viewmodels.evaluation.learning_curves import LearningCurves, learning_curves
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.workspace import Workspace

CUTOFFS = tuple(hundredths / 100 for hundredths in range(1, 100))


class LiveEvaluation(QObject):
    """A LiveEvaluation keeps an Evaluation of the step at the cursor, computed in a thread."""

    changed = Signal()
    """There is another evaluation or none, or another cutoff or theme to show it with."""
    curves_changed = Signal()
    """There are other learning curves, or none."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.evaluation: Evaluation | None = None
        self.learning: LearningCurves | None = None
        self._evaluator: Evaluator | None = None
        self._watched = False
        self._evaluating = CoalescingWorker(workspace.worker("evaluation"))
        self._learning = CoalescingWorker(workspace.worker("learning"))
        workspace.changed.connect(self._refresh)
        workspace.restyled.connect(self._refresh)
        workspace.playback.moved.connect(self._follow)

    @property
    def cutoff(self) -> float:
        return self.workspace.scene.views[PredictionSettings].cutoff

    def cut_at(self, probability: float) -> None:
        self.workspace.change_views(cutoff=round(min(max(probability, CUTOFFS[0]), CUTOFFS[-1]), 2))

    def watch(self, watched: bool) -> None:
        """Start or stop evaluating. Nothing is computed or kept while no view of it is shown."""
        self._watched = watched
        if watched:
            self._refresh()
        else:
            self._forget()

    def _forget(self) -> None:
        self._evaluating.cancel()
        self._learning.cancel()
        self._evaluator = self.evaluation = self.learning = None

    def _refresh(self) -> None:
        if self._watched:
            self._follow()
            self.changed.emit()
            self.curves_changed.emit()

    def _follow(self) -> None:
        if not (self._watched and (results := self.workspace.fitted)):
            return
        if not self._evaluator or self._evaluator.problem is not results.fit:
            self._forget()
            self._evaluator = Evaluator(results.fit)
        run, steps = results.focus, tuple(map(self.workspace.step_of, results.runs))
        evaluate = partial(self._evaluator.evaluate, results, steps)
        typed = results.scene.views[PredictionSettings].new_row
        self._evaluating.request(
            (results.runs, run, steps, uses_test_rows(results), typed),
            lambda task: task.post(self._receive_evaluation, evaluate()),
        )
        self._learning.request(
            (run, run.trace.last),
            lambda task: task.post(self._receive_learning, learning_curves(run, task.progress)),
        )

    def _receive_evaluation(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.changed.emit()

    def _receive_learning(self, learning: LearningCurves) -> None:
        self.learning = learning
        self.curves_changed.emit()
