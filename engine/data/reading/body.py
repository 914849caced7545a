"""The rows below the header, parsed by Arrow a block at a time, without the GIL.

Columns that begin with plain numbers go straight to floats. Every other column is kept as its
distinct spellings, so Python looks at each spelling once, and not at each row.
"""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from engine.arrays import Floats
from engine.data.reading.cells import MISSING, Mark, cleaned, is_plain, number
from engine.data.reading.columns import Spelt
from engine.data.reading.document import Block
from engine.data.reading.footer import cut_footer
from engine.data.reading.layout import Layout
from engine.data.reading.rows import evened, split, squeezed
from engine.errors import InputError

MOST_ROWS = 10_000_000
_THREADS = min(os.cpu_count() or 1, 4)
_NULLS = [padding + cell for cell in MISSING for padding in ("", " ")]
_TEXT = pa.dictionary(pa.int32(), pa.string())

Blocks = Callable[[], Iterator[Block]]
Report = Callable[[float], None]
_Piece = Floats | Spelt | None
"""One column of one block, or None if numbers were expected and something else was found."""
_Parsed = tuple[int, dict[int, _Piece]]
"""A block's number of rows, and its columns."""


class _Pile:
    """A column that is filled in place, since joining pieces at the end would double the memory."""

    def __init__(self) -> None:
        self.values: NDArray[Any] = np.empty(0)
        self.codes: dict[str, int] = {}

    def put(self, piece: Floats | Spelt, start: int, expected: int) -> None:
        values: NDArray[Any]
        if isinstance(piece, Spelt):
            codes = [self.codes.setdefault(each, len(self.codes)) for each in piece.spellings]
            values = np.array(codes, np.int32)[piece.codes]
        else:
            values = piece
        if start + len(values) > len(self.values):
            # Room that is never written to costs no memory.
            filled, self.values = self.values[:start], np.empty(expected * 5 // 4, values.dtype)
            self.values[:start] = filled
        self.values[start : start + len(values)] = values

    def column(self, length: int) -> Floats | Spelt:
        values = self.values[:length]
        return Spelt(values, list(self.codes)) if self.codes else values


class _Request(NamedTuple):
    """Which columns to parse, and whether each holds plain numbers."""

    layout: Layout
    plain: dict[int, bool]

    @property
    def mark(self) -> Mark:
        return self.layout.decimal or "."


def read_body(
    blocks: Blocks, layout: Layout, report: Report
) -> tuple[list[Floats | Spelt], list[str]]:
    """Every column, with an entry for every row, and notes on the footer."""
    plain = {
        index: _are_plain((row[index] for row in layout.sample), layout)
        for index in range(len(layout.names))
    }
    try:
        columns, notes = _read(blocks, _Request(layout, plain), report)
        if again := {index: False for index in plain if index not in columns}:
            columns |= _read(blocks, _Request(layout, again), report)[0]
    finally:
        pa.default_memory_pool().release_unused()
    return [columns[index] for index in plain], notes


def _are_plain(cells: Iterable[str], layout: Layout) -> bool:
    return all(is_plain(c, layout.decimal or ".") and not layout.is_ambiguous(c) for c in cells)


def _read(
    blocks: Blocks, request: _Request, report: Report
) -> tuple[dict[int, Floats | Spelt], list[str]]:
    """The requested columns, but for those that weren't plain numbers after all."""
    layout = request.layout
    piles = {index: _Pile() for index in request.plain}
    notes: list[str] = []
    row_count = 0
    for text, share, quick in _parsed_ahead(_bodies(blocks, layout, notes), request):
        report(share)
        first_row = layout.skipped + row_count + 1
        length, pieces = quick or _parse_with_care(text, request, first_row, partial(report, share))
        start, row_count = row_count, row_count + length
        if row_count > MOST_ROWS:
            raise InputError(f"The table is too long: the limit is {MOST_ROWS:,} rows.")
        for index, piece in pieces.items():
            if piece is None:
                piles.pop(index, None)
                request.plain[index] = False  # Or it would slow down every later block.
            elif index in piles:
                piles[index].put(piece, start, expected=min(int(row_count / share), MOST_ROWS))
    return {index: pile.column(row_count) for index, pile in piles.items()}, notes


def _bodies(blocks: Blocks, layout: Layout, notes: list[str]) -> Iterator[Block]:
    """The blocks without the rows above and below the observations."""
    for index, (text, share) in enumerate(blocks()):
        if index == 0:
            above = islice(split(text, layout.separator), layout.skipped)
            text = text[max((end for _, end in above), default=0) :]
        if share == 1:
            text, footer = cut_footer(text, layout)
            notes += footer
        if text:
            yield text, share


def _parsed_ahead(
    blocks: Iterator[Block], request: _Request
) -> Iterator[tuple[str, float, _Parsed | None]]:
    """Blocks in order, parsed on other threads while this one decodes the next."""
    with ThreadPoolExecutor(_THREADS) as pool:
        jobs = ((text, share, pool.submit(_parse_quickly, text, request)) for text, share in blocks)
        waiting = deque(islice(jobs, _THREADS + 1))
        while waiting:
            waiting.extend(islice(jobs, 1))
            text, share, job = waiting.popleft()
            yield text, share, job.result()


def _parse_quickly(text: str, request: _Request) -> _Parsed | None:
    """A block in which nothing is unusual, or None."""
    separator = request.layout.separator
    text = squeezed(text) if separator == " " else text
    has_quotes = '"' in text
    if has_quotes and f'{separator} "' in text:
        return None  # Arrow would keep quotes that follow a space.
    try:
        length, pieces = _parse(text, request)
    except pa.ArrowInvalid:
        return None
    # Fewer rows than lines may mean that an unclosed quote has swallowed some.
    if has_quotes and (length < text.count("\n", 0, -1) + 1 or text.count('"') % 2):
        return None
    return length, pieces


def _parse_with_care(
    text: str, request: _Request, first_row: int, tick: Callable[[], None]
) -> _Parsed:
    text = evened(text, request.layout.separator, request.layout.width, first_row, tick)
    length, pieces = _parse(text, request._replace(plain=dict.fromkeys(request.plain, False)))
    for index, piece in pieces.items():
        if request.plain[index] and isinstance(piece, Spelt):
            pieces[index] = _plain_numbers(piece, request)
    return length, pieces


def _plain_numbers(piece: Spelt, request: _Request) -> Floats | None:
    cells = list(map(cleaned, piece.spellings))
    if not _are_plain(cells, request.layout):
        return None
    return np.array([number(cell, request.mark) for cell in cells])[piece.codes]


def _parse(text: str, request: _Request) -> _Parsed:
    content = text.encode()
    # Where even a point could be ambiguous, Arrow is trusted with whole numbers alone.
    mark = "\x01" if request.layout.is_ambiguous("1.234") else request.mark
    types = {str(i): pa.float64() if plain else _TEXT for i, plain in request.plain.items()}
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(
            column_names=list(map(str, range(len(request.layout.names)))),
            use_threads=False,
            block_size=len(content) + 1,
        ),
        # Blank rows are kept for now, so that a row's place gives its number in the file.
        csv.ParseOptions(
            delimiter=request.layout.separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            null_values=_NULLS,
            decimal_point=mark,
        ),
    )
    arrays = (column.chunk(0) for column in table.columns)
    return table.num_rows, dict(zip(request.plain, map(_piece, arrays), strict=True))


def _piece(array: Any) -> _Piece:
    if array.type == _TEXT:
        return Spelt(_view(array.indices, np.int32), array.dictionary.to_pylist())
    values = _view(array, np.float64)
    if array.null_count:
        bits = np.frombuffer(array.buffers()[0], np.uint8)
        values = np.where(
            np.unpackbits(bits, count=len(array), bitorder="little"), values, math.nan
        )
    return None if np.isinf(values).any() else values


def _view(array: Any, dtype: type) -> NDArray[Any]:
    """An Arrow array's values. Arrow's own conversion would import pandas."""
    return np.frombuffer(array.buffers()[1], dtype, len(array))
