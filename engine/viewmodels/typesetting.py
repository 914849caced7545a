"""This module typesets LaTeX as outlines that any painter can fill."""

import hashlib
import re
import threading
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from engine.common.errors import InputError
from engine.common.files import atomic_write
from engine.jit.cache import cache_folder

SIZE = 100
MOST_CHARACTERS = 1_000
MAX_WORK = 5_000
"""A formula may have this many elements to lay out, which takes under a second."""
LAID_OUT_ONCE = {"math", "mstyle", "mfrac", "msqrt", "mroot", "menclose", "mtable", "mtr"}
LAID_OUT_ONCE |= {"msub", "msup", "msubsup", "munder", "mover", "munderover"}
MACRO = re.compile(r"\\(def|newcommand|newenvironment)")
"""A few that call each other would expand without end."""
NORM = re.compile(r"\\[lr]?Vert(?![a-zA-Z])")
"""The typesetter can stretch these bars without end, but not the same ones spelt as \\|."""
LENGTH = re.compile(r"\s*[-+]?([\d.]+(e[-+]?\d+)?|inf|nan)", re.IGNORECASE)

_typesetting = threading.Lock()


class GlyphOutline(NamedTuple):
    """A GlyphOutline is a typeset formula, measured in ems from its baseline's left end."""

    svg: str
    """The SVG has no colour of its own."""
    width: float
    ascent: float
    descent: float


@lru_cache(maxsize=1024)
def outline(latex: str) -> GlyphOutline:
    """Typeset LaTeX through a disk cache, since loading the typesetter would slow the launch."""
    digest = hashlib.sha256(latex.encode(errors="surrogatepass")).hexdigest()
    path = cache_folder() / f"{digest[:24]}.svg"
    with suppress(OSError, ValueError, ParseError):
        return _measured(path.read_text("utf-8"))
    svg = _typeset(latex)
    with suppress(InputError), atomic_write(path) as file:
        file.write(svg)
    return _measured(svg)


def uncached_outline(latex: str) -> GlyphOutline:
    """Typeset LaTeX that isn't worth caching, such as a formula that is being typed."""
    return _measured(_typeset(latex))


def _typeset(latex: str) -> str:
    if len(latex) > MOST_CHARACTERS:
        raise InputError(f"A formula can have at most {MOST_CHARACTERS} characters.")
    import ziamath
    from ziamath.tex import tex2mml

    spelt = NORM.sub(r"\\|", latex)
    with _typesetting:
        ziamath.config.svg2 = False  # Qt's reader knows no symbols
        ziamath.config.precision = 2
        with suppress(Exception):  # whatever its parser happens to trip over
            if not MACRO.search(latex) and _work(fromstring(tex2mml(spelt))) <= MAX_WORK:
                svg: str = ziamath.Latex(spelt, size=SIZE, inline=True).svg()
                return svg.replace(' fill="black"', "")
    raise InputError(f"“{latex}” can't be typeset.")


def _work(element: Element) -> float:
    """Estimate the cost of typesetting MathML. Each level of nested rows doubles it.

    Lengths count too, as a brace over a wide space is built piece by piece.
    """
    lengths = filter(None, map(LENGTH.match, element.attrib.values()))
    own = 1 + sum(float(length[1]) for length in lengths)
    passes = 1 if element.tag.rpartition("}")[2] in LAID_OUT_ONCE else 2
    return own + passes * sum(map(_work, element))


def _measured(svg: str) -> GlyphOutline:
    _, top, width, height = map(float, fromstring(svg).get("viewBox", "").split())
    return GlyphOutline(svg, width / SIZE, -top / SIZE, (top + height) / SIZE)
