"""Which plane of a problem to show, which part of it, and what to call it."""

import numpy as np

from engine.analysis.plane import Plane, profile_is_affordable
from engine.arrays import Floats
from engine.data.design import Design
from engine.data.sample import Sample
from engine.data.table import Column, Labels
from engine.pipeline import Results
from engine.problem import Problem
from engine.running.loops import X
from engine.scene import Bounds, PlaneKind
from engine.wording import SUBSCRIPTS, prose, typeset

SCALED = {"standard": "standardized", "minmax": "0 to 1", "center": "centred", "none": ""}


def choose_plane(results: Results, shown: Plane | None = None) -> Plane:
    """The plane that the Scene asks for, which is the one `shown` if that still serves.

    Without an optimum it passes through the last iterate, and moves there when the run ends.
    """
    problem, views, run = results.problem, results.scene.views, results.focus
    shown = shown if shown and shown.objective is problem.objective else None
    if problem.reference.exists:
        anchor = problem.reference.nearest_optimum(run.start)
    elif shown and not run.outcome:
        anchor = shown.anchor
    else:
        last = run.trace.end.state.point
        anchor = last.x if np.isfinite(last.loss) else run.start
    # With no optimum, or along a collinear column, a profile is apt to be flat.
    axes = _axes(problem, views.axes)
    telling = problem.reference.exists and not problem.ambiguous[problem.free[list(axes)]].any()
    usual: PlaneKind = (
        "profile" if telling and profile_is_affordable(problem.objective) else "slice"
    )
    kind = views.plane or usual
    if shown and (shown.axes, shown.kind) == (axes, kind) and np.array_equal(shown.anchor, anchor):
        return shown
    return Plane(problem.objective, axes, anchor, kind)


def _axes(problem: Problem, wanted: tuple[str, str] | None) -> tuple[int, ...]:
    """By default two slopes: runaway ones first, then those of continuous features."""
    if wanted and set(wanted) <= set(problem.names):
        return tuple(problem.names.index(name) for name in wanted)
    terms, infinite = (
        [problem.design.terms[j] for j in problem.free],
        problem.infinite[problem.free],
    )
    order = sorted(
        range(len(terms)),
        key=lambda j: (
            not terms[j].factors,
            not infinite[j],
            any(map(is_coarse, terms[j].factors)),
        ),
    )
    return tuple(sorted(order[:2]))


def is_coarse(feature: Column) -> bool:
    """Whether a feature has so few values that its rows would heap up on an axis."""
    return isinstance(feature, Labels) or len(np.unique(feature.values[:500])) < 10


def usual_bounds(results: Results, plane: Plane) -> Bounds:
    """Around the start and the optimum, so that the view stays put whatever the solvers do."""
    return _bounds_around(results.problem, plane.axes, [results.focus.start, plane.anchor], 0.8)


def path_bounds(results: Results, plane: Plane) -> Bounds:
    paths = [run.trace.outline.steps.rows[:, X:] for run in results.runs]
    return _bounds_around(results.problem, plane.axes, [plane.anchor, *paths], 0.58)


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


def describe(plane: Plane, problem: Problem) -> str:
    """What the picture shows, since with more than two parameters no plane shows everything."""
    hidden = [
        prose(name, unit=False) for j, name in enumerate(problem.names) if j not in plane.axes
    ]
    if not hidden:
        return "The whole loss"
    others = hidden[0] if len(hidden) == 1 else f"{len(hidden)} others"
    if plane.kind == "profile":
        return (
            f"Profile: {others} at best" if hidden[1:] else f"Profile: best {others} at each point"
        )
    through = "the optimum" if problem.reference.exists else "the last step"
    if len(hidden) == 1:
        others = f"{others} {typeset(float(np.delete(plane.anchor, plane.axes)[0]))}"
        return f"Slice through {through}: {others}"
    return f"Slice through {through}: {others} fixed"


def read_out(problem: Problem, plane: Plane, place: tuple[float, ...]) -> list[str]:
    """The exact height of the plane at a place, and where that is."""
    losses, hidden = plane.heights(np.array([place]))
    values = [*zip(plane.axes, place, strict=True)]
    if len(plane.hidden) == 1:
        values.append((int(plane.hidden[0]), float(hidden[0, 0])))
    where = (
        f"{symbol(problem.design, int(problem.free[j]))} = {typeset(value)}" for j, value in values
    )
    return [f"loss {typeset(float(losses[0]), 6)}", "   ".join(where)]


def symbol(design: Design, term: int) -> str:
    """β₀ for the intercept, then β₁ and on."""
    return "β" + str(term + (not design.sample.model.intercept)).translate(SUBSCRIPTS)


def parameter_title(problem: Problem, parameter: int) -> str:
    design, j = problem.design, int(problem.free[parameter])
    term, scaled = design.terms[j], SCALED[design.sample.model.scale]
    if not term.factors:
        return f"{symbol(design, j)}  intercept"
    if design.sample.model.scale in ("standard", "minmax"):
        return f"{symbol(design, j)}  {prose(term.name, unit=False)} ({scaled})"
    return (
        f"{symbol(design, j)}  {column_title(design.sample, term.name)}{', centred' * bool(scaled)}"
    )


def class_title(sample: Sample, name: str) -> str:
    """A class such as 1 or yes means nothing without its column: "disease = yes"."""
    bare = len(name) <= 3 or not name[0].isalpha() or name.lower() in ("true", "false")
    return f"{prose(sample.target)} = {name}" if bare else name


def column_title(sample: Sample, name: str) -> str:
    return prose(name, divisor=sample.divisor(name))
