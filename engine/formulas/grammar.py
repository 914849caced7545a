"""A typed formula is checked here, with its constraints, and its names are sorted out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.values import LARGEST, Named
from engine.formulas.ambiguities import AmbiguousFormula, refuse_ambiguities
from engine.formulas.parser import FormulaParser
from engine.formulas.relations import MAX_CONSTRAINTS, Relation, read_line
from engine.formulas.spellings import Subexpression, name_parts
from engine.formulas.tape import Node, Tape
from engine.formulas.tokens import (
    FUNCTIONS,
    LEFT_SIDE,
    FormulaError,
    is_variable,
    spelling,
    tokens_of,
)

MAX_LETTERS, MAX_VARIABLES = 8, 100
DECLARED = re.compile(r"[^\W\d_][^\W_]{0,30}(_[^\W_]{1,30}){0,4}")


class Naming(NamedTuple):
    """A Naming says which of a formula's names are variables, and how long its sums are."""

    variables: tuple[str, ...] = ()
    """Exactly these are the variables. With none, x, y, z and the numbered names are."""
    constants: tuple[str, ...] = ()
    """These are no variables, since they have been given values."""
    counts: Named = ()
    """The values of the letters that ranges and indices may use."""

    def is_variable(self, name: str) -> bool:
        return name in self.variables or (
            not self.variables and is_variable(name) and name not in self.constants
        )


USUAL_NAMING = Naming()


class Formula(NamedTuple):
    """A Formula is a valid objective with any constraints, typeset, and with its names sorted."""

    latex: str
    python: str
    """An exported script holds this code. Talweg never runs it."""
    variables: tuple[str, ...]
    letters: tuple[str, ...]
    """The other names, whose values the user chooses."""
    counts: dict[str, int]
    """Those of the letters that ranges and indices use, with the values that were read."""
    constraints: tuple[Relation, ...]
    nodes: tuple[Node, ...]
    place: int
    """The objective's place among the nodes."""

    @property
    def stated(self) -> list[Relation]:
        """The constraints as they were typed, each once however many smooth sides it has."""
        return [each.whole for each in self.constraints if each.side <= 1]

    def by_stated(self, values: Floats) -> list[float]:
        """Return, for each stated constraint, the sum of a value over its sides."""
        owners = np.cumsum([each.side <= 1 for each in self.constraints], dtype=int) - 1
        return [*map(float, np.bincount(owners, values))]

    def tape(self) -> Tape:
        """Return a tape of its own for whoever differentiates the formula."""
        return Tape(self.nodes)


@lru_cache(maxsize=64)
def parse(text: str, subject_to: tuple[str, ...] = (), naming: Naming = USUAL_NAMING) -> Formula:
    """Return the checked form of a typed formula.

    Parameters
    ----------
    text : str
        The objective. A left side such as f(x, y) = is skipped.
    subject_to : tuple of str
        The lines of constraints.
    naming : Naming
        Which names are variables. Any other is a letter, whose value the user chooses.

    Raises
    ------
    FormulaError
        If a line is malformed, or could be read in two ways.

    Examples
    --------
    >>> formula = parse("a x^2 + y", ("0 <= x, y <= 4",))
    >>> formula.letters, [each.text for each in formula.constraints]
    (('a',), ['0 ≤ x', 'x ≤ 4', '0 ≤ y', 'y ≤ 4'])
    """
    naming = naming._replace(variables=naming.variables or _arguments(text))
    with _located(", ".join(naming.variables), -1):
        _check_declared(naming.variables)
    parser, constraints = FormulaParser(naming.variables, dict(naming.counts)), list[Relation]()
    with _located(text, 0):
        whole = _read_objective(parser, text)
        refuse_ambiguities(text, parser.tokens)
    for line, typed in enumerate(subject_to):
        with _located(typed, line + 1):
            constraints += read_line(parser, typed, line, naming.is_variable)
            if len(constraints) > MAX_CONSTRAINTS:
                sentence = f"A problem can have at most {MAX_CONSTRAINTS} constraints."
                raise FormulaError(sentence, 0, len(typed))
    names = parser.tape.names_in([whole.place, *(each.place for each in constraints)])
    _refuse_whole_vectors(parser.tape, whole.place, constraints, subject_to, naming)
    with _located(text, 0):
        variables, letters = _sorted_names(
            [*dict.fromkeys([*parser.counted, *names])], naming, text
        )
    parts = parser.counted, tuple(constraints), tuple(parser.tape.nodes), whole.place
    return Formula(whole.latex, whole.python, variables, letters, *parts)


def _arguments(text: str) -> tuple[str, ...]:
    """Return the variables that a left side such as f(a, b) = names, if they aren't the usual."""
    if not (left := LEFT_SIDE.match(text)) or not left[1]:
        return ()
    names = tuple(map(spelling, left[1][1:-1].split(",")))
    if all(map(is_variable, names)) or not all(map(DECLARED.fullmatch, names)):
        return ()
    with _located(text, 0):
        tokens = [*tokens_of(text, names, left.end())]
    bare = {a.text for a, b in pairwise(tokens) if text[b.start : b.end] not in ("[", "_")}
    return names if bare >= {*names} else ()


def _check_declared(names: tuple[str, ...]) -> None:
    start = 0
    for place, name in enumerate(names[: MAX_VARIABLES + 1]):
        span = start, start + len(name)
        if not (DECLARED.fullmatch(name) and name.isidentifier()) or name in (*FUNCTIONS, "sum"):
            raise FormulaError(f"“{name}” can't name a variable. Use a letter or a word.", *span)
        if name in names[:place]:
            raise FormulaError(f"The variables include {name} twice.", *span)
        start += len(name) + 2


def _refuse_whole_vectors(
    tape: Tape, objective: int, constraints: list[Relation], lines: tuple[str, ...], naming: Naming
) -> None:
    """Refuse x >= 0 in a problem in x1, x2 and so on, where x would be one more variable."""
    own = {*tape.names_in([objective])}
    stems = {name_parts(name)[0] for name in own if naming.is_variable(name)} - own
    for each in constraints if stems and not naming.variables else ():
        for stem in stems.intersection(tape.names_in([each.place])):
            sentence = (
                f"{stem} alone is not {stem}1, {stem}2 and so on. "
                f"For each of them, write as in {stem}[i] >= 0 for i=1..n."
            )
            with _located(lines[each.line], each.line + 1):
                raise FormulaError(sentence, 0, len(lines[each.line]))


def _read_objective(parser: FormulaParser, text: str) -> Subexpression:
    left = LEFT_SIDE.match(text)
    parser.open(text, left.end() if left else 0)
    whole = parser.sum()
    parser.close()
    return whole


@contextmanager
def _located(text: str, line: int) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        error.text, error.line = text, line
        raise


def _sorted_names(
    names: list[str], naming: Naming, text: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the variables in their order, and the other letters."""
    used = [name for name in names if naming.is_variable(name)]
    letters = tuple(name for name in names if not naming.is_variable(name))
    if used == ["y"] and naming.is_variable("x"):
        used.append("x")
    parts = {name: name_parts(name) for name in used}
    ranks = {name: (stem not in "xyz", stem, int(n or -1)) for name, (stem, n) in parts.items()}
    variables = naming.variables or tuple(sorted(used, key=ranks.__getitem__))
    if not used:
        example = " and ".join(naming.variables[:2]) or "x and y, as in x^2 + 3y^2"
        sentence = f"A formula needs a variable, such as {example}."
        if letters and not naming.variables:
            listed = ", ".join(letters[:4])
            sentence += f" Other letters are sliders, unless you begin with f({listed}) =."
        raise FormulaError(sentence, 0, len(text))
    if len(variables) > MAX_VARIABLES:
        sentence = f"A formula can have {MAX_VARIABLES} variables, and this has {len(variables):,}."
        raise FormulaError(sentence, 0, len(text))
    if len(letters) > MAX_LETTERS:
        sentence = f"A formula can have {MAX_LETTERS} letters besides its variables."
        raise FormulaError(sentence, 0, len(text))
    return variables, letters


def read_number(text: str) -> tuple[Tape, int]:
    """Return the tape and the place of a formula that needs no variable, such as 2kappa."""
    parser = FormulaParser((), {})
    parser.open(text)
    place = parser.sum().place
    parser.close()
    refuse_ambiguities(text, parser.tokens)
    return parser.tape, place


def is_differentiable_at(formula: Formula, values: dict[str, float]) -> bool:
    """Return whether a formula, its constraints and its gradient are finite at these values."""
    tape, others = formula.tape(), (each.place for each in formula.constraints)
    slopes = tape.gradient(formula.place, formula.variables)
    return all(
        abs(tape.value(each, values)) < LARGEST for each in (formula.place, *others, *slopes)
    )


def disambiguated(text: str) -> str:
    """Return a formula unchanged, or if it is ambiguous, as the grammar alone would read it.

    Square brackets after a name are read as a product, as they were before there were indices.
    """
    if re.search(r"[^\W\d]\[", text):
        text = text.translate(str.maketrans("[]", "()"))
    try:
        parse(text)
    except AmbiguousFormula:
        # The Python spells out every product and every argument.
        python = _read_objective(FormulaParser((), {}), text).python
        return re.sub(r"np\.|imum(?=\()|_", "", python).replace("E**", "(E)**")
    except FormulaError:
        pass
    return text
