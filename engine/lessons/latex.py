"""This module prepares a caption's LaTeX for the typesetter, and for a list that has none."""

import re
import unicodedata
from contextlib import suppress

from engine.lessons.markup import plain_spans

ROW_END = re.compile(r"\\\\(?:\[[\d.]+[a-z]{2}\])?|(\\end\{(?:aligned|matrix)\}$)")
STRUT, TALL_STRUT = r"\vphantom{A^A_y}", r"\vphantom{\frac{A^A}{A_y}}"
"""Each line of a display is at least as tall as one of these, or the lines would touch."""
TALL = re.compile(r"\\(d?frac|sum|prod|int)")
ORDINARY = re.compile(r"\\(?:text[a-z]*|mbox)\{.*?\}|(?<=[(\[,=<>])\s*(-)|(\\nabla)\b")
SIGNS = {"nabla": "∇", "le": "≤", "ge": "≥", "to": "→", "infty": "∞", "ell": "l", "sqrt": "√"}
SIGNS |= dict.fromkeys(("text", "mathrm", "mathbf", "boldsymbol", "left", "right"), "")


def displayed(latex: str) -> str:
    """Return LaTeX in display style. Several lines are aligned at each &, or else centred."""
    latex = re.sub(r"\\(begin|end)\{(equation\*?|gather\*?|gathered)\}", "", latex)
    latex = re.sub(r"(\\(?:begin|end))\{(align\*?|split)\}", r"\1{aligned}", latex).strip()
    outside = re.sub(r"\\begin\{(\w+)\}.*?\\end\{\1\}|\\substack\{.*?\}", "", latex)
    if "\\\\" in outside or re.search(r"(?<!\\)&", outside):
        lines = "aligned" if "&" in outside else "matrix"
        latex = rf"\begin{{{lines}}}{latex}\end{{{lines}}}"
    if latex.startswith((r"\begin{aligned}", r"\begin{matrix}")):
        strut = TALL_STRUT if TALL.search(latex) else STRUT
        latex = ROW_END.sub(lambda end: strut + (end[1] or r"\\"), latex)
    return rf"\displaystyle {latex}"


def well_spaced(latex: str) -> str:
    """Put braces round a number's sign and round ∇, which would be spaced as binary operators."""
    return ORDINARY.sub(lambda m: f"{{{m[m.lastindex]}}}" if m.lastindex else m[0], latex)


def plain_title(title: str) -> str:
    """Return a title with no dollar signs, and with letters such as α in place of commands."""
    return "".join(
        re.sub(r"\\(?:([a-zA-Z]+)|.)|[{}]", _sign, span.text) if span.is_formula else span.text
        for span in plain_spans(" ".join(title.split()))
    )


def _sign(command: re.Match[str]) -> str:
    name = command[1] or ""
    case = "CAPITAL" if name[:1].isupper() else "SMALL"
    letter = name.removeprefix("var").replace("ambda", "amda")  # as Unicode spells it
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {case} LETTER {letter}")
    return SIGNS.get(name, name)
