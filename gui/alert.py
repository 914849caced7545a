"""Why Talweg couldn't start, where there is no console to say it in."""

import sys


def alert(sentence: str) -> None:
    if sys.platform == "win32":  # this needs no Qt, which may be what failed
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, sentence, "Talweg", 0x10)
        return
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication, QMessageBox

    _ = QApplication.instance() or QApplication(["talweg"])
    box = QMessageBox(QMessageBox.Icon.Critical, "Talweg", sentence)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
