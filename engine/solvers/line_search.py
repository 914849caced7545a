"""A line search decides how far to go along a direction d that leads downhill.

With φ(t) = f(x + t·d), the two conditions on t are

    φ(t) ≤ φ(0) + c₁·t·φ′(0)      sufficient decrease, or Armijo's condition
    |φ′(t)| ≤ c₂·|φ′(0)|          the strong Wolfe curvature condition

where 0 < c₁ < c₂ < 1. The window calls the step length α, as Nocedal and Wright do.

References
----------
Armijo (1966), "Minimization of functions having Lipschitz continuous first partial derivatives",
Pacific J. Math. 16, 1-3.
Wolfe (1969), "Convergence conditions for ascent methods", SIAM Rev. 11, 226-235.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from engine.common.arrays import Floats
from engine.core.objective import Point
from engine.core.settings import DefaultContext, Proportion, just_above
from engine.core.vectors import length

Oracle = Callable[[Floats], Point]
"""An Oracle returns the loss and the gradient at a trial point."""
Verdict = Literal["accepted", "too high", "too short", "too far"]

C1, C2 = 1e-4, 0.9
"""The usual constants of Armijo's condition and of the curvature condition."""
EXACT_C2 = 1e-8
"""The c₂ at which a search counts as exact."""
MAX_TRIALS = 100


def decrease_constant(*only_with: str) -> Proportion:
    """Return the setting c₁. Its default stays below any c₂ that is chosen."""
    return Proportion(
        "c1",
        "c₁",
        "Armijo’s condition asks for this share of the fall that the tangent predicts",
        lambda context: min(C1, context.settings.get("c2", 1.0) / 2),
        rare=True,
        title="Decrease",
        only_with=only_with,
        below="c2",
    )


def curvature_constant(usual: float, *only_with: str) -> Proportion:
    """Return the setting c₂. Its default stays above any c₁ that is chosen."""

    def default(context: DefaultContext) -> float:
        c1 = context.settings.get("c1", C1)
        return usual if c1 < usual else just_above(c1)

    tip = "the strong Wolfe condition lets at most this share of the slope be left"
    return Proportion("c2", "c₂", tip, default, rare=True, title="Curvature", only_with=only_with)


class Trial(NamedTuple):
    """A Trial records a step length t, the point there, φ′(t), and which condition it failed."""

    t: float
    point: Point
    slope: float
    verdict: Verdict


class Search(NamedTuple):
    """A Search records a line search, for the solver and for its explanation.

    Attributes
    ----------
    direction : ndarray
        The direction d.
    start : Trial
        The trial at t = 0.
    trials : list of Trial
        The others, in the order in which they were made.
    taken : Trial
        The result. It is `start` if nothing better was found.
    c1, c2 : float or None
        The constants of Armijo's condition and of the curvature condition, if each was tested.
    is_exact : bool
        Whether it looked for the least loss along the line.
    is_scanned : bool
        Whether the line may have several local minima, and so was sampled for the lowest.
    """

    direction: Floats
    start: Trial
    trials: list[Trial]
    taken: Trial
    c1: float | None = None
    c2: float | None = None
    is_exact: bool = False
    is_scanned: bool = False

    @property
    def is_full_step(self) -> bool:
        """Whether t = 1 was taken with no test."""
        return self.c1 is None

    @property
    def move(self) -> Floats:
        return self.taken.t * self.direction if self.taken.t else 0 * self.start.point.x


def _trial_at_zero(point: Point, direction: Floats) -> Trial:
    return Trial(0.0, point, float(point.gradient.dot(direction)), "too short")


def full_step(at: Oracle, point: Point, direction: Floats) -> Search:
    """Take t = 1 with no search, whatever the loss is there."""
    taken = Trial(1.0, at(point.x + direction), math.nan, "accepted")
    return Search(direction, _trial_at_zero(point, direction), [taken], taken)


def backtrack(
    at: Oracle, point: Point, direction: Floats, t: float = 1.0, c1: float = C1
) -> Search:
    """Halve t until Armijo's condition holds."""
    start, trials = _trial_at_zero(point, direction), list[Trial]()
    if -math.inf < start.slope < 0:
        # Where curvature has all but vanished, d is astronomically long: skip hopeless halvings.
        t = min(t, (1 + abs(point.loss)) / C1 / -start.slope)
        while (x := point.x + t * direction).tolist() != point.x.tolist() and t > 0:
            candidate = at(x)
            is_sufficient = candidate.loss <= point.loss + c1 * t * start.slope
            shows_no_fall = candidate.loss > point.loss + C1 * t * start.slope
            if is_sufficient or (not trials and shows_no_fall and is_closer(candidate, point)):
                trials.append(Trial(t, candidate, math.nan, "accepted"))
                return Search(direction, start, trials, trials[-1], c1)
            trials.append(Trial(t, candidate, math.nan, "too high"))
            t /= 2
    return Search(direction, start, trials, start, c1)


def is_closer(candidate: Point, point: Point) -> bool:
    """Return whether the gradient has halved while rounding hides any change of the loss."""
    is_level = abs(candidate.loss - point.loss) <= 1e-9 * abs(point.loss)
    return is_level and length(candidate.gradient) < length(point.gradient) / 2


def wolfe(
    at: Oracle,
    point: Point,
    direction: Floats,
    t: float,
    c2: float,
    c1: float = C1,
    refine: bool = False,
) -> Search:
    """Find a t that meets the strong Wolfe conditions, by narrowing a bracket from low to high.

    With `refine`, the first t is improved on even if it would do. On a quadratic that is exact.
    """
    trials: list[Trial] = []
    start = low = _trial_at_zero(point, direction)
    high, rounding = None, 1e-14 * abs(point.loss)
    while -math.inf < start.slope < 0 < t < math.inf and len(trials) < MAX_TRIALS:
        candidate = at(point.x + (direction if t == 1 else t * direction))
        slope = float(candidate.gradient.dot(direction))
        if not candidate.loss <= point.loss + c1 * t * start.slope + rounding:
            trial = high = Trial(t, candidate, slope, "too high")
        elif abs(slope) <= (EXACT_C2 if refine and not trials else c2) * -start.slope:
            trials.append(Trial(t, candidate, slope, "accepted"))
            return Search(direction, start, trials, trials[-1], c1, c2)
        elif slope < 0:
            trial = low = Trial(t, candidate, slope, "too short")
        else:
            trial = high = Trial(t, candidate, slope, "too far")
        trials.append(trial)
        t = _interpolate([start, *trials], low, high)
        if trial.verdict == "too high" and c1 < c2:  # a large c₁ refuses the very minimum
            t = min(t, low.t + 0.9 * (trial.t - low.t))
        is_near = high is not None or slope > start.slope / 2
        if is_near and abs(t - trial.t) * length(direction) <= 3e-15 * length(candidate.x):
            break  # x has no digits left to change
    return Search(direction, start, trials, _best_trial([start, *trials]), c1, c2)


def _best_trial(trials: list[Trial]) -> Trial:
    """Return the lowest trial, or the most level of those that rounding cannot tell from it."""
    sufficient = [trial for trial in trials if trial.verdict != "too high"]
    lowest = min(trial.point.loss for trial in sufficient)
    tied = (
        trial
        for trial in sufficient
        if trial.point.loss <= lowest + 1e-12 * min(abs(lowest), 1e300)
    )
    return min(tied, key=_absolute_slope)


def _interpolate(trials: list[Trial], low: Trial, high: Trial | None) -> float:
    """Return the next t: the minimum of a parabola through the latest trials, safeguarded."""
    previous, latest = trials[-2:]
    if latest.t in (previous.t, low.t if latest is high else None):
        return latest.t
    if latest.verdict == "too high":
        width = latest.t - low.t
        curvature = 2 * ((latest.point.loss - low.point.loss) / width - low.slope) / width
        t = low.t - low.slope / curvature if curvature > 0 else math.nan
    else:
        curvature = (latest.slope - previous.slope) / (latest.t - previous.t)
        t = latest.t - latest.slope / curvature if curvature > 0 else math.nan
    is_slow = len(trials) > 2 and not _absolute_slope(latest) < _absolute_slope(previous) / 2
    if high is None:
        return min(max(t, 4 * low.t * is_slow), 1e4 * low.t) if t > low.t else 4 * low.t
    if low.t < t < high.t and t > 1e-6 * high.t and not is_slow:
        return t
    return math.sqrt(low.t) * math.sqrt(high.t) if low.t else high.t / 10


def _absolute_slope(trial: Trial) -> float:
    return abs(trial.slope)
