"""The font in a drawing: glyphs that can be copied and searched, and a copy for an SVG to carry.

Inter sets tabular figures, and signs beside capitals, with glyphs that stand for no character. In
a PDF, they would copy as nonsense, and a minus sign as nothing.
"""

from base64 import b64encode
from collections import defaultdict
from io import BytesIO
from xml.etree import ElementTree

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from engine.tables.datasets import RESOURCES
from gui.toolkit.theme import Theme

FONT_FILES = {400: "Inter-Regular.otf", 600: "Inter-SemiBold.otf"}


class PlainTheme(Theme):
    def font(self, ems: float = 1.0, bold: bool = False) -> QFont:
        return _plain(super().font(ems, bold))

    def figures(self, ems: float = 1.0, bold: bool = False) -> QFont:
        return self.font(ems, bold)


def use_plain_glyphs(window: QWidget) -> None:
    for widget in window.findChildren(QWidget):
        widget.setFont(_plain(widget.font()))


def _plain(font: QFont) -> QFont:
    for feature in ("tnum", "calt"):
        font.setFeature(QFont.Tag(feature), 0)
    return font


def font_faces(svg: str) -> str:
    """Return a style sheet that holds those of Inter's glyphs that an SVG's text uses."""
    characters: dict[int, str] = defaultdict(str)
    for text in ElementTree.fromstring(svg).iterfind(".//{*}text"):
        is_bold = int(text.get("font-weight", 400)) > 500
        characters[600 if is_bold else 400] += text.text or ""
    return "".join(
        f"@font-face {{ font-family: Inter; font-weight: {weight}; "
        f"src: url(data:font/woff;base64,{_subset(FONT_FILES[weight], used)}); }}\n"
        for weight, used in sorted(characters.items())
    )


def _subset(file_name: str, characters: str) -> str:
    from fontTools import subset

    options = subset.Options(flavor="woff", layout_features=["kern", "mark"], name_IDs=["*"])
    subsetter, buffer = subset.Subsetter(options), BytesIO()
    subsetter.populate(text=characters)
    with subset.load_font(RESOURCES / "fonts" / file_name, options) as font:
        subsetter.subset(font)
        subset.save_font(font, buffer, options)
    return b64encode(buffer.getvalue()).decode()
