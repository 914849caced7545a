"""This module cuts a formula into pieces, between which a line may break."""

import re
from collections.abc import Iterator
from itertools import pairwise

TOKEN = re.compile(r"\\(?:left|right).|\\[a-zA-Z]+|\\.|.", re.DOTALL)
MAX_GLYPHS = 22
"""A term that is longer than this is broken within."""
SIGNS = ("+", "-", "=", r"\le", r"\ge")
PRODUCTS = (r"\,", r"\cdot")


def pieces(latex: str) -> list[str]:
    """Return a formula's terms, each beginning with its sign. They are typeset one by one.

    Examples
    --------
    >>> pieces("f=x^{a+b}-y")
    ['f', '=x^{a+b}', '-y']
    """
    return [piece for term in _split(latex, SIGNS) for piece in _within(term)]


def _within(term: str) -> list[str]:
    """Break a long term between its factors, or else inside its brackets."""
    if _glyphs(term) <= MAX_GLYPHS:
        return [term]
    for parts in (_split(term, PRODUCTS), _split(term, SIGNS, inside_brackets=True)):
        if len(parts) > 1:
            return [piece for part in parts for piece in _within(part)]
    return [term] if (opened := _opened(term)) == term else pieces(opened)


def _opened(term: str) -> str:
    """Return an equal term whose outermost group is in square brackets, which a line can part."""
    groups = [*_groups(term)]
    if not groups:
        return term
    (start, end), before = groups[0], term[: groups[0][0]]
    group, after = term[start:end], term[end:]
    if group.startswith(r"\left"):
        opening, closing = ("[", "]") if group[-1] == ")" else (group[-1], group[-1])
        return before + opening + group[6:].rpartition(r"\right")[0] + closing + after
    if before.endswith(r"\sqrt"):
        return rf"{before[:-5]}[{group[1:-1]}]^{{1/2}}{after}"
    if before.endswith(r"\frac") and groups[1:]:
        divisor, after = term[end + 1 : groups[1][1] - 1], term[groups[1][1] :]
        return rf"{before[:-5]}[{group[1:-1]}]\,[{divisor}]^{{-1}}{after}"
    if after.startswith("^") and re.search(r"\\right.}$", group):
        return before + _opened(group[1:-1]) + after
    if group == "{e}" and after.startswith("^{"):
        return rf"{before}\exp[{term[end + 2 : groups[1][1] - 1]}]{term[groups[1][1] :]}"
    return term


def _split(latex: str, at: tuple[str, ...], inside_brackets: bool = False) -> list[str]:
    """Cut before each of these operators that is in no group, and follows an operand.

    With `inside_brackets`, those that are within the fewest plain brackets will do.
    """
    levels, previous, brackets = {}, "=", 0
    for token, depth in _tokens(latex):
        text = token[0]
        if depth == 0:
            brackets += (text in "([") - (text in ")]")
            if text in at and previous not in (*SIGNS, *PRODUCTS, "(", "[", ","):
                levels[token.start()] = brackets
        previous = previous if text.isspace() else text
    deepest = min(levels.values(), default=0) if inside_brackets else 0
    cuts = (place for place, level in levels.items() if level <= deepest)
    return [latex[start:end] for start, end in pairwise([0, *cuts, len(latex)])]


def _groups(latex: str) -> Iterator[tuple[int, int]]:
    """Yield where each outermost pair of braces, or of stretching brackets, starts and ends."""
    start, before = 0, 0
    for token, depth in _tokens(latex):
        if depth and not before:
            start = token.start()
        elif before and not depth:
            yield start, token.end()
        before = depth


def _tokens(latex: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each token, and the number of groups that are open after it."""
    depth = 0
    for token in TOKEN.finditer(latex):
        depth += token[0].startswith(("{", r"\left")) - token[0].startswith(("}", r"\right"))
        yield token, depth


def _glyphs(latex: str) -> int:
    return sum(token not in ("{", "}", "^", "_", " ", r"\,") for token in TOKEN.findall(latex))
