"""This module has the cells, cards and words that the Results page's views share."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QWidget

from engine.common.errors import pluralize
from engine.common.formatting import ABSENT, typeset
from engine.problems.tabular.notes import amount
from engine.problems.tabular.rows import RowSet
from engine.viewmodels.evaluation.glossary import GLOSSARY
from gui.state.workspace import Workspace
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import Caption, Part, button, column, container, with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.grid import Cell, Grid, TextTableModel

Line = Sequence[Cell | str]
MAX_EMS = 17
"""The height, in its own type, beyond which a few rows would stand too far apart."""
OVERFLOWED = "The predictions have overflowed."


class SteadyCard(Card):
    """A SteadyCard has a note of exactly one line, so that nothing moves when it changes."""

    def __init__(self, title: str, body: QWidget, *choices: Part, above: bool = False) -> None:
        self.line = Caption(style="quiet")
        parts: list[Part] = [self.line, (body, 1)] if above else [(body, 1), self.line]
        super().__init__(title, container(column(*parts, gap=2)), *choices)

    def note(self, text: str) -> None:
        self.line.show_text(text)

    def name(self, title: str, key: str) -> None:
        """Set the title, with the glossary's entry as its tooltip."""
        if title != self.title.text or not self.title.toolTip():
            self.title.show_text(title)
            with_tooltip(self.title, title, GLOSSARY[key])


class FigureTable(Grid):
    """A FigureTable is a table whose digits have one width, with a button to copy it."""

    def __init__(self, name: str, strings: TextTableModel) -> None:
        super().__init__(name)
        self.strings = strings
        self.setModel(strings)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)  # it joins two lines
        self.copy_button = button("Copy", self.copy_all, "link", "Copy the whole table")
        self.copy_button.setAccessibleName(f"Copy {name.lower()}")
        font = self.font()
        font.setFeature(QFont.Tag("tnum"), 1)
        self.setFont(font)


class TableCard(SteadyCard):
    """A TableCard is a small table that fills its card, with row names in the first column."""

    def __init__(self, workspace: Workspace, title: str, name: str, *beneath: Part) -> None:
        self._workspace = workspace
        self.grid = FigureTable(name, TextTableModel())
        body = container(column((self.grid, 99), *beneath, None, gap=0))
        super().__init__(title, body, self.grid.copy_button, above=True)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        for header in (self.grid.horizontalHeader(), self.grid.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        workspace.restyled.connect(self._fit_type)

    def fill(self, headings: Line, lines: Sequence[Line], note: str) -> None:
        self.grid.strings.show(headings, lines)
        self.note(note)
        self._fit_names()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_type()

    def _fit_type(self) -> None:
        theme = self._workspace.theme
        size = round(min(max(min(self.width() / 27, self.height() / 21) / theme.em, 1), 2), 1)
        set_type_size(self.grid, theme, size, heading=size)
        self.grid.setMaximumHeight(theme.px(MAX_EMS * size))
        self._fit_names()

    def _fit_names(self) -> None:
        if not (lines := self.grid.strings.rows):
            return
        names = [line[0] if isinstance(line[0], str) else line[0].text for line in lines]
        self.grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.grid.setColumnWidth(0, min(self.widths_for(names, len(lines[0]))))

    def widths_for(self, names: Sequence[str], count: int) -> tuple[int, int]:
        """Return the width that row names want, and the most they can have among these columns."""
        metrics = self.grid.fontMetrics()
        wanted = max(map(metrics.horizontalAdvance, names)) + self.grid.row_height * 2 // 3
        figures = (count - 1) * metrics.horizontalAdvance("−0,000.0")
        return wanted, max(self.width() * 9 // 10 - figures, self.width() // count)


def set_type_size(grid: Grid, theme: Theme, size: float, heading: float = 1.0) -> QFontMetrics:
    """Set the size of a table's cells and of its headings, and return the cells' metrics."""
    look = f"color: {theme.ink}; font-size: {theme.text_px(size)}px;"
    style = f"QTableView, QHeaderView, QHeaderView::section:vertical {{ {look} }}"
    style += f"QHeaderView::section:horizontal {{ font-size: {theme.text_px(0.9 * heading)}px; }}"
    if style != grid.styleSheet():
        grid.setStyleSheet(style)
    return QFontMetrics(theme.figures(size))


def term(text: str, key: str = "") -> Cell:
    """Return a heading with its explanation from the glossary."""
    return Cell(text, tip=GLOSSARY.get(key or " ".join(text.split()), ""))


def number(value: float, digits: int = 6, colour: str | None = None) -> Cell:
    return Cell(typeset(float(value), digits), float(value), colour)


def measure(value: float, digits: int = 6, colour: str | None = None) -> Cell:
    """Return a number's cell for a narrow column, with fewer digits if it needs an exponent."""
    return number(value, digits if 1e-3 < abs(value) < 1e7 else 3, colour)


def percent(share: float) -> str:
    return ABSENT if math.isnan(share) else f"{share:.2%}"


def rows_words(rows: RowSet) -> str:
    """Count rows in words, such as "61 test rows", or the observations that they stand for."""
    kind = "test " if rows.test else "training " if rows.problem.design.test.size else ""
    if rows.weights is None or (rows.weights == 1).all():
        return pluralize(len(rows), f"{kind}row")
    noun = "trial" if rows.has_proportions else "observation"
    return f"{amount(rows.observations)} {kind}{noun}{'s' * (rows.observations != 1)}"
