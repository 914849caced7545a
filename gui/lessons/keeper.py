"""The file of the lesson in hand: reading it, writing it, and knowing what it lacks."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.errors import InputError
from engine.lessons.home import Draft
from engine.lessons.lesson import Lesson
from engine.lessons.store import BUILT_IN, account_of, open_lesson, path_of_lesson, save_lesson
from engine.scene import Scene
from gui.errands import Errands
from gui.lessons.course import Course, Standing


class Keeper(QObject):
    changed = Signal()
    """The lesson, its file or what is unsaved may be different."""
    begun = Signal()
    """Another lesson has been taken up."""
    filed = Signal(Path)
    """A lesson's file has been opened or saved."""
    told = Signal(str)
    """What was written."""

    def __init__(self, course: Course) -> None:
        super().__init__(course)
        self.course = course
        self.name = ""
        """A built-in lesson's name, an absolute path, or nothing."""
        self.saves = 0
        """How many are under way."""
        self.errands = Errands("files", course.workspace)
        self._saved: Lesson | None = course.lesson
        self._settled: Scene | None = course.history.present.scene
        """What was on show at the opening or the last save, which is no loss."""
        self._copies: dict[str, str] = {}
        self._stamp: object = None
        """Of the file, when it was last read or written here."""
        course.changed.connect(self.changed)

    @property
    def path(self) -> Path | None:
        """Where Save writes to. A built-in lesson is only ever saved as a copy."""
        return Path(self.name) if self.name and self.name not in BUILT_IN else None

    @property
    def title(self) -> str:
        """Empty while there is no lesson."""
        lesson = self.course.lesson
        words = " ".join(lesson.title[:200].split())
        return words or Path(self.name).stem or "Untitled lesson" * bool(lesson.scenes)

    @property
    def is_unsaved(self) -> bool:
        """Trying things out in a built-in lesson, or with no lesson, is nothing to ask about."""
        course = self.course
        is_altered = course.is_altered and course.history.present.scene != self._settled
        return course.lesson != self._saved or (is_altered and self.path is not None)

    @property
    def draft(self) -> Draft | None:
        """What a crash would lose, if anything."""
        lesson, place, scene = self.course.history.present
        known = [each.set_up for each in (self._settled, self.course.scene) if each]
        if not self.is_unsaved and scene.set_up in known:
            return None
        return Draft(lesson, place, scene, self.name, lesson != self._saved)

    def was_edited_elsewhere(self, path: Path) -> bool:
        return path == self.path and not self.saves and _stamp_of(path) not in (None, self._stamp)

    def read(self, name: str, receive: Callable[[Lesson], object]) -> None:
        self.errands.run(partial(open_lesson, name), receive)

    def take_up(
        self, lesson: Lesson, name: str = "", place: int | None = 0, scene: Scene | None = None
    ) -> None:
        self.name = name if name in ("", *BUILT_IN) else str(path_of_lesson(name))
        self._saved, self._copies, self._stamp = lesson, {}, _stamp_of(self.path)
        self.course.begin(lesson, place, scene)
        self._settled = self.course.history.present.scene
        self.begun.emit()
        self.changed.emit()
        if self.path:
            self.filed.emit(self.path)

    def restore(self, draft: Draft) -> None:
        self.take_up(draft.lesson, draft.name, draft.place, draft.scene)
        self._saved, self._settled = None if draft.is_edited else draft.lesson, None
        self.changed.emit()

    def write(self, path: Path, then: Callable[[], object]) -> None:
        """`then` follows only if it was written. Editing can go on meanwhile."""
        standing, copies = self.course.history.present, dict(self._copies)

        def work() -> tuple[Lesson, str]:
            gone = {table: copy for table, copy in copies.items() if not Path(table).is_file()}
            saved = save_lesson(standing.lesson.with_tables(gone), path)
            return saved, account_of(standing.lesson, saved, path)

        def receive(outcome: tuple[Lesson, str]) -> None:
            self._stamp = _stamp_of(path)
            self._note_saved(standing, path, *outcome)
            then()

        self.saves += 1
        self.errands.run(work, receive, self._fail)
        self.told.emit(f"Saving {path.name}…")

    def _note_saved(self, standing: Standing, path: Path, saved: Lesson, account: str) -> None:
        self.saves -= 1
        self.name, self._saved, self._settled = str(path), standing.lesson, standing.scene
        pairs = zip(standing.lesson.scenes, saved.scenes, strict=True)
        self._copies |= {old.source.name: new.source.name for old, new in pairs}
        left_out = " The changes on show are not in it." * self.course.is_altered
        self.told.emit(account + left_out)
        self.filed.emit(path)
        self.changed.emit()

    def _fail(self, error: InputError) -> None:
        self.saves -= 1
        self.told.emit("")
        said = f"The lesson was not saved. {error} Try Save as, in the File menu."
        self.course.workspace.refused.emit(InputError(said), None)


def _stamp_of(path: Path | None) -> object:
    with suppress(OSError):
        return path and (path.stat().st_mtime_ns, path.stat().st_size)
    return None
