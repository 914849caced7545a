"""What every problem that comes from a formula shares: its names, its sliders and its statement."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.errors import InputError, join_names, unknown
from engine.common.formatting import SUBSCRIPTS, figure, typeset
from engine.common.values import Named
from engine.core.parameters import SliderSpec, Vocabulary, split_held
from engine.core.problem import Problem
from engine.core.statement import Math, Statement, Symbol, price_summary
from engine.formulas.counts import count_range
from engine.formulas.grammar import Formula, Naming, parse
from engine.formulas.parser import USUAL_COUNT
from engine.formulas.programs import Expression
from engine.formulas.spellings import name_parts
from engine.formulas.tokens import GREEK, FormulaError, is_variable, spelling
from engine.problems.function.constraints import FormulaConstraints
from engine.problems.function.gallery import GALLERY, BuiltInFunction
from engine.problems.function.objective import FormulaObjective

MINIMIZING = Vocabulary(
    problem="a function",
    loss="f",
    optimum="minimum",
    best_loss="lowest",
    bad_start="The function or its gradient is undefined at this start, or too large. "
    "Choose another.",
)
MAXIMIZING = MINIMIZING._replace(loss="−f", optimum="maximum", sign=-1)
SYMBOLS = {name: symbol for symbol, name in GREEK.items()}


def symbol_of(name: str) -> str:
    """Return a name as it is printed, such as x₁ or θ."""
    stem, number = name_parts(name)
    return SYMBOLS.get(stem, stem) + number.translate(SUBSCRIPTS)


class Typed(NamedTuple):
    """Typed is a problem as it was read, from the user's text or from the gallery."""

    text: str
    formula: Formula
    known: BuiltInFunction | None
    chosen: dict[str, float]
    """The values that the user gave to letters."""
    is_maximized: bool = False
    lines: tuple[str, ...] = ()
    """The constraints as they were typed, after any of the gallery's."""
    count_ranges: dict[str, tuple[int, int]] = {}  # noqa: RUF012
    """The ends of the slider of each letter that counts."""

    @property
    def sliders(self) -> dict[str, tuple[SliderSpec, float]]:
        built_in, scales = self.known.sliders if self.known else {}, {}
        for name in self.formula.letters:
            scales[name] = SliderSpec(symbol_of(name))
        for name, ends in self.count_ranges.items():
            scales[name] = SliderSpec(name, USUAL_COUNT, *ends, is_whole=True)
        scales = built_in | {name: each for name, each in scales.items() if name not in built_in}
        return {name: (each, self.chosen.get(name, each.default)) for name, each in scales.items()}

    @property
    def values(self) -> dict[str, float]:
        return {name: float(value) for name, (_, value) in self.sliders.items()}

    def objective(self, hold: Named) -> tuple[FormulaObjective, Integers, Floats]:
        """Return the function to minimize, with a Problem's `free` and `held`."""
        formula, variables = self.formula, self.formula.variables
        for name in self.chosen.keys() - self.sliders.keys():
            raise unknown("letter", name, self.sliders)
        for name, (slider, value) in self.sliders.items():
            if slider.is_logarithmic and value < slider.low:
                raise InputError(f"{name} must be at least {slider.low:g}.")
        free, origin = split_held(variables, tuple((spelling(k), v) for k, v in hold), "variable")
        names = tuple(variables[j] for j in free)
        held = {name: float(origin[j]) for j, name in enumerate(variables) if name not in names}
        values, parsed = self.values | held, Expression.of(formula, self.is_maximized)
        constraints = FormulaConstraints(formula, names, values) if formula.constraints else None
        start = np.zeros(len(free))
        return (
            FormulaObjective(
                self.text, names, values, start, parsed=parsed, subject_to=constraints
            ),
            free,
            origin,
        )


def read(
    text: str,
    values: Named = (),
    subject_to: tuple[str, ...] = (),
    variables: tuple[str, ...] = (),
    is_maximized: bool = False,
) -> Typed:
    """Read a formula, or a name from the gallery, to whose constraints any others are added."""
    known, chosen = GALLERY.get(text.strip().lower()), {spelling(k): v for k, v in values}
    typed, lines = (
        (known.formula, (*known.subject_to, *subject_to)) if known else (text, subject_to)
    )
    has_indices = any(mark in each for each in (typed, *lines) for mark in ("..", "…", "[", "_"))
    defaults = {name: each.default for name, each in (known.sliders if known else {}).items()}
    counts = tuple((defaults | chosen).items()) if has_indices else ()
    naming = Naming(tuple(map(spelling, variables)), tuple(filter(is_variable, chosen)), counts)
    try:
        formula = parse(typed, lines, naming)
    except FormulaError as error:
        word, is_wide = text.strip(), error.end - error.start > 3 and error.line == 0
        if not (is_wide and len(word) > 3 and word.replace("-", "").isalpha()):
            raise
        mistake = FormulaError(str(unknown("function", word, GALLERY)), 0, len(text))
        mistake.text = text
        raise mistake from None
    ranges = {}
    for name in formula.counts:
        others = tuple(each for each in formula.counts.items() if each[0] != name)
        ranges[name] = count_range(name, typed, lines, naming._replace(counts=others))
    is_maximized = is_maximized or bool(known and known.is_maximized)
    return Typed(typed, formula, known, chosen, is_maximized, lines, ranges)


@dataclass(frozen=True, eq=False)
class TypedProblem(Problem):
    """A TypedProblem is the part of a problem that its formula alone decides."""

    objective: FormulaObjective
    typed: Typed
    view: Floats
    """The lower and the upper corner of the part that is usually shown."""

    @property
    def vocabulary(self) -> Vocabulary:  # type: ignore[override]
        return MAXIMIZING if self.typed.is_maximized else MINIMIZING

    @property
    def formula(self) -> Formula:
        return self.typed.formula

    @property
    def known(self) -> BuiltInFunction | None:
        return self.typed.known

    @property
    def title(self) -> str:
        return self.known.title if self.known else " ".join(self.objective.text.split())

    @property
    def all_names(self) -> tuple[str, ...]:
        return self.formula.variables

    def symbol(self, j: int) -> str:
        return symbol_of(self.all_names[j])

    def label(self, name: str) -> str:
        return symbol_of(name)

    def axis_title(self, j: int) -> str:
        return self.symbols[j]

    @cached_property
    def sliders(self) -> dict[str, tuple[SliderSpec, float]]:
        return self.typed.sliders

    @cached_property
    def statement(self) -> Statement:
        symbols, text = self.symbols, " ".join(self.objective.text.split())
        listed = ", ".join(symbols if len(symbols) < 5 else [symbols[0], "…", symbols[-1]])
        is_plain = len(self.all_names) < 4 and max(map(len, self.all_names)) == 1
        head = f"f({', '.join(self.all_names) if is_plain else 'x'})"
        free = Symbol(listed, f"the variable{'s' * (len(symbols) > 1)}")
        constants = [
            Symbol(symbol_of(name), typeset(value, 6) + " (held)" * (name in self.all_names))
            for name, value in self.objective.values.items()
        ]
        summary = [
            f"over {join_names(symbols) if len(symbols) < 5 else listed}",
            *map(" = ".join, constants),
        ]
        relations, brief = self.formula.stated, "  ·  ".join(summary)
        found = (
            self.shadow_prices(self.reference.parameters)
            if relations and self.reference.exists
            else None
        )
        prices = tuple(self.formula.by_stated(found)) if found is not None else ()
        binding = price_summary([each.name or each.text for each in relations], prices)
        return Statement(
            self.known.title if self.known else "Your problem" if relations else "Your formula",
            Math(f"{head}={self.formula.latex}", f"{head} = {text}"),
            symbols=(free, *constants),
            summaries=(f"{brief}  ·  {binding}", binding) if binding else (brief,),
            verb="maximize" if self.typed.is_maximized else "minimize",
            constraints=tuple(
                Math(each.latex, f"{each.name}: {each.text}".removeprefix(": "))
                for each in relations
            ),
            constraint_names=tuple(each.name for each in relations),
            shadow_prices=prices,
        )

    def shadow_prices(self, x: Floats) -> Floats | None:
        """Return the optimum's change for a unit added to each right side, if there are any."""
        return None

    @property
    def search_notes(self) -> list[str]:
        """Sentences on what the search has found, and on what it can't promise."""
        raise NotImplementedError

    @cached_property
    def notes(self) -> tuple[str, ...]:
        values = [f"{name} = {figure(value)}" for name, value in self.objective.values.items()]
        found = map(self.vocabulary.oriented, self.search_notes)
        return (*[f"With {join_names(values, 10)}."] * bool(values), *found)

    @property
    def usual_view(self) -> Floats:
        return self.view

    @property
    def units(self) -> Floats:
        widths = np.ptp(self.view, axis=0)
        return widths / widths.max() if widths.max() > 4 * widths.min() else np.ones(len(widths))

    @property
    def may_soar(self) -> bool:
        return self.objective.form.degree > 2
