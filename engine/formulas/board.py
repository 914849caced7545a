"""A whole problem, as on a blackboard, is cut here into its verb, objective and constraints."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.formulas.parser import MOST_CHARACTERS
from engine.formulas.tokens import FormulaError

VERB = re.compile(
    r"\s*(?P<verb>min|max)(?:(?P<long>imi[sz]e)|\.)?(?![a-z])\s*:?"
    r"(?:\s*(?!sum|exp|log)[a-z]{3,}\s*[:=])?",
    re.IGNORECASE,
)
"""It may be followed by the objective's name, as in `maximize profit = 3x + 2y`."""
BREAK = re.compile(
    r"[,/]?[ \t]{0,9}(?:\b(?:subject\s+to|such\s+that|where)\b|\bs\.\s?t\b\.?)[ \t]*:?"
    r"|\n[ \t]*st\b:?(?![ \t]*[-+*/^<>=≤≥])"
    r"|[ \t](?=over\s+\w[\w ,]{0,999}(?:$|[;\n]|s\.t))|[;\n\u2028\u2029]",
    re.IGNORECASE,
)
CONJUNCTION = re.compile(r"(?<=\s)and(?=\s)|^and(?=\s)")
DECLARATION = re.compile(r"(variables?|over)\b(?![^<>=≤≥]*[<>=≤≥])\s*:?", re.IGNORECASE)
RELATION = re.compile("[<>=≤≥⩽⩾≦≧]")
OPERATORS = tuple("+-−*/^×·")


class Line(NamedTuple):
    """A Line is a part of what was typed, and the place of its first character."""

    text: str
    start: int


class Board(NamedTuple):
    """A Board holds the parts of a typed problem, whose formulas are not yet read."""

    objective: Line
    constraints: tuple[Line, ...]
    is_maximized: bool
    variables: tuple[str, ...]
    declaration: Line | None
    """The line that names the variables."""

    def span_of(self, error: FormulaError) -> tuple[int, int]:
        """Return the characters of the whole text that an error in one of its lines is about."""
        if error.line < 0 and self.declaration:
            return self.declaration.start, self.declaration.start + len(self.declaration.text)
        line = (self.objective, *self.constraints)[max(error.line, 0)]
        start = min(error.start, max(len(line.text) - 1, 0))
        return line.start + start, line.start + max(min(error.end, len(line.text)), start + 1)


def read_board(text: str) -> Board:
    """Return the parts of a problem. A line that is plainly unfinished runs on into the next.

    Examples
    --------
    >>> board = read_board("maximize 3x + 2y subject to x + y <= 4; x, y >= 0")
    >>> board.is_maximized, board.objective.text, [each.text for each in board.constraints]
    (True, '3x + 2y', ['x + y <= 4', 'x, y >= 0'])
    """
    lines = [*_lines(text)]
    declarations = [each for each in lines if DECLARATION.match(each.text)]
    first, *others = [each for each in lines if not DECLARATION.match(each.text)] or [Line("", 0)]
    verb = VERB.match(first.text)
    if verb and not verb["long"] and _has_two_arguments(first.text[verb.end("verb") :]):
        verb = None
    objective = _stripped(first.text[verb.end() :], first.start + verb.end()) if verb else first
    if not objective.text and others and not RELATION.search(others[0].text.split("=", 1)[-1]):
        objective, *others = others
    names = " ".join(DECLARATION.sub("", each.text, count=1) for each in declarations)
    return Board(
        objective,
        tuple(part for each in others for part in _conjuncts(each)),
        bool(verb and verb["verb"].lower() == "max"),
        tuple(name for name in re.split(r"[\s,]+", names) if name not in ("", "and")),
        next(iter(declarations), None),
    )


def constraints_in(text: str) -> list[Line]:
    """Return the lines of a text that holds constraints alone."""
    return [part for each in _lines(text) for part in _conjuncts(each)]


def write_board(
    objective: str, constraints: tuple[str, ...], is_maximized: bool, variables: tuple[str, ...]
) -> str:
    """Return the text that `read_board` reads as this problem. A plain function needs no verb."""
    verb = "maximize " if is_maximized else "minimize " * bool(constraints)
    declaration = [f"variables {', '.join(variables)}"] * bool(variables)
    lines = [verb + objective, *declaration, *["subject to"] * bool(constraints), *constraints]
    return "\n".join(" ".join(each.split()) if "\n" in each else each for each in lines)


def with_verb(text: str, is_maximized: bool) -> str:
    """Return a typed problem with this verb, in place of any that it has."""
    objective = read_board(text).objective
    before = text[: objective.start]
    verb = "maximize" if is_maximized else "minimize"
    before, count = re.subn(r"(?i)\b(min|max)(imi[sz]e|\.)?(?![a-z])", verb, before, count=1)
    return before + f"{verb} " * (not count) + text[objective.start :]


def _lines(text: str) -> Iterator[Line]:
    start, breaks = 0, [*BREAK.finditer(text)]
    ends = [*(each.start() for each in breaks[1:]), len(text)]
    for each, end in zip(breaks, ends, strict=False):
        line = _stripped(text[start : each.start()], start)
        may_run_on = each[0] == "\n" and each.start() - start <= MOST_CHARACTERS
        if may_run_on and _runs_on(line.text, text[each.end() : end].strip()):
            continue
        yield from [line] * bool(line.text)
        start = each.end()
    yield from filter(lambda line: line.text, [_stripped(text[start:], start)])


def _runs_on(line: str, following: str) -> bool:
    """Return whether two lines are one formula. A line with a relation of its own never is."""
    is_whole = RELATION.search(following) is not None
    if not line or not following or DECLARATION.match(following):
        return False
    if line.endswith(":") and not VERB.fullmatch(line):
        return True
    is_broken = line.endswith(OPERATORS) or line.count("(") > line.count(")")
    return not is_whole and (is_broken or following.startswith(OPERATORS))


def _stripped(text: str, start: int) -> Line:
    """Return a line without its spaces, or the comma or full stop that a book ends it with."""
    kept = re.sub(r"(?<!\.)[,.]$", "", text.strip()).rstrip()
    return Line(kept, start + len(text) - len(text.lstrip()))


def _conjuncts(line: Line) -> Iterator[Line]:
    start = 0
    for word in CONJUNCTION.finditer(line.text):
        if word.start() == 0 or RELATION.search(line.text, start, word.start()):
            part = _stripped(line.text[start : word.start()], line.start + start)
            yield from [part] * bool(part.text)
            start = word.end()
    yield _stripped(line.text[start:], line.start + start)


def _has_two_arguments(text: str) -> bool:
    """Return whether a text opens with brackets that hold a comma, as the function max does."""
    depth = 0
    for character in text.lstrip():
        depth += (character in "([{") - (character in ")]}")
        if depth <= 0 or (depth == 1 and character == ","):
            return depth == 1
    return False
