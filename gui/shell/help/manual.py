"""The manual's window: its contents, a search, and the page."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from engine.viewmodels.manual import ROOT, Section, anchor, contents, search
from gui.shell.help.page import ManualPage
from gui.state.workspace import Workspace
from gui.toolkit.widgets.basics import Panel, button, column, label, row, with_tooltip
from gui.toolkit.widgets.keyboard import Dialog

FIRST_PAGE = ROOT / "docs" / "window.md"
# In ems.
WIDTH, HEIGHT, LIST_WIDTH = 74, 54, 17


class Manual(Dialog):
    """The Manual stays open beside the main window, and needs no network."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Talweg – manual")
        self._workspace = workspace
        self._listed: list[Section] = []
        self._history: list[tuple[Path, int]] = []
        self.page, self.entries = ManualPage(workspace), QListWidget()
        self.query = QLineEdit(placeholderText="Search")
        self.back = button("Back", self._go_back, tip="Return to where you were")
        self.nothing = label("No section has all of these words.", "quiet", wrap=True)
        with_tooltip(self.query, "Search the manual", "Find the sections with these words (Ctrl+F)")
        with_tooltip(self.entries, "Contents", "Choose what to read").setObjectName("contents")
        self.page.setAccessibleName("The page")
        self.entries.setWordWrap(True)
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._side = Panel("plain", margins=(0, 0), gap=0.5)
        self._side.setLayout(column(row((self.query, 1), self.back), self.nothing, self.entries))
        panel = Panel("plain", margins=(0.7, 0.7), gap=0.7)
        panel.setLayout(row(self._side, (self.page, 1)))
        self.setLayout(column(panel))
        for keys, act in (
            (QKeySequence.StandardKey.Find, self.query.setFocus),
            (QKeySequence.StandardKey.Back, self._go_back),
        ):
            self.addAction(action := QAction(self))
            action.setShortcuts(keys)
            action.triggered.connect(lambda _=False, act=act: act())
        self.query.textChanged.connect(self._list)
        self.query.returnPressed.connect(self._choose_next)
        self.entries.currentRowChanged.connect(self._choose)
        self.page.anchorClicked.connect(self._follow)
        workspace.restyled.connect(self._restyle)
        wanted = QSize(workspace.theme.px(WIDTH), workspace.theme.px(HEIGHT))
        self.resize(wanted.boundedTo(parent.screen().availableSize() * 0.9))
        self.page.path = FIRST_PAGE
        self._restyle()
        self._list()

    def go_to(self, path: Path, heading: str = "") -> None:
        self._history.append((self.page.path, self.page.verticalScrollBar().value()))
        self._show(path)
        self.page.scroll_to(heading)

    def _show(self, path: Path) -> None:
        self.page.show_page(path)
        self.back.setEnabled(bool(self._history))
        self._mark_page()

    def _go_back(self) -> None:
        if self._history:
            path, place = self._history.pop()
            self._show(path)
            self.page.scroll_to("")
            self.page.verticalScrollBar().setValue(place)

    def _follow(self, link: QUrl) -> None:
        if not link.isRelative():
            QDesktopServices.openUrl(link)
        elif link.path():
            self.go_to((self.page.path.parent / link.path()).resolve(), link.fragment())
        else:
            self.go_to(self.page.path, link.fragment())

    def _list(self) -> None:
        query = self.query.text().strip()
        self._listed = search(query) if query else contents()
        self.entries.clear()
        self.entries.addItems(
            [": ".join(dict.fromkeys([each.page_title, each.heading])) for each in self._listed]
        )
        self.nothing.setVisible(not self._listed)
        self._mark_page()

    def _mark_page(self) -> None:
        """Select the open page among the contents, unless a search has taken their place."""
        if not self.query.text().strip():
            pages, path = [each.page.resolve() for each in self._listed], self.page.path.resolve()
            self.entries.blockSignals(True)
            self.entries.setCurrentRow(pages.index(path) if path in pages else -1)
            self.entries.blockSignals(False)

    def _choose(self, place: int) -> None:
        if 0 <= place < len(self._listed):
            self.go_to(self._listed[place].page, anchor(self._listed[place].heading))
            self.page.highlight(self.query.text())

    def _choose_next(self) -> None:
        self.entries.setCurrentRow((self.entries.currentRow() + 1) % max(len(self._listed), 1))

    def _restyle(self) -> None:
        place = self.page.verticalScrollBar().value()
        self._side.setFixedWidth(self._workspace.theme.px(LIST_WIDTH))
        self._show(self.page.path)
        self.page.verticalScrollBar().setValue(place)
