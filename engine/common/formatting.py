"""Formatting numbers and names for display, and parsing typed numbers."""

import math
import re
import sys
from functools import lru_cache
from typing import Any, TypeVar

from engine.common.errors import InputError

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
ABSENT = "–"
CONTROLS = {
    "numeric": "the column type Number",
    "classes": "under Target",
    "separator": "the separator",
    "decimal": "Decimal mark, under How it was read",
    "header-row 0": "the header row to none",
    "header-row": "the header row",
    "encoding": "the encoding",
    "sheet": "Sheet, under How it was read",
    "weights": "Weights, under Model and units",
    "trials": "Trials, under Model and units",
}
UNIT_SUFFIX = re.compile(r"(.+)_(mm|cm|km|m|mg|kg|g|ml|ms|s|min|h|days|years|pct)")
LARGER_UNITS = {("mm", 10.0): "cm", ("mm", 1e3): "m", ("cm", 100.0): "m", ("m", 1e3): "km"}
LARGER_UNITS |= {("mg", 1e3): "g", ("g", 1e3): "kg"}

ROUNDING = 16 * sys.float_info.epsilon
"""The share of its terms' size by which a computed sum may be wrong."""

N = TypeVar("N")


def denoised(value: N, scale: Any) -> N:
    """Return a number or an array, with 0 wherever it is within the rounding error of its terms.

    `scale` is the size of the terms that it was computed from, such as |a| + |b| for a − b. So
    0.1 + 0.2 − 0.3 becomes 0, and a true 1e-30 stays, since its terms are small too.
    """
    number: Any = value
    is_noise = (abs(number) <= ROUNDING * scale) & (scale < math.inf)
    result: N = number * (1 - is_noise) + 0.0
    return result


def figure(number: float, digits: int = 6) -> str:
    """Format a number to some significant digits, with thousands grouped. NaN becomes a dash."""
    if math.isnan(number):
        return ABSENT
    if 10.0**digits <= abs(number) < 1e7:
        return f"{number:,.0f}"
    return f"{number + 0.0:,.{digits}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def typeset(number: float, digits: int = 4) -> str:
    """Format a number for the screen, with a true minus sign and ∞."""
    return figure(number, digits).replace("-", "−").replace("inf", "∞")


def format_to_fit(number: float, room: int, most: int = 6) -> str:
    """Format a number with as many digits, from two to `most`, as fit in `room` characters."""
    if math.isinf(number):
        return "±∞"
    spellings = (typeset(number, digits) for digits in range(most, 2, -1))
    fitting = (text for text in spellings if len(text) - ("." in text) <= room)
    return next(fitting, "") or typeset(number, 2)


def digits_to_distinguish(a: float, b: float, most: int) -> int:
    """Return enough digits to show two of the difference between two numbers."""
    if a == b or not math.isfinite(a - b):
        return 4
    return min(max(2 + math.ceil(math.log10(max(abs(a), abs(b)) / abs(a - b))), 4), most)


def superscript(number: int) -> str:
    return str(number).translate(SUPERSCRIPTS)


def power_of_ten(exponent: int) -> str:
    return f"10{superscript(exponent)}"


@lru_cache(maxsize=4096)
def column_label(name: str, unit: bool = True, divisor: float = 1.0) -> str:
    """Return a column's label: bill_length_mm is "bill length (mm)", or divided by 10, "(cm)"."""
    if len(parts := re.split(r"(\*|\^\d+)", name)) > 1 and divisor == 1:  # a product or a power
        signs = {part: part[1:].translate(SUPERSCRIPTS) or " × " for part in parts[1::2]}
        return "".join(signs.get(part) or column_label(part, unit=False) for part in parts)
    if match := UNIT_SUFFIX.fullmatch(name):
        larger = LARGER_UNITS.get((match[2], divisor))
        name = f"{match[1]} ({larger or match[2]})" if unit else match[1]
        divisor = 1.0 if larger else divisor
    words = "intercept" if name == "(Intercept)" else name.replace("_", " ")
    return words if divisor == 1 else f"{words} ÷ {typeset(divisor, 6)}"


def without_options(sentence: str) -> str:
    """Replace the command-line options in a message with the names of the window's controls."""
    for option, control in CONTROLS.items():
        sentence = re.sub(rf'--{option}\b( "[^"]*")?', control, sentence)
    return sentence


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text such as =1+1, which a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def status_words(status: str) -> str:
    return status.replace("_", " ")


def parse_number(text: str) -> float:
    """Parse a typed number. Commas are accepted only where they must separate thousands."""
    grouped = re.fullmatch(r"\s*[1-9]\d{0,2}(,\d{3}){2,}\s*", text)
    try:
        return float(text.replace("−", "-").replace(",", "" if grouped else ","))
    except ValueError:
        raise InputError(f"“{text.strip()}” is not a number. Write it like 0.5 or 1e-6.") from None


def whole_number(number: float) -> int:
    if not number.is_integer():
        raise InputError(f"A whole number is needed here, not {number:g}.")
    return int(number)


def parse_numbers(text: str) -> tuple[float, ...]:
    return tuple(map(parse_number, text.replace(",", " ").split()))
