"""The Export menu."""

from PySide6.QtWidgets import QWidget

from gui.actions import Command
from gui.lessons.course import Course


def export_commands(course: Course, window: QWidget) -> list[Command]:
    return []
