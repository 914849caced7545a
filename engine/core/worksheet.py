"""A Worksheet is a table of numbers with which a step can be checked by hand."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.core.anatomy import Tone

TABLE_UNITS = "the table’s units"


class Heading(NamedTuple):
    """A Heading names a column of a Worksheet.

    Attributes
    ----------
    title : str
        Its symbol, such as ∂f/∂β₁.
    note : str
        A few words that stand above the title, such as a feature's name.
    tip : str
        A plain explanation.
    latex : str
        What is drawn in place of the title, if anything is.
    tone : Tone, optional
        The colour of its numbers, if they have an arrow's.
    digits : int
        The significant digits that its numbers have, if there is room.
    width : int
        The characters that it needs, not counting a decimal point.
    is_signed : bool
        Whether a positive number has a plus sign.
    begins_group : bool
        Whether a rule parts it from the column before.
    """

    title: str
    note: str = ""
    tip: str = ""
    latex: str = ""
    tone: Tone | None = None
    digits: int = 6
    width: int = 8
    is_signed: bool = False
    begins_group: bool = False


class Line(NamedTuple):
    """A Line is one row of a Worksheet.

    Attributes
    ----------
    label : str
        What stands at its left.
    values : sequence of float or None
        The numbers to show, with rounding noise as 0. None leaves a cell blank.
    exact : sequence of float, optional
        The numbers as they were computed, for copying, if they may differ.
    is_result : bool
        Whether it is what the lines above come to.
    """

    label: str
    values: Sequence[float | None]
    exact: Sequence[float] | None = None
    is_result: bool = False


class Worksheet(NamedTuple):
    """A Worksheet has a label for each line, and a heading for each column of numbers.

    Attributes
    ----------
    corner : str
        The heading of the labels.
    headings : sequence of Heading
    lines : sequence of Line
    summary : sequence of Line
        Sums and the like, which stay in view beneath the lines as those scroll.
    caption : str
        What the numbers are of, and in which units.
    """

    corner: str
    headings: Sequence[Heading]
    lines: Sequence[Line]
    summary: Sequence[Line] = ()
    caption: str = ""
