"""The explanation of a line search: each trial in turn, on a graph of the loss along the line."""

import math
from functools import cache, partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import pluralize
from engine.common.formatting import typeset
from engine.core.anatomy import InsetCurve, Marker, Phase, Polyline, Section, Shape, UpdateFormula
from engine.core.sections import section
from engine.core.solver import Step
from engine.solvers.line_search import Search, Trial

MAX_RANGE = 8
"""A trial's graph leaves out earlier trials that were more than this many times as long."""
LEVEL_SLOPE = 1e-3
"""The share of the first slope that may be left where rounding ends an exact search."""


def search_phases(
    step: Step, search: Search, formula: UpdateFormula, backdrop: tuple[Shape, ...], lead: str = ""
) -> list[Phase]:
    """Return a phase for each trial, and one for the whole step that begins with `lead`."""
    x, phases = search.start.point.x, []
    t_max = max((trial.t for trial in search.trials), default=1.0)
    line, graph_to = (
        Polyline(np.array([x, x + t_max * search.direction])),
        cache(partial(_graph, step, search)),
    )

    def inset(trial: Trial, graph_markers: tuple[Marker, ...]) -> Section:
        """Return the graph for a trial, which zooms in as the search does."""
        near = [mark for mark in graph_markers if mark.place[0] <= MAX_RANGE * (trial.t or t_max)]
        farthest = float(max(mark.place[0] for mark in near)) or t_max
        curves = (*graph_to(farthest).curves, *_tangents(search, trial, farthest))
        return Section("α", curves, tuple(near))

    markers: tuple[Marker, ...] = ()
    graph_markers: tuple[Marker, ...] = (Marker(np.array([0, search.start.point.loss]), ""),)
    for number, trial in enumerate(search.trials, 1):
        refused, name = trial is not search.taken, str(number) * (len(search.trials) > 1)
        markers += (Marker(trial.point.x, name, "ink" if refused else "own", refused),)
        graph_markers += (markers[-1]._replace(place=np.array([trial.t, trial.point.loss])),)
        sentence = f"Trial {number}, α = {typeset(trial.t, 3)}: {_describe_trial(search, trial)}."
        phases.append(Phase(sentence, (*backdrop, line, *markers), inset(trial, graph_markers)))
    summary = describe_search(search)
    whole = Phase(
        f"{lead}; {summary}." if lead else f"{summary[0].upper()}{summary[1:]}.",
        (*backdrop, line, *(marker for marker in markers if marker.refused), *formula.arrows),
        inset(search.taken, graph_markers),
    )
    return [whole] if search.is_full_step else [*phases, whole]


def _graph(step: Step, search: Search, t_max: float) -> Section:
    """Return the graph of the loss along the line, with Armijo's bound if that was tested."""
    start, tried = search.start, tuple(trial.t for trial in search.trials)
    high = 1.15 * t_max if t_max > 1.4 * search.taken.t else 1.6 * t_max
    graph = section(step.objective, start.point.x, search.direction, 0, high, "α", tried)
    if search.c1 is None or search.is_exact:
        return graph
    limit = start.point.loss + search.c1 * high * start.slope
    armijo = InsetCurve(
        np.array([[0, start.point.loss], [high, limit]]), "Armijo", "quiet", dashed=True
    )
    return graph._replace(curves=(*graph.curves, armijo))


def _tangents(search: Search, trial: Trial, t_max: float) -> tuple[InsetCurve, ...]:
    """Return a trial's tangent and the two steepest that would pass, if its slope was tested."""
    if not search.c2 or trial.verdict == "too high" or trial is search.start:
        return ()

    def line(slope: float) -> Floats:
        across = np.array([-0.16, 0.16]) * t_max
        return np.asarray(np.c_[trial.t + across, trial.point.loss + slope * across])

    tangent = InsetCurve(line(trial.slope), "", "own")
    if search.is_exact:
        return (tangent,)
    steepest = search.c2 * search.start.slope
    return (
        InsetCurve(line(steepest), "", "other", dashed=True),
        InsetCurve(line(-steepest), "Wolfe", "other", dashed=True),
        tangent,
    )


def _describe_trial(search: Search, trial: Trial) -> str:
    decrease = search.start.point.loss - trial.point.loss
    if trial.verdict == "too high":
        if not math.isfinite(decrease):
            return "the loss is undefined or overflows, so Armijo’s condition refuses it"
        change = (
            f"rises by {typeset(-decrease, 3)}"
            if decrease < 0
            else f"falls by only {typeset(decrease, 3)}"
        )
        return f"the loss {change}, so Armijo’s condition refuses it"
    if search.c2 is None:
        if decrease <= 0:
            return "rounding hides any fall of the loss, so it is accepted"
        return f"the loss falls by {typeset(decrease, 3)}, and Armijo’s condition accepts it"
    slope_ratio = abs(trial.slope / search.start.slope)
    slope = f"at {typeset(100 * slope_ratio, 2)}% of the first slope"
    trend = f"still falls {slope}" if trial.slope < 0 else f"is rising again {slope}"
    if search.is_exact:
        if trial.verdict == "accepted" and trial is not search.taken:
            return "the loss is level here, but a scan of the line shows a lower dip"
        return (
            "the loss is level here"
            if trial is search.taken and slope_ratio < LEVEL_SLOPE
            else f"the loss {trend}"
        )
    allowed = f"the {100 * search.c2:g}% that c₂ allows"
    if slope_ratio > search.c2:
        return f"the loss is low enough, but {trend}, more than {allowed}"
    if trial.verdict != "accepted":
        return "both conditions hold, but conjugate directions want the minimum along the line"
    return f"the loss is low enough and {trend}, within {allowed}"


def describe_search(search: Search) -> str:
    t, count = f"α = {typeset(search.taken.t, 3)}", len(search.trials)
    if search.is_full_step:
        before = search.start.point.loss
        rises = not search.taken.point.loss <= before + 1e-12 * abs(before)
        return "with no line search it goes all the way" + ", and the loss rises" * rises
    if search.taken is search.start:
        return "no trial lowers the loss, so the iterate stays"
    if search.is_exact and abs(search.taken.slope) < LEVEL_SLOPE * -search.start.slope:
        if search.is_scanned:
            return f"of the dips that a scan of the line shows, the lowest is at {t}"
        return f"the loss along the line is lowest at {t}, found in {pluralize(count, 'trial')}"
    if search.taken.verdict != "accepted":
        return f"the search gives up, and takes its lowest trial, {t}"
    test = "Armijo’s condition" if search.c2 is None else "the strong Wolfe conditions"
    if count == 1:
        return f"the first trial, {t}, meets {test}"
    if search.c2 is None:
        return f"{test} refuses {pluralize(count - 1, 'longer trial')} and accepts {t}"
    return f"trial {count}, {t}, is taken and meets {test}"
