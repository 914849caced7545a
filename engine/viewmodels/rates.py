"""This module measures a run's error ‖x⁽ᵏ⁾ − x*‖, and sets what theory says beside it."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.common.formatting import typeset
from engine.core.theory import ErrorBound, Rate, rate_of_the_distance
from engine.core.vectors import length
from engine.running.run import Run
from engine.running.stepper import LOSS, X
from engine.viewmodels.convergence import (
    Unmeasured,
    factor_words,
    noise_floor,
    observed_rate,
    rate_words,
)
from engine.viewmodels.limit_point import LimitPoint, limit_point


class Errors(NamedTuple):
    """Errors are the distances of a run's iterates from x*, as far as they aren't rounding noise.

    Attributes
    ----------
    limit : LimitPoint
    steps, distances : ndarray
        The steps that plots draw, and the Euclidean distance at each. One that is lost in rounding
        is given as `limit.floor`.
    observed : Rate or str
        The rate of the distance in the run's tail, or why it can't be told.
    asymptotic : Rate or None
        Its rate in theory, in the limit.
    bound : ErrorBound or None
        A bound on it at every step, if a theorem gives one.
    """

    limit: LimitPoint
    steps: Integers
    distances: Floats
    observed: Rate | Unmeasured
    asymptotic: Rate | None
    bound: ErrorBound | None

    @property
    def ratios(self) -> tuple[Integers, Floats]:
        """The steps k at which the error is measured, as is that before it, and their ratios."""
        is_real = self.distances > self.limit.floor
        known = (np.diff(self.steps) == 1) & is_real[1:] & is_real[:-1]
        return self.steps[1:][known], self.distances[1:][known] / self.distances[:-1][known]

    @property
    def theory(self) -> Rate | None:
        """The rate that theory gives: the limit if that is known, or else the bound's."""
        if self.bound and not (self.asymptotic and self.asymptotic.figure):
            return Rate("linear", self.bound.factor, is_bound=True)
        return self.asymptotic

    def in_theory(self, steps: Floats) -> Floats | None:
        """Return the bound at these steps, or else the asymptote through the last true error."""
        if self.bound:
            return np.asarray(self.bound.constant * self.distances[0] * self.bound.factor**steps)
        real, rate = np.flatnonzero(self.distances > self.limit.floor), self.asymptotic
        if (
            not (rate and rate.figure and len(real))
            or rate.is_bound
            or self.observed == "diverging"
        ):
            return None
        with np.errstate(over="ignore"):
            return np.asarray(
                self.distances[real[-1]] * rate.figure ** (steps - self.steps[real[-1]])
            )

    @property
    def observed_words(self) -> str:
        return rate_words(self.observed) if isinstance(self.observed, Rate) else self.observed

    @property
    def theory_words(self) -> str:
        """A phrase that says what theory claims, as a bound or a limit, and in which norm."""
        if bound := self.bound:
            if not bound.factor:
                return "0 after one step"
            factor = f"{typeset(bound.constant, 3)} × " * (bound.constant != 1)
            norm = "a bound via the H-norm" if bound.in_energy_norm else "a bound in the 2-norm"
            return f"at most {factor}{factor_words(bound.factor)}ᵏ e₀ ({norm})"
        if not (rate := self.asymptotic):
            return "no rate is claimed"
        return f"{rate_words(rate)} (only asymptotic{', H-norm' * rate.is_bound})"


_finished = WeakKeyDictionary[Run, Errors | None]()


def errors_of(run: Run) -> Errors | None:
    """Return a run's errors, or None if it approaches no minimum that is known."""
    if run in _finished:
        return _finished[run]
    is_over, limit = run.outcome is not None, limit_point(run)
    errors = limit and _measure(run, limit)
    if is_over:
        _finished[run] = errors
    return errors


@np.errstate(all="ignore")
def _measure(run: Run, limit: LimitPoint) -> Errors:
    steps, rows = run.trace.decimated
    distances = np.linalg.norm(rows[:, X:] - limit.x, axis=1)
    count = _count_before_noise(
        distances, rows[:, LOSS], limit, run.problem.objective.value(limit.x)
    )
    steps, distances = steps[:count], np.maximum(distances[:count], limit.floor)
    is_real = distances > limit.floor
    observed: Rate | Unmeasured = "too few steps"
    if run.outcome and run.outcome.status == "diverged":
        observed = "diverging"
    elif is_real[0]:
        observed = observed_rate(steps[is_real], (distances[is_real] / distances[0]) ** 2, 0.0)
    if isinstance(observed, Rate):
        observed = rate_of_the_distance(observed)
    errors = Errors(limit, steps, distances, observed, *_theory(run, limit))
    promised = errors.in_theory(steps.astype(float)) if errors.bound else None
    if promised is not None and (distances > promised * (1 + 1e-6) + limit.floor).any():
        return errors._replace(bound=None)  # rounding has broken what exact arithmetic would keep
    return errors


def _count_before_noise(distances: Floats, losses: Floats, limit: LimitPoint, least: float) -> int:
    """Count the steps until the error is lost in rounding, or rounding in the loss halts it."""
    count = int(np.isfinite(distances).cumprod().sum()) or 1
    count = min(int(np.flatnonzero(distances[:count] > limit.floor).max(initial=-1)) + 2, count)
    closest = int(distances[:count].argmin())
    is_level = losses[closest:count] - least <= noise_floor(losses, least)
    return closest + 1 if is_level.all() else count


def _theory(run: Run, limit: LimitPoint) -> tuple[Rate | None, ErrorBound | None]:
    """Return the asymptotic rate of the distance, and the bound on it.

    Both need an isolated minimum with curvature. A sublinear theorem is about the gap alone.
    """
    spectrum = limit.spectrum
    if not (spectrum.is_regular and spectrum.most):
        return None, None
    rate = run.solver.rate(spectrum, run.settings)
    if rate and rate.figure == 0:
        rate = Rate("superlinear")
    bound = run.solver.bound(spectrum, run.settings) if _is_quadratic(run, limit) else None
    return rate_of_the_distance(rate) if rate and rate.kind != "sublinear" else None, bound


def _is_quadratic(run: Run, limit: LimitPoint) -> bool:
    """Return whether the curvature is greatest at x*, and the same all the way to the start."""
    objective, spectrum = run.problem.objective, limit.spectrum
    most, anywhere = spectrum.most, spectrum.lipschitz_bound
    if spectrum.hessian is None or not (
        objective.is_convex and objective.is_smooth and most and anywhere
    ):
        return False
    gradient, linear = objective.at(run.start).gradient, spectrum.hessian @ (run.start - limit.x)
    return anywhere <= most * (1 + 1e-9) and length(gradient - linear) <= 1e-9 * length(gradient)
