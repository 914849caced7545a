"""This module spells the parts of a formula, and its names, in LaTeX and in Python."""

import keyword
from typing import NamedTuple

from engine.formulas.tokens import CONSTANTS, GREEK

RESERVED = (*keyword.kwlist, "np", "point", "range", "int")
"""An exported script needs these names for itself."""


class Subexpression(NamedTuple):
    """A Subexpression is a parsed part of a formula: its place on the tape, and its spellings."""

    place: int
    latex: str
    python: str
    bare: str = ""
    """The LaTeX without its outer brackets, if it has any."""

    @property
    def inside(self) -> str:
        return self.bare or self.latex


def name_parts(name: str) -> tuple[str, str]:
    """Return the letter and the number of a name such as x12, or else the name and nothing."""
    stem = name.rstrip("0123456789")
    is_letter = len(stem) == 1 or stem in GREEK.values()
    return (stem, name[len(stem) :]) if is_letter else (name, "")


def python_name(name: str) -> str:
    """Return how a name is spelt in an exported script, where `x_` holds x1, x2 and so on."""
    stem, number = name_parts(name)
    if number:
        return f"{stem}_[{number}]"
    return f"np.{name}" if name in CONSTANTS else name + "_" * (name in RESERVED)


def latex_name(name: str) -> str:
    stem, number = name_parts(name)
    word = rf"\text{{{stem.replace('_', ' ')}}}" if len(stem) > 1 else stem
    return (f"\\{stem} " if stem in GREEK.values() else word) + f"_{{{number}}}" * bool(number)
