"""A solver's settings. The form, the help and the validation all come from these."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError, unknown
from engine.objectives.objective import Objective

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Number:
    """A positive number, chosen on a logarithmic scale."""

    name: str
    symbol: str
    help: str
    default: Callable[[Objective], float]
    decades: tuple[int, int] = (-3, 2)
    """How far below and above the default a slider reaches. Any positive number can be typed."""

    def checked(self, value: float | str) -> float:
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not 0 < number < math.inf:
            raise InputError(f"{self.name} must be a number above 0, not “{value}”.")
        return number


@dataclass(frozen=True)
class Choice:
    """One of a few words, the first by default."""

    name: str
    options: tuple[str, ...]
    help: str

    def default(self, objective: Objective) -> str:
        return self.options[0]

    def checked(self, value: float | str) -> str:
        if value not in self.options:
            raise unknown(self.name, str(value), self.options)
        return str(value)


Setting = Number | Choice
