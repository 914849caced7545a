"""This module explains a plane in a tooltip, with its distance from the loss at the iterate."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from engine.running.stepper import LOSS, X
from engine.scene.view_settings import LandscapeSettings
from engine.viewmodels.landscape import titles
from engine.viewmodels.landscape.plane import Plane
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import with_tooltip


class PlaneTip(QObject):
    """A PlaneTip is the tooltip of a plane's name. It has a number only while the cursor rests."""

    def __init__(self, workspace: Workspace, name: QWidget, choices: str) -> None:
        """Set up the tooltip, which ends by saying what `choices` a click offers."""
        super().__init__(name)
        self._choices = choices
        self._workspace, self._name = workspace, name
        self._coalescing_worker = CoalescingWorker(workspace.worker("excess"))
        self._plane: Plane | None = None
        self._meaning = self.text = ""
        workspace.playback.moved.connect(self._follow)
        workspace.playback.switched.connect(self._follow)

    def watch(self, plane: Plane | None) -> None:
        self._plane = plane
        self._follow()

    def _follow(self) -> None:
        workspace, plane, results = self._workspace, self._plane, self._workspace.results
        if not (plane and results and plane.objective is results.problem.objective):
            self._coalescing_worker.cancel()
            return
        is_at_iterate = results.scene.views[LandscapeSettings].plane == "iterate"
        is_exact = is_at_iterate or plane.objective.size <= 2
        self._meaning = titles.meaning(plane, results.problem, is_at_iterate)
        if is_exact or workspace.playback.playing or workspace.is_steering:
            self._coalescing_worker.cancel()
            self._say("")
            return
        row = workspace.row_of(results.focus).copy()
        self._coalescing_worker.request(
            (plane, row.tobytes()),
            lambda task: task.post(self._say, titles.excess_words(plane, row[X:], row[LOSS])),
        )

    def _say(self, excess: str) -> None:
        if (text := " ".join(filter(None, [self._meaning, excess, self._choices]))) != self.text:
            self.text = text
            with_tooltip(self._name, self._name.accessibleName(), text)
