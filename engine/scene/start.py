"""A start whose entries may be formulas in the problem's numbers, as in (κ, 1)."""

import re
from collections.abc import Mapping

import numpy as np

from engine.common.errors import InputError, join_names
from engine.common.formatting import parse_number, parse_numbers
from engine.common.values import LARGEST
from engine.core.parameters import parameter_index
from engine.formulas.grammar import read_number
from engine.formulas.tokens import FormulaError, spelling

Start = tuple[float | str, ...]


def parse_start(text: str) -> Start:
    """Return the entries of a typed start, which commas separate. It may stand in brackets."""
    try:
        return parse_numbers(text)
    except InputError:
        entries = _split(text := text.strip())
    if len(entries) == 1 and text[0] + text[-1] in ("()", "[]") and _split(text[1:-1])[1:]:
        entries = _split(text[1:-1])
    return tuple(map(parse_entry, entries))


def parse_entry(text: str) -> float | str:
    """Return a typed number, or else the text of a formula that has been checked."""
    try:
        return parse_number(text)
    except InputError:
        check_formula(text := text.strip())
        return text


def check_formula(text: str) -> None:
    """Raise if an entry of a start is malformed, or could be read in two ways."""
    formula = re.sub(
        r"\b(?!log)[a-z]+(\d|_[a-z]+)\b", "(1)", text.rpartition("=")[2]
    )  # such as l2 or test_size
    try:
        read_number(formula)
    except FormulaError as error:
        raise InputError(f"The start “{text}” is neither a number nor a formula. {error}") from None


def start_values(
    start: Start, numbers: Mapping[str, float], usual: Mapping[str, float] = {}
) -> tuple[float, ...]:
    """Work out each entry of a start, given the problem's numbers by name.

    Entries such as x1=2 take the places of those names in `usual`, which has every parameter.
    """
    entries = start
    if named := by_name(start, tuple(usual)):
        entries = tuple(named.get(j, each) for j, each in enumerate(usual.values()))
    return tuple(_value(each, numbers) if isinstance(each, str) else each for each in entries)


def by_name(start: Start, names: tuple[str, ...]) -> dict[int, float | str]:
    """Return the entries of a start such as x1=2, by their places among the names, if it is one."""
    named = [each.rpartition("=") for each in start if isinstance(each, str) and "=" in each]
    if 0 < len(named) < len(start):
        raise InputError("Give the whole start by name, as in x=1,y=2, or all of it as a list.")
    entries: dict[int, float | str] = {}
    for name, _, text in named:
        j = parameter_index(names, name if name in names else spelling(name), "variable")
        if j in entries:
            raise InputError(f"The start gives {names[j]} twice.")
        entries[j] = parse_entry(text)
    return entries


def _value(text: str, numbers: Mapping[str, float]) -> float:
    def spelt_out(word: re.Match[str]) -> str:
        return f"({numbers[word[0]]!r})" if word[0] in numbers else word[0]

    try:
        tape, place = read_number(re.sub(r"\b[a-z]\w+", spelt_out, text))
    except FormulaError as error:
        raise InputError(f"The start “{text}” can't be worked out. {error}") from None
    if lacking := [each for each in tape.nodes if isinstance(each, str) and each not in numbers]:
        known = f"It can use {join_names(numbers, 8)}" if numbers else "This problem has none"
        raise InputError(f"The start “{text}” uses {lacking[0]}, which is no slider. {known}.")
    with np.errstate(all="ignore"):
        value = tape.value(place, numbers)
    if not abs(value) <= LARGEST:
        raise InputError(f"The start “{text}” is undefined, or too large, with these sliders.")
    return value


def _split(text: str) -> list[str]:
    """Split text at the commas that lie outside all brackets."""
    entries, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            entries.append("")
        else:
            entries[-1] += character
    return entries
