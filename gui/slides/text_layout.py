"""This module wraps a caption's blocks to a width, and paints them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from engine.lessons.markup import Block, Span
from gui.toolkit.theme import Theme, faded
from gui.views.base.mathematics import draw_outline

# In ems of the text.
MATHEMATICS = 1.12
ASCENT, DESCENT = 1.02, 0.36
EMPTY_LINE, AROUND_DISPLAY, ABOVE_ITEM = 0.6, 0.3, 0.12
INDENT, MARKER_GAP = 1.6, 0.45
BAR, PADDING = 0.16, (0.8, 0.35)


class Placed(NamedTuple):
    """A Placed is a span at the left end of its baseline, with its em in pixels."""

    span: Span
    x: float
    y: float
    em: float


class TextLayout:
    """A TextLayout holds blocks that have been set at one size, from the top left corner."""

    def __init__(self, blocks: Sequence[Block], theme: Theme, em: int, width: float) -> None:
        self.placed: list[Placed] = []
        self.panels: list[QRectF] = []
        """Each statement that is set apart lies on one of these."""
        self.height = 0.0
        self._theme, self._em = theme, em
        self._metrics = {
            (bold, italic): QFontMetricsF(self._font(Span("", False, bold, italic)))
            for bold in (False, True)
            for italic in (False, True)
        }
        apart = [False, *(block.is_set_apart for block in blocks), False]
        for before, block, after in zip(apart, blocks, apart[2:], strict=False):
            inset, padding = (each * em * block.is_set_apart for each in PADDING)
            if block.is_set_apart and not before:
                self.height += padding * bool(self.height)
                self.panels.append(QRectF(0, self.height, width, 0))
                self.height += padding
            self._add(block, inset + INDENT * em * block.depth, width - inset)
            if block.is_set_apart and not after:
                self.panels[-1].setBottom(self.height + padding)
                self.height += 2 * padding

    def paint(self, painter: QPainter, left: float, top: float) -> None:
        theme = self._theme
        for panel in self.panels:
            box = panel.translated(left, top)
            painter.fillRect(box, faded(theme.quiet, 0.1))
            box.setWidth(BAR * self._em)
            painter.fillRect(box, QColor(theme.quiet))
        painter.setPen(QColor(theme.ink))
        for span, x, y, em in self.placed:
            origin = QPointF(left + x, round(top + y))
            if span.outline:
                draw_outline(painter, span.outline, origin, em, theme.ink)
            else:
                painter.setFont(self._font(span))
                painter.drawText(origin, span.text)

    def _add(self, block: Block, left: float, right: float) -> None:
        em, room = self._em, max(right - left, 1.0)
        if not block.spans:
            self.height += EMPTY_LINE * em
            return
        gap = em * (AROUND_DISPLAY if block.is_display else ABOVE_ITEM * bool(block.marker))
        self.height += gap
        for number, line in enumerate(self._lines(block.spans, room)):
            width = sum(map(self._width, line))
            scale = room / width if width > room and any(span.outline for span in line) else 1.0
            size = MATHEMATICS * em * scale
            outlines = [span.outline for span in line if span.outline]
            y = self.height + max([ASCENT * em, *(size * each.ascent for each in outlines)])
            self.height = y + max([DESCENT * em, *(size * each.descent for each in outlines)])
            if block.marker and not number:
                marker = Span(block.marker)
                self.placed.append(
                    Placed(marker, left - MARKER_GAP * em - self._width(marker), y, em)
                )
            x = left + block.is_display * max(room - width, 0) / 2
            for span in line:
                self.placed.append(Placed(span, x, y, size))
                x += self._width(span) * (scale if span.outline else 1)
        self.height += gap * block.is_display

    def _lines(self, spans: Sequence[Span], room: float) -> Iterator[list[Span]]:
        """Wrap spans at their spaces. Words in one style are joined, to be drawn as one text."""
        line: list[Span] = []
        used = 0.0
        for word in self._words(spans, room):
            if line and used + sum(map(self._width, word)) > room:
                yield line
                line, used = [], 0.0
                word[0] = word[0]._replace(text=word[0].text.lstrip())
            for span in word:
                used += self._width(span)
                if line and not span.outline and line[-1][1:] == span[1:]:
                    line[-1] = span._replace(text=line[-1].text + span.text)
                else:
                    line.append(span)
        yield line

    def _words(self, spans: Sequence[Span], room: float) -> Iterator[list[Span]]:
        """Yield what stays on one line, each with the spaces before it."""
        words: list[list[Span]] = [[]]
        for span in spans:
            texts = [span.text] if span.outline else re.findall(r" *[^ ]+| +", span.text)
            for text in texts:
                if not span.outline and text.startswith(" "):
                    words.append([])
                words[-1].append(span._replace(text=text))
        for word in filter(None, words):
            if sum(map(self._width, word)) <= room:
                yield word
                continue
            for span in word:  # it is longer than a line, as in a language with no spaces
                yield from ([span._replace(text=each)] for each in _units(span))

    def _width(self, span: Span) -> float:
        if span.outline:
            return span.outline.width * MATHEMATICS * self._em
        return self._metrics[span.is_bold, span.is_italic].horizontalAdvance(span.text)

    def _font(self, span: Span) -> QFont:
        font = self._theme.font(bold=span.is_bold)
        font.setPixelSize(self._em)
        font.setItalic(span.is_italic)
        return font


def _units(span: Span) -> Sequence[str]:
    return [span.text] if span.outline else span.text
