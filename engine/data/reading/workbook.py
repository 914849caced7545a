"""A workbook's sheet as tab-separated text, with each cell in the row that the sheet has it in."""

import codecs
import csv
import io
from functools import partial
from itertools import islice
from pathlib import Path

from msgspec.structs import replace
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from engine.data.reading.cells import Mark, cleaned, evident_mark
from engine.data.table import folded
from engine.errors import InputError, unknown
from engine.progress import Progress
from engine.scene import Source


def sheet_as_text(
    path: Path, source: Source, progress: Progress
) -> tuple[bytes, Source, tuple[str, ...]]:
    """The text, the Source that describes it, and the names of all the sheets."""
    progress(f"Opening {path.name}", None)
    sheet, names = _load(path, source.sheet)
    # Numbers that were typed as text may have decimal commas. True numbers can be written to suit.
    typed = (cell for row in islice(sheet.iter_rows(), 200) for cell in row)
    mark = source.decimal or evident_mark(cleaned(c) for c in typed if isinstance(c, str)) or "."
    content = io.BytesIO()
    writer = csv.writer(codecs.getwriter("utf-8")(content), delimiter="\t")
    for index, row in enumerate(sheet.iter_rows()):
        if index % 1000 == 0:
            progress(f"Opening {path.name}", index / (sheet.total_height + 1))
        writer.writerow([_spelling(cell, mark) for cell in row])
    resolved = replace(source, separator="\t", decimal=mark, encoding="utf-8", sheet=sheet.name)
    return content.getvalue(), resolved, names


def _load(path: Path, wanted: str | None) -> tuple[CalamineSheet, tuple[str, ...]]:
    """The sheet of that name, or else the first that is more than a cover."""
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            parts = workbook.sheets_metadata
            names = tuple(part.name for part in parts if part.typ == SheetTypeEnum.WorkSheet)
            choices = [name for name in names if wanted is None or folded(name) == folded(wanted)]
            if not choices:
                raise unknown("sheet", wanted or "", names)
            load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
            for sheet in map(load, choices):
                if min(sheet.height, sheet.width) > 1:
                    return sheet, names
            return load(choices[0]), names
    except CalamineError as error:
        raise InputError(
            f"{path.name} can't be opened as a workbook ({error}). Save it again without a "
            "password, or as CSV."
        ) from None


def _spelling(cell: object, mark: Mark) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
