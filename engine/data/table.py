"""A table in memory, whatever file it came from."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Mask
from engine.errors import unknown


def folded(label: str) -> str:
    """What is left of a label when its case, spacing and Unicode form are ignored."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column of numbers. Missing values are NaN, and no value is infinite."""

    name: str
    values: Floats
    spellings: Sequence[str] = ()
    """Some of the cells as the file has them, in case the numbers are used as labels."""

    @cached_property
    def missing(self) -> Mask:
        return np.isnan(self.values)


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of text, as an index into `levels` for each row, or -1 where it is missing.

    Levels keep the file's spelling. They sort as numbers if all are numbers, else by code point.
    """

    name: str
    codes: NDArray[np.int32]
    levels: tuple[str, ...]
    doubt: str | None = None
    """Set where the column is mostly numbers: a sentence that names the cell which isn't one."""

    @cached_property
    def missing(self) -> Mask:
        return self.codes < 0


Column = Numbers | Labels


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length with distinct names, and a sentence for all that was set aside."""

    name: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()

    @property
    def row_count(self) -> int:
        first = self.columns[0]
        return len(first.values if isinstance(first, Numbers) else first.codes)

    def column(self, name: str) -> Column:
        """The column of that name, regardless of letter case and outer spaces."""
        exact = [column for column in self.columns if column.name == name]
        alike = exact or [column for column in self.columns if folded(column.name) == folded(name)]
        if not alike:
            raise unknown("column", name, (column.name for column in self.columns))
        return alike[0]
