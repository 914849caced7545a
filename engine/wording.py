"""Numbers and names as people read and type them."""

import math

from engine.errors import InputError

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
ABSENT = "–"


def figure(number: float, digits: int = 6) -> str:
    """A number to so many significant digits, with thousands grouped; a dash if there is none."""
    if math.isnan(number):
        return ABSENT
    if 10.0**digits <= abs(number) < 1e7:
        return f"{number:,.0f}"
    return f"{number + 0.0:,.{digits}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def status_words(status: str) -> str:
    return status.replace("_", " ")


def parse_number(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise InputError(f"“{text.strip()}” is not a number. Write it like 0.5 or 1e-6.") from None


def parse_numbers(text: str) -> tuple[float, ...]:
    return tuple(map(parse_number, text.replace(",", " ").split()))
