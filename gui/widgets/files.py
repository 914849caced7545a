"""Asking for a file, while the event loop goes on."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFileDialog, QSplitter, QWidget

Take = Callable[[str], object]


def ask_to_open(parent: QWidget, title: str, folder: Path, kinds: str, take: Take) -> None:
    dialog = QFileDialog(parent, title, str(folder), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open(dialog, parent, take)


def ask_to_save(
    parent: QWidget, title: str, suggestion: Path, kinds: str, take: Take, replaces: bool = True
) -> None:
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not replaces)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.selectFile(str(suggestion))
    _open(dialog, parent, take)


def _open(dialog: QFileDialog, parent: QWidget, take: Take) -> None:
    """Where the system has no dialog, Qt's own is shown, which must grow with the type."""
    em = parent.font().pixelSize()
    dialog.resize(QSize(50 * em, 32 * em))
    dialog.setViewMode(QFileDialog.ViewMode.List)
    for splitter in dialog.findChildren(QSplitter):
        splitter.setSizes([9 * em, 40 * em])
    dialog.fileSelected.connect(take)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
