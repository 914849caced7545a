"""A typed problem that has constraints, or more than two variables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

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
from engine.problems.function.typed import Typed, TypedProblem
from engine.problems.nonlinear.problem import NonlinearProgram
from engine.problems.nonlinear.search import Optima, find_optima, scales_at


@dataclass(frozen=True, eq=False)
class TypedProgram(NonlinearProgram, TypedProblem):
    optima: Optima
    scales: Scales

    @property
    def is_quadratic(self) -> bool:  # type: ignore[override]
        return self.objective.form.degree <= 2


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
        view = _view(objective, optima, scales)
    starts = [before.objective.default_start] if before else usual
    first = next(_sound(objective, [*starts, *_starts(centre, view)], centre), centre + 0.0)
    hessians = objective.at_each(np.array([first, (first + centre) / 2, centre]), True)[2]
    bound = np.abs(np.linalg.eigvalsh(np.nan_to_num(hessians, posinf=0, neginf=0))).max()
    reach = float(np.ptp(view, axis=0).max())
    bound = float(bound) or 5 * length(objective.at(first).gradient) / reach or 1.0
    objective = replace(objective, default_start=first, curvature_bound=bound, reach=reach)
    reference = Reference(optima.minimum, optima.least, centre, float(scales.units.max()))
    return TypedProgram(objective, reference, free, origin, typed, view, optima, scales)


def _view(objective: Objective, optima: Optima, scales: Scales) -> Floats:
    """Return a box that holds the lowest minima, and the boundaries that are near them."""
    centre, constraints = optima.centre, objective.constraints
    size, points = float(scales.units.max()), [centre]
    points += [each.x for each in optima.minima[:4] if length(each.x - centre) < 10 * size]
    if objective.size <= 3 and len(constraints):
        ways = np.vstack([np.eye(objective.size), -np.eye(objective.size)])
        far, near = (
            np.array([constraints.restore(centre + r * size * way, steps=20) for way in ways])
            for r in (30, 1.5)
        )
        is_closed = np.linalg.norm(far - centre, axis=1) < 12 * size
        points += [*np.where(is_closed[:, None], far, near)]
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    half = np.maximum(0.8 * (high - low), 0.3 * (high - low).max())
    half = (
        half if len(points) > 4 and half.min() > 1e-3 * size else np.maximum(half, 2 * scales.units)
    )
    return np.array([(low + high) / 2 - half, (low + high) / 2 + half])


def _starts(centre: Floats, view: Floats) -> Iterator[Floats]:
    """Yield plain starts: in a plane, round points of the view, and otherwise zeros or ones."""
    size, middle, half = len(centre), view.mean(axis=0), np.ptp(view, axis=0) / 2
    if size > 2:
        yield from (np.zeros(size), np.ones(size))
    unit = 10.0 ** np.floor(np.log10(half / 3))
    corners = np.array([[-0.45, -0.3], [0.45, 0.3], [-0.3, 0.45], [0.3, -0.45]])
    offsets = [np.resize(each, size) * half for each in corners]
    for offset in sorted(offsets, key=lambda each: -length(middle + each - centre)):
        yield np.round((middle + offset) / unit) * unit + 0.0
    yield from (centre + share * offset for share in (0.1, 1e-3) for offset in offsets)


def _sound(objective: Objective, starts: list[Floats], centre: Floats) -> Iterator[Floats]:
    """Yield the starts at which everything is defined, and from which there is somewhere to go."""
    for x in starts:
        point, linear = objective.at(x), objective.constraints.linearize(x)
        numbers = np.concatenate(
            [[point.loss], point.gradient, linear.values, linear.jacobian.ravel()]
        )
        has_slopes = point.gradient.any() and linear.jacobian.any(axis=1).all()
        if np.isfinite(numbers).all() and has_slopes and (x != centre).any():
            yield x
