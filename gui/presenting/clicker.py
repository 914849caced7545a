"""Navigation of a whole lesson with two keys: through each stop, and then to the next scene."""

from engine.lessons.stops import stops_of
from gui.lessons.session import LessonSession


class Clicker:
    """A Clicker moves through stops and scenes, or a step's stages in fine or predict mode."""

    def __init__(self, session: LessonSession) -> None:
        self._session, self._workspace = session, session.workspace
        self._playback, self._explainer = session.workspace.playback, session.workspace.explainer

    def forward(self) -> None:
        """Play to the next stop or open the next scene. During playback, skip to the stop."""
        playback, ahead = self._playback, self._stops(ahead=True)
        if self._workspace.is_loading:
            return  # or an impatient click would skip a scene that nobody has seen
        if self._session.failure:
            self._session.turn(1)
        elif playback.playing:
            playback.go_to(ahead[0] if ahead else playback.goal)
        elif self._goes_by_stages and (ahead or self._explainer.has_stage_ahead):
            self._explainer.move(1)
        elif ahead and self._workspace.scene.is_words_alone:
            playback.go_to(ahead[0])
        elif ahead:
            playback.play_to(ahead[0])
        else:
            self._session.turn(1)

    def back(self) -> None:
        behind = self._stops(ahead=False)
        if self._workspace.is_loading or self._session.failure:
            self._turn_back()
        elif self._goes_by_stages and (behind or self._explainer.has_stage_behind):
            self._explainer.move(-1)
        elif behind:
            self._playback.go_to(behind[-1])
        elif self._playback.playing:
            self._playback.pause()
        else:
            self._turn_back()

    @property
    def _goes_by_stages(self) -> bool:
        views = self._workspace.scene.views
        return views.fine or views.predict

    def _stops(self, ahead: bool) -> list[float]:
        """Return the stops on one side of the cursor. One beyond the runs counts as their end."""
        playback, stops = self._playback, stops_of(self._workspace.scene)
        if not ahead:
            return [stop for stop in stops if stop < playback.step]
        return [] if playback.is_at_the_end else [stop for stop in stops if stop > playback.step]

    def _turn_back(self) -> None:
        if self._session.turn(-1, at_last_stop=True):
            self._explainer.go_to_last_stage()
