"""The Scene: one frozen value that says everything about what is computed and shown.

The controls make a new Scene and the command line builds one. A field that is None is left to
Talweg, which states what it chose.
"""

import re
from collections.abc import Iterable
from typing import Literal, Self

from msgspec.structs import replace

from engine.common.errors import InputError
from engine.common.values import LARGEST, Named, Value, require
from engine.core.config import MOST_STEPS, SolverConfig, StopConfig
from engine.problems.spec import ProblemSpec
from engine.scene.start import Start, start_values
from engine.scene.views import ViewName, Views, check_view_names
from engine.scene.words import NoProblem

Stops = tuple[int | Literal["end"], ...]

MOST_SOLVERS = 8
MAX_CHARACTERS = 10_000
PART_BREAK = re.compile(r"(^\s*---+\s*$)", re.MULTILINE)
"""A line of dashes begins the next part of a caption."""
USUAL_SOLVERS = (SolverConfig("gradient-descent"),)


def parts_of(caption: str) -> list[str]:
    return [part.strip() for part in PART_BREAK.split(caption)[::2]]


class SliderRange(Value, frozen=True):
    """The ends of a slider, and whether its scale is logarithmic."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        is_wide = 1e-12 * max(abs(self.low), 1 / LARGEST) < self.high - self.low <= LARGEST
        require(is_wide, "A slider’s range needs two different ends, the lower first.")
        is_positive = self.low >= 1 / LARGEST
        require(is_positive or not self.log, "A logarithmic slider’s ends must be above 0.")


Ranges = tuple[tuple[str, SliderRange], ...]


class Scene(Value, frozen=True):
    """A problem of any kind, the solvers to run on it, and the views and words of their runs."""

    problem: ProblemSpec
    hold: Named = ()
    """The parameters that no solver moves, with their values."""
    start: Start | None = None
    """An entry is a number, or a formula in the problem's sliders."""
    solvers: tuple[SolverConfig, ...] = USUAL_SOLVERS
    stop: StopConfig = StopConfig()
    views: Views = Views()
    title: str = ""
    caption: str = ""
    notes: str = ""
    """For the lecturer alone."""
    stops: Stops = ()
    """The steps that a clicker stops at, if not the first and the last."""
    show: tuple[ViewName, ...] = ()
    """The views on its slide, if not the chief ones of its page."""
    sliders: tuple[str, ...] = ()
    """The numbers that can be moved on its slide, such as l2, step_size or step_size@2."""
    ranges: Ranges = ()
    """The sliders that have a range of their own, by name."""
    phase: int = 0
    """It opens so many clicks into its first stop, if that step is shown phase by phase."""

    def __post_init__(self) -> None:
        within = all(isinstance(each, str) or abs(each) <= LARGEST for each in self.start or ())
        require(within, f"The start must be finite numbers, within ±{LARGEST:g}.")
        for name, value in self.hold:
            require(abs(value) <= LARGEST, f"{name} can only be held within ±{LARGEST:g}.")
        require(1 <= len(self.solvers) <= MOST_SOLVERS, f"Choose 1 to {MOST_SOLVERS} solvers.")
        steps = (stop for stop in self.stops if stop != "end")
        require(all(0 <= step <= MOST_STEPS for step in steps), "A stop must be a step from 0.")
        escapes = self.caption.count("\\")  # a caption of format 1 may have gained any number
        longest = max(len(self.title), len(self.caption) - escapes, len(self.notes))
        require(longest <= MAX_CHARACTERS, f"A text can have {MAX_CHARACTERS:,} characters.")
        require(self.phase >= 0, "The phase is counted from 0.")
        check_view_names(self.show, "show")

    @property
    def table_name(self) -> str:
        """The path or the built-in name of the table that the problem reads, or "" for none."""
        return self.problem.table.name if self.problem.table else ""

    @property
    def is_words_alone(self) -> bool:
        return isinstance(self.problem, NoProblem)

    @property
    def parts(self) -> list[str]:
        """The parts of the caption. The n-th shows from the n-th stop on."""
        return parts_of(self.caption)

    @property
    def set_up(self) -> "Scene":
        """All that is computed, without how it is shown and told."""
        return self.shown_as(Scene(self.problem))

    def shown_as(self, other: "Scene") -> "Scene":
        """Return this set-up with the other's views and words."""
        names = "problem", "hold", "start", "solvers", "stop"
        return replace(other, **{name: getattr(self, name) for name in names})

    def started_at(self, place: Iterable[float]) -> Self:
        """Return this Scene with a start that was pointed at, which may lie beyond the largest."""
        return replace(self, start=tuple(min(max(float(x), -LARGEST), LARGEST) for x in place))

    def with_problem(self, spec: ProblemSpec, keep_view: bool = False) -> Self:
        """Return this Scene with a changed problem, and without what that leaves meaningless."""
        if spec == self.problem:
            return self
        unframed = self.views.changed(bounds=None, chord=None, map_ranges=())
        if self.problem.has_same_parameters(spec):
            views = self.views if keep_view else unframed
            return replace(self, problem=spec, start=self.start_for(spec), views=views)
        return replace(self, problem=spec, hold=(), start=None, views=unframed)

    def start_for(self, spec: ProblemSpec) -> Start | None:
        """Return the start, or its present values if it depends on sliders that `spec` lacks."""
        if not (self.start and any(isinstance(each, str) for each in self.start)):
            return self.start
        if spec.numbers.keys() >= self.problem.numbers.keys():
            return self.start
        old = {name: value for name, (_, value) in self.problem.numbers.items()}
        try:
            return start_values(self.start, old)
        except InputError:
            return None
