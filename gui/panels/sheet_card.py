"""The card in which a table is typed: its commands, its cells, and what is fitted to them."""

from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSizePolicy

from engine.common.errors import AmbiguousTable, InputError
from engine.common.formatting import without_options
from engine.scene.scene import Scene
from engine.viewmodels.exploration.editing import FIRST_ROWS, SheetFit, TooFewRows
from gui.panels.table_files import TableFiles
from gui.state.workspace import Workspace
from gui.toolkit.widgets.banner import Banner
from gui.toolkit.widgets.basics import button, column, container, label, row
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.dropdown import Dropdown
from gui.views.data.sheet import SheetGrid

UNCHANGED = "Type in any cell. No file is changed unless you save one."


class SheetCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        files = TableFiles.of(workspace)
        editor, self.grid = files.editor, SheetGrid(workspace)
        self.status, self.question = label(wrap=True), Banner("notice")
        self.fit = button(
            "Watch the fit",
            partial(workspace.change_views, page="optimize"),
            "primary",
            "Go to the Optimize page, where a solver fits this table",
        )
        self.undo = button("Undo", editor.undo, "flat", "Take back the last edit (Ctrl+Z)")
        shape = Dropdown("Rows and columns", self.grid.fill_menu, "Insert or delete them", "flat")
        shape.show_text("Rows and columns")
        shape.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        save = button("Save as CSV…", files.save, "flat", "Write these cells to a file")
        done = button("Close", editor.close, "flat", "Stop editing. The cells are kept")
        body = container(
            column((self.grid, 1), self.question, row((self.status, 1), self.fit), gap=6)
        )
        super().__init__("", body, self.undo, shape, save, done)
        self._workspace, self._editor = workspace, editor
        workspace.scene_requested.connect(self._give_up_keys)
        editor.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        editor, outcome = self._editor, self._editor.outcome
        self.title.show_text(editor.name)
        self.undo.setEnabled(editor.history.can_undo)
        self.fit.setEnabled(editor.is_fitted and not isinstance(outcome, InputError))
        self.question.hide()
        if isinstance(outcome, SheetFit):
            said = outcome.sentence
        elif isinstance(outcome, AmbiguousTable):
            said = "Not fitted. Correct the cell, or choose an answer."
            answers = (
                (each.title, partial(editor.answer, each)) for each in outcome.interpretations
            )
            self.question.say(outcome.cause, *answers)
        elif outcome and not isinstance(outcome, TooFewRows):
            said = f"Not fitted. {without_options(str(outcome))}"
        else:
            said = UNCHANGED if editor.is_fitted and not outcome else FIRST_ROWS
        self.status.setText(said)

    def _give_up_keys(self, scene: Scene) -> None:
        """Commit the cell being typed before another page is shown, and free the keys for it."""
        focus = self.window().focusWidget()
        if scene.views.page != "tables" and focus and self.isAncestorOf(focus):
            self.window().setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        """Say so if the other pages show an earlier version of the table."""
        error = self._editor.outcome
        if isinstance(error, InputError) and self._editor.is_fitted and not event.spontaneous():
            said = f"The last edits can’t be fitted, so this is the table before them. {error}"
            self._workspace.refused.emit(InputError(said), None)
