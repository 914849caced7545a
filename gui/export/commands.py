"""The Export menu. What it needs is imported when it is first used, to keep the launch quick."""

from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gui.lessons.document import LessonDocument
from gui.toolkit.actions import Command

if TYPE_CHECKING:
    from gui.export.dialog import ExportDialog


def export_commands(document: LessonDocument, window: QWidget) -> list[Command]:
    session = document.session

    @cache
    def dialog() -> "ExportDialog":
        from gui.export.dialog import ExportDialog
        from gui.export.exporter import Exporter

        return ExportDialog(Exporter(session), document, window)

    def copy() -> None:
        dialog().offer(".png")
        dialog().copy()

    def command(title: str, kind: str, keys: str = "", *, tip: str) -> Command:
        return Command("Export", title, keys, lambda: dialog().offer(kind), tip=tip)

    def for_a_lesson(title: str, kind: str, tip: str) -> Command:
        return command(title, kind, tip=tip)._replace(
            is_possible=lambda: bool(session.lesson.scenes)
        )

    return [
        command(
            "Export a figure…",
            ".png",
            "Ctrl+E",
            tip="Save the slide or one view as PNG, SVG or PDF",
        ),
        Command(
            "Export", "Copy a figure", "Ctrl+Shift+C", copy, tip="Put a picture on the clipboard"
        ),
        command("Film of the run…", ".mp4", tip="Save the steps as a video or a GIF"),
        for_a_lesson(
            "Handout of the lesson…", "handout.pdf", tip="A PDF with a page for each scene"
        ),
        for_a_lesson(
            "Handout with every stop…", "every-stop.pdf", tip="A PDF with a page for each click"
        ),
        command("Every step as CSV…", ".csv", tip="A table of the iterates, for a spreadsheet"),
        command("Python script…", ".py", tip="A program that solves this problem"),
    ]
