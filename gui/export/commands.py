"""The Export menu. What it needs is imported when it is first used, to keep the launch quick."""

from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gui.lessons.session import LessonSession
from gui.toolkit.actions import Command

if TYPE_CHECKING:
    from gui.export.dialog import ExportDialog


def export_commands(session: LessonSession, window: QWidget) -> list[Command]:
    @cache
    def dialog() -> "ExportDialog":
        from gui.export.dialog import ExportDialog
        from gui.export.exporter import Exporter

        return ExportDialog(Exporter(session), window)

    def copy() -> None:
        dialog().offer(".png")
        dialog().copy()

    def command(title: str, kind: str, keys: str = "") -> Command:
        return Command("Export", title, keys, lambda: dialog().offer(kind))

    def for_a_lesson(title: str, kind: str) -> Command:
        return command(title, kind)._replace(is_possible=lambda: bool(session.lesson.scenes))

    return [
        command("Export a figure…", ".png", "Ctrl+E"),
        Command("Export", "Copy a figure", "Ctrl+Shift+C", copy),
        command("Film of the run…", ".mp4"),
        for_a_lesson("Handout of the lesson…", "handout.pdf"),
        for_a_lesson("Handout with every stop…", "every-stop.pdf"),
        command("Every step as CSV…", ".csv"),
        command("Python script…", ".py"),
    ]
