"""The iterates and the row-by-row arithmetic that `talweg solve` prints when it is asked."""

import re
from collections.abc import Iterator
from typing import Any

from engine.common.errors import InputError
from engine.core.capabilities import ROW_ARITHMETIC
from engine.core.worksheet import TABLE_UNITS, Line, Worksheet
from engine.problems.report import Json, finite
from engine.running.run import Run
from engine.scene.pipeline import Results
from engine.scene.view_settings import IterateSettings
from engine.viewmodels.arithmetic import step_arithmetic
from engine.viewmodels.iterates import Iterates

USUAL_STEPS = range(11)
MAX_PRINTED = 10_001


def step_range(text: str) -> range:
    """Parse "3" as the steps from 0 to 3, and "100-110" as those from 100 to 110."""
    ends = re.fullmatch(r"(?:(\d{1,10})[-:])?(\d{1,10})", text.replace(",", "").replace(" ", ""))
    if not (ends and (steps := range(int(ends[1] or 0), int(ends[2]) + 1))):
        raise InputError(f"“{text}” should be a last step, as in 3, or a range, as in 100-110.")
    if len(steps) > MAX_PRINTED:
        raise InputError(
            f"At most {MAX_PRINTED:,} steps are printed. Give a range, as in "
            f"{steps[-1] - 10}-{steps[-1]}, or write them all with --trace."
        )
    return steps


def worksheets(results: Results, options: dict[str, Any]) -> Iterator[Worksheet]:
    """Yield what the options ask for, of each run in turn."""
    for run, label in zip(results.runs, results.labels, strict=True):
        if steps := options.get("iterates"):
            iterates, lines = _iterates(results, run, steps)
            yield iterates.sheet(label, lines)
        if (step := options.get("arithmetic")) is not None:
            sheet = step_arithmetic(run, min(step, run.trace.last))
            yield sheet._replace(caption=f"{label}. {sheet.caption}")


def check_arithmetic(results: Results, options: dict[str, Any]) -> None:
    """Refuse --arithmetic where it can't be printed, before any step is taken."""
    if "arithmetic" not in options:
        return
    if options["arithmetic"] < 0:
        raise InputError("Steps are counted from 0.")
    if options["json"]:
        raise InputError("--arithmetic prints a table to read. Leave out --json.")
    if ROW_ARITHMETIC not in results.problem.capabilities:
        raise InputError(f"--arithmetic needs {ROW_ARITHMETIC.noun}.")


def iterates_json(results: Results, run: Run, steps: range) -> list[Json]:
    iterates, lines = _iterates(results, run, steps)
    count = len(run.problem.held)
    first = len(iterates.blank.headings) - count - len(run.problem.free) * iterates.has_gradient
    return [
        {
            "step": int(label.replace(",", "")),
            "units": units_key(iterates.units),
            "loss": finite(exact[0]),
            "parameters": [*map(finite, exact[first : first + count])],
            "gradient": [*map(finite, exact[first + count :])] or None,
        }
        for label, _, exact, _ in lines
        if exact
    ]


def units_key(units: str) -> str | None:
    """Return "standardized", "scaled" or "table", or None for a problem that has no units."""
    return "table" if units == TABLE_UNITS else units.removesuffix(" units") or None


def _iterates(results: Results, run: Run, steps: range) -> tuple[Iterates, list[Line]]:
    """Return those of the steps that the run has, or its last if it has none of them."""
    iterates = Iterates(run, results.scene.views[IterateSettings].units == "table")
    last = run.trace.last
    return iterates, [*iterates.lines(range(min(steps.start, last), min(steps.stop, last + 1)))]
