"""Which plane of a problem to show, and which part of it."""

from functools import lru_cache

import numpy as np

from engine.analysis.plane import Plane, profile_is_affordable
from engine.arrays import Floats
from engine.fit import Fit
from engine.function import FunctionProblem
from engine.pipeline import Results
from engine.problem import Problem
from engine.running.loops import X
from engine.running.outline import Steps
from engine.running.trace import Trace
from engine.scene import Bounds, PlaneKind

SAMPLED = 2_000
NEARBY = 100


def choose_plane(results: Results, shown: Plane | None = None, step: int = 0) -> Plane:
    """The plane that the Scene asks for, which is the one `shown` if that still serves.

    Without an optimum it passes through the last iterate, and moves there when the run ends.
    """
    problem, views, run = results.problem, results.scene.views, results.focus
    shown = shown if shown and shown.objective is problem.objective else None
    if views.plane == "iterate":
        anchor = np.nan_to_num(run.trace.row(min(step, run.trace.last))[X:]).clip(-1e100, 1e100)
    elif problem.reference.exists or not isinstance(problem, Fit):
        anchor = problem.reference.nearest_optimum(run.start)
    elif shown and not run.outcome:
        anchor = shown.anchor
    else:
        anchor = goal(results)
    axes, reference = plane_axes(results), problem.reference
    # A profile is flat if the hidden parameters can separate the classes, or stand in for an axis.
    separable = reference.separation == "complete" and len(problem.free) > 3
    telling = isinstance(problem, Fit) and not (
        separable or problem.ambiguous[problem.free[list(axes)]].any()
    )
    usual: PlaneKind = (
        "profile" if telling and profile_is_affordable(problem.objective) else "slice"
    )
    kind: PlaneKind = "slice" if views.plane == "iterate" else views.plane or usual
    if shown and (shown.axes, shown.kind) == (axes, kind) and np.array_equal(shown.anchor, anchor):
        return shown
    return Plane(problem.objective, axes, anchor, kind)


def goal(results: Results) -> Floats:
    """The optimum, or without one the last iterate."""
    run, reference = results.focus, results.problem.reference
    if reference.exists:
        return reference.nearest_optimum(run.start)
    last = run.trace.end.state.point
    return last.x if np.isfinite(last.loss) else run.start


def plane_axes(results: Results) -> tuple[int, ...]:
    """By default the two most telling slopes, but any that run away before the rest."""
    problem, wanted = results.problem, results.scene.views.axes
    if wanted and set(wanted) <= set(problem.names):
        return tuple(problem.names.index(name) for name in wanted)
    if not isinstance(problem, Fit):
        return tuple(range(len(problem.free)))
    terms, free = problem.design.terms, problem.free.tolist()
    order = [j for j in telling_terms(problem) if j in free]
    order.sort(key=lambda j: (not terms[j].factors, not problem.infinite[j]))
    return tuple(sorted(free.index(j) for j in order[:2]))


@lru_cache(maxsize=1)
def telling_terms(problem: Fit) -> list[int]:
    """Plain continuous features first, in order of their correlation with the response."""
    design, response = problem.design, problem.objective.response
    stride = -(-len(response) // SAMPLED)
    columns, y = design.train[:, ::stride], response[::stride] - response[::stride].mean()
    centred = columns - columns.mean(axis=1, keepdims=True)
    strengths = np.abs(centred @ y) / np.maximum(np.linalg.norm(centred, axis=1), 1e-300)
    return sorted(
        range(len(design.terms)),
        key=lambda j: (
            len(design.terms[j].factors) != 1,
            len(np.unique(columns[j, :200])) < 10,
            -strengths[j],
        ),
    )


def usual_bounds(results: Results, plane: Plane) -> Bounds:
    """Around the start and the optimum. The view widens only for a path that strays and returns."""
    if isinstance(results.problem, FunctionProblem):
        return _home_bounds(results.problem, plane.axes, results.focus.start)
    is_moving = results.scene.views.plane == "iterate"
    ends = np.array([results.focus.start, goal(results) if is_moving else plane.anchor])
    bounds = _bounds_around(results.problem, plane.axes, [ends], 0.8)
    low, high = np.array([[bounds.left, bounds.bottom], [bounds.right, bounds.top]])
    arrived = (run for run in results.runs if run.outcome and run.outcome.status == "converged")
    places = np.vstack([ends, *(run.trace.outline.steps.rows[:, X:] for run in arrived)])
    places, span = places[:, [plane.axes[0], plane.axes[-1]]], high - low
    # By whole quarters, so that the view seldom moves while a slider does.
    strayed = np.array([low - places.min(axis=0), places.max(axis=0) - high]) / span
    below, above = span * np.ceil(4 * strayed + 0.15).clip(0, 4) / 4
    (left, bottom), (right, top) = (low - below).tolist(), (high + above).tolist()
    return Bounds(left, right, bottom, top)


def _home_bounds(problem: FunctionProblem, axes: tuple[int, ...], start: Floats) -> Bounds:
    """The function's usual view, widened for a start outside it."""
    (low, high), room = problem.home, 0.1 * np.abs(start - problem.home.mean(axis=0)).max()
    is_outside = (start < low) | (start > high)
    low = np.where(is_outside, np.minimum(low, start - room), low)[list(axes)]
    high = np.where(is_outside, np.maximum(high, start + room), high)[list(axes)]
    return Bounds(*map(float, (low[0], high[0], low[-1], high[-1])))


def optima(results: Results) -> tuple[Floats, str]:
    """The places to mark as the lowest, and what each is called."""
    problem = results.problem
    if isinstance(problem, FunctionProblem):
        return problem.lowest[:12], "lowest" if len(problem.minima) > len(
            problem.lowest
        ) else "minimum"
    name = "an optimum" if problem.reference.flat.size else "optimum"
    return goal(results)[None][: int(problem.reference.exists)], name


def path_bounds(results: Results, plane: Plane) -> Bounds:
    paths = [run.trace.outline.steps.rows[:, X:] for run in results.runs]
    return _bounds_around(results.problem, plane.axes, [plane.anchor, *paths], 0.58)


def step_bounds(
    problem: Problem, axes: tuple[int, ...], course: Floats, around: Floats, centred: bool = False
) -> Bounds:
    """Around a step's course, and as much of what is `around` it as leaves the step large.

    Sizes and places are rounded, so that the view stays put for a few steps. One that is `centred`
    on the step's beginning doesn't give away where it leads.
    """
    units = np.ones(len(axes)) if share_a_unit(problem, axes) else axis_units(problem, axes)
    course, around = (np.nan_to_num(each / units).clip(-1e100, 1e100) for each in (course, around))
    if stride := float(np.ptp(course, axis=0).max()):
        around = around.clip(course.min(axis=0) - 1.5 * stride, course.max(axis=0) + 1.5 * stride)
    places = np.vstack([course, around])
    places = np.vstack([places, 2 * course[0] - places]) if centred else places
    size = float(np.ptp(places, axis=0).max()) or 1e-3 * problem.reference.size
    reach = max(0.7 * size, 1e-11 * float(np.abs(course).max()), 1e-100)
    reach = 2 ** (np.ceil(2 * np.log2(reach)) / 2)
    middle = np.rint((places.min(axis=0) + places.max(axis=0)) / 2 / (reach / 4)) * (reach / 4)
    low, high = (middle - reach) * units, (middle + reach) * units
    return Bounds(*map(float, (low[0], high[0], low[-1], high[-1])))


def with_detail(trace: Trace, step: int) -> Steps:
    """The outline of a run, with every one of its steps near this one."""
    outline, first, last = (
        trace.outline.steps,
        max(step - NEARBY, 0),
        min(step + NEARBY, trace.last),
    )
    before, after = outline.numbers < first, outline.numbers > last
    near = trace.between(first, last)
    return Steps(
        np.concatenate([outline.numbers[before], near.numbers, outline.numbers[after]]),
        np.concatenate([outline.rows[before], near.rows, outline.rows[after]]),
    )


def _bounds_around(
    problem: Problem, axes: tuple[int, ...], points: list[Floats], share: float
) -> Bounds:
    """A view that reaches this share of the points' range each way from their middle."""
    places = np.vstack(points)[:, axes]
    places = np.clip(np.nan_to_num(places), -1e100, 1e100)
    low, high = places.min(axis=0), places.max(axis=0)
    units = axis_units(problem, axes)
    widest = max(float(((high - low) / units).max()), 0.25 * problem.reference.size**0.5)
    reach = np.maximum(share * (high - low), np.maximum(0.4 * widest * units, 1e-3 * np.abs(high)))
    low, high = (low + high) / 2 - reach, (low + high) / 2 + reach
    return Bounds(*map(float, (low[0], high[0], low[-1], high[-1])))


def axis_units(problem: Problem, axes: tuple[int, ...]) -> Floats:
    """The change in each parameter that matters as much as one standardized unit."""
    return np.diag(problem.reference.basis)[list(axes)]


def share_a_unit(problem: Problem, axes: tuple[int, ...]) -> bool:
    """Whether equal scales suit these axes, so that a gradient looks normal to its contour."""
    units = axis_units(problem, axes)
    return bool(units.max() < 4 * units.min())
