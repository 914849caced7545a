"""This module chooses which plane of a problem to show, and which part of it."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.common.arrays import Floats
from engine.common.values import Bounds
from engine.core.problem import Problem
from engine.running.decimation import BUCKET_STARTS, Steps
from engine.running.run import Run
from engine.running.stepper import X
from engine.running.trace import Trace
from engine.scene.pipeline import Results
from engine.scene.view_settings import LandscapeSettings, PlaneKind
from engine.viewmodels.landscape.plane import Plane, profile_is_affordable
from engine.viewmodels.landscape.principal import PrincipalPlane, principal_plane

NEARBY = 100
FIRST_STEPS = 3
MAX_MARKED = 12
MAX_STRAYING = 1.0
"""A view widens for a step that lies up to so many times its size beyond it."""
QUICK_FIT = 2_000_000
"""A principal plane of fewer multiplications than this is fitted on the window's thread."""

_fitted: WeakKeyDictionary[Run, tuple[int, PrincipalPlane]] = WeakKeyDictionary()
"""The principal plane of each run, as far as a step."""


def choose_plane(results: Results, shown: Plane | None = None, step: int = 0) -> Plane:
    """Return the plane that the Scene asks for, which is the one `shown` if that still serves.

    Without an optimum it passes through the last iterate, and moves there when the run ends.
    """
    problem, run = results.problem, results.focus
    wanted = results.scene.views[LandscapeSettings].plane
    shown = shown if shown and shown.objective is problem.objective else None
    if wants_principal(results):
        is_held = isinstance(shown, PrincipalPlane) and not run.outcome
        return shown if shown and is_held else fit_plane(results)
    shown = None if isinstance(shown, PrincipalPlane) else shown
    if wanted == "iterate":
        anchor = np.nan_to_num(run.trace.row(min(step, run.trace.last))[X:]).clip(-1e100, 1e100)
    elif problem.reference.exists or problem.usual_view is not None:
        anchor = problem.reference.nearest_optimum(run.start)
    elif shown and not run.outcome:
        anchor = shown.anchor
    else:
        anchor = goal(results)
    axes = plane_axes(results)
    if wanted is None and problem.suits_a_profile(axes):
        wanted = "profile" if profile_is_affordable(problem.objective) else "slice"
    kind: PlaneKind = "profile" if wanted == "profile" else "slice"
    if shown and (shown.axes, shown.kind) == (axes, kind) and np.array_equal(shown.anchor, anchor):
        return shown
    return Plane(problem.objective, axes, anchor, kind)


def wants_principal(results: Results) -> bool:
    wanted = results.scene.views[LandscapeSettings].plane
    return wanted == "principal" and len(results.problem.free) > 2


def fitted_plane(results: Results) -> PrincipalPlane | None:
    """Return the principal plane of the path in focus, if it has been fitted up to date."""
    last, plane = _fitted.get(results.focus, (-1, None))
    return plane if last == results.focus.trace.last else None


def fit_plane(results: Results) -> PrincipalPlane:
    if plane := fitted_plane(results):
        return plane
    run = results.focus
    last, path = run.trace.last, run.trace.decimated.rows[:, X:]
    plane = principal_plane(results.problem.objective, path, goal(results).clip(-1e100, 1e100))
    _fitted[run] = last, plane
    return plane


def placeholder_plane(results: Results) -> PrincipalPlane:
    """Return a plane through the start and the optimum, to show until the fitted one is ready."""
    anchor = goal(results).clip(-1e100, 1e100)
    return principal_plane(results.problem.objective, results.focus.start[None], anchor)


def is_quick_to_fit(results: Results) -> bool:
    objective, last = results.problem.objective, results.focus.trace.last
    points = min(last, 4 * int(BUCKET_STARTS.searchsorted(last))) + 10 * objective.size
    return points * (objective.size**2 + 200) + objective.work < QUICK_FIT


def goal(results: Results) -> Floats:
    """Return the optimum, or without one the last iterate."""
    run, reference = results.focus, results.problem.reference
    if reference.exists:
        return reference.nearest_optimum(run.start)
    last = run.trace.end.state.point
    return last.x if np.isfinite(last.loss) else run.start


def plane_axes(results: Results) -> tuple[int, ...]:
    """Return the parameters that the Scene asks for, or else the problem's own choice."""
    problem, wanted = results.problem, results.scene.views[LandscapeSettings].axes
    if wanted and set(wanted) <= set(problem.names):
        return tuple(problem.names.index(name) for name in wanted)
    return problem.default_axes


def usual_bounds(results: Results, plane: Plane) -> Bounds:
    """Return bounds around the start and the optimum, widened for a path that strays."""
    if (view := results.problem.usual_view) is not None:
        bounds = _default_view_bounds(view, plane.axes, results.focus.start)
    else:
        is_moving = results.scene.views[LandscapeSettings].plane == "iterate"
        ends = np.array([results.focus.start, goal(results) if is_moving else plane.anchor])
        bounds = _bounds_around(results.problem, plane, [ends], 0.8)
        if results.problem.objective.constraints.has_direct_projection:
            bounds = _bounds_around(results.problem, plane, [ends, _reach_of_region(plane)], 0.66)
    low, high = np.array(bounds.corners)
    is_guessing = results.scene.views.predict
    steps = np.vstack([_worth_framing(run, is_guessing) for run in results.runs])
    with np.errstate(all="ignore"):
        shares = (plane.project(steps)[:, [0, -1]] - low) / (high - low)
        shares = shares[(np.abs(shares - 0.5) < 0.5 + MAX_STRAYING).all(axis=1)]
    strayed = np.array([-shares.min(axis=0, initial=0.5), shares.max(axis=0, initial=0.5) - 1])
    # By whole quarters, so that the view seldom moves while a slider does.
    below, above = np.ceil(4 * strayed + 0.15 * (view is None)).clip(0) / 4
    if is_guessing:  # alike on all sides, or it would give the way away
        below = above = np.full(2, max(*below, *above))
    return _between(low - below * (high - low), high + above * (high - low))


def _worth_framing(run: Run, is_guessing: bool) -> Floats:
    """Return the whole of a path that converged, and the first steps of one that blew up."""
    rows, status = run.trace.decimated.rows[:, X:], run.outcome and run.outcome.status
    if status == "converged":
        return rows
    return rows[: FIRST_STEPS + 1 if is_guessing or status == "diverged" else 1]


def _reach_of_region(plane: Plane) -> Floats:
    """Return the region's farthest points along the axes, or a unit's way where they are remote."""
    ways, size = np.vstack([plane.basis, -plane.basis]), 1 + float(np.abs(plane.anchor).max())
    project = plane.objective.constraints.project
    ends = np.array([project(plane.anchor + 1e4 * size * way) for way in ways])
    is_near = np.abs((ends - plane.anchor) @ plane.basis.T).max(axis=1, keepdims=True) < 20 * size
    return np.where(is_near, ends, plane.anchor + ways)


def _between(low: Floats, high: Floats) -> Bounds:
    """Return the bounds between two corners, of one or two coordinates each."""
    return Bounds(*map(float, (low[0], high[0], low[-1], high[-1])))


def _default_view_bounds(view: Floats, axes: tuple[int, ...], start: Floats) -> Bounds:
    """Return the problem's usual view, widened for a start outside it."""
    (low, high), room = view, 0.1 * np.abs(start - view.mean(axis=0)).max()
    is_outside = (start < low) | (start > high)
    low = np.where(is_outside, np.minimum(low, start - room), low)[list(axes)]
    high = np.where(is_outside, np.maximum(high, start + room), high)[list(axes)]
    return _between(low, high)


def optima(results: Results) -> tuple[Floats, str]:
    """Return the points to mark as the lowest, and their label."""
    problem = results.problem
    places = problem.lowest
    if len(places) > MAX_MARKED and (view := problem.usual_view) is not None:
        places = places[((view[0] <= places) & (places <= view[1])).all(axis=1)]
        apart = np.sort(np.linalg.norm(places[:, None] - places, axis=2), axis=1)[:, 1:2].ravel()
        places = places[np.argsort(-apart, kind="stable")] if len(apart) else places
    places = places[:MAX_MARKED]
    return goal(results)[None] if len(problem.lowest) == 1 else places, problem.optimum_label


def local_minima(results: Results) -> Floats:
    """Return the known minima other than the lowest, if they are few enough to be all."""
    problem = results.problem
    if len(problem.minima) <= MAX_MARKED:
        return problem.minima[len(problem.lowest) :]
    return np.empty((0, problem.objective.size))


def first_directions(run: Run) -> Floats:
    """Return where the first step leads and where the gradient does, for labels to avoid."""
    start, _, gradient = run.trace.state(0).point
    with np.errstate(all="ignore"):
        return np.array([run.trace.row(min(1, run.trace.last))[X:], start - gradient])


def path_bounds(results: Results, plane: Plane) -> Bounds:
    paths = [run.trace.decimated.rows[:, X:] for run in results.runs]
    return _bounds_around(results.problem, plane, [plane.anchor, *paths], 0.58)


def step_bounds(
    problem: Problem, plane: Plane, waypoints: Floats, around: Floats, centred: bool = False
) -> Bounds:
    """Return bounds around a step, with as much of what is `around` it as leaves it large.

    Sizes and places are rounded, so that the view stays put for a few steps. One that is `centred`
    on the step's beginning doesn't give away where it leads.
    """
    units = np.ones(len(plane.axes)) if share_a_unit(problem, plane) else axis_units(problem, plane)
    waypoints, around = (
        np.nan_to_num(each / units).clip(-1e100, 1e100) for each in (waypoints, around)
    )
    if stride := float(np.ptp(waypoints, axis=0).max()):
        around = around.clip(
            waypoints.min(axis=0) - 1.5 * stride, waypoints.max(axis=0) + 1.5 * stride
        )
    places = np.vstack([waypoints, around])
    places = np.vstack([places, 2 * waypoints[0] - places]) if centred else places
    size = float(np.ptp(places, axis=0).max()) or 1e-3 * problem.reference.size
    reach = max(0.7 * size, 1e-11 * float(np.abs(waypoints).max()), 1e-100)
    reach = 2 ** (np.ceil(2 * np.log2(reach)) / 2)
    middle = np.rint((places.min(axis=0) + places.max(axis=0)) / 2 / (reach / 4)) * (reach / 4)
    return _between((middle - reach) * units, (middle + reach) * units)


def with_detail(trace: Trace, step: int) -> list[Steps]:
    """Return a decimated run in three parts, of which the middle has every step near this one."""
    numbers, rows = trace.decimated
    first, last = max(step - NEARBY, 0), min(step + NEARBY, trace.last)
    before, after = numbers.searchsorted([first, last + 1])
    is_graph = rows.shape[1] == X + 1  # on which a path has the loss for its height
    near = (trace.between if is_graph else trace.iterates)(first, last)
    return [Steps(numbers[:before], rows[:before]), near, Steps(numbers[after:], rows[after:])]


def _bounds_around(problem: Problem, plane: Plane, points: list[Floats], share: float) -> Bounds:
    """Return bounds that reach this share of the points' range each way from their middle."""
    places = plane.project(np.vstack(points))
    places = np.clip(np.nan_to_num(places), -1e100, 1e100)
    low, high = places.min(axis=0), places.max(axis=0)
    units = axis_units(problem, plane)
    widest = max(float(((high - low) / units).max()), 0.25 * problem.reference.size**0.5)
    reach = np.maximum(share * (high - low), np.maximum(0.4 * widest * units, 1e-3 * np.abs(high)))
    return _between((low + high) / 2 - reach, (low + high) / 2 + reach)


def axis_units(problem: Problem, axes: Plane | tuple[int, ...]) -> Floats:
    """Return the change along each axis that matters as much as one standardized unit."""
    units = problem.units
    if isinstance(axes, Plane):
        return np.asarray(1 / np.linalg.norm(axes.basis / units, axis=1))
    return units[list(axes)]


def share_a_unit(problem: Problem, axes: Plane | tuple[int, ...]) -> bool:
    """Return whether equal scales suit these axes, so a gradient looks normal to its contour."""
    units = axis_units(problem, axes)
    return bool(units.max() < 4 * units.min())
