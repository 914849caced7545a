"""A kind of problem: its part of a Scene, and all that the rest of Talweg asks of the kind."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from msgspec.structs import replace

from engine.common.errors import InputError, Interpretation
from engine.common.plain import Plain, from_plain, to_plain
from engine.common.progress import Progress, no_progress
from engine.common.values import Named, Value
from engine.core import capabilities as can
from engine.core.capabilities import Capability
from engine.core.parameters import SliderSpec
from engine.core.problem import Problem
from engine.problems.report import ProblemReport
from engine.running.run import Run
from engine.tables.source import Source

AddOption = Callable[..., object]
"""argparse's `add_argument`."""


class BuildContext(NamedTuple):
    """What a problem is built with, besides its spec."""

    hold: Named = ()
    progress: Progress = no_progress
    earlier: "tuple[ProblemSpec, Problem] | None" = None
    """What was built last, from which anything that is unchanged may be taken."""
    precompile: Callable[[Sequence[str]], None] = lambda names: None
    """To be called with `kernel_names` before those kernels are, or a window would freeze."""
    may_guess: bool = False
    """Whether to take the likeliest meaning where the command line would ask."""
    start: Mapping[str, float] = {}
    """The start that the user chose, by name, from which an optimum may be sought too."""


class Example(NamedTuple):
    """A built-in problem, as a menu offers it and `talweg list` describes it."""

    title: str
    summary: str
    detail: str
    spec: "ProblemSpec"
    group: str = ""
    """The submenu that it stands in, if any."""


class ProblemSpec(Value, frozen=True):
    """What the user has said about a problem. A subclass, listed in the catalog, is a kind.

    Its fields are what a lesson file saves. It must give `kind`, `key`, `noun` and `build`, and for
    the command line `add_options` and `from_options`. The other methods have defaults.

    Examples
    --------
    >>> class SpringSpec(ProblemSpec, frozen=True):
    ...     kind, key, noun = "spring", "spring", "a spring"
    ...     stiffness: float = 1.0
    ...     def build(self, context):
    ...         return spring_problem(self.stiffness, context.hold)
    """

    kind: ClassVar[str]
    """The name in the catalog, by which the window finds its form."""
    key: ClassVar[str]
    """The key of a lesson's scene, and the option, that say that a problem is of this kind."""
    other_keys: ClassVar[tuple[str, ...]] = ()
    shared_options: ClassVar[tuple[str, ...]] = ()
    """Another kind's options that it takes too. The first can name one of its `examples`."""
    noun: ClassVar[str]
    list_name: ClassVar[str] = "examples"
    menu_heading: ClassVar[str] = "Examples"
    """What `talweg list`, and the menu of problems, call its `examples`."""
    offers: ClassVar[frozenset[Capability]] = frozenset(
        [can.VALUES, can.GRADIENT, can.HESSIAN, can.PROXIMAL]
    )
    """What solvers may find in a problem of this kind. Any other is dropped from the race."""

    def build(self, context: BuildContext) -> Problem:
        """Return the problem, or raise an `InputError`. This runs off the window's thread."""
        raise NotImplementedError

    def resolved(self, problem: Problem) -> Self:
        """Return this spec with the guesses filled in that were made in building the problem."""
        return self

    @property
    def kernel_names(self) -> tuple[str, ...]:
        """The problem's kernels as "module:name", the slowest to compile first."""
        return ()

    @property
    def subject(self) -> str:
        """A short name for the problem, for titles and file names."""
        return self.kind

    def menu_title(self, problem: Problem) -> str:
        """Return what the menu of problems shows while this one is open."""
        return problem.title

    # Changing it

    def changed(self, **fields: Any) -> Self:
        return replace(self, **fields)

    def has_same_parameters(self, other: "ProblemSpec") -> bool:
        """Return whether a start and held values mean the same in the other."""
        return type(other) is type(self)

    def keeps_view_in(self, edited: "ProblemSpec") -> bool:
        """Return whether the user's framing of the landscape still suits an edit of this spec."""
        return True

    def has_same_columns(self, other: "ProblemSpec") -> bool:
        """Return whether the other uses the same columns of a table, if there is one."""
        return True

    def interpreted(self, interpretation: Interpretation) -> Self:
        """Return this spec with an answer to a question about its table."""
        return self

    @property
    def numbers(self) -> dict[str, tuple[SliderSpec, float]]:
        """What a slide can have sliders for, besides `Problem.sliders`: each scale and value."""
        return {}

    @property
    def variables(self) -> tuple[str, ...]:
        """The names by which a start is carried to another problem of this kind, if it can be."""
        return ()

    def suits_start(self, start: dict[str, float]) -> bool:
        """Return whether a start from another problem, with a value for each variable, suits."""
        return True

    def with_slider(self, name: str, value: float) -> Self:
        """Return this spec with a value for one of its `numbers` or sliders, by default a field."""
        return self.changed(**{name: value})

    def without_sliders(self) -> object:
        """Return what stays the same while the sliders move."""
        return self

    @property
    def table(self) -> Source | None:
        """The table that it reads, which travels with a lesson."""
        return None

    def with_table(self, source: Source) -> Self:
        return self

    # Menus and the command line

    @classmethod
    def examples(cls) -> dict[str, Example]:
        return {}

    @classmethod
    def starter(cls) -> Example | None:
        """Return a problem for the user to type over, if this kind is typed.

        Its summary and its detail are the title and the tooltip of its button at a first launch.
        """
        return None

    @classmethod
    def add_options(cls, add: AddOption) -> None:
        """Declare the command line's options for this kind."""

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        """Return the spec that the option `key` names."""
        raise NotImplementedError

    def with_options(self, options: dict[str, Any]) -> Self:
        """Return this spec, which may be a lesson's, as the other options overrule it."""
        return self

    @property
    def is_constrained(self) -> bool:
        return False

    def default_solver(self, usual: str) -> str:
        return usual

    # Files

    @classmethod
    def from_plain(cls, scene: Plain) -> Self:
        """Return the spec that a lesson's scene states under `key` and `other_keys`."""
        return from_plain(scene[cls.key], cls, cls.key)

    def to_plain(self) -> Plain:
        return {self.key: to_plain(self)}

    def from_format_1(self) -> Self:
        """Return the spec that means today what this one meant in a lesson of format 1."""
        return self

    def as_format_1(self) -> Self | None:
        """Return the spec as format 1 would state it, or None if it can't."""
        return None

    def checked(self) -> Self:
        """Return this spec, or raise for a mistake that can be seen without building it."""
        return self

    def report(self, problem: Problem, cutoff: float) -> ProblemReport:
        """Return what `talweg solve` says of the problem, besides what it says of any."""
        return ProblemReport()

    def script_caveat(self, run: Run) -> str:
        """Return what the user must be told if the script doesn't run this solver, or else ""."""
        from engine.problems.scripts.loop import caveat_for

        return caveat_for(run)

    def write_script(self, run: Run, path: Path, progress: Progress) -> Path | None:
        """Write a numpy script that solves the problem, and return any table that it reads."""
        raise InputError(f"There is no script for {self.noun}. Export the iterates as CSV.")
