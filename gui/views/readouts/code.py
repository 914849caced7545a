"""This module shows the source that runs for the solver in focus."""

from functools import cached_property, partial
from pathlib import PurePath

from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from engine.running.run import Run
from engine.viewmodels.source_listing import SourceSpan, highlighted, listing
from gui.state.workspace import Workspace
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import Panel, column, with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.source_box import source_formats, source_style

HEIGHT_EMS = 14


class CodePanel(Panel):
    """A CodePanel shows the highlighted source of the solver in focus."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace, self._worker = workspace, workspace.worker("code")
        self._shown: object = None
        self.text = QPlainTextEdit(readOnly=True, undoRedoEnabled=False)
        with_tooltip(self.text, "The solver’s source", "The code that runs for this solver")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setAcceptDrops(False)  # a file dropped here is for the window
        self.setLayout(column(self.text))
        workspace.changed.connect(self._follow)
        workspace.runs_advanced.connect(self._follow)
        workspace.restyled.connect(self._follow)
        workspace.restyled.connect(self.updateGeometry)

    @cached_property
    def card(self) -> Card:
        """The panel as a slide shows it. Nobody scrolls a slide, so its lines wrap."""
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.WidgetWidth)
        return Card("Code", self)

    def sizeHint(self) -> QSize:
        return QSize(0, self._workspace.theme.px(HEIGHT_EMS))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        results, theme = self._workspace.results, self._workspace.theme
        if not (results and self.isVisible()):
            return
        run = results.focus
        if self._shown != (shown := (run.method, run.entry.name, _source(run), run.printed, theme)):
            self._shown = shown
            self._worker.compute(partial(_spans, run), partial(self._show, theme))

    def _show(self, theme: Theme, spans: tuple[SourceSpan, ...]) -> None:
        self.text.setStyleSheet(source_style(theme))
        self.text.clear()
        cursor, formats = QTextCursor(self.text.document()), source_formats(theme)
        cursor.beginEditBlock()
        for text, role in spans:
            cursor.insertText(text, formats[role])
        cursor.deletePreviousChar()
        cursor.endEditBlock()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)


def _spans(run: Run) -> tuple[SourceSpan, ...]:
    """Return the spans to show. A user's solver file is shown whole, after what it printed."""
    if not run.entry.is_plugin:
        return listing(run.method.code)
    printed = SourceSpan("Printed\n", "place"), SourceSpan(f"{run.printed.rstrip()}\n\n", "plain")
    name = SourceSpan(f"{PurePath(run.entry.name).name}\n", "place")
    return (*printed * bool(run.printed), name, *highlighted(_source(run)))


def _source(run: Run) -> str:
    return getattr(run.solver, "source", "")
