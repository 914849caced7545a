"""A Sheet holds a table's cells as text, while they are being typed or edited."""

import csv
import io
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from engine.common.errors import InputError
from engine.common.files import atomic_write
from engine.common.formatting import as_text_cell
from engine.common.values import Value
from engine.tables.columns import as_labels
from engine.tables.reading.cells import is_number
from engine.tables.source import Source
from engine.tables.table import Table

MAX_CELLS = 100_000
MAX_COLUMNS = 200
Rows = Sequence[Sequence[str]]


class Sheet(Value, frozen=True):
    """A Sheet is a rectangle of cells whose first row names the columns. Edits return a new one.

    Examples
    --------
    >>> Sheet().with_block(1, 0, [["1", "5"]]).names
    ('x', 'y')
    """

    rows: tuple[tuple[str, ...], ...] = (("", ""),)

    @staticmethod
    def of(rows: Rows) -> "Sheet":
        """Return these rows as a rectangle, without blank rows and columns at its ends."""
        height = max((i + 1 for i, row in enumerate(rows) if any(row)), default=1)
        width = max([2, *(j + 1 for row in rows for j, cell in enumerate(row) if cell)])
        require_editable(height - 1, width)
        return Sheet(tuple((*row, *[""] * width)[:width] for row in [*rows, ()][:height]))

    @staticmethod
    def from_table(table: Table) -> "Sheet":
        """Return a table as it was read, without the titles and totals that were set aside."""
        require_editable(table.row_count, len(table.columns))
        columns = (
            (labels.name, *(labels.levels[code] if code >= 0 else "" for code in labels.codes))
            for labels in map(as_labels, table.columns)
        )
        return Sheet.of([*zip(*columns, strict=True)])

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def names(self) -> tuple[str, ...]:
        """Return the columns' names. Blank ones are x or x1, x2 and so on, and y for the last."""
        usual = ["x"] if self.width == 2 else [f"x{j}" for j in range(1, self.width)]
        return tuple(name or other for name, other in zip(self.rows[0], [*usual, "y"], strict=True))

    def cell(self, row: int, column: int) -> str:
        return self.rows[row][column] if row < len(self.rows) and column < self.width else ""

    def with_cells(self, cells: Mapping[tuple[int, int], str]) -> "Sheet":
        """Return the sheet with these cells changed, by row and column. It grows to hold them."""
        rows = [[*row] for row in self.rows]
        for (i, j), text in cells.items():
            rows += ([] for _ in range(len(rows), i + 1))
            rows[i] += [""] * (j + 1 - len(rows[i]))
            rows[i][j] = " ".join(text.split())
        return Sheet.of(rows)

    def with_block(self, top: int, left: int, block: Rows) -> "Sheet":
        return self.with_cells(
            {(i, j): text for i, row in enumerate(block, top) for j, text in enumerate(row, left)}
        )

    def row_for(self, row: int, cells: Sequence[str]) -> int:
        """Return the row that these cells go in. Numbers at the top of a blank sheet are data."""
        is_data = any(cells) and all(map(is_number, filter(None, cells)))
        return 1 if row == 0 and self == Sheet() and is_data else row

    def with_row(self, before: int) -> "Sheet":
        return Sheet.of([*self.rows[: max(before, 1)], (), *self.rows[max(before, 1) :]])

    def with_column(self, before: int) -> "Sheet":
        return Sheet.of([(*row[:before], "", *row[before:]) for row in self.rows])

    def without_rows(self, places: Collection[int]) -> "Sheet":
        return Sheet.of([row for i, row in enumerate(self.rows) if i == 0 or i not in places])

    def without_columns(self, places: Collection[int]) -> "Sheet":
        return Sheet.of([[c for j, c in enumerate(row) if j not in places] for row in self.rows])

    @property
    def text(self) -> str:
        """Return the cells exactly as they were typed, with tabs between them."""
        return tab_separated([self.names, *self.rows[1:]])

    def save_as_csv(self, path: Path) -> None:
        """Write the cells for a spreadsheet, which must not take any text for a formula."""
        with atomic_write(path) as file:
            file.write("\ufeff")  # or Excel would not know that it is UTF-8
            csv.writer(file).writerows(
                [cell if is_number(cell) else as_text_cell(cell) for cell in row]
                for row in (self.names, *self.rows[1:])
            )


class TableEdit(Value, frozen=True):
    """A TableEdit is a sheet that isn't saved, as it is kept against a crash."""

    name: str
    sheet: Sheet
    source: Source
    """This is its last version that could be fitted, and how that was read."""


def require_editable(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        raise InputError(
            f"A table can be edited here up to {MAX_CELLS:,} cells and {MAX_COLUMNS} columns. "
            "Edit a larger one in a spreadsheet, and open that file."
        )


def tab_separated(rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
