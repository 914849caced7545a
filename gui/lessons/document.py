"""The open lesson's file: reading it, writing it, and tracking unsaved changes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.common.errors import InputError
from engine.common.files import is_same_file
from engine.lessons.app_data import Draft
from engine.lessons.inputs import inputs_of, protect_inputs
from engine.lessons.lesson import Lesson
from engine.lessons.statements import comments_in
from engine.lessons.store import (
    BUILT_IN,
    Version,
    describe_save,
    digest_of,
    open_lesson,
    path_of_lesson,
    save_lesson,
    version_on_disk,
)
from engine.running.plugins.solver import plugin_solver
from engine.scene.scene import Scene
from gui.lessons.session import LessonSession, SessionState
from gui.state.io_queue import IoQueue


class ChangedElsewhere(InputError):
    """A lesson's file is not as it was when Talweg last read or wrote it."""

    def __init__(self, digest: str, is_certain: bool) -> None:
        super().__init__("It has been edited outside Talweg.")
        self.digest, self.is_certain = digest, is_certain


class LessonDocument(QObject):
    """A LessonDocument ties a session's lesson to its file, and knows what is unsaved."""

    changed = Signal()
    """Emitted when the lesson, its file or what is unsaved may be different."""
    lesson_replaced = Signal()
    """Emitted when another lesson has been opened or created."""
    file_used = Signal(Path)
    """Emitted with the path of a lesson that has been opened or saved."""
    status_changed = Signal(str)
    """Emitted with a sentence about the save under way or just finished."""

    def __init__(self, session: LessonSession) -> None:
        super().__init__(session)
        self.session = session
        self.name = ""
        """The name is a built-in lesson's, an absolute path, or empty."""
        self.pending_saves = 0
        self.failure = ""
        """This message says why the last save failed, if it did."""
        self.io_queue = IoQueue("files", session.workspace)
        self._saved: Lesson | None = session.lesson
        self._baseline_scene: Scene | None = session.history.present.scene
        """This Scene was shown at the opening or the last save, so it isn't unsaved work."""
        self._copies: dict[str, str] = {}
        self._on_disk = session.lesson
        self._version = Version()
        """Only jobs of the I/O queue change the version, so each save sees the one before."""
        session.changed.connect(self.changed)

    @property
    def path(self) -> Path | None:
        """Return where Save writes, or None for a new or a built-in lesson."""
        return Path(self.name) if self.name and self.name not in BUILT_IN else None

    @property
    def title(self) -> str:
        """Return the lesson's title for display, or "" if there is no lesson."""
        lesson = self.session.lesson
        words = " ".join(lesson.title[:200].split())
        return words or Path(self.name).stem or "Untitled lesson" * bool(lesson.scenes)

    @property
    def is_unsaved(self) -> bool:
        """Return whether to ask before closing. Trials in a built-in lesson don't count."""
        session = self.session
        is_modified = session.is_modified and session.history.present.scene != self._baseline_scene
        is_edited = session.lesson != self._saved or self._has_stale_solver_copy
        return is_edited or (is_modified and self.path is not None)

    @property
    def _has_stale_solver_copy(self) -> bool:
        """Return whether a solver file has been edited since it was copied beside the lesson."""
        return any(
            plugin_solver(file).source not in ("", plugin_solver(copy).source)
            for file in self.session.lesson.solver_files
            if (copy := self._copies.get(file, file)) != file
        )

    @property
    def has_work(self) -> bool:
        """Return whether a crash would lose anything."""
        known = [each.set_up for each in (self._baseline_scene, self.session.scene) if each]
        return self.is_unsaved or self.session.history.present.scene.set_up not in known

    @property
    def draft(self) -> Draft:
        lesson, place, scene = self.session.history.present
        text, digest = self._version.text, self._version.digest
        return Draft(lesson, place, scene, self.name, lesson != self._saved, text, digest)

    @property
    def inputs(self) -> dict[Path, str]:
        """Return the files that the lesson needs, both as edited and as last saved."""
        lesson, _, scene = self.session.history.present
        return inputs_of([scene, *lesson.scenes, *self._on_disk.scenes], self.path)

    def read(self, name: str, receive: Callable[[Lesson], object]) -> None:
        self.io_queue.run(partial(open_lesson, name), receive)

    def set_lesson(
        self, lesson: Lesson, name: str = "", place: int | None = 0, scene: Scene | None = None
    ) -> None:
        self.session.is_reading = bool(lesson.scenes)
        self._begin(lesson, name, place, scene, Version())

    def restore(self, draft: Draft) -> None:
        version, self.session.is_reading = Version(draft.text, draft.digest), False
        self._begin(draft.lesson, draft.name, draft.place, draft.scene, version)
        self._saved, self._baseline_scene = None if draft.is_edited else draft.lesson, None
        self.changed.emit()

    def write(
        self,
        path: Path,
        then: Callable[[], object],
        ask: Callable[[ChangedElsewhere], object],
        overwritable: str = "",
    ) -> None:
        """Save the lesson, and call `then` if it was written. Editing can go on meanwhile.

        If the file has changed elsewhere, `ask` is called instead, unless the user has agreed to
        lose the version whose digest is `overwritable`.
        """
        state, copies, version = self.session.history.present, dict(self._copies), self._version
        current_path = self.path

        def work() -> tuple[Lesson, str]:
            protect_inputs(path, "lesson", inputs_of([state.scene]))
            text, found = version.text, digest_of(path)
            is_same = current_path and is_same_file(path, current_path)
            if is_same and found and found != version.digest:
                if found != overwritable:
                    raise ChangedElsewhere(found, is_certain=bool(version.digest))
                text = _better_commented(text, version_on_disk(str(path)).text)
            gone = {file: copy for file, copy in copies.items() if not Path(file).is_file()}
            saved = save_lesson(state.lesson.with_tables(gone), path, text)
            version.text, version.digest = text, digest_of(path) or ""
            return saved, describe_save(state.lesson, saved, path)

        def receive(outcome: tuple[Lesson, str]) -> None:
            self._finish_save(state, path, *outcome)
            then()

        self.pending_saves += 1
        self.io_queue.run(work, receive, partial(self._fail, ask))
        self.status_changed.emit(f"Saving {path.name}…")

    def _begin(
        self, lesson: Lesson, name: str, place: int | None, scene: Scene | None, version: Version
    ) -> None:
        self.name = name if name in ("", *BUILT_IN) else str(path_of_lesson(name))
        self._saved = self._on_disk = lesson
        self._copies, self._version, self.failure = {}, version, ""

        def read_version() -> None:
            found = version_on_disk(name, lesson)
            version.text, version.digest = version.text or found.text, found.digest

        if name and not version.digest:
            self.io_queue.run(read_version)
        self.session.start(lesson, place, scene)
        self._baseline_scene = self.session.history.present.scene
        self.lesson_replaced.emit()
        self.changed.emit()
        if self.path:
            self.file_used.emit(self.path)

    def _finish_save(self, state: SessionState, path: Path, saved: Lesson, summary: str) -> None:
        self.pending_saves -= 1
        self.name, self._saved, self._baseline_scene = str(path), state.lesson, state.scene
        self._on_disk = saved
        for old, new in zip(state.lesson.scenes, saved.scenes, strict=True):
            self._copies[old.table_name] = new.table_name
            self._copies |= {a.name: b.name for a, b in zip(old.solvers, new.solvers, strict=True)}
        if self.failure:
            self.failure = ""
            self.session.workspace.accepted.emit()
        left_out = " The changes on show are not in it." * self.session.is_modified
        self.status_changed.emit(summary + left_out)
        self.file_used.emit(path)
        self.changed.emit()

    def _fail(self, ask: Callable[[ChangedElsewhere], object], error: InputError) -> None:
        self.pending_saves -= 1
        self.status_changed.emit("")
        if isinstance(error, ChangedElsewhere):
            ask(error)
        else:
            self.failure = f"The lesson was not saved. {error} Try Save as, in the File menu."
            self.session.workspace.refused.emit(InputError(self.failure), None)


def _better_commented(ours: str, theirs: str) -> str:
    """Return the text to keep comments from, which is theirs if it lacks none of ours."""
    return theirs if theirs and {*comments_in(ours)} <= {*comments_in(theirs)} else ours
