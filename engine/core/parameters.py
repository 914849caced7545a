"""A problem's parameters and constants: what they are called, which are held, and their sliders."""

import math
import re
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.errors import InputError, unknown
from engine.common.values import Named
from engine.tables.table import folded

_PAIRS = [
    "minimum",
    "maximum",
    "minima",
    "maxima",
    "Minima",
    "Maxima",
    "lowest",
    "highest",
    "lower",
    "higher",
    "above",
    "below",
    "falls",
    "rises",
    "infimum",
    "supremum",
    "down",
    "up",
    "descending",
    "climbing",
    "negative",
    "positive",
]
OPPOSITES = {word: _PAIRS[i ^ 1] for i, word in enumerate(_PAIRS)}


class Vocabulary(NamedTuple):
    """The words and symbols in which a kind of problem is spoken of."""

    problem: str = "this problem"
    loss: str = "loss"
    """A word, or a single letter such as f, which is written as in mathematics."""
    point: str = r"\mathbf{x}"
    optimum: str = "optimum"
    best_loss: str = "best loss"
    bad_start: str = "The loss at this start is too large to compute. Start nearer to 0."
    sign: int = 1
    """−1 if the user's objective is maximized, so that the loss is its negative."""

    def oriented(self, sentence: str) -> str:
        """Return a sentence about minimizing the loss as one about the user's own objective."""
        if self.sign > 0:
            return sentence
        return re.sub(r"\w+", lambda word: OPPOSITES.get(word[0], word[0]), sentence)

    @property
    def is_symbolic(self) -> bool:
        return len(self.loss.removeprefix("−")) == 1

    @property
    def the_loss(self) -> str:
        """The loss, as a sentence begins with it."""
        return self.loss if self.is_symbolic else f"The {self.loss}"

    def titled(self, view: str) -> str:
        """Return "Loss surface", or just "Surface" for a loss that is a letter."""
        return (view if self.is_symbolic else f"{self.loss} {view}").capitalize()

    def loss_of(self, number: str) -> str:
        """Return "loss 0.25" or "f = 0.25"."""
        return f"{self.loss}{' =' * self.is_symbolic} {number}"


def parameter_index(names: tuple[str, ...], name: str, noun: str = "parameter") -> int:
    """Return which parameter a user means, whatever its case, and with or without its brackets."""
    spellings = {folded(each).strip("()"): j for j, each in enumerate(names)}
    spellings |= {folded(each): j for j, each in enumerate(names)}
    if name not in names and folded(name) not in spellings:
        raise unknown(noun, name, names)
    return names.index(name) if name in names else spellings[folded(name)]


def split_held(
    names: tuple[str, ...], hold: Named, noun: str = "parameter"
) -> tuple[Integers, Floats]:
    """Return a Problem's `free` and `held`, from the values that the user holds by name."""
    held = {parameter_index(names, name, noun): value for name, value in hold}
    free = np.array([j for j in range(len(names)) if j not in held], dtype=np.int64)
    if len(free) == 0:
        raise InputError("Every parameter is held, so nothing is left to minimize. Release one.")
    return free, np.array([held.get(j, 0.0) for j in range(len(names))])


class SliderSpec(NamedTuple):
    """The title, the default and the range of a slider for one of a problem's constants."""

    title: str
    default: float = 1.0
    low: float = -5.0
    high: float = 5.0
    is_logarithmic: bool = False
    is_whole: bool = False
    help: str = ""

    def share(self, value: float) -> float:
        scale = math.log if self.is_logarithmic else float
        value = min(max(value, self.low), self.high)
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))

    def at(self, share: float) -> float:
        """Return the value at a share of the slider, rounded to about a hundredth of its range."""
        low, high = self.low, self.high
        if self.is_logarithmic:
            digits = 2 + max(math.ceil(-math.log10(math.log10(high / low))), 0)
            value = float(f"{low * (high / low) ** share:.{digits}g}")
        else:
            value = round(low + share * (high - low), 2 - round(math.log10(high - low)))
        value = low if share <= 0 else high if share >= 1 else min(max(value, low), high)
        return float(round(value) if self.is_whole else value) + 0.0
