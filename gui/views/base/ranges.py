"""This module asks for a plot's ranges as typed numbers, and reads the wheel's zoom."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QInputDialog

from engine.common.formatting import parse_numbers
from gui.views.base.plot import Plot

SIDES = ("Left", "right", "bottom", "top")


def ask_for_ranges(
    plot: Plot, ends: Iterable[float], show: Callable[[tuple[float, ...]], object]
) -> None:
    """Offer these ends for editing. `show` gets what was typed, and may raise an InputError."""

    def read(text: str) -> None:
        show(parse_numbers(text))

    texts, dialog = [f"{end:.4g}" for end in ends], QInputDialog(plot.window())
    dialog.setWindowTitle("Talweg")
    dialog.setLabelText(", ".join(SIDES[: len(texts)]))
    dialog.setTextValue(", ".join(texts))
    dialog.textValueSelected.connect(lambda text: plot.workspace.attempt(partial(read, text)))
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()


def zoom_factor(event: QWheelEvent) -> float:
    """Return the factor by which a turn of the wheel multiplies a view's size."""
    return float(0.8 ** min(max(event.angleDelta().y() / 120, -10), 10))
