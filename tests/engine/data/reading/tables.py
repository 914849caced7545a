"""Writing small files, and looking at tables as plain values."""

import math
import zipfile
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from engine.data.reading import read_table
from engine.data.table import Numbers, Table
from engine.scene import Source


def read(folder: Path, content: str | bytes, **overrides: Any) -> Table:
    return read_table(write(folder, content), Source("table", **overrides))


def write(folder: Path, content: str | bytes) -> Path:
    path = folder / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def contents(table: Table) -> dict[str, list[float | str | None]]:
    """Each column's values, with None where one is missing."""
    return {
        column.name: [None if math.isnan(value) else value for value in column.values.tolist()]
        if isinstance(column, Numbers)
        else [None if code < 0 else column.levels[code] for code in column.codes]
        for column in table.columns
    }


def write_ods(path: Path, sheets: dict[str, list[list[float | str]]]) -> Path:
    def cell(value: float | str) -> str:
        if value == "":
            return "<table:table-cell/>"
        if isinstance(value, str):
            text = f"<text:p>{escape(value)}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value!r}"/>'

    body = "".join(
        f'<table:table table:name="{name}">'
        + "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for name, rows in sheets.items()
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{body}</office:spreadsheet>")
    return path
