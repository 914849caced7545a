"""A user's solver file as a Solver. This module reads the file, and never runs it."""

import ast
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path

from engine.common.errors import InputError
from engine.common.formatting import typeset
from engine.core import capabilities as can
from engine.core.anatomy import Anatomy, FormulaTerm, Phase
from engine.core.config import SolverConfig
from engine.core.objective import Objective
from engine.core.sections import step_section
from engine.core.settings import Setting, Settings
from engine.core.solver import Procedure, Solver, State, Step
from engine.core.step_words import angle_between, downhill, gradient_input, is_lost_in_rounding
from engine.core.vectors import length
from engine.running.plugins.signature import settings_of
from engine.running.stepper import X

MOST_BYTES = 200_000
TRACE_BYTES = 128 * 2**20
"""A generator can't be resumed from a checkpoint, so every step is kept, up to this."""


@dataclass(frozen=True, eq=False)
class PluginSolver(Solver):
    """A PluginSolver is one version of a solver file. Its name is the file's path."""

    source: str = ""
    fault: str = ""
    """Why it can't be run, if that is plain without running it."""

    def chosen(self, entry: SolverConfig) -> dict[str, float | str]:
        """Return the user's settings, but for any that an edit of the file has outdated."""
        chosen: dict[str, float | str] = {}
        for pair in entry.settings:
            with suppress(InputError):
                chosen |= super().chosen(SolverConfig(entry.name, (pair,)))
        return chosen

    def checked(self, entry: SolverConfig) -> SolverConfig:
        """Return an entry with its settings checked strictly, as when they have just been typed."""
        return (
            entry if self.fault else SolverConfig(entry.name, tuple(super().chosen(entry).items()))
        )

    def pinned(self, name: str) -> "PluginSolver":
        """Return this version, in place of a look-up by name that would find a later one."""
        return self


def steps_that_fit(objective: Objective, settings: Settings) -> int:
    return TRACE_BYTES // (8 * (X + objective.size))


def plugin_solver(path: str) -> PluginSolver:
    """Return a file's solver, which is the same object for as long as its text is the same."""
    try:
        if not Path(path).is_file():
            return _read(path, b"", f"The solver file {path} is missing.")
        with Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        return _read(path, b"", f"{path} can't be read: {error.strerror}.")
    if len(content) > MOST_BYTES:
        return _read(path, b"", f"{path} is over {MOST_BYTES // 1000} kB, too long for a solver.")
    return _read(path, content, "")


def at_line(path: str, source: str, number: int | None, sentence: str) -> str:
    """Return a sentence, with the file and the line's number before it and the line below."""
    lines, name = source.split("\n"), Path(path).name
    if not (number and 0 < number <= len(lines)):
        return f"In {name}: {sentence}"
    return f"{name}, line {number}: {sentence}\n    {lines[number - 1].strip()[:200]}".rstrip()


@lru_cache(maxsize=64)
def _read(path: str, content: bytes, fault: str) -> PluginSolver:
    source, name = "", Path(path).name
    settings: tuple[Setting, ...] = ()
    try:
        source = decode_source(content)
        with warnings.catch_warnings(action="ignore"):
            settings = tuple(settings_of(ast.parse(source)))
    except SyntaxError as error:
        fault = at_line(path, source, error.lineno, f"{type(error).__name__}: {error.msg}")
    except (ValueError, LookupError, RecursionError, MemoryError):
        fault = f"{name} can't be read as Python. Save it as plain text, in UTF-8."
    method, summary = Procedure(_refuse_step, explain), f"the generator in {path}"
    return PluginSolver(
        path,
        name,
        summary,
        settings,
        method,
        most_steps=steps_that_fit,
        needs=(can.VALUES,),
        source=source,
        fault=fault,
    )


def _refuse_step(objective: Objective, state: State, settings: Settings) -> State:
    raise InputError("A solver file runs only in a race or a map. Choose a built-in solver.")


def explain(step: Step) -> Anatomy:
    """Explain a solver file's step, of which only the result is known."""
    before, after = step.objective.steepest(step.before.point), step.after.point
    move = after.x - before.x
    numbers = {"‖d‖": length(move), "‖∇f‖": length(before.gradient)}
    formula = step.formula(FormulaTerm("+d^{(k)}", move, "own", "step"), where="", **numbers)
    formula = formula._replace(inputs=(gradient_input(before.gradient),))
    uphill, first = downhill(before.x, before.gradient, length(move))
    if not move.any():
        return Anatomy(formula, (Phase("The solver yields the same point again.", ()),))
    angle = angle_between(move, -before.gradient)
    way = "straight against the gradient" if angle < 0.5 else f"{typeset(length(move), 3)} far"
    if angle >= 0.5:
        way = f"at {angle:.0f}° to the steepest way down"
    change = "falls" if after.loss < before.loss else "rises"
    if is_lost_in_rounding(step):
        change = "stays within rounding"
    said = f"The solver moves {way}, and the loss {change}."
    return Anatomy(formula, (first, Phase(said, (uphill, *formula.arrows), step_section(step))))
