"""What a column is good for: as classes, as a feature, or as neither."""

import re

import numpy as np

from engine.arrays import Floats, Integers
from engine.data.table import Column, Labels, Numbers, folded
from engine.errors import InputError, unknown

MOST_LEVELS = 50
"""A text column with more distinct values than this is no feature unless it is asked for."""

IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(row|obs|index|case|no|nr|unnamed)[\W_]*(names?|\d*)$"
    r"|^(row|sample|case|record|serial|patient|subject)[\W_]*(number|no|nr|id)\W*$)|[a-z]I[dD]$"
)


def spelled(number: float) -> str:
    """A number as a label: 2, not 2.0."""
    return repr(number + 0.0).removesuffix(".0")


def as_labels(column: Column) -> Labels:
    """The column with each distinct value as a level."""
    if isinstance(column, Labels):
        return column
    values = np.unique(column.values[~column.missing])
    codes = np.where(column.missing, -1, np.searchsorted(values, column.values))
    return Labels(column.name, codes.astype(np.int32), tuple(map(spelled, values.tolist())))


def level_named(labels: Labels, name: str) -> int:
    """The code of a level, whatever its case or spacing, and whether written 1 or 1.0."""
    wanted = _meaning(name)
    for code, level in enumerate(labels.levels):
        if _meaning(level) == wanted:
            return code
    raise unknown(f"{labels.name} value", name, labels.levels)


def _meaning(label: str) -> str:
    try:
        return spelled(float(label))
    except ValueError:
        return folded(label)


def on_rows(column: Column, rows: Integers) -> Column:
    if isinstance(column, Numbers):
        return Numbers(column.name, column.values[rows])
    return Labels(column.name, column.codes[rows], column.levels, column.doubt)


def present(labels: Labels) -> Integers:
    """The codes of the levels that occur."""
    return np.flatnonzero(np.bincount(labels.codes + 1, minlength=1)[1:])


def distinct(column: Column, most: int) -> int:
    """How many different values a column has, or any larger number if that is over `most`."""
    if isinstance(column, Labels):
        return len(present(column))
    # The first rows of a long continuous column settle the question without sorting it all.
    for values in (column.values[:1000], column.values):
        if (count := len(np.unique(values[~np.isnan(values)]))) > most:
            break
    return count


def whole(values: Floats) -> bool:
    return all(np.all(np.isnan(part) | (part == np.rint(part))) for part in (values[:1000], values))


def numbers_of(column: Column, purpose: str) -> Floats:
    """The values of a column that has to hold numbers."""
    if isinstance(column, Labels):
        raise InputError(column.doubt or f"{column.name} holds text, but {purpose} needs numbers.")
    return column.values


def unusable(column: Column, first: bool) -> str | None:
    """Why a column is no feature by default, if it isn't. `first` is for the leftmost column."""
    count = int(np.count_nonzero(~column.missing))
    if count == 0:
        return "it is empty"
    if distinct(column, 1) == 1:
        return "it is constant"
    if 2 * count < len(column.missing):
        return "most of it is missing"
    if IDENTIFIER_NAME.search(column.name) and distinct(column, 10) > min(10, count - 1):
        return "it is an identifier"
    if isinstance(column, Numbers):
        return "it is an identifier" if _numbers_rows(column, first) else None
    levels = len(present(column))
    if column.doubt is None and (levels > MOST_LEVELS or (levels > 5 and 2 * levels > count)):
        return f"it is an identifier or free text, with {levels:,} different values"
    return None


def _numbers_rows(column: Numbers, first: bool) -> bool:
    """Whether a column counts the rows from 0 or 1, or leads a nameless table with long codes."""
    values = column.values
    if len(values) > 12 and values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1:
        return bool(np.all(np.diff(values) == 1))
    coded = first and column.name == "column_1" and whole(values) and np.nanmin(values) >= 1000
    return bool(
        coded
        and np.nanmedian(values) >= 1e5
        and distinct(column, 999) > min(999, 0.9 * len(values))
    )
