"""Finding what a slide cuts off, so that an export can shrink its type or note the omission."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtWidgets import QAbstractScrollArea, QPlainTextEdit, QTableView, QWidget

from engine.scene.views import VIEWS
from gui.slides.slide import Slide
from gui.views.readouts.coefficients import CoefficientsView
from gui.views.results.coefficients import EstimatesView

TOLERANCE_PX = 2
"""A cell that loses no more than this many pixels counts as whole."""


class Truncation(NamedTuple):
    shown: int
    total: int
    noun: str


def cuts_caption(slide: Slide) -> bool:
    return slide.caption.isVisible() and slide.caption.is_cut


def overflows(slide: Slide) -> bool:
    """Return whether a strip has less height than it needs."""
    strips = (card for name, card in slide.shown.items() if VIEWS[name].is_strip)
    return any(slide.cards.height_of(card, card.height()) > card.height() for card in strips)


def min_visible_fraction(slide: Slide) -> float:
    """Return the smallest visible fraction of any table or listing, except the data's rows."""
    cards = (card for name, card in slide.shown.items() if name != "rows")
    return min((cut.shown / cut.total for card in cards for cut in _truncations(card)), default=1.0)


def trim_tables(slide: Slide) -> None:
    """Shrink each table that is cut off, so that it ends with a whole row and column."""
    for table in slide.findChildren(QTableView):
        view = table.viewport()
        if table.isVisible() and (row := table.rowAt(view.height() + TOLERANCE_PX)) > 0:
            part = view.height() - table.rowViewportPosition(row)
            table.setMaximumHeight(table.height() - max(part, 0))
        if table.isVisible() and (column := table.columnAt(view.width() + TOLERANCE_PX)) > 0:
            part = view.width() - table.columnViewportPosition(column)
            table.setMaximumWidth(table.width() - max(part, 0))


def omission_note(slide: Slide) -> str:
    sentences = []
    for name, card in slide.shown.items():
        if parts := [f"{shown:,} of {total:,} {noun}" for shown, total, noun in _truncations(card)]:
            sentences.append(f"{VIEWS[name].title}: the first {' and '.join(parts)}.")
    return " ".join(sentences)


def _truncations(card: QWidget) -> Iterator[Truncation]:
    flowing = [card] if isinstance(card, EstimatesView) else card.findChildren(CoefficientsView)
    for readout in flowing:
        if (cut := Truncation(*readout.terms_in_view(), "terms")).shown < cut.total:
            yield cut
    for area in card.findChildren(QAbstractScrollArea):
        if area.isVisible():
            cuts = (cut for cut in _extents(area) if not (flowing and cut.noun == "rows"))
            yield from (cut for cut in cuts if cut.shown < cut.total)


def _extents(area: QAbstractScrollArea) -> Iterator[Truncation]:
    if isinstance(area, QTableView):
        view = area.viewport().visibleRegion().boundingRect()  # the slide's edge may cut it too
        for header, room, noun in (
            (area.verticalHeader(), view.height(), "rows"),
            (area.horizontalHeader(), view.width(), "columns"),
        ):
            hidden, beyond = header.hiddenSectionCount(), header.logicalIndexAt(room + TOLERANCE_PX)
            if beyond >= 0:
                yield Truncation(max(beyond - hidden, 0), header.count() - hidden, noun)
    elif isinstance(area, QPlainTextEdit):
        lines = area.blockCount()
        yield Truncation(lines - area.verticalScrollBar().maximum(), lines, "lines")
        width, letter = area.viewport().width(), area.fontMetrics().averageCharWidth()
        whole = width + area.horizontalScrollBar().maximum()
        yield Truncation(width // letter, whole // letter, "characters across")
