"""A function as a kind of problem: a formula or a gallery's name, and its letters' values."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec import field
from msgspec.structs import replace

from engine.common.arguments import EachOnce, Merged, name_and_number
from engine.common.files import atomic_write
from engine.common.lists import parse_names
from engine.common.plain import Plain, from_plain, to_plain
from engine.common.progress import Progress
from engine.common.values import LARGEST, Named, require
from engine.core import capabilities as can
from engine.core.parameters import SliderSpec
from engine.core.problem import Problem
from engine.formulas.board import RELATION, Board, constraints_in, read_board, write_board
from engine.formulas.grammar import disambiguated, is_differentiable_at
from engine.formulas.tokens import FormulaError, spelling
from engine.problems.function.gallery import GALLERY, BuiltInFunction
from engine.problems.function.problem import build_function
from engine.problems.function.typed import Typed, TypedProblem, read
from engine.problems.report import ProblemReport
from engine.problems.spec import AddOption, BuildContext, Example, ProblemSpec
from engine.running.run import Run

LOGARITHM_SINCE_FORMAT_2 = re.compile(r"log(?!(2|10)\()\d", re.IGNORECASE)


class FunctionSpec(ProblemSpec, frozen=True):
    text: str
    """A name from the gallery, or a formula."""
    values: Named = ()
    """The values of its other letters."""
    subject_to: tuple[str, ...] = ()
    """The constraints, a line each."""
    maximize: bool = False
    declared: tuple[str, ...] = field(default=(), name="variables")
    """Exactly these are the variables, if any are given."""

    kind: ClassVar = "function"
    key: ClassVar = "function"
    noun: ClassVar = "a function"
    list_name: ClassVar = "functions"
    menu_heading: ClassVar = "Functions"
    offers: ClassVar = ProblemSpec.offers | {
        can.CONSTRAINTS,
        can.SMOOTH_CONSTRAINTS,
        can.PROJECTION,
        can.BOUNDED_SET,
        can.INEQUALITIES,
        can.QUADRATIC_PROGRAM,
    }

    def __post_init__(self) -> None:
        within = all(abs(value) <= LARGEST for _, value in self.values)
        require(within, f"A letter's value must be a finite number, within ±{LARGEST:g}.")

    def build(self, context: BuildContext) -> Problem:
        context.precompile(self.kernel_names)
        typed, hold = self.typed, context.hold
        if not typed.formula.constraints and len(typed.formula.variables) - len(hold) < 3:
            return build_function(typed, hold, context.progress)
        from engine.problems.function.program import build_program

        spec, problem = context.earlier or (None, None)
        is_steered = spec is not None and spec.without_sliders() == self.without_sliders()
        earlier = problem if is_steered else None
        return build_program(typed, hold, context.start, earlier, context.progress)

    @property
    def typed(self) -> Typed:
        return read(self.text, self.values, self.subject_to, self.declared, self.maximize)

    @property
    def kernel_names(self) -> tuple[str, ...]:
        return (
            "engine.problems.function.objective:evaluate_formula",
            "engine.problems.function.search.probing:minimize_on_sides",
            "engine.formulas.rounding:run_with_errors",
            "engine.problems.function.constraints:run_at_each",
        )

    @property
    def subject(self) -> str:
        return " ".join(self.text.split())[:60]

    def menu_title(self, problem: Problem) -> str:
        if self.text in GALLERY:
            return problem.title
        return "Your problem" if self.subject_to else "Your formula"

    @classmethod
    def from_board(cls, board: Board) -> Self:
        lines = tuple(each.text for each in board.constraints)
        return cls(board.objective.text, (), lines, board.is_maximized, board.variables)

    @property
    def board_text(self) -> str:
        """The whole problem as it would be typed, with a gallery's name spelt out."""
        typed = self.typed
        return write_board(typed.text, typed.lines, typed.is_maximized, self.declared)

    def retyped(self, text: str) -> Self:
        """Return the problem that is typed over this one, whose letters keep their values."""
        before, spec = self.typed, self.from_board(read_board(text))
        values = before.values if before.known else before.chosen
        declared = {*map(spelling, spec.declared)}
        kept = tuple(each for each in values.items() if each[0] not in declared)
        letters = replace(spec, values=kept).typed.formula.letters
        return replace(spec, values=tuple(each for each in kept if each[0] in letters))

    def has_same_parameters(self, other: ProblemSpec) -> bool:
        return isinstance(other, FunctionSpec) and other.variables == self.variables

    @property
    def variables(self) -> tuple[str, ...]:
        return self.typed.formula.variables

    def suits_start(self, start: dict[str, float]) -> bool:
        """Return whether the function has a gradient there and, if built in, shows it in view."""
        typed = self.typed
        if typed.known and start.keys() <= {"x", "y"}:
            view = typed.known.view
            x, y = start.get("x", view.left), start.get("y", view.bottom)
            return view.left <= x <= view.right and view.bottom <= y <= view.top
        return is_differentiable_at(typed.formula, typed.values | start)

    @property
    def numbers(self) -> dict[str, tuple[SliderSpec, float]]:
        return self.typed.sliders

    def with_slider(self, name: str, value: float) -> Self:
        return replace(self, values=tuple({**dict(self.values), name: value}.items()))

    def without_sliders(self) -> object:
        """A dragged constraint changes only the numbers of its line."""
        lines = tuple(
            re.sub(r"[-+\s]*(?<!\w)[\d.]+(e[-+]?\d+)?", "0", each) for each in self.subject_to
        )
        return self.text, lines, self.maximize, self.declared

    @property
    def is_constrained(self) -> bool:
        return bool(self.typed.formula.constraints)

    def default_solver(self, usual: str) -> str:
        return "sqp" if self.is_constrained else usual

    @classmethod
    def examples(cls) -> dict[str, Example]:
        def example(name: str, each: BuiltInFunction) -> Example:
            limits = f" subject to {'; '.join(each.subject_to)}" * bool(each.subject_to)
            detail = "maximize " * each.is_maximized + each.formula + limits
            group = "With constraints" if limits else "Without constraints"
            return Example(each.title, f"{each.summary}:", detail, cls(name), group)

        return {name: example(name, each) for name, each in GALLERY.items()}

    @classmethod
    def starter(cls) -> Example:
        tip = "Type a function, with any constraints, and watch it minimized"
        return Example("Type a formula…", "A formula", tip, cls("x^2 + 3y^2"))

    @classmethod
    def add_options(cls, add: AddOption) -> None:
        add(
            "--function",
            metavar="NAME|FORMULA",
            help="from talweg list functions, or as in x^2+3y^2",
        )
        add(
            "--set",
            type=name_and_number,
            action=EachOnce,
            metavar="LETTER=VALUE",
            help="another letter's value",
        )
        add(
            "--subject-to",
            action="append",
            metavar="TEXT",
            help="a constraint, as in x+y<=4; repeatable",
        )
        add("--maximize", action="store_true", default=None, help="maximize the function")
        add(
            "--variables",
            type=parse_names,
            action=Merged,
            metavar="A,B",
            help="exactly these, in this order",
        )

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        """A whole problem can be given, and otherwise a formula may run over several lines."""
        spec = cls.from_board(read_board(text := options["function"]))
        is_one_formula = spec.subject_to and not any(map(RELATION.search, spec.subject_to))
        return (cls(text) if is_one_formula or not spec.text else spec)._with(options)

    def with_options(self, options: dict[str, Any]) -> Self:
        """Constraints that are given take the place of a lesson's."""
        if "function" in options:
            return self
        return (replace(self, subject_to=()) if "subject_to" in options else self)._with(options)

    def _with(self, options: dict[str, Any]) -> Self:
        given = {spelling(name): value for name, value in options.get("set", ())}
        lines = (
            line.text for each in options.get("subject_to", ()) for line in constraints_in(each)
        )
        return replace(
            self,
            values=tuple((dict(self.values) | given).items()),
            subject_to=(*self.subject_to, *lines),
            maximize=options.get("maximize", self.maximize),
            declared=tuple(options.get("variables", self.declared)),
        )

    @classmethod
    def from_plain(cls, scene: Plain) -> Self:
        stated = scene["function"]
        return from_plain({"text": stated} if isinstance(stated, str) else stated, cls, "function")

    def to_plain(self) -> Plain:
        return {"function": self.text if self == FunctionSpec(self.text) else to_plain(self)}

    def from_format_1(self) -> Self:
        """Format 1 read an ambiguous formula by the grammar alone, and z was a letter."""
        spec = replace(self, text=disambiguated(self.text))
        with suppress(FormulaError):
            if "z" in spec.variables:
                return spec.with_slider("z", SliderSpec("z").default)
        return spec

    def as_format_1(self) -> Self | None:
        is_later = bool(LOGARITHM_SINCE_FORMAT_2.search(self.text)) or self.from_format_1() != self
        with suppress(FormulaError):
            formula = self.typed.formula
            is_numbered = any(name[-1].isdigit() for name in (*formula.variables, *formula.letters))
            is_later = is_later or is_numbered or bool(formula.constraints) or ".." in self.text
            is_later = is_later or not {*formula.variables} <= {"x", "y"}
        return None if is_later or self.maximize or self.declared else self

    def checked(self) -> Self:
        _ = self.typed
        return self

    def report(self, problem: Problem, cutoff: float) -> ProblemReport:
        from engine.problems.function.report import FunctionReport

        assert isinstance(problem, TypedProblem)
        return FunctionReport(problem)

    def write_script(self, run: Run, path: Path, progress: Progress) -> None:
        from engine.problems.function.script import function_script

        assert isinstance(run.problem, TypedProblem)
        with atomic_write(path, progress) as file:
            file.write(function_script(run, run.problem))
