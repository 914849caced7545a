"""This module compares runs: what each spent, how near it came, and how fast it converged."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.common.formatting import ABSENT, typeset
from engine.core.theory import Rate
from engine.running.run import Run
from engine.running.stepper import EVALUATIONS, LOSS
from engine.viewmodels.convergence import Unmeasured, folded, noise_floor, observed_rate, rate_words

HEADINGS = ("steps", "evaluations", "time", "final gap", "observed rate", "in theory")

_theories = WeakKeyDictionary[Run, Rate | None]()


class RaceRow(NamedTuple):
    """A RaceRow says what one run spent, how near it came, and how fast it converged."""

    steps: int
    evaluations: float
    seconds: float
    gap: float
    """The optimality gap |f − f*|, where f* is the least loss or the infimum."""
    floor: float
    """A gap below this is lost in rounding."""
    observed: Rate | Unmeasured
    theory: Rate | None

    @property
    def cells(self) -> tuple[str, ...]:
        """Return a text for each of `HEADINGS`."""
        is_lost = abs(self.gap) < self.floor
        return (
            f"{self.steps:,}",
            typeset(self.evaluations, 3),
            duration(self.seconds),
            f"< {typeset(self.floor, 1)}" if is_lost else _gap_words(self.gap),
            rate_words(self.observed) if isinstance(self.observed, Rate) else self.observed,
            rate_words(self.theory) if self.theory else ABSENT,
        )


def race_row(run: Run, step: int | None = None) -> RaceRow:
    """Return a run's row at its end, or at an earlier step with no knowledge of what follows."""
    outcome, best = run.outcome, run.problem.reference.loss
    numbers, rows = run.trace.decimated
    last = run.trace.last
    step = last if step is None else min(step, last)
    row, losses = run.trace.row(step), rows[numbers <= step, LOSS]
    goal = run.problem.limit_at(run.trace.end.state.point.x)[0] if outcome else best
    is_unknown = run.problem.reference.minimum == "unknown"
    is_unknown |= run.problem.reference.minimum == "infeasible"
    towards_goal, gap = losses, float(row[LOSS]) - best
    if len(run.problem.objective.constraints):
        towards_goal, losses = folded(losses, goal), folded(losses, best)
        gap = abs(gap)
    observed: Rate | Unmeasured = "diverging"
    status = outcome.status if outcome and step == last else None
    if status == "not_a_minimum":
        observed = "at no minimum"
    elif status != "diverged" and goal > -np.inf:
        observed = observed_rate(numbers[: len(losses)], towards_goal, goal)
    elif status != "diverged" and is_unknown:
        observed = "unknown"
    return RaceRow(
        step,
        float(row[EVALUATIONS]),
        float(run.trace.seconds(step)),
        np.nan if is_unknown and best == -np.inf else gap,
        noise_floor(losses, best) if best > -np.inf else 0.0,
        observed,
        theoretical_rate(run),
    )


def theoretical_rate(run: Run) -> Rate | None:
    """Return the rate that theory gives. It may need eigenvalues, so a convex one is cached."""
    if run not in _theories or not run.problem.objective.is_convex:
        spectrum = run.problem.limit_at(run.trace.end.state.point.x)[1]
        with np.errstate(all="ignore"):
            _theories[run] = (
                None if spectrum.most is None else run.solver.rate(spectrum, run.settings)
            )
    return _theories[run]


def duration(seconds: float) -> str:
    size, unit = (1e-6, "µs") if seconds < 9.995e-4 else (1e-3, "ms") if seconds < 1 else (1, "s")
    return f"{typeset(seconds / size, 3)} {unit}"


def _gap_words(gap: float) -> str:
    return typeset(gap, 2) if np.isfinite(gap) else ABSENT if np.isnan(gap) else "∞"
