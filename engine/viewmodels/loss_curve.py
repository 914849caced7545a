"""This module computes what the loss curve plots: a quantity of each step against its cost."""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.formatting import column_label, typeset
from engine.running.decimation import Steps
from engine.running.run import Run
from engine.running.stepper import EVALUATIONS, GRADIENT_NORM, LOSS, X
from engine.scene.pipeline import Results
from engine.scene.view_settings import Cost, LossSettings

MICROSECOND = 1e-6
"""The unit of time on the curve: about the cost of the cheapest step."""


class Measure(NamedTuple):
    """A Measure is a quantity that the loss curve can plot, with the scale that suits it."""

    title: str
    axis_title: str
    column: int
    floor: float | None = None
    """If set, the height above it is plotted, on a logarithmic axis."""
    best: float | None = None
    """Its value at the optimum, if that can be marked."""
    least: float = -math.inf
    """Anything less is rounding."""
    channel: str | None = None
    """If set, this channel of the trace is plotted, or its length if it is a vector."""
    tip: str = ""
    """What the title means, in plain words."""

    def of(self, run: Run, steps: Steps) -> Floats:
        if self.channel and self.channel not in run.channels:
            return np.full(len(steps.numbers), np.nan)
        if self.channel:
            values = run.trace.channel(self.channel, steps)
            return values if values.ndim == 1 else np.linalg.norm(values, axis=1)
        return np.asarray(steps.rows[:, self.column].clip(self.least))


def measure(results: Results) -> Measure:
    problem, settings = results.problem, results.scene.views[LossSettings]
    reference, curve, channel = problem.reference, settings.curve, settings.channel
    words, is_bounded = problem.vocabulary, reference.loss > -math.inf
    if title := channel_titles(results).get(channel):
        return Measure(title, title, LOSS, channel=channel)
    if curve == "gap" and is_bounded:
        best = words.best_loss if reference.exists else "infimum, a limit that is never reached"
        tip = f"How far each run is above f* = {typeset(reference.loss, 6)}: the {best}."
        return Measure("Optimality gap, f − f*", "f − f*", LOSS, floor=reference.loss, tip=tip)
    if curve in ("gap", "loss"):
        title = "Objective value" if words.is_symbolic else words.loss.capitalize()
        best_loss, tip = reference.loss if is_bounded else None, "What is minimized, at each step."
        return Measure(title, problem.loss_title, LOSS, best=best_loss, tip=tip)
    if curve == "gradient":
        least = math.ulp(results.focus.trace.row(0)[GRADIENT_NORM])
        tip = "How steep it is at each step. It is 0 at a smooth minimum, and at a saddle."
        return Measure("Gradient norm, ‖∇f‖", "‖∇f‖", GRADIENT_NORM, 0.0, least=least, tip=tip)
    j = parameter_shown(results)
    optimum = float(reference.parameters[j]) if problem.has_best_value(j) else None
    return Measure(problem.axis_title(j), problem.symbols[j], X + j, best=optimum)


def channel_titles(results: Results) -> dict[str | None, str]:
    """Return the title of every channel that any run records, by its name."""
    return {name: each.title for run in results.runs for name, each in run.channels.items()}


def parameter_shown(results: Results) -> int:
    """Return the index of the chosen parameter, or 0 if this problem doesn't have it."""
    names, chosen = results.problem.names, results.scene.views[LossSettings].curve_parameter
    return names.index(chosen) if chosen in names else 0


def parameter_names(results: Results) -> dict[str, str]:
    problem = results.problem
    pairs = zip(problem.names, problem.symbols, strict=True)
    return {
        name: f"{symbol} {column_label(name, unit=False)}" if name != symbol else name
        for name, symbol in pairs
    }


def spent(run: Run, steps: Steps, against: Cost) -> Floats | Integers:
    if against == "seconds":
        return run.trace.seconds(steps.numbers) / MICROSECOND
    return steps.rows[:, EVALUATIONS] if against == "evaluations" else steps.numbers


def steps_until(run: Run, last: int) -> Steps:
    numbers, rows = run.trace.decimated
    count = numbers.searchsorted(last, "right")
    return Steps(numbers[:count], rows[:count])


def in_range(measure: Measure, shown: dict[Run, Steps]) -> list[Floats]:
    """Return the values that the axis must span, less a blow-up that would flatten a race."""
    values = []
    for run, steps in shown.items():
        blew_up = run.outcome and run.outcome.status == "diverged" and len(shown) > 1
        is_cut = blew_up and 0 < steps.numbers[-1] == run.trace.last
        values.append(measure.of(run, steps)[: -1 if is_cut else None])
    return values


def step_costing(run: Run, cost: float, against: Cost) -> int:
    """Return the step at which the run's cost was nearest to this."""
    steps = run.trace.decimated
    return round(float(np.interp(cost, spent(run, steps, against), steps.numbers)))


def horizon(step: int) -> int:
    """Return how many steps to make room for while the rest is hidden. It seldom changes."""
    return 10 << (step // 10).bit_length()
