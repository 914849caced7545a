"""Reads a table from a text file or a workbook, and says what was guessed or set aside.

A file becomes text (`document`), the text becomes rows (`rows`), the rows at its top and bottom
show where the table is (`layout`, `footer`), Arrow parses what lies between (`body`), rows that sum
up others are dropped (`summaries`), and the cells of each column decide what it holds (`cells`,
`columns`). The libraries are imported on first use.
"""

from engine.data.reading.reader import Kind, Preview, preview, read_table
from engine.data.reading.rows import SEPARATORS

__all__ = ["SEPARATORS", "Kind", "Preview", "preview", "read_table"]
