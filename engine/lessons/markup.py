"""This module reads a caption's markup: mathematics, emphasis, lists and statements set apart.

It is a small part of Markdown. Everything else, such as HTML, a link or an image, stays text.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from engine.viewmodels.typesetting import GlyphOutline

# As in Pandoc, so that "$5 or $6" is text.
MATHEMATICS = re.compile(r"(?<!\\)\$(?=\S)((?:[^$\\]|\\.)+?)(?<=\S)\$(?!\d)")
DISPLAYED = re.compile(r"\$\$\s*([^$]+?)\s*\$\$")
FORMULA = re.compile(rf"(?<!\\)\$\$((?:[^$\\]|\\[\s\S])+)\$\$|{MATHEMATICS.pattern}")
PLACEHOLDER = re.compile(r"\{([a-z_0-9]+)(?: ([^{}@]+?))?(?: ?@([1-8]))?\}")
LINE = re.compile(r"(?P<bar>> ?)?(?:(?P<indent> *)(?P<marker>[-*]|\d{1,2}[.)]) +(?=\S))?")
# A mark inside a word means nothing, so that x*, 2*3*4 and step_size stay as they are.
EMPHASIS = re.compile(
    r"(?<![\w*)\]\0])(\*{1,3}|_{1,3})(?![\s*_])(.{1,600}?)(?<!\s)\1(?![\w*])"
    r"|(?<![\w*])(\*\*|__)(?=[*_][^\s*_])(.{1,600}?)(?<!\s)\3(?![\w*])"
)
ATOM, DISPLAY = "\0", "\1"
"""These stand for what markup doesn't look into, while the rest is read."""


class Span(NamedTuple):
    """A Span is a formula, or some words in one style."""

    text: str
    is_formula: bool = False
    is_bold: bool = False
    is_italic: bool = False
    outline: GlyphOutline | None = None
    """A formula has this once it is typeset."""


class Block(NamedTuple):
    """A Block is a line of a caption, which may be wrapped, or a formula on a line of its own."""

    spans: tuple[Span, ...]
    is_display: bool = False
    marker: str = ""
    """An item of a list has a bullet or a number."""
    depth: int = 0
    """It lies within this many lists."""
    is_set_apart: bool = False
    """It belongs to a statement, such as a theorem, whose lines begin with >."""


def plain_spans(text: str) -> list[Span]:
    """Split text whose only markup is mathematics, such as a title, into words and formulas."""
    pieces = MATHEMATICS.split(DISPLAYED.sub(r"$\1$", text))
    return [
        Span(piece, is_formula=True) if place % 2 else Span(piece.replace(r"\$", "$"))
        for place, piece in enumerate(pieces)
    ]


def blocks_of(part: str) -> list[Block]:
    """Return the blocks of one part of a caption. An empty line is a block with no spans."""
    text, atoms = _without_atoms(part)
    blocks: list[Block] = []
    for line in text.split("\n"):
        start = LINE.match(line)
        assert start
        marker, rest = start["marker"] or "", line[start.end() :]
        depth = 1 + (len(start["indent"]) > 1) if marker else 0
        if not marker and rest.startswith("  ") and blocks and blocks[-1].depth:
            depth, rest = blocks[-1].depth, rest.lstrip()
        block = Block((), False, "•" if marker in ("-", "*") else marker, depth, bool(start["bar"]))
        pieces = re.split(f" *({DISPLAY}) *", rest)
        for piece in [*filter(None, pieces)] or [""]:
            if piece == DISPLAY:
                latex = next(atoms).text
                latex = re.sub(r"(?m)^> ?", "", latex) if block.is_set_apart else latex
                formula = Span(" ".join(latex.split()), is_formula=True)
                blocks.append(block._replace(spans=(formula,), is_display=True))
            else:
                blocks.append(block._replace(spans=tuple(_styled(piece, atoms, Span("")))))
            block = block._replace(marker="")
    return blocks


def _without_atoms(part: str) -> tuple[str, Iterator[Span]]:
    """Replace each formula, placeholder and escaped sign by one character, and return them."""
    atoms: list[Span] = []

    def literal(match: re.Match[str]) -> str:
        atoms.append(Span(match["escaped"] or match[0].replace(r"\$", "$")))
        return ATOM

    literals = rf"{PLACEHOLDER.pattern}|\\(?P<escaped>[\\$*_>.){{-])|[{ATOM}{DISPLAY}]"
    pieces, text = [*FORMULA.split(part), None, None], ""
    for words, displayed, inline in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        text += re.sub(literals, literal, words or "")
        if displayed or inline:
            atoms.append(Span(displayed or inline or "", is_formula=True))
            text += DISPLAY if displayed else ATOM
    return text, iter(atoms)


def _styled(text: str, atoms: Iterator[Span], style: Span) -> Iterator[Span]:
    while text:
        match = EMPHASIS.search(text)
        for piece in filter(None, re.split(f"({ATOM})", text[: match.start() if match else None])):
            atom = next(atoms) if piece == ATOM else Span(piece)
            yield style._replace(text=atom.text, is_formula=atom.is_formula)
        if not match:
            return
        count = len(match[1] or match[3])
        inner = style._replace(
            is_bold=style.is_bold or count > 1, is_italic=style.is_italic or count != 2
        )
        yield from _styled(match[2] or match[4], atoms, inner)
        text = text[match.end() :]


def escaped(part: str, literal: Collection[str] = ()) -> str:
    """Return markup that looks as this text does when only its mathematics is read.

    The placeholders that are named in `literal` stay as they were typed, too.
    """
    words = " ".join(span.text for span in plain_spans(part) if not span.is_formula)
    if _looks_plain(part) and not any(each[1] in literal for each in PLACEHOLDER.finditer(words)):
        return part

    def escape(match: re.Match[str]) -> str:
        if match[1] in literal:
            return "\\{" + re.sub(signs, escape, match[0][1:])
        return match[0] if len(match[0]) > 1 else f"\\{match[0]}"

    signs = rf"{PLACEHOLDER.pattern}|\\\$|\\(?=[\\*_>.){{-])|[$*]|(?<![^\W_])_|_(?![^\W_])"
    pieces = MATHEMATICS.split(DISPLAYED.sub(r"$\1$", part))
    text = "".join(
        f"${piece}$" if place % 2 else re.sub(signs, escape, piece)
        for place, piece in enumerate(pieces)
    )
    opening = r"^(?P<before> *(?=- )| *\d{1,2}(?=[.)] )|(?=>))"
    return re.sub(
        rf"{FORMULA.pattern}|{PLACEHOLDER.pattern}|{opening}",
        lambda match: match[0] + "\\" * (match["before"] is not None),
        text,
        flags=re.MULTILINE,
    )


def unescaped(part: str) -> str:
    """Return text without the backslashes that keep its signs from being markup."""
    return re.sub(
        rf"{FORMULA.pattern}|{PLACEHOLDER.pattern}|\\(?P<sign>[\\*_>.){{-])",
        lambda match: match["sign"] or match[0],
        part,
    )


def _looks_plain(part: str) -> bool:
    """Return whether the text looks the same whether or not its markup is read."""
    blocks = blocks_of(part)
    if any(block._replace(spans=()) != Block(()) for block in blocks):
        return False
    spans = [span for block in blocks for span in (Span("\n"), *block.spans)][1:]
    return _letters(spans) == _letters(plain_spans(part))


def _letters(spans: list[Span]) -> list[Span]:
    return [
        span._replace(text=each)
        for span in spans
        for each in ([span.text] if span.is_formula else span.text)
    ]
