"""A small window for reading and editing a solver file, beside the race."""

import re
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from engine.errors import InputError
from engine.files import replacing
from engine.own.consent import allow, is_allowed
from engine.own.solver import own_solver
from gui.own.source import SourceBox
from gui.widgets.basics import Caption, Panel, button, column, label, row
from gui.widgets.keyboard import Dialog
from gui.workspace import Workspace


class Editor(Dialog):
    """Until the user agrees to run the file, it is only for reading. Closing it saves."""

    def __init__(self, workspace: Workspace, path: str, window: QWidget) -> None:
        super().__init__(window)
        self.path, self._workspace, self._saved = path, workspace, own_solver(path).source
        self._trouble = ""
        """Why the last save didn't happen."""
        self.setWindowTitle(f"{Path(path).name} – Talweg")
        self.text, self.news, self._place = SourceBox(workspace.theme), label(wrap=True), Caption()
        self.text.setPlainText(self._saved)
        self.save_button = button("Save and run", self.save, "primary", "Ctrl+S")
        self.agree_button = button("Run it", self._agree, tip="Agree to run this file")
        buttons = self.save_button, self.agree_button, button("Close", self.reject)
        panel = Panel("plain", gap=0.5)
        foot = row((self._place, 1), *buttons)
        panel.setLayout(column(Caption(path, "quiet"), (self.text, 1), self.news, foot))
        self.setLayout(column(panel))
        self._place.setObjectName("quiet")
        self._settle_beside(window)
        QShortcut(QKeySequence.StandardKey.Save, self).activated.connect(self.save)
        self.text.cursorPositionChanged.connect(self._show_place)
        for signal in (workspace.changed, workspace.grew):
            signal.connect(self._follow)
        workspace.restyled.connect(self._dress)
        workspace.closing.connect(self._leave)
        self.finished.connect(self.deleteLater)
        self._follow()
        if at_fault := re.search(r", line (\d+): ", self.news.text()):
            self.text.go_to_line(int(at_fault[1]))
        self._show_place()
        self.text.setFocus()

    @property
    def _is_edited(self) -> bool:
        return self.text.document().isModified()

    def save(self) -> None:
        if not self._is_edited:
            return
        on_disk, self._trouble = own_solver(self.path).source, ""
        try:
            if on_disk not in (self._saved, ""):
                self._saved = on_disk
                raise InputError("Another program has changed the file. Save again to replace it.")
            with replacing(Path(self.path)) as file:
                file.write(self.text.toPlainText())
            self._saved = own_solver(self.path).source
            self.text.document().setModified(False)
        except InputError as error:
            self._trouble = f"{error} Close now, and these edits are lost."
        self._follow()

    def reject(self) -> None:
        if not self._trouble:
            self.save()
            if self._trouble:
                return
        super().reject()

    def _leave(self) -> None:
        """A signal's tie to an override, such as `reject`, would outlast the dialog."""
        self.reject()

    def _agree(self) -> None:
        allow(self.path)
        self.reject()

    def _follow(self) -> None:
        results, is_free = self._workspace.results, is_allowed(self.path)
        if not self._is_edited and (source := own_solver(self.path).source) != self._saved:
            self._saved = source
            self.text.setPlainText(source)
        runs = [run for run in results.runs if run.entry.name == self.path] if results else []
        outcome = runs[0].outcome if runs else None
        news = outcome.account if outcome else "Running…" if runs else "It is not in the race."
        if not is_free:
            news = "It has not been run. A Python file can do whatever you can on this computer."
        self.news.setText(self._trouble or news)
        is_bad = self._trouble or (outcome and outcome.status == "failed")
        theme = self._workspace.theme
        self.news.setStyleSheet(f"color: {theme.alarm if is_bad else theme.ink}")
        # What couldn't be read mustn't be typed over.
        self.text.setReadOnly(not is_free or bool(own_solver(self.path).fault and not self._saved))
        self.save_button.setVisible(is_free)
        self.agree_button.setVisible(not is_free)

    def _dress(self) -> None:
        self.text.dress(self._workspace.theme)
        self._follow()

    def _show_place(self) -> None:
        line, lines = self.text.textCursor().blockNumber() + 1, self.text.blockCount()
        self._place.show_text(f"Line {line} of {lines}")

    def _settle_beside(self, window: QWidget) -> None:
        """In the corner, clear of the sliders and of most of the landscape."""
        theme, room = self._workspace.theme, window.geometry()
        self.resize(min(theme.px(50), room.width() * 2 // 3), theme.px(28))
        self.move(room.right() - self.width() - theme.em, room.bottom() - theme.px(34))
