"""A problem as a textbook would state it: its name, its objective, and what the symbols are."""

from typing import NamedTuple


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
