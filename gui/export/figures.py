"""An ExportPage as PNG, SVG or PDF. Each is made in memory, as Qt is silent about a full disk."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImageWriter, QPageSize, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator

from engine import __version__
from engine.export.request import Size
from gui.export.fonts import font_faces
from gui.export.page import ExportPage

PIXELS_AN_INCH = 96
FONT_FAMILIES = "Inter, Helvetica, Arial, 'Liberation Sans', sans-serif"
"""A reader that ignores the font in an SVG falls back on others that are no wider."""
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_png(page: ExportPage, path: Path) -> None:
    buffer, image = QBuffer(), page.image()
    image.setText("Description", _description(page))
    if not QImageWriter(buffer, b"png").write(image):
        raise MemoryError
    path.write_bytes(buffer.data().data())


def write_svg(page: ExportPage, path: Path) -> None:
    """Write an SVG by way of a QPicture, since Qt misplaces the clips of nested widgets."""
    recording = QPicture()
    with QPainter(recording) as painter:
        page.draw(painter)
    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setResolution(recording.logicalDpiX())
    generator.setSize(QSize(*page.extent))
    generator.setViewBox(QRect(0, 0, *page.extent))
    generator.setTitle(page.title)
    generator.setDescription(_description(page))
    with QPainter(generator) as painter:
        recording.play(painter)
    text = bytes(buffer.data().data()).decode(errors="replace")
    pixels = '<svg width="{}" height="{}"'.format(*page.extent)  # Qt's are rounded millimetres
    text = re.sub(r'<svg width=".*?" height=".*?"', pixels, text, count=1)
    text = re.sub(r"<g [^<>]*>\s*</g>\s*", "", text)  # one for each change of the painter's state
    text = text.replace('font-family="Inter"', f'font-family="{FONT_FAMILIES}"')
    text = NOT_XML.sub("\ufffd", text)
    text = text.replace("<defs>", f'<defs>\n<style type="text/css">\n{font_faces(text)}</style>', 1)
    path.write_text(text, encoding="utf-8")


def _description(page: ExportPage) -> str:
    """Return what a file says of itself, which is all that a bare one says of its step and data."""
    return ". ".join(filter(None, [page.footer.step, page.footer.credit]))


def write_pdf(page: ExportPage, path: Path) -> None:
    with pages(path, page.extent, page.title) as add_page:
        add_page(page)


@contextmanager
def pages(path: Path, size: Size, title: str) -> Iterator[Callable[[ExportPage], None]]:
    """Yield a function that adds a page to a PDF, and write the file at the end."""
    buffer, painter = QBuffer(), QPainter()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(PIXELS_AN_INCH)
    points, exactly = QSizeF(*size) * 72 / PIXELS_AN_INCH, QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", exactly))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title)
    writer.setCreator(f"Talweg {__version__}")

    def add_page(page: ExportPage) -> None:
        if painter.isActive():
            writer.newPage()
        else:
            painter.begin(writer)
        page.draw(painter)

    try:
        yield add_page
    finally:
        if painter.isActive():
            painter.end()
    path.write_bytes(buffer.data().data())
