"""This module computes the line view: φ(α) = f(x + αd), and the α that each condition accepts."""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.core.anatomy import Anatomy
from engine.core.objective import Objective
from engine.core.sections import sample_count
from engine.running.run import Run
from engine.solvers.explanations.line_search import describe_search
from engine.solvers.line_search import C1, C2, Search

Interval = tuple[float, float]

SAMPLES = 240
BISECTIONS = 16
MAX_DOUBLINGS = 10
"""The graph reaches at most 2¹⁰ times as far as the step, to show φ coming back up to φ(0)."""
MAX_OVERSHOOT = 2.5
"""A trial that is more than this many times as far as that is left off the graph."""
NOISE = 1_000
"""A graph whose height is fewer units in the loss's last place would show mostly rounding."""


class Line(NamedTuple):
    """A Line is the function φ(α) = f(x + αd)."""

    objective: Objective
    x: Floats
    d: Floats

    def at(self, alpha: float) -> tuple[float, float]:
        """Return φ(α) and φ′(α). At a corner of an L1 penalty, that is the slope to the right."""
        x, loss, gradient = self.objective.at(self.x + alpha * self.d)
        signs = np.sign(np.where(x == 0, self.d, x))
        return loss, float((gradient + self.objective.lasso * signs) @ self.d)


class LineTrial(NamedTuple):
    """A LineTrial is a step length that was tried, with φ there."""

    alpha: float
    loss: float
    is_taken: bool


class LineGraph(NamedTuple):
    """A LineGraph holds all that the line view draws of one step.

    Attributes
    ----------
    samples : ndarray of shape (count, 3)
        Rows of α, φ(α) and φ′(α), from α = 0.
    trials : tuple of LineTrial
        In order. A step with no line search has only the one that was made.
    c1, c2 : float
        The constants of the two conditions. A step that tests neither has the usual ones.
    account : str
        How a search for those conditions ended. It is empty if the solver made none.
    armijo, curvature : list of Interval, or None
        Where each condition holds on the graph. None stands for one that doesn't apply.
    bend : float or None
        The second derivative of the solver's quadratic model along the line, if it has one.
    """

    samples: Floats
    trials: tuple[LineTrial, ...]
    c1: float
    c2: float
    account: str
    armijo: list[Interval] | None
    curvature: list[Interval] | None
    bend: float | None

    @property
    def is_tested(self) -> bool:
        return bool(self.account)

    @property
    def reach(self) -> float:
        return float(self.samples[-1, 0])

    @property
    def accepted(self) -> list[Interval]:
        """Where every condition that applies holds."""
        armijo = self.armijo or []
        return armijo if self.curvature is None else _overlap(armijo, self.curvature)

    @property
    def steepest_accepted(self) -> Floats:
        """Rows of α, φ and φ′ where φ′ is ±c₂φ′(0): at the ends of the first curvature interval."""
        alphas, losses, slopes = self.samples.T
        ends = np.array(self.curvature[0] if self.curvature else ())
        ends = ends[(ends > 0) & (ends < self.reach)]
        steepest = np.copysign(self.c2 * slopes[0], np.interp(ends, alphas, slopes))
        return np.column_stack([ends, np.interp(ends, alphas, losses), steepest])

    def trials_until(self, phases_left: int) -> tuple[LineTrial, ...]:
        """Return the trials so far. An explanation ends with one phase for each, and a summary."""
        return self.trials[: max(len(self.trials) - max(phases_left - 1, 0), 0)]

    def describe(self, intervals: list[Interval]) -> str:
        """Return intervals in symbols, such as "0.1 ≤ α ≤ 0.4". Several are only counted."""
        if len(intervals) != 1:
            return f"{len(intervals)} intervals in view" if intervals else "no α in view"
        ((low, high),) = intervals
        first, last = (typeset(each, 3) for each in (low, high))
        if high == self.reach:
            return f"α from {first} to the edge" if low else "every α in view"
        return f"{first} ≤ α ≤ {last}" if low else f"α ≤ {last}"

    @property
    def opening(self) -> str:
        """A sentence on the line, before any trial."""
        slope = float(self.samples[0, 2])
        way = "sets out downhill" if slope < 0 else "doesn’t set out downhill"
        return f"The direction {way}: its slope φ′(0) is {typeset(slope, 3)}."

    @property
    def summary(self) -> str:
        """A sentence on how the step fared under the conditions, or would if it were tested."""
        if self.account:
            return f"{self.account[0].upper()}{self.account[1:]}."
        alpha = next((each for each in self.trials if each.is_taken), self.trials[-1]).alpha
        step = f"The step, α = {typeset(alpha, 3)},"
        if self.armijo is None or self.curvature is None:
            return f"{step} doesn’t set out downhill, so no line search would take its direction."
        if not _holds(self.armijo, alpha):
            return f"{step} would fail Armijo’s condition: it is too long."
        if _holds(self.curvature, alpha):
            return f"{step} would meet both of the strong Wolfe conditions."
        fault = "short" if np.interp(alpha, *self.samples[:, ::2].T) < 0 else "long"
        return f"{step} would meet Armijo’s condition, but is too {fault} for the curvature one."


@np.errstate(all="ignore")
def line_graph(run: Run, step: int, anatomy: Anatomy) -> LineGraph | str:
    """Return the graph of a step, or a sentence that says why there is none."""
    if len(run.problem.objective.constraints):
        return "Armijo’s and Wolfe’s conditions ignore constraints. See the Step tab instead."
    search = _search_in(run.trace.states(step)[1].parts)
    line, trials = _searched(run, search) if search else _stepped(run, anatomy)
    if not (trials and line.d.any()):
        return "This step doesn’t move, so it has no line."
    (start, slope), taken = line.at(0), [each.alpha for each in trials if each.is_taken]
    if not math.isfinite(start + slope):
        return "The numbers along this step are too large to draw."
    length = (taken or [min(each.alpha for each in trials)])[0]
    dip = _dip_width(line, length, start) if slope < 0 else 2 * length
    shown = [each.alpha for each in trials if each.alpha <= MAX_OVERSHOOT * dip]
    reach = 1.12 * max(dip, length, *shown)
    evenly = np.linspace(0, reach, sample_count(line.objective, SAMPLES))
    alphas = np.unique(np.r_[evenly, dip * np.linspace(0, 1, 9), shown, length])
    samples = np.array([(alpha, *line.at(alpha)) for alpha in alphas.tolist()])
    if not np.ptp(samples[np.isfinite(samples[:, 1]), 1]) > NOISE * math.ulp(start):
        return "Along this step, every change of the function is lost in rounding."
    c1, c2, account = C1, C2, ""
    if search and search.c1 and not search.is_exact:
        c1, c2, account = search.c1, search.c2 or 0.0, describe_search(search)
    armijo = curvature = None
    if slope < 0:
        armijo = _where(line, samples, lambda a, value, _: value <= start + c1 * a * slope)
    if slope < 0 < c2:  # each side is found apart, as the interval may be narrower than a sample
        eased = _where(line, samples, lambda _, __, here: here >= c2 * slope)
        curvature = _overlap(eased, _where(line, samples, lambda _, __, here: here <= -c2 * slope))
    bend = anatomy.model.bend if anatomy.model else None
    return LineGraph(samples, trials, c1, c2, account, armijo, curvature, bend)


def _search_in(parts: object) -> Search | None:
    """Return the line search that a step's parts are, or that they include."""
    candidates = (parts, *parts) if isinstance(parts, tuple) else ()
    return next((each for each in candidates if isinstance(each, Search)), None)


def _searched(run: Run, search: Search) -> tuple[Line, tuple[LineTrial, ...]]:
    line = Line(run.problem.objective, search.start.point.x, search.direction)
    return line, tuple(LineTrial(e.t, e.point.loss, e is search.taken) for e in search.trials)


def _stepped(run: Run, anatomy: Anatomy) -> tuple[Line, tuple[LineTrial, ...]]:
    """Return the line of a step with no search. It has α = 1, unless d is simply −∇f."""
    objective, x = run.solver.view_of(run.problem.objective), anatomy.formula.origin.value
    move = anatomy.formula.result.value - x
    d, alpha = anatomy.model.direction if anatomy.model else move, 1.0
    size, gradient = run.settings.get("step_size"), objective.at(x).gradient
    if isinstance(size, float) and move.any() and np.array_equal(x - size * gradient, x + move):
        d, alpha = -gradient, size
    line = Line(objective, x, d)
    return line, (LineTrial(alpha, line.at(alpha)[0], bool(move.any())),)


def _dip_width(line: Line, length: float, start: float) -> float:
    """Return an α at which φ comes back up to φ(0), or a few steps' length if it doesn't."""

    def is_below(alpha: float) -> bool:
        return line.at(alpha)[0] < start

    if is_below(length):
        longer = (length * 2**power for power in range(1, MAX_DOUBLINGS + 1))
        outside = next((alpha for alpha in longer if not is_below(alpha)), None)
        return _edge(is_below, outside / 2, outside) if outside else 4 * length
    inside = next(filter(is_below, (length / 2**power for power in range(1, 60))), None)
    return _edge(is_below, inside, 2 * inside) if inside else length


def _where(
    line: Line, samples: Floats, test: Callable[[float, float, float], bool]
) -> list[Interval]:
    """Return the intervals in which a test of α, φ(α) and φ′(α) holds."""

    def holds(alpha: float) -> bool:
        return test(alpha, *line.at(alpha))

    alphas, passes = samples[:, 0].tolist(), [test(*row) for row in samples.tolist()]
    ends = [0.0] * passes[0]
    for i in np.flatnonzero(np.diff(passes)).tolist():
        ends.append(_edge(holds, *alphas[i : i + 2][:: 1 if passes[i] else -1]))
    ends += alphas[-1:] * passes[-1]
    return [*zip(ends[::2], ends[1::2], strict=True)]


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Return the last α at which a test holds on the way from one to the other, by bisection."""
    for _ in range(BISECTIONS):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def _overlap(some: list[Interval], others: list[Interval]) -> list[Interval]:
    pairs = ((max(a[0], b[0]), min(a[1], b[1])) for a, b in product(some, others))
    return [(low, high) for low, high in pairs if low <= high]


def _holds(intervals: list[Interval], alpha: float) -> bool:
    return any(low <= alpha <= high for low, high in intervals)
