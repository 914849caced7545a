"""Moving a typed constraint, by rewriting a number in its line or by setting its letter."""

import math
import re
from typing import Any

from engine.formulas.relations import FOR_EACH, SYMBOLS, Relation
from engine.formulas.tokens import spelling
from engine.problems.function.typed import Typed

DIGITS = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NUMBER = re.compile(rf"[-+−]?\s*{DIGITS}")
LAST_TERM = re.compile(rf"(.*[\w)\]|])(?<!\d[eE])\s*([-+−]\s*{DIGITS})")
LEFT_SIDE = re.compile(r"([^\s:<>=≤≥][^:<>=≤≥]*?)\s*[<>=≤≥]+\s*$")


def shifted(typed: Typed, index: int, amount: float, resolution: float) -> dict[str, Any]:
    """Return the fields of a spec in which an amount is added to one constraint's right side.

    A list is written out line by line, so that its other members stay where they are.
    """
    relation, values, lines = typed.formula.constraints[index], typed.values, typed.lines
    line, (start, end) = lines[relation.line], relation.right_side
    sisters = [each for each in typed.formula.constraints if each.line == relation.line]
    digits = -math.floor(math.log10(max(3 * resolution, 1e-300)))
    left, right = _sides(relation)

    def is_plain(side: str) -> bool:
        return bool(NUMBER.fullmatch(side)) or spelling(side) in values

    is_left = is_plain(left) and not is_plain(right)
    side, amount = (left, -amount) if is_left else (right, amount)
    letter, is_alone = spelling(side), side not in (right if is_left else left)
    if letter in values and is_alone and not typed.sliders[letter][0].is_whole:
        moved = round(values[letter] + amount, digits) + 0.0
        return {"values": tuple((typed.chosen | {letter: moved}).items())}
    is_shared = sum(side in _sides(each) for each in sisters) > 1 or "," in line
    if sisters[1:] and is_shared and not FOR_EACH.search(line):
        written = [_written(each, *_sides(each)) for each in sisters]
        moved_side = _plus(side, amount, digits)
        sides = (moved_side, right) if is_left else (left, moved_side)
        written[sisters.index(relation)] = _written(relation, *sides)
    else:
        if is_left and (found := LEFT_SIDE.search(line[:start])):
            start, end = found.span(1)
        written = [line[:start] + _plus(line[start:end], amount, digits) + line[end:]]
    fields: dict[str, Any] = {
        "subject_to": (*lines[: relation.line], *written, *lines[relation.line + 1 :])
    }
    if typed.known:  # it is no longer the gallery's
        fields |= {"text": typed.text, "values": tuple(values.items())}
        fields["maximize"] = typed.is_maximized
    return fields


def _sides(relation: Relation) -> tuple[str, str]:
    left, _, right = relation.text.partition(f" {SYMBOLS[relation.sign][0]} ")
    return left, re.sub(r", \w+ = -?\d+$", "", right)


def _written(relation: Relation, left: str, right: str) -> str:
    return f"{relation.name}: {left} {relation.sign} {right}".removeprefix(": ")


def _plus(side: str, amount: float, digits: int) -> str:
    """Return a side with an amount added to its last number, or else written after it."""
    if NUMBER.fullmatch(side):
        rest, number = "", side
    else:
        rest, number = found.groups() if (found := LAST_TERM.fullmatch(side)) else (side, "0")
    value = round(float("".join(number.replace("−", "-").split())) + amount, digits) + 0.0
    if not rest:
        return f"{value:.15g}"
    return f"{rest} {'-' if value < 0 else '+'} {abs(value):.15g}" if value else rest
