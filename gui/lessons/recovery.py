"""Unsaved work is kept in a file as it changes, and offered again after a crash.

Each file has a lock, held by the Talweg that writes it or has it on offer, so no other touches it.
"""

import time
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.common.errors import InputError, join_names, pluralize
from engine.common.folders import app_data_path
from engine.lessons.app_data import Draft, forget_old_pastes, make_room, read_value, write_value
from engine.lessons.lesson import Lesson, with_table
from gui.lessons.document import LessonDocument
from gui.lessons.file_actions import FileActions
from gui.panels.solver_files.editors import SolverEditors
from gui.panels.table_files import TableFiles
from gui.state.io_queue import IoQueue
from gui.toolkit.widgets.banner import Banner

DELAY_MS = 300


class RecoveryFile:
    """A RecoveryFile holds one draft on disk, guarded by a lock file."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)

    def claim(self) -> bool:
        """Return whether the lock could be taken. It is broken only if its owner is dead."""
        lock = self._lock
        return (
            lock.isLocked() or lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0))
        )

    def release(self) -> None:
        self._lock.unlock()

    def write(self, draft: Draft | None) -> None:
        """Write a draft to the file, or delete the file if the draft is None."""
        if draft:
            make_room(self.path)
            self.claim()
            write_value(self.path, _with_absolute_paths(draft))
        else:
            with suppress(OSError):
                self.path.unlink()
            self.release()


class Offer(NamedTuple):
    file: RecoveryFile
    draft: Draft
    written: float

    @property
    def sentence(self) -> str:
        lesson = self.draft.lesson
        when = time.strftime("%d %b, %H:%M", time.localtime(self.written))
        title = lesson.title[:80] or Path(self.draft.name).stem or "Untitled lesson"
        what = f"“{title}”, {pluralize(len(lesson.scenes), 'scene')}"
        if not lesson.scenes:
            what = f"a set-up of {self.draft.scene.problem.subject}"
        if names := [Path(edit.path).name for edit in self.draft.solver_edits]:
            what = f"edits to {join_names(names, 3)}, and {what}"
        if edit := self.draft.table_edit:
            what = f"the cells of “{edit.name}”" + f", and {what}" * bool(lesson.scenes or names)
        return f"Talweg closed with unsaved work: {what} ({when.lstrip('0')})."


class Recovery(QObject):
    """A Recovery autosaves unsaved work, and offers the drafts that crashes left behind."""

    def __init__(self, document: LessonDocument, file_actions: FileActions) -> None:
        super().__init__(document)
        self.notice = Banner("notice", "Later", "Keep it, and offer it again at the next launch")
        self._document, self._file_actions = document, file_actions
        self._workspace = document.session.workspace
        self._editors = SolverEditors.of(self._workspace)
        self._tables = TableFiles.of(self._workspace)
        self._file = RecoveryFile(app_data_path("unsaved") / f"{uuid.uuid4().hex}.json")
        self._written: Draft | None = None
        self._offers: list[Offer] = []
        self._has_warned = False
        self._io_queue = IoQueue("recovery", self._workspace)
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._autosave)
        document.changed.connect(self._schedule_autosave)
        self._editors.changed.connect(self._schedule_autosave)
        self._tables.editor.changed.connect(self._schedule_autosave)
        self._workspace.scene_requested.connect(self._schedule_autosave)
        self._workspace.closing.connect(self._close)
        self._io_queue.run(self._find_offers, lambda _: self.offer(), fail=lambda _: None)

    @property
    def has_offers(self) -> bool:
        return bool(self._offers)

    def offer(self) -> None:
        if not self._offers:
            self.notice.hide()
            return
        first, more = self._offers[0], len(self._offers) - 1
        self.notice.say(
            first.sentence + f" {more} more will follow." * bool(more),
            ("Restore", partial(self._confirm_restoring, first)),
            ("Discard", lambda: self._discard(first)),
        )

    def _find_offers(self) -> None:
        """Collect abandoned drafts: lessons before bare set-ups, and the latest first."""
        offers = []
        for file in map(RecoveryFile, app_data_path("unsaved").glob("*.json")):
            if file.claim() and (draft := read_value(file.path, Draft)):
                offers.append(Offer(file, draft, file.path.stat().st_mtime))
            else:
                file.release()
        self._offers = sorted(offers, key=lambda o: (not o.draft.lesson.scenes, -o.written))
        forget_old_pastes()

    def _confirm_restoring(self, offer: Offer) -> None:
        restore = partial(self._file_actions.confirm_discard, partial(self._restore, offer))
        if offer.draft.table_edit:
            self._tables.confirm_discard(restore)
        else:
            restore()

    def _restore(self, offer: Offer) -> None:
        def take_over() -> None:
            self._file.write(offer.draft)
            offer.file.write(None)

        self._offers.remove(offer)
        self._written = offer.draft
        self._io_queue.run(take_over, fail=self._warn)
        self._document.restore(offer.draft)
        if offer.draft.table_edit:
            self._tables.editor.restore(offer.draft.table_edit)
        for edit in offer.draft.solver_edits:
            self._editors.restore(edit, self.notice.window())
        self.offer()

    def _discard(self, offer: Offer) -> None:
        self._offers.remove(offer)
        self._io_queue.run(lambda: offer.file.write(None))
        self.offer()

    def _schedule_autosave(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    @property
    def _draft(self) -> Draft | None:
        """Return what a crash would lose, if anything."""
        cells = self._tables.editor.unsaved(self._document.session.lesson.tables)
        draft = replace(self._document.draft, solver_edits=self._editors.unsaved, table_edit=cells)
        if self._file_actions.is_leaving:
            draft = Draft(Lesson(), None, draft.scene, "", False, solver_edits=draft.solver_edits)
        elif self._document.has_work or cells:
            return draft
        return draft if draft.solver_edits else None

    def _autosave(self) -> None:
        if (draft := self._draft) != self._written:
            self._written = draft
            self._io_queue.run(lambda: self._file.write(draft), fail=self._warn)

    def _warn(self, error: InputError) -> None:
        """Warn once that autosaving fails. If a save failed too, that is said first."""
        is_at_risk = self._document.is_unsaved or self._editors.unsaved or self._tables.is_unsaved
        if is_at_risk and not self._has_warned:
            self._has_warned = True
            message = f"Unsaved work won’t survive a crash, so save often. {error}"
            if self._document.failure:
                message = f"{self._document.failure} Nor will unsaved work survive a crash."
            self._workspace.refused.emit(InputError(message), None)

    def _close(self) -> None:
        """Write the last draft and release the locks, after the I/O queue has ended.

        Work is kept if nobody was asked about it, as at a log-out.
        """
        self._timer.stop()
        with suppress(InputError):
            self._file.write(self._draft)
        for file in (self._file, *(offer.file for offer in self._offers)):
            file.release()


def _with_absolute_paths(draft: Draft) -> Draft:
    """Return a draft with absolute paths, as the next launch may be from another folder."""
    tables = (*draft.lesson.tables, *Lesson(scenes=(draft.scene,)).tables)
    paths = {table: str(Path(table).absolute()) for table in tables}
    return replace(
        draft, lesson=draft.lesson.with_tables(paths), scene=with_table(draft.scene, paths)
    )
