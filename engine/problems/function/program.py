"""A typed problem that has constraints, or more than two variables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from msgspec import structs

from engine.common.arrays import Floats
from engine.common.progress import Progress, no_progress
from engine.common.values import Named
from engine.core.kkt import Scales
from engine.core.objective import Objective
from engine.core.problem import Problem
from engine.core.reference import Reference
from engine.core.vectors import length
from engine.problems.function.first_view import plain_starts, usual_axes, usual_view
from engine.problems.function.shifting import shifted
from engine.problems.function.typed import Typed, TypedProblem
from engine.problems.nonlinear.problem import NonlinearProgram
from engine.problems.nonlinear.search import Optima, find_optima, scales_at


@dataclass(frozen=True, eq=False)
class TypedProgram(NonlinearProgram, TypedProblem):
    optima: Optima
    scales: Scales
    axes: tuple[int, ...]

    @property
    def default_axes(self) -> tuple[int, ...]:
        return self.axes

    @property
    def is_quadratic(self) -> bool:  # type: ignore[override]
        return self.objective.form.degree <= 2

    def shifted(self, index: int, amount: float, resolution: float) -> dict[str, Any]:
        return shifted(self.typed, index, amount, resolution)


@np.errstate(all="ignore")
def build_program(
    typed: Typed,
    hold: Named = (),
    start: Mapping[str, float] = {},
    earlier: Problem | None = None,
    progress: Progress = no_progress,
) -> TypedProgram:
    """Find the optima, also from the user's start.

    `earlier` is the same problem before a drag, whose minima, view and usual start are kept on.
    """
    objective, free, origin = typed.objective(hold)
    known, names = typed.known, objective.variables
    usual = [np.resize(np.array(known.start, float), len(origin))[free]] if known else []
    hints = [np.array([start[name] for name in names])] if start.keys() >= {*names} else []
    before = earlier if isinstance(earlier, TypedProgram) and earlier.names == names else None
    is_warm = bool(before and before.reference.exists)
    hints = [*before.minima[:3]] if before and is_warm else hints + usual
    optima = find_optima(objective, hints, progress, is_warm)
    centre, is_exact = optima.centre, bool(optima.minima and optima.minima[0].is_strict)
    largest = float(np.abs(centre).max())
    scales = scales_at(objective, centre, min(largest, 1.0) if is_exact and largest > 1e-9 else 1.0)
    if before:
        view = before.view
    elif known and known.view:
        view = (
            np.resize(np.reshape(structs.astuple(known.view), (2, 2)), (len(origin), 2))
            .T[:, free]
            .astype(float)
        )
    else:
        view = usual_view(objective, optima, scales)
    starts = chain(
        [before.objective.default_start] if before else usual, plain_starts(objective, centre, view)
    )
    first = next(_sound(objective, starts, centre), centre + 0.0)
    hessians = objective.at_each(np.array([first, (first + centre) / 2, centre]), True)[2]
    bound = np.abs(np.linalg.eigvalsh(np.nan_to_num(hessians, posinf=0, neginf=0))).max()
    reach = float(np.ptp(view, axis=0).max())
    bound = float(bound) or 5 * length(objective.at(first).gradient) / reach or 1.0
    objective = replace(objective, default_start=first, curvature_bound=bound, reach=reach)
    axes = before.axes if before else usual_axes(objective, centre)
    reference = Reference(optima.minimum, optima.least, centre, float(scales.units.max()))
    return TypedProgram(objective, reference, free, origin, typed, view, optima, scales, axes)


def _sound(objective: Objective, starts: Iterable[Floats], centre: Floats) -> Iterator[Floats]:
    """Yield the starts at which everything is defined, and from which there is somewhere to go."""
    for x in starts:
        point, linear = objective.at(x), objective.constraints.linearize(x)
        numbers = np.concatenate(
            [[point.loss], point.gradient, linear.values, linear.jacobian.ravel()]
        )
        has_slopes = point.gradient.any() and linear.jacobian.any(axis=1).all()
        if np.isfinite(numbers).all() and has_slopes and (x != centre).any():
            yield x
