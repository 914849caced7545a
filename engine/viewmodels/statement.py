"""This module typesets a problem's statement."""

import re
from collections.abc import Callable
from typing import NamedTuple

from engine.common.errors import InputError
from engine.core.problem import Problem
from engine.core.statement import Statement
from engine.viewmodels.landscape.region import printed
from engine.viewmodels.line_breaks import pieces
from engine.viewmodels.typesetting import GlyphOutline, outline

Outlines = tuple[GlyphOutline, ...]
UNARY_MINUS = re.compile(r"(?:(?<=[(\[=])|(?<=\\[lg]e ))-")
"""The typesetter spaces this as a subtraction, unless it is in braces."""
SIGN = re.compile(r"[-+=]|\\[lg]e\b")
MAX_TYPESET = 12
ELLIPSIS = r"\,\cdots"


class TypesetStatement(NamedTuple):
    """A statement, with its objective and each of its definitions as the pieces of a line."""

    words: Statement
    objective: Outlines
    definitions: tuple[Outlines, ...]
    ellipsis: GlyphOutline
    constraints: tuple[Outlines, ...] = ()
    """Only the first of many are typeset."""


def typeset_statement(problem: Problem) -> TypesetStatement:
    words = problem.statement
    if words.shadow_prices:
        words = words._replace(summaries=tuple(map(printed, words.summaries)))
    definitions = tuple(typeset_pieces(each.latex) for each in words.definitions)
    objective = typeset_pieces(words.objective.latex)
    constraints = tuple(typeset_pieces(each.latex) for each in words.constraints[:MAX_TYPESET])
    return TypesetStatement(words, objective, definitions, outline(ELLIPSIS), constraints)


def typeset_pieces(latex: str, typeset: Callable[[str], GlyphOutline] = outline) -> Outlines:
    """Typeset a formula in pieces. One that is nested too deeply to typeset becomes dots."""

    def typeset_piece(piece: str) -> GlyphOutline:
        try:
            return typeset(piece)
        except InputError:
            return outline(ELLIPSIS)

    first, *others = (UNARY_MINUS.sub(r"{-}", each) for each in pieces(latex))
    return tuple(map(typeset_piece, [first, *map(_spaced, others)]))


def _spaced(piece: str) -> str:
    """Give a leading sign the space of a binary operator, which the typesetter can't see it is."""
    sign = SIGN.match(piece)
    return rf"\:{{{sign[0]}}}\:{piece[sign.end() :]}" if sign else piece
