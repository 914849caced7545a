"""A recursive-descent parser turns a formula into a tape, LaTeX and Python. It runs no code.

sum     = product {("+" | "-") product}
product = signed {["*" | "/"] signed}
signed  = ("+" | "-") signed | power
power   = atom ["^" signed]
atom    = number | name [index] | "(" sum ")" | "|" sum "|" | function ["^" number] argument
        | "sum" "(" range "," sum ")"
index   = "[" sum "]" | "_" atom
range   = name "=" sum ".." sum
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from itertools import takewhile
from typing import TypeVar

from engine.formulas import machine as m
from engine.formulas.calls import call_of
from engine.formulas.spellings import Subexpression, latex_name, python_name
from engine.formulas.tape import Tape
from engine.formulas.tokens import (
    CONSTANTS,
    RELATIONS,
    FormulaError,
    Token,
    is_variable,
    tokens_of,
)

MOST_CHARACTERS, MOST_DEPTH = 10_000, 30
MAX_TOKENS_READ, USUAL_COUNT = 200_000, 10
"""A sum's term is read once for each index. A letter in its range is 10 until it is set."""
RANGE = "Write a sum as in sum(i=1..n, x[i]^2)."
T = TypeVar("T")


class FormulaParser:
    """A FormulaParser has a method for each rule of the grammar, and records onto its tape.

    Parameters
    ----------
    words : sequence of str
        Names that are read whole, such as `chairs`.
    counts : mapping of str to float
        The values of the letters that a range or an index may use.
    """

    def __init__(self, words: Sequence[str], counts: Mapping[str, float]) -> None:
        self.tape = Tape()
        self.counted: dict[str, int] = {}
        """The letters that ranges and indices have used, with their values."""
        self.indices: dict[str, int] = {}
        """The index of each sum that is being read."""
        self.line_index = ""
        """The index of a line such as x[i] >= 0 for i=1..n, which is spelt as its value."""
        self.respelt: dict[int, tuple[int, str]] = {}
        """By their first characters, the parts that it has changed: their ends and new texts."""
        self._words, self._counts, self._tokens_read = words, counts, 0

    def open(self, text: str, first: int = 0) -> None:
        """Go on to another text, from one of its characters."""
        if len(text) > MOST_CHARACTERS:
            sentence = f"A formula can have at most {MOST_CHARACTERS:,} characters."
            raise FormulaError(sentence, MOST_CHARACTERS, len(text))
        self.text, self.tokens = text, list(tokens_of(text, self._words, first))
        self._at, self._depth, self._in_bars = 0, 0, False

    def close(self) -> None:
        """Refuse whatever is left of the text."""
        token = self.next
        if token.text == ",":
            raise token.mistake("A comma can't stand here. Write decimals with a point, as in 0.5.")
        if token.text == ")":
            raise token.mistake("This bracket closes nothing.")
        if token.text in RELATIONS:
            raise token.mistake("A constraint goes on a line of its own, or after --subject-to.")
        if token.kind != "end":
            raise token.mistake(f"“{token.text}” can't stand here.")

    @property
    def next(self) -> Token:
        return self.tokens[self._at]

    def sum(self) -> Subexpression:
        start, whole = self.next, self._product()
        while sign := self.accept("+", "-"):
            term = self._product()
            place = self._apply(start, m.ADD if sign.text == "+" else m.SUBTRACT, whole, term)
            whole = Subexpression(
                place,
                f"{whole.latex}{sign.text}{term.latex}",
                f"{whole.python} {sign.text} {term.python}",
            )
        return whole

    def _product(self) -> Subexpression:
        start, whole, slash = self.next, self._signed(), None
        while (sign := self.accept("*", "/")) or self._has_implicit_factor():
            # 1/2x is commonly meant as half of x, but x/2y could be either.
            if slash and not sign:
                raise slash.mistake("This can be read two ways. Put brackets round the divisor.")
            factor, slash = self._signed(), None
            if sign and sign.text == "/":
                place = self._apply(start, m.DIVIDE, whole, factor)
                whole = Subexpression(
                    place,
                    rf"\frac{{{whole.inside}}}{{{factor.inside}}}",
                    f"{whole.python} / {factor.python}",
                )
                slash = None if self.tape.number(place) is not None else sign
            else:
                whole = self._multiply(start, whole, factor)
        return whole

    def _multiply(self, start: Token, a: Subexpression, b: Subexpression) -> Subexpression:
        between = r"\cdot " if b.latex[0] in "+-.0123456789" else r"\,"
        return Subexpression(
            self._apply(start, m.MULTIPLY, a, b),
            f"{a.latex}{between}{b.latex}",
            f"{a.python} * {b.python}",
        )

    def _has_implicit_factor(self) -> bool:
        """Return whether another factor follows with no sign before it."""
        token = self.next
        if token.kind == "number" and self.tokens[self._at - 1].text not in ")|":
            raise token.mistake(f"Put *, or ^ for a power, before {token.text}.")
        opens = token.text == "(" or (token.text == "|" and not self._in_bars)
        return opens or token.kind in ("number", "name", "function")

    def _signed(self) -> Subexpression:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise self.next.mistake(f"A formula can be nested at most {MOST_DEPTH} deep.")
        if sign := self.accept("+", "-"):
            part = self._signed()
            place = self._apply(sign, m.NEGATE, part) if sign.text == "-" else part.place
            part = Subexpression(place, f"{sign.text}{part.latex}", sign.text + part.python)
        else:
            start, part = self.next, self._atom()
            if self.accept("^"):
                part = self._power(start, part, self._signed())
        self._depth -= 1
        return part

    def _power(self, start: Token, base: Subexpression, power: Subexpression) -> Subexpression:
        latex = rf"\left({base.latex}\right)" if base.latex.startswith(r"\sum") else base.latex
        return Subexpression(
            self._apply(start, m.POWER, base, power),
            f"{{{latex}}}^{{{power.inside}}}",
            f"{base.python}**{power.python}",
        )

    def _atom(self) -> Subexpression:
        token = self.next
        if token.kind == "end":
            raise token.mistake("The formula ends too soon." if self._at else "Type a formula.")
        self._at, self._tokens_read = self._at + 1, self._tokens_read + 1
        if self._tokens_read > MAX_TOKENS_READ:
            raise token.mistake("These sums have too many terms. Shorten their ranges.")
        if token.kind == "number":
            digits, _, power = token.text.lower().partition("e")
            latex = rf"{digits}\times10^{{{power}}}" if power else digits
            return Subexpression(
                self._finite(token, self.tape.put(float(token.text))),
                latex,
                repr(float(token.text)).removesuffix(".0"),
            )
        if token.kind == "name":
            return self._name(token)
        if token.kind == "function":
            return self._indexed_sum(token) if token.text == "sum" else self._call(token)
        if token.text == "(":
            (inside,) = self._enclosed(token, ")")
            return Subexpression(
                inside.place, rf"\left({inside.latex}\right)", f"({inside.python})", inside.latex
            )
        if token.text == "|":
            return self._function_call(token._replace(text="abs"), *self._enclosed(token, "|"))
        raise token.mistake(f"A number, a letter or a bracket should come before “{token.text}”.")

    def _name(self, token: Token) -> Subexpression:
        name = token.text
        if name in self.indices and name == self.line_index:
            digits = str(self.indices[name])
            spelt = f"({digits})" if digits[0] == "-" else digits
            touches = re.search(r"\w", self.text[: token.start][-1:] + self.text[token.end :][:1])
            self.respelt[token.start] = token.end, f"({digits})" if touches else spelt
            return Subexpression(self.tape.put(float(digits)), spelt, spelt)
        if name in self.indices:
            return Subexpression(self.tape.put(float(self.indices[name])), name, name)
        if name in CONSTANTS and name not in self._words:
            return Subexpression(self.tape.put(CONSTANTS[name]), latex_name(name), f"np.{name}")
        if not (self.accept("_") or self._has_bracketed_index(token)):
            return Subexpression(self.tape.put(name), latex_name(name), python_name(name))
        start, index = self.next, self._atom()
        self._refuse_loose_index(token, index)
        if (number := self._whole_number(start, index)) < 0 or name[-1].isdigit():
            raise self._since(token, f"There is no {name}[{number}]. An index is 0 or more.")
        if [*self.indices] == [self.line_index]:
            end = self.tokens[self._at - 1].end
            self.respelt[token.end] = end, f"[{number}]"
            index = Subexpression(index.place, str(number), str(number))
        return Subexpression(
            self.tape.put(f"{name}{number}"),
            f"{latex_name(name)}_{{{index.inside}}}",
            f"{name}_[{index.python[1:-1] if index.bare else index.python}]",
        )

    def _refuse_loose_index(self, name: Token, index: Subexpression) -> None:
        """Refuse an index that runs through no range, and a second one, as in x[i][j] or x_ij."""
        for letter in self.tape.names_in([index.place]):
            if letter in ("i", "j", "k") and letter not in self.counted:
                sentence = f"Give {letter} a range, in a sum or as in x[i] >= 0 for i=1..n."
                raise self._since(name, sentence)
        last, after = self.tokens[self._at - 1 : self._at + 1]
        is_second = self.text[after.start : after.end] == "[" or (
            last.text != ")" and after.text in self.indices
        )
        if is_second and last.end == after.start:
            raise after.mistake("A variable has one index. For a product, write *.")

    def _has_bracketed_index(self, name: Token) -> bool:
        """Return whether an index follows, as in x[i+1], and not a factor, as in x[y+1]."""
        if self.text[name.end : name.end + 1] != "[":
            return False
        inside = takewhile(lambda token: token.text != ")", self.tokens[self._at :])
        return not any(each.kind == "name" and is_variable(each.text) for each in inside)

    def index_range(self) -> tuple[str, range, Subexpression, Subexpression]:
        """Read `i=1..n`, and return the index, its values and its two ends."""
        name, self._at = self.next, self._at + (self.next.kind == "name")
        if name.kind != "name" or is_variable(name.text) or not self.accept("="):
            raise name.mistake(RANGE)
        low = self.sum()
        if not self.accept(".."):
            raise self.next.mistake(RANGE)
        high = self.sum()
        first, last = (self._whole_number(name, each) for each in (low, high))
        if last < first - 1:
            raise self._since(name, f"A range counts upwards, and this is from {first} to {last}.")
        return name.text, range(first, last + 1), low, high

    def repeated(self, index: str, numbers: Iterable[int], read: Callable[[], T]) -> list[T]:
        """Read the same tokens once for each value of an index."""
        outer, at, found = self.indices, self._at, []
        for number in numbers:
            self.indices, self._at = outer | {index: number}, at
            found.append(read())
        self.indices = outer
        return found

    def _indexed_sum(self, name: Token) -> Subexpression:
        if not (opening := self.accept("(")):
            raise name.mistake(RANGE)
        index, numbers, low, high = self.index_range()
        if index in self.indices:
            raise self._since(opening, f"{index} is an index already. Choose another letter.")
        if not self.accept(","):
            raise self.next.mistake(RANGE)
        read = partial(self._enclosed, opening, ")")
        terms = [each for (each,) in self.repeated(index, numbers or [numbers.start], read)]
        place = reduce(partial(self.tape.apply, m.ADD), (each.place for each in terms))
        first, last = (
            each.python if re.fullmatch(r"[\w +*-]+", each.python) else f"int({each.python})"
            for each in (low, high)
        )
        term, ends = terms[0], f"{first}, {last} + 1"
        return Subexpression(
            self._finite(name, place if numbers else self.tape.put(0.0)),
            rf"\sum_{{{index}={low.latex}}}^{{{high.latex}}}\left[{term.inside}\right]",
            f"sum({term.python} for {index} in range({ends}))",
        )

    def _whole_number(self, start: Token, part: Subexpression) -> int:
        for name in self.tape.names_in([part.place]):
            value = self._counts.get(name, USUAL_COUNT)
            if is_variable(name) or name in self._words or not float(value).is_integer():
                raise self._since(start, f"{name} can't be used in an index, which must be whole.")
            self.counted[name] = int(value)
        number = self.tape.value(part.place, self.counted)
        if not (number.is_integer() and abs(number) < 1e6):
            raise self._since(start, "An index must be a whole number, of at most six digits.")
        return int(number)

    def _since(self, start: Token, sentence: str) -> FormulaError:
        return FormulaError(sentence, start.start, self.tokens[self._at - 1].end)

    def _enclosed(self, opening: Token, closing: str, count: int = 1) -> list[Subexpression]:
        outer, self._in_bars = self._in_bars, closing == "|"
        parts = [self.sum()]
        while len(parts) < count and self.accept(","):
            parts.append(self.sum())
        if len(parts) < count or self.next.text == ",":
            raise self.next.mistake("Only min and max have a comma, between their two arguments.")
        if not self.accept(closing):
            raise opening.mistake(f"This “{opening.text}” is never closed.")
        self._in_bars = outer
        return parts

    def _call(self, name: Token) -> Subexpression:
        power = self._function_power() if self.accept("^") else None
        count = 2 if name.text in ("min", "max") else 1
        if opening := self.accept("("):
            arguments = self._enclosed(opening, ")", count)
        elif count == 2:
            raise name.mistake(f"Write it as {name.text}(a, b).")
        else:  # as in sin 2x cos y
            arguments = [self._signed()]
            while self.next.kind == "name":
                arguments = [self._multiply(name, arguments[0], self._signed())]
        call = self._function_call(name, *arguments)
        return self._power(name, call, power) if power else call

    def _function_power(self) -> Subexpression:
        if self.next.kind != "number":
            raise self.next.mistake(
                "Put this power after the brackets. The inverse of sin is asin."
            )
        return self._atom()

    def _function_call(self, name: Token, *arguments: Subexpression) -> Subexpression:
        call = call_of(self.tape, name.text, *arguments)
        self._finite(name, call.place)
        return call

    def accept(self, *signs: str) -> Token | None:
        if self.next.kind != "sign" or self.next.text not in signs:
            return None
        self._at += 1
        return self.tokens[self._at - 1]

    def _apply(self, start: Token, operation: int, *parts: Subexpression) -> int:
        return self._finite(start, self.tape.apply(operation, *(part.place for part in parts)))

    def _finite(self, start: Token, place: int) -> int:
        number = self.tape.number(place)
        if number is not None and not math.isfinite(number):
            fault = "undefined" if math.isnan(number) else "infinite, or too large to compute"
            raise self._since(start, f"This number is {fault}.")
        return place
