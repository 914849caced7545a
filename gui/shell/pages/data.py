"""The page for getting to know a table: its rows, its columns' figures, and pictures of them."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QStackedWidget, QWidget

from engine.tables.datasets import DATASETS
from gui.panels.sheet_card import SheetCard
from gui.panels.table_files import TableFiles
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Caption, Panel, button, column, container, row
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.notes import Notes
from gui.views.data.histogram import HistogramView
from gui.views.data.pairs import PairsView
from gui.views.data.rows import RowsView
from gui.views.data.scope import Scope
from gui.views.data.summary import Summaries

SHEETS = {
    "Tables": "The rows, a summary of each column, and the notes",
    "Plots": "Each column against each other, and histograms",
}


class DataPage(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0), gap=0.7)
        self._workspace = workspace
        self.scope = Scope(workspace)
        files = TableFiles.of(workspace)
        self._editor, self.sheet = files.editor, SheetCard(workspace)
        self.rows, self.summary = RowsView(workspace, files.edit_table), Summaries(workspace)
        self.notes = Notes("Notes", "Everything that was guessed, dropped or left out, and why")
        self.pairs = PairsView(workspace, invites=True)
        self.histograms = [HistogramView(workspace, place) for place in (0, 1)]
        self.pairs.column_picked.connect(self.histograms[0].pick)
        self._notes_card = Card("Notes", self.notes)
        self._sheets = QStackedWidget()
        self._tables = self._table_sheet()
        self._sheets.addWidget(self._tables)
        self._sheets.addWidget(self._plot_sheet())
        self._switches = [
            button(name, partial(workspace.change_views, page=name.lower()), tip=tip)
            for name, tip in SHEETS.items()
        ]
        switches = row(*((switch, 1) for switch in self._switches), gap=4)
        scope = row(None, Caption("Describe", "quiet"), self.scope)
        self._strip = container(row((switches, 1), (scope, 5)))
        policy = self._strip.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the cells would move under the typist
        self._strip.setSizePolicy(policy)
        self.setLayout(column(self._strip, (self._sheets, 1)))
        self._sheet: int | None = None
        self._select_sheet()
        workspace.changed.connect(self._select_sheet)
        workspace.changed.connect(self._show_notes)
        workspace.changed.connect(self._show_editor)
        self._editor.changed.connect(self._show_editor)
        self._editor.opened.connect(self._begin_typing)
        self.rows.edit_began.connect(self._go_on_typing)
        self._show_editor()
        if self._editor.is_open:
            self._begin_typing()

    def _show_editor(self) -> None:
        """Show the sheet in place of the rows, and nothing else until it is the Scene's table."""
        editor = self._editor
        if not editor.is_open and self.sheet.isAncestorOf(QApplication.focusWidget() or self):
            self.window().setFocus()
        self.sheet.setVisible(editor.is_open)
        self.rows.card.setVisible(not editor.is_open)
        for part in (self._strip, self._notes_card, self.summary.card):
            part.setVisible(not editor.is_open or editor.is_fitted)
        self._select_sheet()

    def _begin_typing(self) -> None:
        if layout := self._tables.layout():
            layout.activate()  # or the grid would scroll to suit a size that it never has
        self.sheet.grid.go_to(0, 0)
        self.sheet.grid.setFocus()

    def _go_on_typing(self, row: int, column: int, text: str) -> None:
        if self._editor.is_open:
            self.sheet.grid.begin_cell(row, column, text)

    def _select_sheet(self) -> None:
        page = self._workspace.scene.views.page
        sheet = {"tables": 0, "plots": 1}.get(page, self._sheet or 0)
        if self._editor.is_open and not self._editor.is_fitted:
            sheet = 0
        if sheet == self._sheet:
            return
        self._sheet = sheet
        if self._sheets.isAncestorOf(QApplication.focusWidget() or self):
            self.window().setFocus()  # or Qt would hand the keys to the other sheet's first button
        self._sheets.setCurrentIndex(sheet)
        for place, switch in enumerate(self._switches):
            switch.setObjectName("primary" if place == sheet else "")
            switch.style().polish(switch)

    def _table_sheet(self) -> QWidget:
        sheet = Panel("plain", margins=(0, 0), gap=0.7)
        self.summary.card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        top = row((self.rows.card, 16), (self.sheet, 16), (self._notes_card, 5))
        sheet.setLayout(column((top, 1), self.summary.card))
        return sheet

    def _plot_sheet(self) -> QWidget:
        sheet = Panel("plain", margins=(0, 0), gap=0.7)
        histograms = column(*((histogram.card, 1) for histogram in self.histograms))
        sheet.setLayout(row((self.pairs.card, 13), (histograms, 7)))
        return sheet

    def _show_notes(self) -> None:
        if self.isVisible() and (results := self._workspace.fitted):
            dataset = DATASETS.get(results.scene.table_name)
            credit = [f"Data: {dataset.credit}"] if dataset else []
            self.notes.show_notes([*results.fit.notes, *credit])

    def showEvent(self, event: QShowEvent) -> None:
        self._show_notes()
