"""A Worksheet as cells for a spreadsheet, or for a terminal."""

import csv
import io
import math
import re

from engine.common.formatting import as_text_cell, figure
from engine.core.worksheet import Worksheet


def for_pasting(sheet: Worksheet, units: str) -> str:
    """Return a worksheet with tabs between its cells, and each number with all its digits."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    corner = f"{sheet.corner} (numbers in {units})" if units else sheet.corner
    titles = (f"{heading.title} {heading.note}".strip() for heading in sheet.headings)
    writer.writerow(map(as_text_cell, [corner, *titles]))
    for label, values, exact, _ in (*sheet.lines, *sheet.summary):
        cells = ("" if each is None or math.isnan(each) else repr(each) for each in exact or values)
        writer.writerow([re.sub(r"^[=+] |(?<=\d),(?=\d{3})", "", label), *cells])
    return text.getvalue()


def for_printing(sheet: Worksheet) -> list[list[str]]:
    """Return a worksheet's cells, under two rows of headings."""
    cells = [
        ["", *(heading.note for heading in sheet.headings)],
        [sheet.corner, *(heading.title for heading in sheet.headings)],
    ]
    for label, values, *_ in (*sheet.lines, *sheet.summary):
        pairs = zip(values, sheet.headings, strict=True)
        cells.append([label, *("" if n is None else figure(n, each.digits) for n, each in pairs)])
    return cells
