"""This module states the problem in full: its objective, and what each symbol is."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent

from engine.common.formatting import typeset as as_typeset
from engine.viewmodels.statement import Outlines, TypesetStatement
from gui.state.workspace import Workspace
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.basics import scroll_area, with_tooltip
from gui.toolkit.widgets.card import Card
from gui.toolkit.widgets.export_mode import is_exporting
from gui.views.readouts.formula_lines import FormulaLines
from gui.views.readouts.statement import StatementWidget

SCALES = (1.5, 1.35, 1.2, 1.1, 1.0, 0.93)
"""The view takes the largest of these sizes of text that fits, and beyond the last it scrolls."""
MIN_LINES = 20
"""Text is enlarged only while the card is this many ems high."""
MATH_SIZE = 1.3
WRAPPED = Qt.TextFlag.TextWordWrap


class Block(NamedTuple):
    """A Block is something to draw, and the rows of pixels that it covers."""

    top: float
    bottom: float
    draw: Callable[[QPainter], None]


class Sheet:
    """A Sheet lays out a statement from the top down, in one width and one size of text."""

    def __init__(self, typeset: TypesetStatement, theme: Theme, scale: float, width: float) -> None:
        self.blocks: list[Block] = []
        self.height = 0.4 * theme.em
        self._theme, self._width, self._em = theme, width, scale * theme.em
        self._font = theme.font(scale)
        metrics, words = QFontMetricsF(self._font), typeset.words
        longest = "subject to" if words.constraints else words.verb
        self._margin = max(map(metrics.horizontalAdvance, (longest, words.verb))) + 0.8 * self._em
        self._add_equation(words.verb, typeset.objective)
        self._add_constraints(typeset)
        for definition in typeset.definitions:
            self._add_equation("where", definition)
        self.height += 0.4 * self._em
        widest = max((metrics.horizontalAdvance(each.symbol) for each in words.symbols), default=0)
        for symbol, meaning in words.symbols:
            self._write(symbol, 0, theme.quiet)
            self.height += self._write(meaning, widest + self._em, theme.ink) + 0.2 * self._em
        self.height += 0.4 * self._em
        self.height += self._write(" ".join(words.remarks), 0, theme.quiet)

    def _add_constraints(self, typeset: TypesetStatement) -> None:
        """Add each constraint with its name and its shadow price. The last of many are plain."""
        words, quiet = typeset.words, self._theme.quiet
        rows = zip_longest(words.constraints, words.constraint_names, words.shadow_prices)
        for place, (constraint, name, price) in enumerate(rows):
            priced = "" if price is None else f"shadow price {as_typeset(price, 4)}"
            if place < len(typeset.constraints):
                note = ", ".join(filter(None, [name, priced]))
                self._add_equation("subject to" * (not place), typeset.constraints[place], note)
            else:
                text = ",  ".join(filter(None, [constraint.text, priced]))
                self.height += self._write(text, self._margin, quiet)

    def _add_equation(self, word: str, pieces: Outlines, note: str = "") -> None:
        """Add an equation beside its word, or beneath it if it would need more lines there."""
        metrics, size = QFontMetricsF(self._font), MATH_SIZE * self._em
        left = self._margin
        lines, whole = (FormulaLines(pieces, size, self._width - x) for x in (left, 0))
        if len(whole.lines) < len(lines.lines) or lines.width >= self._width - left:
            self.height += self._write(word, 0, self._theme.quiet)
            lines, left = whole, 0
        else:
            self._write(word, 0, self._theme.quiet, lines.lines[0][0].origin.y() - metrics.ascent())
        draw = partial(lines.draw, corner=QPointF(left, self.height), colour=self._theme.ink)
        self.blocks.append(Block(self.height, self.height + lines.height, draw))
        start = self._width - metrics.horizontalAdvance(note) - 2
        if note and len(lines.lines) == 1 and left + lines.width + self._em < start:
            down = lines.lines[0][0].origin.y() - metrics.ascent()
            self._write(note, start, self._theme.quiet, down)
        elif note:
            self.height += self._write(note, left, self._theme.quiet, lines.height)
        self.height += lines.height + 0.2 * self._em

    def _write(self, text: str, left: float, colour: str, down: float = 0.0) -> float:
        """Add wrapped text at the present height, and return how tall it is."""
        box = QRectF(left, self.height + down, self._width - left, 0)
        box.setHeight(QFontMetricsF(self._font).boundingRect(box, WRAPPED, text).height())
        draw = partial(_draw_text, text, box, self._font, colour)
        self.blocks.append(Block(box.top(), box.bottom(), draw))
        return box.height()


class ProblemView(StatementWidget):
    """A ProblemView shows the whole statement, as large as its card allows."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.sheet: Sheet | None = None
        with_tooltip(self, "The problem", "The objective, any constraints, and what each symbol is")
        self._area = scroll_area(self)
        self.setAutoFillBackground(False)
        self._area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        with_tooltip(self._area, "The problem in full", "Scroll for any further symbols")
        self._area.installEventFilter(self)
        self.card = Card("Problem", self._area)
        workspace.restyled.connect(self._lay_out)

    def receive(self, typeset: TypesetStatement) -> None:
        super().receive(typeset)
        self.card.title.show_text(typeset.words.name)
        self._lay_out()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._lay_out()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, top, bottom = self.workspace.theme, event.rect().top(), event.rect().bottom()
        blocks = self.sheet.blocks if self.sheet else []
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if is_exporting(self) and self.minimumHeight() > self._area.height():
                last = QRectF(0, self._area.height() - 1.4 * theme.em, self.width(), 1.4 * theme.em)
                _draw_text("… and so on", last, theme.font(SCALES[-1]), theme.quiet, painter)
                cut = min(each.top for each in blocks if each.bottom > last.top())
                blocks = [each for each in blocks if each.top < cut]
            for block in blocks:
                if block.bottom >= top and block.top <= bottom:
                    block.draw(painter)

    def _lay_out(self) -> None:
        if not (typeset := self.typeset):
            return
        theme, room = self.workspace.theme, self._area.height()
        width = max(self._area.width() - theme.px(0.6), theme.px(8))  # less a scroll bar
        lines = max(len(typeset.words.symbols), MIN_LINES)
        roomy = (each for each in SCALES if each * theme.em * lines < room)
        for scale in [*roomy] or SCALES[-1:]:
            self.sheet = sheet = Sheet(typeset, theme, scale, width)
            if sheet.height <= room:
                break
        self.setMinimumHeight(int(sheet.height))
        self.update()


def _draw_text(text: str, box: QRectF, font: QFont, colour: str, painter: QPainter) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(box, WRAPPED, text)
