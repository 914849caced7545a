"""Where a table is, and how the user wants it read."""

from typing import Literal, get_args

from msgspec.structs import replace

from engine.common.errors import Interpretation
from engine.common.values import Value

ReadingRule = Literal[
    "code-page",
    "group-names",
    "row-names",
    "merged-cells",
    "statistics",
    "notes",
    "percent",
    "lists",
    "codes",
    "roles",
]
READING_RULES: tuple[ReadingRule, ...] = get_args(ReadingRule)
EVERY_ROW = "*"
"""Among the values to keep, this keeps rows that only their numbers mark as sums or means."""


class Source(Value, frozen=True):
    """Where a table is, and what is overruled in reading it."""

    name: str
    """A path, or the name of a built-in dataset."""
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None
    """The line that holds the column names, from 1, or 0 if there is none."""
    encoding: str | None = None
    sheet: str | None = None
    numeric: tuple[str, ...] = ()
    """Columns to read as numbers, with every other cell in them missing."""
    missing: tuple[str, ...] = ()
    """More codes for a missing value. The word none keeps suspected codes, and NA, as values."""
    keep: tuple[str, ...] = ()
    """Cells that mean what they say, though they look like such codes or like statistics."""
    skip_rows: tuple[int, ...] = ()
    """Rows below the header that are no observations, by their numbers in the file."""
    fill_down: tuple[str, ...] = ()
    """Columns in which a blank cell has the value above it."""
    row_names: bool = False
    """Whether each row begins with a name that the header leaves out."""
    rules_off: tuple[ReadingRule, ...] = ()

    def follows(self, rule: ReadingRule) -> bool:
        return rule not in self.rules_off

    def interpreted(self, interpretation: Interpretation) -> "Source":
        """Return this Source with an answer about its table. Lists grow by the answer's entries."""
        changes = {
            name: (*dict.fromkeys(getattr(self, name) + each),) if isinstance(each, tuple) else each
            for name, each in interpretation.source.items()
        }
        return replace(self, **changes)
