"""Opening a table, a lesson or a solver file: from the file dialog, a drop, a paste or a menu."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.common.errors import InputError
from engine.core.config import SolverConfig
from engine.lessons.app_data import keep_pasted
from engine.lessons.store import SUFFIX, is_lesson
from engine.problems.catalog import KINDS
from engine.problems.spec import ProblemSpec
from engine.tables.source import Source
from gui.panels.solver_files.files import SolverFiles
from gui.panels.table_files import TableFiles
from gui.state.io_queue import IoQueue
from gui.state.workspace import Workspace
from gui.toolkit.actions import Command
from gui.toolkit.widgets.dropdown import Menu
from gui.toolkit.widgets.files import ask_to_open

PATTERNS = "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.ods"
TABLES = f"Tables ({PATTERNS});;All files (*)"
EITHER = f"Tables and lessons ({PATTERNS} *{SUFFIX});;Lessons (*{SUFFIX});;{TABLES}"


class Opener(QObject):
    typing_wanted = Signal()
    """Emitted when the user chooses to type a problem."""

    def __init__(
        self,
        workspace: Workspace,
        window: QWidget,
        open_lesson: Callable[[str], object],
        folder: Callable[[], Path],
    ) -> None:
        super().__init__(window)
        self._workspace, self._window, self._folder = workspace, window, folder
        self._open_lesson, self._io_queue = open_lesson, IoQueue("paste", workspace)

    def open_path(self, path: str) -> None:
        path = str(Path(path).absolute())
        if is_lesson(path):
            self._open_lesson(path)
        elif SolverConfig(path).is_plugin:
            SolverFiles(self._workspace, self._window).add_to_race(path)
        else:
            self._workspace.open(Source(path))

    def browse(self) -> None:
        ask_to_open(
            self._window, "Open a table or a lesson", self._folder(), EITHER, self.open_path
        )

    def can_take(self, data: QMimeData) -> bool:
        return any(url.isLocalFile() for url in data.urls())

    def take(self, data: QMimeData) -> None:
        """Open a file that was dropped or copied, or cells copied from a spreadsheet."""
        if paths := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self.open_path(paths[0])
        elif "\n" in data.text().strip():
            self._io_queue.run(
                partial(keep_pasted, data.text()),
                lambda path: self._workspace.open(Source(str(path), encoding="utf-8")),
            )
        else:
            error = InputError("The clipboard holds no table. Copy some rows of cells first.")
            self._workspace.refused.emit(error, None)

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData() or QMimeData())

    def type_table(self) -> None:
        TableFiles.of(self._workspace).type_table()

    def adjust(self, source: Source | None = None) -> None:
        """Show how a file is read, for the user to overrule."""
        from gui.panels.importing.dialog import ImportDialog

        if source := source or self._workspace.scene.problem.table:
            ImportDialog(self._workspace, source, self._window).open()

    def commands(self) -> list[Command]:
        """Return the ways to a table of the user's own. The last is for one that is open."""
        file = partial(Command, "File")
        return [
            file("Open a file…", "Ctrl+O", self.browse, tip="A CSV file, a workbook or a lesson"),
            file("Paste cells", "Ctrl+V", self.paste, tip="Copy rows in a spreadsheet first"),
            file("Type a table", "Ctrl+T", self.type_table, tip="Begin with an empty sheet"),
            file(
                "How it was read…",
                "Ctrl+I",
                self.adjust,
                lambda: bool(self._workspace.scene.table_name),
                tip="See and correct the separator, the header row and each column’s type",
            ),
        ]

    @property
    def headings(self) -> list[str]:
        """The headings of the built-in problems, which several kinds may share."""
        return [*dict.fromkeys(kind.menu_heading for kind in KINDS.values())]

    def fill_menu(self, menu: Menu) -> None:
        for command in self.commands():
            command.add_to(menu).setEnabled(command.is_possible())
        for heading in self.headings:
            menu.section(heading)
            self.fill_examples(menu, heading)

    def fill_examples(self, menu: Menu, heading: str) -> None:
        kinds = [kind for kind in KINDS.values() if kind.menu_heading == heading]
        for starter in filter(None, (kind.starter() for kind in kinds)):
            action = menu.command(starter.title, partial(self.begin_typing, starter.spec))
            menu.explain(action, starter.detail)
        menus = {"": menu}
        for each in (each for kind in kinds for each in kind.examples().values()):
            if each.group not in menus:
                menus[each.group] = Menu(menu, each.group)
                menu.addMenu(menus[each.group])
            group = menus[each.group]
            action = group.command(each.title, partial(self._workspace.open_problem, each.spec))
            summary = each.summary[:1].upper() + each.summary[1:]
            action.setToolTip(f"<qt>{escape(summary)}<br>{escape(each.detail)}</qt>")
            group.setToolTipsVisible(True)

    def begin_typing(self, starter: ProblemSpec) -> None:
        if self._workspace.scene.problem.kind != starter.kind:
            self._workspace.open_problem(starter)
        self.typing_wanted.emit()
