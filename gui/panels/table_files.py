"""Beginning to type or edit a table, and saving it, without losing the one before."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.lessons.inputs import protect_inputs
from gui.state.io_queue import IoQueue
from gui.state.table_editor import TableEditor
from gui.state.workspace import Workspace
from gui.toolkit.widgets.files import ask_to_save
from gui.toolkit.widgets.question import Question

Act = Callable[[], object]


class TableFiles(QObject):
    """TableFiles has the commands for a typed or edited table, with the questions that they ask."""

    saved = Signal(Path)

    def __init__(
        self,
        workspace: Workspace,
        window: QWidget,
        folder: Callable[[], Path],
        inputs: Callable[[], dict[Path, str]],
        lesson_tables: Callable[[], Collection[str]],
    ) -> None:
        super().__init__(workspace)
        self.editor, self._io_queue = TableEditor.of(workspace), IoQueue("csv", workspace)
        self._workspace, self._window, self._folder = workspace, window, folder
        self._inputs, self._lesson_tables = inputs, lesson_tables

    @staticmethod
    def of(workspace: Workspace) -> "TableFiles":
        files = workspace.findChild(TableFiles)
        assert files, "The window makes it."
        return files

    @property
    def is_unsaved(self) -> bool:
        return self.editor.unsaved(self._lesson_tables()) is not None

    def type_table(self) -> None:
        self.confirm_discard(self.editor.begin_typing)

    def edit_table(self) -> None:
        """Edit the table on show, going on with the sheet that it came from if there is one."""
        if self.editor.is_latest:
            self.editor.reopen()
        elif self._workspace.fitted and not self._workspace.opening:
            self.confirm_discard(partial(self._workspace.attempt, self.editor.begin_editing))

    def confirm_discard(self, then: Act) -> None:
        """Call `then` once the sheet is saved, or the user agrees to lose it."""
        if not self.is_unsaved:
            then()
        elif not any(each.isVisible() for each in self._window.findChildren(Question)):
            answers: dict[str, Act] = {
                "Save as CSV…": partial(self.save, then),
                "Back to the table": self.editor.reopen,
                "Don’t save": then,
            }
            why = "Its cells aren’t in any file or saved lesson."
            Question(self._window, f"Save “{self.editor.name}”?", why, answers).open()

    def save(self, then: Act = lambda: None) -> None:
        suggestion, write = self._folder() / f"{self.editor.name}.csv", partial(self._write, then)
        ask_to_save(self._window, "Save the table", suggestion, "Tables (*.csv)", write, (".csv",))

    def _write(self, then: Act, name: str) -> None:
        sheet, path, inputs = self.editor.sheet, Path(name).absolute(), self._inputs()

        def work() -> None:
            protect_inputs(path, "CSV", inputs)
            sheet.save_as_csv(path)

        def receive(_: None) -> None:
            self.editor.mark_saved(sheet)
            self.saved.emit(path)
            then()

        self._io_queue.run(work, receive)
