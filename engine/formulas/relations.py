"""This module reads a line of constraints, with its name, its chains and its lists.

line  = [name ":"] chain {"," chain} ["for" range]
chain = list relation list {relation list}
list  = sum {"," sum}
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from engine.formulas import machine as m
from engine.formulas.ambiguities import refuse_ambiguities
from engine.formulas.corners import smooth_sides
from engine.formulas.parser import FormulaParser
from engine.formulas.spellings import Subexpression
from engine.formulas.tape import Tape
from engine.formulas.tokens import FormulaError, Token

MAX_CONSTRAINTS = 200
NAME = re.compile(r"\s*([^:<>=≤≥]{1,40}?)\s*:")
FUNCTION_NAME = re.compile(r"\s*([ghc](?:_?\d+|(?=\()))(?:\([\w\s,]*\))?\s*=(?!=)(?=.+[<>=≤≥])")
"""A book names a constraint in this way, as in g1(x, y) = x + y <= 4."""
NUMBERING = re.compile(r"^\s*(\d+\.|\(\d+\))(?=\s+[\w(|])|(?<=[\w)]\s)\s*\(\d+(\.\d+)?\)\s*$")
FOR_EACH = re.compile(r"(,\s*|\s)(for(\s+all|\s+each)?\s|∀)|,(?=\s*\w\s*=[^,]*\.\.[^,]*$)")
DECIMAL_COMMA = re.compile(r"(?<![\w.])\d+,\d$")
SYMBOLS = {"<=": ("≤", r"\le "), ">=": ("≥", r"\ge "), "=": ("=", "=")}


class Relation(NamedTuple):
    """A Relation is one simple constraint, as it is left once chains and lists are expanded."""

    place: int
    """The place of c, for which the constraint says c ≤ 0 or c = 0."""
    sign: str
    """One of <=, >= and =."""
    name: str
    text: str
    latex: str
    python: str
    """The code for c."""
    line: int
    """Which line it was typed on, from 0."""
    right_side: tuple[int, int]
    """The first character of its right side in that line, and the one after its last."""
    side: int = 0
    """Which smooth side it is, from 1, of an inequality that has corners."""

    @property
    def whole(self) -> "Relation":
        """The constraint with the name that it was typed with, if this is a side of one."""
        name = self.name.rpartition(", side ")[0] if self.side else self.name
        return self._replace(name=name * (name != self.text))


class _Item(NamedTuple):
    value: Subexpression
    start: int
    end: int


def read_line(
    parser: FormulaParser, text: str, line: int, is_variable: Callable[[str], bool]
) -> list[Relation]:
    """Return the simple constraints that a line stands for."""
    named, each = NAME.match(text) or FUNCTION_NAME.match(text), FOR_EACH.search(text)
    if numbering := NUMBERING.search(text):
        sentence = "This may number the line, or multiply. Delete it, or write *."
        raise FormulaError(sentence, *numbering.span())
    index, numbers = "", range(1)
    if each:
        parser.open(text, each.end())
        index, numbers, *_ = parser.index_range()
        parser.close()
    parser.open(text[: each.start()] if each else text, named.end() if named else 0)
    parser.line_index, parser.respelt = index, {}
    reader = _LineReader(parser, line, is_variable)
    found = parser.repeated(index, numbers[: MAX_CONSTRAINTS + 1], reader.relations)
    parser.line_index = ""
    refuse_ambiguities(text, parser.tokens)
    relations = [relation for group in found for relation in group]
    if named:
        count = len(relations)
        names = (f"{named[1]} {n}" if count > 1 else named[1] for n in range(1, count + 1))
        relations = [each._replace(name=name) for each, name in zip(relations, names, strict=True)]
    return [side for each in relations for side in _sides(parser.tape, each, is_variable)]


def _sides(tape: Tape, relation: Relation, is_variable: Callable[[str], bool]) -> list[Relation]:
    variables = [*filter(is_variable, tape.names_in([relation.place]))]
    places = [] if relation.sign == "=" else smooth_sides(tape, relation.place, variables)
    if len(places) < 2 or not all(tape.varying([each], variables) for each in places):
        return [relation]
    title = relation.name or relation.text
    return [
        relation._replace(place=place, side=side, name=f"{title}, side {side}")
        for side, place in enumerate(places, 1)
    ]


class _LineReader(NamedTuple):
    parser: FormulaParser
    line: int
    is_variable: Callable[[str], bool]

    def relations(self) -> list[Relation]:
        lists, signs = [self._list()], list[Token]()
        while sign := self.parser.accept(*SYMBOLS):
            signs, lists = [*signs, sign], [*lists, self._list()]
        self.parser.close()
        if not signs:
            sentence = "A constraint needs <=, >= or =, as in x + y <= 4."
            raise FormulaError(sentence, lists[0][0].start, lists[0][-1].end)
        return [each for chain in self._chains(lists, signs) for each in self._expanded(*chain)]

    def _list(self) -> list[_Item]:
        items: list[_Item] = []
        while not items or self.parser.accept(","):
            start = self.parser.next.start
            if items and DECIMAL_COMMA.search(self.parser.text[: start + 1]):
                sentence = "This comma can be read two ways. Write numbers as in 0.5 and 1000."
                raise FormulaError(sentence, start - 2, start + 1)
            value = self.parser.sum()
            end = len(self.parser.text[: self.parser.next.start].rstrip())
            items.append(_Item(value, start, end))
        return items

    def _varies(self, item: _Item) -> bool:
        return any(map(self.is_variable, self.parser.tape.names_in([item.value.place])))

    def _chains(
        self, lists: list[list[_Item]], signs: list[Token]
    ) -> Iterator[tuple[list[list[_Item]], list[Token]]]:
        """Part x >= 0, y >= 0 into two chains, but leave 0 <= x, y <= 4 as one."""
        for i in range(1, len(signs)):
            if len(lists[i]) > 1 and not all(map(self._varies, lists[i])):
                yield [*lists[:i], lists[i][:1]], signs[:i]
                yield from self._chains([lists[i][1:], *lists[i + 1 :]], signs[i:])
                return
            if len(lists[i]) > 1 and any(map(self._varies, lists[i - 1] + lists[i + 1])):
                sentence = "This can be read two ways. Put each constraint on a line of its own."
                raise FormulaError(sentence, lists[i][0].start, lists[i][-1].end)
        yield lists, signs

    def _expanded(self, lists: list[list[_Item]], signs: list[Token]) -> Iterator[Relation]:
        if {"<=", ">="} <= {sign.text for sign in signs}:
            raise signs[-1].mistake("A chain must go one way, as in 0 <= x <= 4.")
        for before, (item, *_) in pairwise(lists[:-1]):
            is_spaced = re.search(r"[\w)]\s+[\w(]", self.parser.text[item.start : item.end])
            if is_spaced and self._varies(before[0]):  # as in x >= 0 y >= 0
                sentence = "This can be read two ways. Put each constraint on a line of its own."
                raise FormulaError(sentence, item.start, item.end)
        for items in lists:
            if len(items) > 1 and not all(map(self._varies, items)):
                sentence = "Only variables can be listed. Write numbers as in 0.5 and 1000."
                raise FormulaError(sentence, items[0].start, items[-1].end)
        if sum(len(items) > 1 for items in lists) > 1:
            raise signs[0].mistake("Only one side can be a list, as in x, y >= 0.")
        pairs = (
            (left, sign.text, right)
            for row in product(*lists)
            for (left, right), sign in zip(pairwise(row), signs, strict=True)
        )
        for left, sign, right in dict.fromkeys(pairs):
            if not (self._varies(left) or self._varies(right)):
                sentence = "This constraint has no variable. They are x, y, z, x1, x2 and so on."
                raise FormulaError(sentence, left.start, right.end)
            yield self._relation(left, sign, right)

    def _text(self, item: _Item) -> str:
        """Return a side as it was typed, with the value of the line's index put in."""
        text, place, spelt = self.parser.text, item.start, ""
        for start, (end, new) in sorted(self.parser.respelt.items()):
            if place <= start < item.end:
                spelt, place = spelt + text[place:start] + new, end
        return " ".join((spelt + text[place : item.end]).split())

    def _relation(self, left: _Item, sign: str, right: _Item) -> Relation:
        low, high = (right.value, left.value) if sign == ">=" else (left.value, right.value)
        return Relation(
            self.parser.tape.apply(m.SUBTRACT, low.place, high.place),
            sign,
            "",
            f"{self._text(left)} {SYMBOLS[sign][0]} {self._text(right)}",
            SYMBOLS[sign][1].join([left.value.latex, right.value.latex]),
            f"{low.python} - ({high.python})",
            self.line,
            (right.start, right.end),
        )
