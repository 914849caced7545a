"""This module finds where theory puts a solver's step size, and which solvers are unsuitable."""

import math
from dataclasses import replace
from typing import NamedTuple

from engine.common.formatting import typeset
from engine.core.problem import Problem
from engine.core.settings import Number
from engine.core.solver import Solver, UnsuitableSolver
from engine.running.run import Run

MARGIN = 0.3
"""The least of the slider that lies beyond a mark, in decades."""


class Zone(NamedTuple):
    """A Zone is the part of a slider on one side of a theoretical limit."""

    edge: float
    """The zone ends at this share of the slider."""
    words: str
    brief: str
    reason: str


class SliderTrack(NamedTuple):
    """A SliderTrack is a setting's slider, lengthened if need be to reach its zones."""

    setting: Number
    default: float
    safe: Zone | None = None
    unstable: Zone | None = None

    def share(self, value: float) -> float:
        return min(max(self.setting.share(value, self.default), 0.0), 1.0)

    def at(self, share: float) -> float:
        return self.setting.at(share, self.default)


def track(run: Run, setting: Number) -> SliderTrack:
    default = float(run.defaults[setting.name])
    if setting.name != "step_size":
        return SliderTrack(setting, default)
    limits = run.solver.limits(run.problem.spectrum, run.settings)
    safe, unstable, risky = (limit if limit and limit < math.inf else None for limit in limits)
    low, high = setting.decades
    for limit in filter(None, (safe, risky or unstable)):
        decade = math.log10(limit) - math.log10(default)
        low, high = min(low, decade - MARGIN), max(high, decade + MARGIN)
    bare = SliderTrack(replace(setting, decades=(low, high)), default)
    upper = _unstable_zone(bare, unstable) if unstable else None
    upper = _risky_zone(bare, risky) if risky else upper
    return bare._replace(safe=_safe_zone(bare, safe) if safe else None, unstable=upper)


def _safe_zone(track: SliderTrack, limit: float) -> Zone:
    value = typeset(limit, 3)
    reason = (
        f"Below {value} (solid bar), descent is guaranteed: every step lowers the loss. This comes "
        "from the largest curvature anywhere, which is the gradient’s Lipschitz constant L."
    )
    return Zone(track.share(limit), f"descent < {value}", f"safe < {value}", reason)


def _unstable_zone(track: SliderTrack, limit: float) -> Zone:
    value = typeset(limit, 3)
    reason = (
        f"Above {value} (hatched), the run can’t settle at the optimum. This comes from the "
        "largest curvature there. Below it, a run can still fail where the curvature is greater."
    )
    return Zone(track.share(limit), f"unstable > {value}", f"unstable > {value}", reason)


def _risky_zone(track: SliderTrack, limit: float) -> Zone:
    """Return the zone for an L1 penalty, where no one step size parts stable from unstable."""
    value = typeset(limit, 3)
    reason = (
        f"Above {value} (hatched), swings can grow while every term is moving. This comes from the "
        "largest curvature at the optimum. A run may still settle, if terms rest at 0 first."
    )
    return Zone(track.share(limit), f"may diverge > {value}", f"risky > {value}", reason)


def why_unsuitable(solver: Solver, problem: Problem) -> tuple[str, str] | None:
    """Return why a solver doesn't suit the problem, briefly and in full, or None if it does."""
    try:
        solver.check(problem)
    except UnsuitableSolver as error:
        return error.brief, str(error)
    return None
