"""A solver's settings. The form, the help and the validation all come from these."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from engine.common.errors import InputError, unknown
from engine.core.objective import Objective


class Settings(dict[str, Any]):
    """Settings holds the values of a solver's settings, which are read by name.

    Examples
    --------
    >>> settings = Settings(step_size=0.1, momentum=0.9)
    >>> settings.momentum, settings["step_size"]
    (0.9, 0.1)
    """

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"There is no setting called {name}.")
        return self[name]

    def __or__(self, other: Mapping[str, Any]) -> "Settings":  # type: ignore[override]
        return Settings({**self, **other})


class DefaultContext(NamedTuple):
    """A DefaultContext holds what a setting's default may depend on."""

    objective: Objective
    settings: Settings
    """The settings that are declared after the one in question."""
    steps: int | None
    """The most steps, if the user has chosen how the run ends."""
    seed: int


def rounded(number: float) -> float:
    """Return the number to two digits, as a person would choose it."""
    return float(f"{number:.2g}")


def just_above(proportion: float) -> float:
    """Return a number a little above this one and still below 1, with few digits if it can."""
    above = min(1.1 * proportion, (1 + proportion) / 2)
    return rounded(above) if proportion < rounded(above) < 1 else above


@dataclass(frozen=True)
class Number:
    """A Number is a positive setting, whose slider has a logarithmic scale.

    A `Fraction` may also be 0, and a `Choice` is one of some words.

    Parameters
    ----------
    name : str
        Its name in `settings`, on the command line and in lesson files.
    symbol, help : str
        Its letter in the formulas, and a phrase for its tooltip.
    default : callable
        Takes a DefaultContext to the value that suits the problem.
    decades : tuple of float, optional
        How far below and above the default a slider reaches. Any allowed number can be typed.
    rare : bool, optional
        Whether it is seldom changed, and so is folded away.
    title : str, optional
        The words before its symbol on a control, if not its name.
    only_with : tuple of str, optional
        The options of the solver's last setting under which it has an effect, if not all.

    Examples
    --------
    >>> Number("step_size", "α", "the multiple of the gradient", lambda context: 0.1).name
    'step_size'
    """

    name: str
    symbol: str
    help: str
    default: Callable[[DefaultContext], float]
    decades: tuple[float, float] = (-3, 2)
    rare: bool = False
    title: str = ""
    only_with: tuple[str, ...] = ()

    allowed = "a number above 0"

    def allows(self, number: float) -> bool:
        return 0 < number < math.inf

    def checked(self, value: float | str) -> float:
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not self.allows(number):
            raise InputError(f"{self.name} must be {self.allowed}, not “{value}”.")
        return number

    def share(self, value: float, default: float) -> float:
        """Return where a value lies on the slider, which runs from 0 to 1."""
        low, high = self.decades
        return (math.log10(value) - math.log10(default) - low) / (high - low)

    def at(self, share: float, default: float) -> float:
        low, high = self.decades
        return rounded(default * 10 ** (low + share * (high - low)))


@dataclass(frozen=True)
class Fraction(Number):
    """A Fraction is a Number in [0, 1). Its slider runs from 0 to `most`, and is finest near 1."""

    most: float = 0.99

    allowed = "at least 0 and less than 1"

    def allows(self, number: float) -> bool:
        return 0 <= number < 1

    def share(self, value: float, default: float) -> float:
        return (1 - math.sqrt(1 - value)) / (1 - math.sqrt(1 - self.most))

    def at(self, share: float, default: float) -> float:
        lost = (1 - share * (1 - math.sqrt(1 - self.most))) ** 2
        return round(1 - lost, max(2, -math.floor(math.log10(lost) + 1e-9)))


@dataclass(frozen=True)
class Proportion(Fraction):
    """A Proportion is a Fraction that can't be 0 either. Its slider is finest near 0."""

    below: str = ""
    """The name of another Proportion, which this one must be less than."""

    allowed = "above 0 and less than 1"

    def allows(self, number: float) -> bool:
        return 0 < number < 1

    def share(self, value: float, default: float) -> float:
        return math.sqrt(value / self.most)

    def at(self, share: float, default: float) -> float:
        return rounded(max(self.most * share**2, 1e-4))


@dataclass(frozen=True)
class Factor(Number):
    """A Factor is a Number above 1, by which something grows. Its slider runs from 1.1 to 100."""

    allowed = "a number above 1"

    def allows(self, number: float) -> bool:
        return 1 < number < math.inf

    def share(self, value: float, default: float) -> float:
        return math.log10(value) / 2

    def at(self, share: float, default: float) -> float:
        return max(rounded(100**share), 1.1)


@dataclass(frozen=True)
class Count(Number):
    """A Count is a whole Number. Its slider runs from `least` to `decades[1]` above the default."""

    least: int = 1

    @property
    def allowed(self) -> str:  # type: ignore[override]
        return f"a whole number from {self.least} to {2**32 - 1:,}"

    def allows(self, number: float) -> bool:
        return self.least <= number < 2**32 and number.is_integer()

    def checked(self, value: float | str) -> int:
        return int(super().checked(value))

    def share(self, value: float, default: float) -> float:
        return math.log10(value + 1 - self.least) / self._reach(default)

    def at(self, share: float, default: float) -> int:
        return round(rounded(10 ** (share * self._reach(default)))) - 1 + self.least

    def _reach(self, default: float) -> float:
        return math.log10(default + 1 - self.least) + self.decades[1]


@dataclass(frozen=True)
class Choice:
    """A Choice is a setting that is one of a few words.

    Parameters
    ----------
    name, help, rare
        As for a Number.
    options : tuple of str
        The words, in lower case. The first is the default.

    Examples
    --------
    >>> Choice("variant", ("fista", "ista"), "with momentum, or with none").checked("ISTA")
    'ista'
    """

    name: str
    options: tuple[str, ...]
    help: str
    rare: bool = False

    only_with = ()

    def default(self, context: DefaultContext) -> str:
        return self.options[0]

    def checked(self, value: float | str) -> str:
        if str(value).lower() not in self.options:
            raise unknown(self.name, str(value), self.options)
        return str(value).lower()


Setting = Number | Choice


def setting_title(setting: Setting) -> str:
    words = setting.name.replace("_", " ").capitalize()
    if isinstance(setting, Choice):
        return words
    return f"{setting.title or words} {setting.symbol}".strip()


def option_title(option: str) -> str:
    return option.upper() if option.endswith("ista") else option.capitalize()
