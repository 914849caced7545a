"""The source that runs for the solver in focus."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QShowEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from engine.pictures.listing import Piece, Role, listing
from gui.theme import Theme
from gui.widgets.basics import Panel, column
from gui.workspace import Workspace

SHARE = 0.26
"""Of the window's height."""
FACES = ("Menlo", "Consolas", "DejaVu Sans Mono")


class CodePanel(Panel):
    def __init__(self, workspace: Workspace, fills: bool = False) -> None:
        super().__init__("plain", margins=(0, 0))
        self._workspace, self._worker = workspace, workspace.worker("code")
        self._shown: object = None
        self._fills = fills
        self.text = QPlainTextEdit(readOnly=True, undoRedoEnabled=False)
        self.text.setAccessibleName("The solver’s source")
        self.text.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setAcceptDrops(False)  # a file dropped here is for the window
        self.setLayout(column(self.text))
        workspace.changed.connect(self._follow)
        workspace.restyled.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)
        self._fit()
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _fit(self) -> None:
        if not self._fills:
            self.text.setFixedHeight(round(SHARE * self.window().height()))

    def _follow(self) -> None:
        results, theme = self._workspace.results, self._workspace.theme
        if not (results and self.isVisible()):
            return
        code = results.focus.method.code
        if self._shown != (code, theme):
            self._shown = code, theme
            self._worker.compute(partial(listing, code), partial(self._show, theme))

    def _show(self, theme: Theme, pieces: tuple[Piece, ...]) -> None:
        faces = (*FACES, QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
        self.text.setStyleSheet(
            f"QPlainTextEdit {{ font-family: {', '.join(map(repr, faces))}; border: none;"
            f" background: {theme.card}; font-size: {theme.em}px; }}"
        )
        self.text.clear()
        cursor, formats = QTextCursor(self.text.document()), _formats(theme)
        cursor.beginEditBlock()
        for text, role in pieces:
            cursor.insertText(text, formats[role])
        cursor.deletePreviousChar()
        cursor.endEditBlock()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)


def _formats(theme: Theme) -> dict[Role, QTextCharFormat]:
    colours: dict[Role, str] = {
        "plain": theme.ink,
        "name": theme.ink,
        "keyword": theme.positive.colour,
        "number": theme.negative.colour,
        "remark": theme.quiet,
        "place": theme.quiet,
    }
    formats = {role: QTextCharFormat() for role in colours}
    for role, colour in colours.items():
        formats[role].setForeground(QColor(colour))
    formats["name"].setFontWeight(QFont.Weight.Bold)
    formats["place"].setFont(theme.font(0.85, bold=True))
    return formats
