"""The lesson's scenes: click one to open it, and drag it to move it."""

from pathlib import PurePath

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QListWidget

from engine.lessons.latex import plain_title
from engine.scene.scene import Scene
from engine.solvers.catalog import SOLVERS
from gui.lessons.session import LessonSession
from gui.toolkit.exception_guard import Guarded
from gui.toolkit.widgets.basics import with_tooltip

MIN_ROWS, MAX_ROWS = 2, 6
TIP = "Click a scene to open it, and drag it to move it. Up, Down and Delete work here too."


class SceneList(Guarded, QListWidget):
    def __init__(self, session: LessonSession, is_editable: bool = True) -> None:
        super().__init__()
        with_tooltip(self, "List of scenes", TIP if is_editable else "Click a scene to open it")
        self.setWordWrap(not is_editable)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setUniformItemSizes(is_editable)
        self._session, self._is_editable, self._is_dragging = session, is_editable, False
        self._shown: tuple[list[str], int | None] = [], None
        session.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        place, scenes = self._session.place, self._session.lesson.scenes
        titles = [f"{number}  {_title(scene)}" for number, scene in enumerate(scenes, 1)]
        if (titles, place) == self._shown:
            return
        self._shown = titles, place
        while self.count() > len(titles):
            self.takeItem(self.count() - 1)
        self.addItems(titles[self.count() :])
        for row, title in enumerate(titles):
            self.item(row).setText(title)
        self._fit()
        self.setCurrentRow(-1 if place is None else place)

    def _fit(self) -> None:
        rows = min(max(self.count(), MIN_ROWS), MAX_ROWS)
        if self._is_editable:  # a reader's list takes whatever room there is
            self.setFixedHeight(rows * max(self.sizeHintForRow(0), 0) + 2 * self.frameWidth())

    def event(self, event: QEvent) -> bool:
        done = super().event(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange, QEvent.Type.Show):
            self._fit()
            self.scrollTo(self.currentIndex())
        return done

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        self._is_dragging = row >= 0 and event.button() == Qt.MouseButton.LeftButton
        if self._is_dragging and row != self._session.place:
            self._session.go_to(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Move the dragged scene with the pointer, and scroll the list beyond its edges."""
        place, y = self._session.place, round(event.position().y())
        if self._is_dragging and self._is_editable and place is not None:
            row = self.indexAt(QPoint(1, min(max(y, -1), self.viewport().height()))).row()
            row = row if row >= 0 else place + (1 if y > 0 else -1)
            self._session.shift(row - place)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_dragging = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._session.turn(1 if event.key() == Qt.Key.Key_Down else -1)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self._is_editable:
            self._session.scene_command(self._session.delete)()
        else:
            event.ignore()


def _title(scene: Scene) -> str:
    """Return a scene's title, or a description of what it shows if it has none."""
    titles = (
        PurePath(e.name).name if e.is_plugin else SOLVERS[e.name].title for e in scene.solvers
    )
    page, solvers = scene.views.page, ", ".join(titles)
    what = {"optimize": solvers, "results": "Results"}.get(page, "Data")
    subject = "Words alone" if scene.is_words_alone else f"{what} · {scene.problem.subject}"
    return plain_title(scene.title[:200]) or subject
