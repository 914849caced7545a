"""This module computes what the loss curve plots: a quantity of each step against its cost."""

import math
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.formatting import column_label, typeset
from engine.core.problem import Problem
from engine.running.decimation import Steps
from engine.running.run import Run
from engine.running.stepper import EVALUATIONS, GRADIENT_NORM, LOSS, X
from engine.scene.pipeline import Results
from engine.scene.view_settings import Cost, LossSettings
from engine.viewmodels.convergence import folded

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
    sign: int = 1
    """−1 turns the loss back into an objective that is maximized."""
    is_distance: bool = False
    """Whether a value below the floor counts by how far below it is."""

    def of(self, run: Run, steps: Steps) -> Floats:
        if self.channel and self.channel not in run.channels:
            return np.full(len(steps.numbers), np.nan)
        if self.channel:
            values = run.trace.channel(self.channel, steps)
            return (values if values.ndim == 1 else np.linalg.norm(values, axis=1)).clip(self.least)
        values = self.sign * steps.rows[:, self.column].clip(self.least)
        return folded(values, self.floor) if self.is_distance and self.floor is not None else values


CONSTRAINED_CHANNELS: dict[str | None, Measure] = {
    name: Measure(title, axis, LOSS, floor, least=least, channel=name, tip=tip)
    for name, title, axis, floor, least, tip in (
        (
            "violation", "Violation", "violation", 0.0, 1e-16,
            "The most by which any constraint is broken. A feasible step is drawn at 10⁻¹⁶.",
        ),
        (
            "kkt", "KKT residual", "KKT residual", 0.0, 1e-16,
            "How far the worst of the KKT conditions is from holding, as a pure number.",
        ),
        (
            "multipliers", "Multipliers", "λ", None, -math.inf,
            "For the run in focus, the λ of each constraint that best fits the KKT conditions.",
        ),
    )
}  # fmt: skip
MAX_MULTIPLIERS = 8


def gap_symbols(problem: Problem) -> str:
    if len(problem.objective.constraints):
        return "|f − f*|"
    return "f − f*" if problem.vocabulary.sign > 0 else "f* − f"


def multipliers(run: Run, steps: Steps) -> dict[int, Floats]:
    """Return each constraint's multiplier by its place: of many, those that end the largest."""
    values = run.trace.channel("multipliers", steps)
    largest = np.lexsort([-np.abs(values).max(axis=0), -np.abs(values[-1])])[:MAX_MULTIPLIERS]
    return {i: values[:, i] for i in sorted(largest.tolist())}


def measure(results: Results) -> Measure:
    problem, settings = results.problem, results.scene.views[LossSettings]
    reference, curve, channel = problem.reference, settings.curve, settings.channel
    words, is_bounded = problem.vocabulary, reference.loss > -math.inf
    is_constrained = bool(len(problem.objective.constraints))
    if title := channel_titles(results).get(channel):
        usual = CONSTRAINED_CHANNELS.get(channel) if is_constrained else None
        return usual or Measure(title, title, LOSS, channel=channel)
    if curve == "gap" and is_bounded:
        best = words.best_loss if reference.exists else "infimum, a limit that is never reached"
        value = typeset(words.sign * reference.loss, 6)
        side, gap = "from" if is_constrained else "above", gap_symbols(problem)
        tip = f"How far each run is {side} f* = {value}: the {best}."
        tip += " A step that breaks a constraint may overshoot it." * is_constrained
        title, tip = f"Optimality gap, {gap}", words.oriented(tip)
        return Measure(title, gap, LOSS, reference.loss, tip=tip, is_distance=is_constrained)
    if curve in ("gap", "loss"):
        title = "Objective value" if words.is_symbolic else words.loss.capitalize()
        optimal = words.sign * reference.loss if is_bounded else None
        tip = f"What is {'minimized' if words.sign > 0 else 'maximized'}, at each step."
        axis = problem.loss_title.removeprefix("−")
        return Measure(title, axis, LOSS, best=optimal, tip=tip, sign=words.sign)
    if curve == "gradient":
        least = math.ulp(results.focus.trace.row(0)[GRADIENT_NORM])
        tip = "How steep it is at each step. It is 0 at a smooth minimum, and at a saddle."
        tip += " Against a constraint it needn’t be: see the KKT residual." * is_constrained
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
