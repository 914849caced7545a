"""The controller that connects a lesson's document, recovery and notices to menu commands."""

from functools import cached_property, partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.scene.scene import Scene
from gui.lessons.document import LessonDocument
from gui.lessons.file_actions import FileActions
from gui.lessons.folder import usual_folder
from gui.lessons.preferences import PreferencesStore
from gui.lessons.recovery import Recovery
from gui.lessons.session import LessonSession
from gui.lessons.tables import TableNotice
from gui.panels.table_files import TableFiles
from gui.slides.slide import Slide
from gui.toolkit.actions import Command
from gui.toolkit.widgets.banner import Toast


class LessonController(QObject):
    editor_wanted = Signal()
    """Emitted when the sidebar should turn to its Scenes tab."""
    set_up_wanted = Signal()
    """Emitted when a reader turns from the lesson's slides to the window's own pages."""
    slide_switched = Signal()
    """Emitted when `shows_slide` has changed."""

    def __init__(self, session: LessonSession, window: QWidget) -> None:
        super().__init__(window)
        self.document, self.preferences = LessonDocument(session), PreferencesStore(session)
        self.table_files = TableFiles(
            session.workspace,
            window,
            partial(usual_folder, session),
            lambda: self.document.inputs,
            lambda: session.lesson.tables,
        )
        self.file_actions = FileActions(self.document, window)
        self.recovery = Recovery(self.document, self.file_actions)
        self.tables, self.toast = TableNotice(self.document), Toast()
        self._session, self._window = session, window
        self.document.file_used.connect(self.preferences.add_recent)
        self.document.file_used.connect(
            lambda: self.table_files.editor.mark_kept(session.lesson.tables)
        )
        self.table_files.saved.connect(self.preferences.add_recent)
        self.table_files.saved.connect(
            lambda path: self.toast.tell(f"Saved {path.name} in {path.parent}.")
        )
        self.document.status_changed.connect(self.toast.tell)
        self.document.lesson_replaced.connect(self._show_editor)
        self._has_scenes = False
        self._is_tab_open = False
        session.changed.connect(self._show_editor_for_first_scene)
        session.changed.connect(self._choose_slide_or_page)
        session.workspace.changed.connect(self._choose_slide_or_page)
        session.workspace.scene_requested.connect(self._follow_request)

    @cached_property
    def slide(self) -> Slide:
        return Slide(self._session.workspace)

    @property
    def shows_slide(self) -> bool:
        return self._session.shows_slide

    def leave_slide(self) -> None:
        """Turn a reader to the window's own pages and controls."""
        if self.shows_slide:
            self.set_up_wanted.emit()

    def _follow_request(self, scene: Scene) -> None:
        """Leave the slide for another page, table or kind of problem, which it would not show."""
        before = self._session.workspace.scene
        if len({(s.views.page, s.table_name, s.problem.subject) for s in (before, scene)}) > 1:
            self.leave_slide()

    def _follow_tab(self, is_open: bool) -> None:
        self._is_tab_open = is_open
        self._choose_slide_or_page()

    def _choose_slide_or_page(self) -> None:
        session, results = self._session, self._session.workspace.results
        is_read = session.is_reading and self._is_tab_open and session.place is not None
        shows_slide = results is not None and (is_read or results.scene.is_words_alone)
        if shows_slide != self.shows_slide:
            session.shows_slide = shows_slide
            self.slide_switched.emit()
            session.changed.emit()

    def build_editor(self) -> QWidget:
        from gui.lessons.scenes_tab import ScenesTab

        tab = ScenesTab(self._session, self.capture)
        tab.switched.connect(self._follow_tab)
        return tab

    def show_gallery(self) -> None:
        from gui.lessons.gallery import Gallery

        Gallery(self._session.workspace, self.file_actions.open_lesson, self._window).open()

    def capture(self) -> None:
        session = self._session

        def add() -> None:
            session.capture()
            self.toast.tell(f"Captured as scene {(session.place or 0) + 1}.")

        session.workspace.attempt(add)

    def _show_editor(self) -> None:
        self.toast.hide()
        if self.document.title:
            self.editor_wanted.emit()

    def _show_editor_for_first_scene(self) -> None:
        """Show the editor at the first capture only, so that later ones leave the sidebar alone."""
        had_scenes, self._has_scenes = self._has_scenes, bool(self._session.lesson.scenes)
        if self._has_scenes and not had_scenes:
            self.editor_wanted.emit()

    def _add_words(self) -> None:
        self._session.workspace.attempt(self._session.add_words)
        self.editor_wanted.emit()

    def _new(self) -> None:
        self.file_actions.new()
        self.editor_wanted.emit()

    def file_commands(self) -> list[Command]:
        file, actions, recovery = partial(Command, "File"), self.file_actions, self.recovery
        return [
            file(
                "New lesson",
                "Ctrl+N",
                self._new,
                begins_group=True,
                tip="Begin an empty list of scenes",
            ),
            file(
                "Built-in lessons…", "Ctrl+L", self.show_gallery, tip="Lectures to read or to give"
            ),
            file(
                "Recover unsaved work",
                "",
                recovery.offer,
                lambda: recovery.has_offers,
                tip="Bring back what was open when Talweg last closed",
            ),
            file(
                "Save the lesson",
                "Ctrl+S",
                actions.save,
                begins_group=True,
                tip="Write its scenes to a file",
            ),
            file(
                "Save as…", "Ctrl+Shift+S", actions.save_as, tip="Write the lesson to another file"
            ),
        ]

    def edit_commands(self) -> list[Command]:
        session, edit = self._session, partial(Command, "Edit")
        on_scene = partial(edit, is_possible=lambda: session.place is not None)
        return [
            edit(
                "Undo",
                "Ctrl+Z",
                session.undo,
                lambda: session.history.can_undo,
                tip="Take back the last change",
            ),
            edit(
                "Redo",
                "Ctrl+Shift+Z|Ctrl+Y",
                session.redo,
                lambda: session.history.can_redo,
                tip="Make the change again",
            ),
            edit(
                "Capture a scene",
                "Ctrl+K",
                self.capture,
                begins_group=True,
                tip="Add what is on show to the lesson",
            ),
            edit(
                "Add a scene of words alone",
                "Ctrl+Shift+K",
                self._add_words,
                tip="A slide with no plot, as for a theorem",
            ),
            edit(
                "Update the scene",
                "Ctrl+U",
                session.update_scene,
                lambda: session.is_modified,
                tip="Replace it with what is on show",
            ),
            on_scene(
                "Duplicate the scene",
                "Ctrl+D",
                session.scene_command(session.duplicate),
                tip="Add a copy after it",
            ),
            on_scene(
                "Delete the scene",
                "",
                session.scene_command(session.delete),
                tip="Take it out of the lesson",
            ),
            on_scene(
                "Move the scene up", "Ctrl+Up", partial(session.shift, -1), tip="Show it earlier"
            ),
            on_scene(
                "Move the scene down", "Ctrl+Down", partial(session.shift, 1), tip="Show it later"
            ),
            on_scene(
                "Previous scene",
                "Ctrl+PgUp",
                partial(session.turn, -1),
                begins_group=True,
                tip="Open the one before",
            ),
            on_scene(
                "Next scene", "Ctrl+PgDown", partial(session.turn, 1), tip="Open the one after"
            ),
        ]
