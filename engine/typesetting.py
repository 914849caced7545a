"""Mathematics in LaTeX, as outlines that any painter can fill."""

import hashlib
import threading
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from xml.etree import ElementTree

from engine.errors import InputError
from engine.files import replacing
from engine.kernel_cache import cache_folder

SIZE = 100
MOST_CHARACTERS = 1_000

_typesetting = threading.Lock()


class Outline(NamedTuple):
    """Its measures are in ems, from the left end of the baseline."""

    svg: str
    """With no colour of its own."""
    width: float
    ascent: float
    descent: float


@lru_cache(maxsize=1024)
def outline(latex: str) -> Outline:
    """Kept on disk, since the typesetter takes a fifth of the launch to load."""
    path = cache_folder() / f"{hashlib.sha256(latex.encode()).hexdigest()[:24]}.svg"
    with suppress(OSError, ValueError, ElementTree.ParseError):
        return _measured(path.read_text("utf-8"))
    svg = _typeset(latex)
    with suppress(InputError), replacing(path) as file:
        file.write(svg)
    return _measured(svg)


def passing_outline(latex: str) -> Outline:
    """Of a formula that is being typed, and isn't worth keeping."""
    return _measured(_typeset(latex))


def _typeset(latex: str) -> str:
    if len(latex) > MOST_CHARACTERS:
        raise InputError(f"A formula can have at most {MOST_CHARACTERS} characters.")
    import ziamath

    with _typesetting:
        ziamath.config.svg2 = False  # Qt's reader knows no symbols
        ziamath.config.precision = 2
        try:
            svg: str = ziamath.Latex(latex, size=SIZE, inline=True).svg()
        except Exception:  # whatever its parser happens to trip over
            raise InputError(f"“{latex}” can't be typeset.") from None
    return svg.replace(' fill="black"', "")


def _measured(svg: str) -> Outline:
    _, top, width, height = map(float, ElementTree.fromstring(svg).get("viewBox", "").split())
    return Outline(svg, width / SIZE, -top / SIZE, (top + height) / SIZE)
