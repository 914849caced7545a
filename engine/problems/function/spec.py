"""A function as a kind of problem: a formula or a gallery's name, and its letters' values."""

import re
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from engine.common.arguments import EachOnce, name_and_number
from engine.common.files import atomic_write
from engine.common.plain import Plain, from_plain, to_plain
from engine.common.progress import Progress
from engine.common.values import LARGEST, Named, require
from engine.core.parameters import SliderSpec
from engine.core.problem import Problem
from engine.formulas.grammar import disambiguated, is_differentiable_at
from engine.formulas.tokens import GREEK
from engine.problems.function.gallery import GALLERY
from engine.problems.function.problem import FunctionProblem, build_function, formula_of
from engine.problems.report import Json, ProblemReport
from engine.problems.spec import AddOption, BuildContext, Example, ProblemSpec
from engine.running.run import Run

LOGARITHM_SINCE_FORMAT_2 = re.compile(r"log(?!(2|10)\()\d", re.IGNORECASE)


class FunctionReport(ProblemReport):
    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def reference_json(self) -> Json:
        return {"minima": self._problem.parameters(self._problem.lowest).tolist()}


class FunctionSpec(ProblemSpec, frozen=True):
    text: str
    """A name from the gallery, or a formula in x, or in x and y."""
    values: Named = ()
    """The values of its other letters."""

    kind: ClassVar = "function"
    key: ClassVar = "function"
    noun: ClassVar = "a function"
    list_name: ClassVar = "functions"
    menu_heading: ClassVar = "Functions"

    def __post_init__(self) -> None:
        within = all(abs(value) <= LARGEST for _, value in self.values)
        require(within, f"A letter's value must be a finite number, within ±{LARGEST:g}.")

    def build(self, context: BuildContext) -> Problem:
        context.precompile(self.kernel_names)
        return build_function(self.text, self.values, context.hold, context.progress)

    @property
    def kernel_names(self) -> tuple[str, ...]:
        return (
            "engine.problems.function.objective:evaluate_formula",
            "engine.problems.function.search.probing:minimize_on_sides",
            "engine.formulas.rounding:run_with_errors",
        )

    @property
    def subject(self) -> str:
        return " ".join(self.text.split())[:60]

    def menu_title(self, problem: Problem) -> str:
        return problem.title if self.text in GALLERY else "Your formula"

    def retyped(self, text: str) -> Self:
        """Return this spec with another formula, whose letters keep their values."""
        known, letters = formula_of(self.text)[1], formula_of(text)[0].letters
        values = {name: each.default for name, each in (known.sliders if known else {}).items()}
        kept = (each for each in (values | dict(self.values)).items() if each[0] in letters)
        return replace(self, text=text, values=tuple(kept))

    def has_same_parameters(self, other: ProblemSpec) -> bool:
        return isinstance(other, FunctionSpec) and (
            other.text == self.text or other.variables == self.variables
        )

    @property
    def variables(self) -> tuple[str, ...]:
        return formula_of(self.text)[0].variables

    def suits_start(self, start: dict[str, float]) -> bool:
        """Return whether the function has a gradient there and, if built in, shows it in view."""
        formula, known = formula_of(self.text)
        if known:
            x, y, view = start["x"], start.get("y", known.view.bottom), known.view
            return view.left <= x <= view.right and view.bottom <= y <= view.top
        values = dict.fromkeys(formula.letters, SliderSpec("").default) | dict(self.values)
        return is_differentiable_at(self.text, values | start)

    @property
    def numbers(self) -> dict[str, tuple[SliderSpec, float]]:
        formula, known = formula_of(self.text)
        values = {GREEK.get(name, name): value for name, value in self.values}
        scales = known.sliders if known else {name: SliderSpec(name) for name in formula.letters}
        return {name: (scale, values.get(name, scale.default)) for name, scale in scales.items()}

    def with_slider(self, name: str, value: float) -> Self:
        return replace(self, values=tuple({**dict(self.values), name: value}.items()))

    def without_sliders(self) -> object:
        return self.text

    @classmethod
    def examples(cls) -> dict[str, Example]:
        return {
            name: Example(each.title, f"{each.summary}:", each.formula, cls(name))
            for name, each in GALLERY.items()
        }

    @classmethod
    def starter(cls) -> Example:
        tip = "Type a function of x and y, and watch it minimized"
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

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        return cls(options["function"])

    def with_options(self, options: dict[str, Any]) -> Self:
        given = {GREEK.get(name, name): value for name, value in options.get("set", ())}
        return replace(self, values=tuple((dict(self.values) | given).items()))

    @classmethod
    def from_plain(cls, scene: Plain) -> Self:
        stated = scene["function"]
        return from_plain({"text": stated} if isinstance(stated, str) else stated, cls, "function")

    def to_plain(self) -> Plain:
        return {"function": to_plain(self) if self.values else self.text}

    def from_format_1(self) -> Self:
        """Format 1 refused no ambiguous formula, so one is spelt out as it was read."""
        return replace(self, text=disambiguated(self.text))

    def as_format_1(self) -> Self | None:
        is_later = LOGARITHM_SINCE_FORMAT_2.search(self.text) or self.from_format_1() != self
        return None if is_later else self

    def checked(self) -> Self:
        formula_of(self.text)
        return self

    def report(self, problem: Problem, cutoff: float) -> ProblemReport:
        return FunctionReport(problem)

    def write_script(self, run: Run, path: Path, progress: Progress) -> None:
        from engine.problems.function.script import function_script

        assert isinstance(run.problem, FunctionProblem)
        with atomic_write(path, progress) as file:
            file.write(function_script(run, run.problem))
