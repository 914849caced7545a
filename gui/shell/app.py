"""Starting the application."""

import ctypes
import os
import signal
import sys
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from engine.cli.options import OpenRequest
from engine.common.errors import InputError
from engine.common.runtime import configure_threads
from engine.lessons.lesson import Lesson
from engine.scene.scene import Scene
from engine.tables.datasets import RESOURCES
from gui.lessons.preferences import preferences
from gui.shell.excepthook import ExceptHook
from gui.shell.gc_timer import GcTimer
from gui.shell.preload import Preloader
from gui.shell.window import Window
from gui.state.workspace import Workspace
from gui.toolkit.style import configure_qt
from gui.toolkit.theme import DARK, LIGHT, THEMES, em_for

SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def open_window(request: OpenRequest | Scene, size: QSize | None = None) -> Window:
    """Show a window, by default maximized, while its Scene is computed in the background."""
    request = request if isinstance(request, OpenRequest) else OpenRequest(request)
    configure_qt()
    extent = size or QApplication.primaryScreen().availableSize()
    dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    workspace = Workspace(request.scene)
    theme = THEMES.get(preferences().theme, DARK if dark else LIGHT)
    workspace.restyle(replace(theme, em=em_for(extent.width(), extent.height())))
    window = Window(workspace)
    window.resize(extent)
    (window.show if size else window.showMaximized)()
    lesson = request.lesson or Lesson()
    window.controller.document.set_lesson(lesson, request.lesson_name, request.place, request.scene)
    if request.is_example:
        window.welcome.offer_at_first_launch()
    return window


def _set_application_id() -> None:
    """Take the names in the launcher, so that the dock shows Talweg's icon and not Python's."""
    QApplication.setApplicationName("Talweg")
    QApplication.setDesktopFileName("talweg")
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Talweg")


def run(request: OpenRequest) -> int:
    """Open the window, run the event loop until it closes, and return the exit status."""
    if sys.platform == "linux" and not any(map(os.environ.get, SCREENS)):
        raise InputError("There is no screen to open a window on. Try talweg solve.")
    configure_threads()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _set_application_id()
    # On a Mac too the menus are in the header, where a key of theirs can't be taken from a field.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeMenuBar)
    app = QApplication.instance() or QApplication(["talweg"])
    QApplication.setStyle("Fusion")
    QApplication.setWindowIcon(QIcon(str(RESOURCES / "icons" / "talweg.svg")))
    window = open_window(request)
    ExceptHook(window.workspace)
    GcTimer(window.workspace)
    Preloader(window.workspace)
    app.aboutToQuit.connect(window.workspace.close)
    return app.exec()
