"""New, Open, Save and Quit, with the questions that they ask."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.lessons.lesson import Lesson
from engine.lessons.store import SUFFIX
from gui.lessons.document import ChangedElsewhere, LessonDocument
from gui.lessons.folder import usual_folder
from gui.panels.solver_files.editors import SolverEditors
from gui.panels.table_files import TableFiles
from gui.toolkit.widgets.files import ask_to_save
from gui.toolkit.widgets.question import Question

Act = Callable[[], object]


class FileActions:
    def __init__(self, document: LessonDocument, window: QWidget) -> None:
        self.is_leaving = False
        """This is true once the user has agreed to lose whatever is unsaved."""
        self._document, self._session, self._window = document, document.session, window
        self._tables = TableFiles.of(self._session.workspace)

    def new(self) -> None:
        self.confirm_discard(partial(self._document.set_lesson, Lesson()))

    def open_lesson(self, name: str) -> None:
        """Open a lesson by path or built-in name. Nothing is asked or lost if it can't be read."""
        document = self._document
        set_lesson = partial(document.set_lesson, name=name)

        def receive(lesson: Lesson) -> None:
            if document.is_unsaved or document.pending_saves:  # a save may be of this very file
                self.confirm_discard(partial(document.read, name, set_lesson))
            else:
                set_lesson(lesson)

        document.read(name, receive)

    def save(self, then: Act = lambda: None) -> None:
        path = self._document.path
        save = partial(self._write, then, path) if path else partial(self._browse, then)
        self._after_typing(partial(self._resolve_scene_changes, save))

    def save_as(self) -> None:
        self._after_typing(
            partial(self._resolve_scene_changes, partial(self._browse, lambda: None))
        )

    def may_close(self) -> bool:
        """Return whether the window may close now. If not, it is closed again once it may."""
        self._commit_typing()
        editors = SolverEditors.of(self._session.workspace)
        if not self.is_leaving and not editors.save_all(self._window.close):
            return False
        if self._tables.is_unsaved and not self.is_leaving:
            self._tables.confirm_discard(partial(self.confirm_discard, self.quit_anyway))
            return False
        if self._document.pending_saves or (self._document.is_unsaved and not self.is_leaving):
            self.confirm_discard(self.quit_anyway)
            return False
        self.is_leaving = True
        return True

    def quit_anyway(self) -> None:
        self.is_leaving = True
        self._window.close()

    def confirm_discard(self, then: Act) -> None:
        """Call `then` once the open lesson is saved, or the user agrees to discard its changes."""
        document = self._document
        self._commit_typing()
        if document.pending_saves:
            self.is_leaving = False
            document.io_queue.run(lambda: None, lambda _: self.confirm_discard(then))
        elif not document.is_unsaved:
            then()
        else:
            save = partial(self.save, partial(self.confirm_discard, then))
            question = f"Save “{document.title or 'Untitled lesson'}”?"
            why = "It has changes that would be lost."
            self._ask(question, why, {"Save": save, "Don’t save": then})

    def _commit_typing(self) -> None:
        if isinstance(field := self._window.focusWidget(), QLineEdit):
            field.window().setFocus()

    def _after_typing(self, then: Act) -> None:
        self._commit_typing()
        self._tables.editor.after_fitting(then)

    def _resolve_scene_changes(self, save: Act) -> None:
        """Ask whether changes to the open scene belong in the file, and then call `save`."""
        session = self._session
        if session.place is None or not session.is_modified:
            save()
            return

        def after(act: Act) -> None:
            session.workspace.attempt(lambda: (act(), save()))

        self._ask(
            f"Include your changes to scene {session.place + 1}?",
            "What is on show differs from the scene. Those changes won’t be in the file unless "
            "the scene is updated, or they become a new one.",
            {
                "Update and save": partial(after, session.update_scene),
                "Add as a new scene": partial(after, session.capture),
                "Save without them": save,
            },
        )

    def _ask(self, question: str, why: str, answers: dict[str, Act]) -> None:
        if not any(each.isVisible() for each in self._window.findChildren(Question)):
            Question(self._window, question, why, answers).open()

    def _browse(self, then: Act) -> None:
        path, kinds = self._document.path or self._suggestion(), f"Lessons (*{SUFFIX})"
        ask_to_save(
            self._window,
            "Save the lesson",
            path,
            kinds,
            lambda name: self._write(then, Path(name)),
            endings=(SUFFIX,),
        )

    def _suggestion(self) -> Path:
        words = re.findall(r"\w+", self._session.lesson.title[:60].lower())
        return usual_folder(self._session) / f"{'-'.join(words) or 'lesson'}{SUFFIX}"

    def _write(self, then: Act, path: Path, overwritable: str = "") -> None:
        if not self._session.lesson.scenes:
            self._session.capture()
        self._document.write(path, then, partial(self._ask_to_overwrite, then, path), overwritable)

    def _ask_to_overwrite(self, then: Act, path: Path, change: ChangedElsewhere) -> None:
        answers: dict[str, Act] = {
            "Save as…": partial(self._browse, then),
            "Overwrite": partial(self._write, then, path, change.digest),
        }
        has = "has" if change.is_certain else "may have"
        why = f"It {has} been edited outside Talweg, and overwriting it would lose those edits."
        self._ask(f"{path.name} {has} changed", why, answers)
