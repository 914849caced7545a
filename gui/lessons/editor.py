"""The sidebar's Scenes tab while a lesson is edited."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from engine.scene.scene import Scene
from engine.scene.words import NoProblem
from gui.lessons.boxes import LineBox
from gui.lessons.scene_form import SceneForm
from gui.lessons.scene_list import SceneList
from gui.lessons.session import LessonSession
from gui.toolkit.widgets.basics import Panel, button, column, container, label, row

EMPTY = (
    "A lesson is a list of scenes. Arrange what you want to show in the Set-up tab, "
    "then capture it as the first."
)


class LessonEditor(Panel):
    def __init__(self, session: LessonSession, capture: Callable[[], object]) -> None:
        super().__init__("plain", margins=(0.55, 0.55), gap=0.42)
        self._session, self._count = session, 0
        self.title = LineBox(
            "Lesson title",
            lambda text: session.rename(title=text),
            "Names the lesson, its file and its handout",
            "The lesson’s title",
        )
        self.scenes, self.form = SceneList(session), SceneForm(session)
        self.capture = button("Capture", capture, tip="Add what is on show as a scene (Ctrl+K)")
        self.capture.setText("+ Capture a scene")
        add_words = partial(session.workspace.attempt, session.add_words)
        words = button("Words alone", add_words, tip="Add a scene with no plots (Ctrl+Shift+K)")
        words.setText("+ Words")
        self.read = button(
            "Read", partial(session.set_reading, True), "link", "See the lesson as a reader does"
        )
        self.up = button("↑", lambda: session.shift(-1), "link", "Move the scene up (Ctrl+Up)")
        self.down = button("↓", lambda: session.shift(1), "link", "Move the scene down (Ctrl+Down)")
        self.up.setAccessibleName("Move up")
        self.down.setAccessibleName("Move down")
        duplicate = button(
            "Duplicate", session.scene_command(session.duplicate), "link", "Copy the scene (Ctrl+D)"
        )
        delete = button(
            "Delete",
            session.scene_command(session.delete),
            "link",
            "Delete the scene. Ctrl+Z brings it back",
        )
        tools = row(self.up, self.down, None, duplicate, delete, gap=6)
        self._listed = container(column(self.scenes, tools, gap=2))
        self._empty = label(EMPTY, "quiet", wrap=True)
        self._empty_room = container(column(None))
        self.form.setContentsMargins(0, 6, 0, 0)
        self.setLayout(
            column(
                row((self.title, 1), self.read, gap=4),
                *(self._listed, self._empty, row((self.capture, 1), words, gap=4)),
                *((self.form, 1), (self._empty_room, 1)),
            )
        )
        session.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        lesson, place = self._session.lesson, self._session.place
        self.title.show_text(lesson.title)
        scene = self._session.scene
        if scene == Scene(NoProblem()) and len(lesson.scenes) > self._count:
            QTimer.singleShot(0, self, self.form.title.setFocus)  # there is nothing else to do
        self._count = len(lesson.scenes)
        focus = self.window().focusWidget()
        if place is None and focus and focus is not self.title and self.isAncestorOf(focus):
            self.window().setFocus()  # or the title's box would be handed the keys
        self._listed.setVisible(bool(lesson.scenes))
        self.read.setVisible(bool(lesson.scenes))
        self._empty.setVisible(not lesson.scenes)
        self.form.setVisible(place is not None)
        self._empty_room.setVisible(place is None)
        self.up.setEnabled(bool(place))
        self.down.setEnabled(place is not None and place + 1 < len(lesson.scenes))
