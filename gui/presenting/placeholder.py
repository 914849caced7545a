"""The message that is projected in place of a scene that isn't ready, or can't be shown."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from engine.common.formatting import without_options
from gui.lessons.session import LessonSession
from gui.toolkit.widgets.basics import Panel, column, label

DELAY_MS = 200
"""The placeholder appears only if a scene takes longer than this to load."""


class Placeholder(Panel):
    def __init__(self, session: LessonSession, parent: QWidget) -> None:
        super().__init__(gap=0.8)
        self.setParent(parent)  # or it would open as a window, if it has something to say at once
        self._session, self._workspace = session, session.workspace
        self.title, self.text = label(style="name", wrap=True), label(wrap=True)
        for each in (self.title, self.text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(None, self.title, self.text, None))
        self.hide()
        self._wait = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._wait.timeout.connect(self._show_message)
        session.changed.connect(self._refresh)
        self._workspace.activity_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if self._session.failure or (self._workspace.is_loading and not self.isHidden()):
            self._show_message()
        elif not self._workspace.is_loading:
            self._wait.stop()
            self.hide()
        elif not self._wait.isActive():
            self._wait.start()

    def _show_message(self) -> None:
        scene, failure = self._session.scene, self._session.failure
        task = self._workspace.solving.task
        self.title.setText(scene.title if scene and "{" not in scene.title else "")
        doing = (task and task.activity[0]) or "Preparing"
        self.text.setText(without_options(str(failure)) if failure else f"{doing}…")
        self.show()
