"""A problem as a textbook would state it: its name, its objective, and what the symbols are."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.common.formatting import typeset


class Math(NamedTuple):
    """A formula, as LaTeX for the window and as plain text for a terminal or a screen reader."""

    latex: str
    text: str


class Symbol(NamedTuple):
    """A symbol in plain text, and what it stands for."""

    symbol: str
    meaning: str


class Statement(NamedTuple):
    """What is minimized, for the window, a slide and the report of `talweg solve`.

    Attributes
    ----------
    name : str
        What a textbook calls the problem.
    objective : Math
        The objective's equation. Keep a number that a slider moves out of it, and among the
        symbols, so that a drag needs no typesetting.
    definitions : tuple of Math
        The equations that follow "where".
    symbols : tuple of Symbol
    remarks : tuple of str
        Sentences to follow the symbols, such as which units they are in.
    summaries : tuple of str
        The symbols in one line, from the fullest wording to the briefest.
    verb : str
        "minimize" or "maximize".
    constraints : tuple of Math
        What follows "subject to".
    constraint_names, shadow_prices : tuple
        For each constraint, the name that the user gave it or "", and its shadow price at the
        reference's optimum. Either may be left empty.

    Examples
    --------
    >>> Statement("A spring", Math(r"f(u)=ku^2", "f(u) = ku²"), symbols=(Symbol("k", "2"),)).lines
    ['A spring: minimize f(u) = ku²', 'k: 2']
    """

    name: str
    objective: Math
    definitions: tuple[Math, ...] = ()
    symbols: tuple[Symbol, ...] = ()
    remarks: tuple[str, ...] = ()
    summaries: tuple[str, ...] = ()
    verb: str = "minimize"
    constraints: tuple[Math, ...] = ()
    constraint_names: tuple[str, ...] = ()
    shadow_prices: tuple[float, ...] = ()

    @property
    def lines(self) -> list[str]:
        """The whole statement in plain text."""
        return [
            f"{self.name}: {self.verb} {self.objective.text}",
            *(f"subject to {each.text}" for each in self.constraints),
            *(f"where {each.text}" for each in self.definitions),
            *(f"{each.symbol}: {each.meaning}" for each in self.symbols),
            *self.remarks,
        ]


def price_summary(labels: Sequence[str], prices: Sequence[float]) -> str:
    """Return the shadow prices in one line, with those that are 0 taken together."""
    pairs = zip(labels, prices, strict=False)
    parts = [f"{typeset(price, 4)} for {label}" for label, price in pairs if price]
    if len(parts) < len(prices):
        parts.append("0 for the rest" if parts else "0")
    return f"shadow price{'s' * (len(prices) > 1)}: {',  '.join(parts)}" * bool(prices)
