"""The buttons beneath the page that go through a lesson without a clicker."""

from collections.abc import Callable

from engine.lessons.stops import stops_of
from gui.lessons.session import LessonSession
from gui.toolkit.widgets.basics import Panel, button, label, row

Act = Callable[[], object]


class Pager(Panel):
    def __init__(self, session: LessonSession, forward: Act, back: Act) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.5)
        self._session, self._playback = session, session.workspace.playback
        self.back = button("Back", back, tip="The stop or the scene before (Page Up)")
        self.next = button(
            "Next", forward, "primary", "Play to the next stop, then the next scene (Page Down)"
        )
        self.place = label(style="quiet")
        self.setLayout(row(None, self.place, self.back, self.next))
        self.setContentsMargins(0, 6, 0, 0)
        self._is_wanted = True
        workspace = session.workspace
        for signal in (session.changed, workspace.restyled):
            signal.connect(self._show)
        workspace.explainer.changed.connect(self._enable)
        self.hide()

    def allow(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self._show()

    def _show(self) -> None:
        place, count = self._session.place, len(self._session.lesson.scenes)
        self.setVisible(self._is_wanted and place is not None)
        if place is not None:
            self.place.setText(f"Scene {place + 1} of {count}")
            for each in (self.back, self.next):
                each.setFixedWidth(self._session.workspace.theme.px(5.5))
            self._enable()

    def _enable(self) -> None:
        session, playback = self._session, self._playback
        if session.scene and session.place is not None:
            stops, explainer = stops_of(session.scene), session.workspace.explainer
            has_stop = not playback.is_at_the_end and stops[-1] > playback.step
            has_scene = session.place + 1 < len(session.lesson.scenes)
            self.next.setEnabled(has_stop or has_scene or explainer.has_stage_ahead)
            is_behind = stops[0] < playback.step or explainer.has_stage_behind
            self.back.setEnabled(session.place > 0 or is_behind)
