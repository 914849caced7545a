"""The choice between the rows that the model uses and all that the table has."""

from PySide6.QtCore import Signal

from gui.widgets.dropdown import Dropdown, Menu
from gui.workspace import Workspace


class Scope(Dropdown):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        tip = "The rows that the summary and the plots describe"
        super().__init__("Rows described", self._fill_menu, tip)
        self.everything = False
        self._workspace = workspace
        workspace.changed.connect(self._show)
        self._show()

    def _options(self) -> dict[bool, str]:
        if not (results := self._workspace.results):
            return {False: "The rows used", True: "All rows"}
        sample = results.problem.sample
        return {
            False: f"The {len(sample.rows):,} rows used",
            True: f"All {sample.table.row_count:,} rows",
        }

    def _show(self) -> None:
        self.show_text(self._options()[self.everything])

    def _fill_menu(self, menu: Menu) -> None:
        menu.one_of(self._options(), self.everything, self._choose)

    def _choose(self, everything: bool) -> None:
        self.everything = everything
        self._show()
        self.changed.emit()
