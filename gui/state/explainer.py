"""Keeps the step at the cursor explained, and knows which of its phases is on show."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from engine.core.anatomy import Phase
from engine.running.run import Run
from engine.scene.pipeline import Results
from engine.scene.view_settings import LandscapeSettings
from engine.viewmodels.landscape.plane import Plane
from engine.viewmodels.landscape.step_explanation import StepExplanation, explain_step
from gui.state.coalescing_worker import CoalescingWorker
from gui.state.playback import Playback
from gui.state.worker import Worker

MAX_EXPLAINED_RATE = 8
"""Above this many steps a second, steps aren't explained, as their shapes would flicker."""
LAST = -1


class Explainer(QObject):
    """An Explainer holds the explanation of the step at the cursor, and the stage shown.

    A step's stages are: hidden, under Guess first; then each phase in fine stepping, or
    else the whole step.
    """

    changed = Signal()

    def __init__(
        self, playback: Playback, worker: Worker, results: Callable[[], Results | None]
    ) -> None:
        super().__init__(playback)
        self.explanation: StepExplanation | None = None
        """The explanation is computed in the background, so it may lag behind the cursor."""
        self.guess: tuple[float, ...] | None = None
        self.guessed_on: Plane | None = None
        """The guess is in this plane's coordinates."""
        self.stage = 0
        self._playback, self._results, self._worker = playback, results, CoalescingWorker(worker)
        self._state_key: object = None
        playback.moved.connect(self.follow)
        playback.switched.connect(self.follow)

    @property
    def is_hidden(self) -> bool:
        return self._predicts and self.stage == 0 and not self.is_past_the_end

    @property
    def is_past_the_end(self) -> bool:
        """Return whether the focused run has no step after the cursor. Its last is then shown."""
        results = self._results()
        return results is not None and self._playback.step >= results.focus.trace.last

    @property
    def phase_number(self) -> int:
        """Return the index of the phase shown, from 0."""
        last = len(self.explanation.anatomy.phases) - 1 if self.explanation else 0
        if not self._is_fine or self.stage == LAST or self._playback.playing:
            return last
        return min(max(self.stage - self._predicts, 0), last)

    @property
    def phase(self) -> Phase | None:
        if self.explanation is None or self.is_hidden or self.is_too_fast:
            return None
        return self.explanation.anatomy.phases[self.phase_number]

    @property
    def is_current(self) -> bool:
        """Return whether the explanation is of the cursor's step.

        While a run is steered, the same step of the previous run counts, for a frame.
        """
        wanted, explanation = self._wanted(), self.explanation
        return bool(
            wanted and explanation and explanation.step == wanted[1] and not self.is_too_fast
        )

    @property
    def is_too_fast(self) -> bool:
        return self._playback.rate > MAX_EXPLAINED_RATE

    @property
    def drawn(self) -> Phase | None:
        """Return the phase whose shapes belong on the plots, if any."""
        return self.phase if self.is_current else None

    def follow(self) -> None:
        """Bring the explanation up to date with the cursor and the results."""
        if not (results := self._results()):
            return
        views, wanted, explanation = results.scene.views, self._wanted(), self.explanation
        axes, plane = views[LandscapeSettings].axes, views[LandscapeSettings].plane
        key = self._playback.step, views.focus, views.fine, views.predict, axes, plane
        if key != self._state_key:
            self._state_key, self.stage, self.guess = key, 0, None
        if explanation and not (wanted and _are_comparable(explanation.run, wanted[0])):
            self.explanation = None
        is_explained = self.explanation and self.explanation[:2] == wanted
        if wanted and not (self.is_too_fast or is_explained):
            self._worker.request(
                wanted, lambda task: task.post(self._receive, explain_step(*wanted))
            )
        else:
            self._worker.cancel()
        self.changed.emit()

    def set_explanation(self, explanation: StepExplanation) -> None:
        """Use an explanation that was computed with its run. The cursor may have moved since."""
        self._worker.cancel()
        self.explanation = explanation

    def reset(self) -> None:
        """Make the next update clear the stage and the guess, as for a new scene."""
        self._state_key = None

    def go_to_last_stage(self) -> None:
        self.stage = LAST
        self.changed.emit()

    @property
    def has_stage_behind(self) -> bool:
        return self._stage_count > 1 and self.stage != 0

    @property
    def has_stage_ahead(self) -> bool:
        return self.stage != LAST and self.stage < self._stage_count - 1

    def move(self, by: int) -> None:
        """Move one stage forward or back, which may lead to the next or the previous step."""
        playback, before = self._playback, self._playback.step
        playback.pause()
        count = self._stage_count
        stage = (count - 1 if self.stage == LAST else self.stage) + by
        if 0 <= stage < count:
            self.stage = stage
        else:
            playback.nudge(by)
            self.stage = LAST if by < 0 and playback.step != before else self.stage
        self.changed.emit()

    def set_guess(self, plane: Plane, place: tuple[float, ...]) -> None:
        self.guessed_on, self.guess = plane, place
        self.changed.emit()

    def go_to_stage(self, stage: int) -> None:
        self._playback.pause()
        self.stage = stage
        self.changed.emit()

    @property
    def _predicts(self) -> bool:
        results = self._results()
        return results is not None and results.scene.views.predict

    @property
    def _is_fine(self) -> bool:
        results = self._results()
        return results is not None and results.scene.views.fine and not self.is_past_the_end

    @property
    def _stage_count(self) -> int:
        if self.is_past_the_end:
            return 1
        phases = len(self.explanation.anatomy.phases) if self.explanation and self._is_fine else 1
        return self._predicts + phases

    def _wanted(self) -> tuple[Run, int] | None:
        results = self._results()
        if results is None or results.focus.trace.last == 0:
            return None
        return results.focus, min(self._playback.step, results.focus.trace.last - 1)

    def _receive(self, explanation: StepExplanation) -> None:
        if (wanted := self._wanted()) and _are_comparable(explanation.run, wanted[0]):
            self.explanation = explanation
            self.changed.emit()


def _are_comparable(a: Run, b: Run) -> bool:
    return a.problem.objective.lineage == b.problem.objective.lineage and a.method is b.method
