"""The parts of a Nelder-Mead step, and its explanation."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.core.anatomy import (
    Anatomy,
    Arrow,
    FormulaTerm,
    Marker,
    Phase,
    Polygon,
    Polyline,
    Section,
    Shape,
    UpdateFormula,
)
from engine.core.sections import section
from engine.core.solver import Step

REASONS = {
    "reflect": "the worst vertex flips through the centroid of the others",
    "expand": "the reflection beat the best vertex, and twice as far is better still",
    "contract outside": "the reflection beat only the worst vertex, so it goes half as far",
    "contract inside": "the reflection beat no vertex, so the worst moves halfway to the centroid",
    "shrink": "no trial was good enough, so every vertex moves halfway to the best",
}


class TrialVertex(NamedTuple):
    """A TrialVertex is the point x = c + ρ·(c − worst) that a move tries, with its loss."""

    name: str
    rho: float
    x: Floats
    loss: float


class SimplexMove(NamedTuple):
    """A SimplexMove records the trials, and the one taken. If none is, the simplex shrinks."""

    trials: list[TrialVertex]
    taken: TrialVertex | None


def explain(step: Step) -> Anatomy:
    (vertices, losses), (trials, taken) = step.before.memory, step.after.parts
    worst, centroid = vertices[-1], (vertices[-1] + trials[0].x) / 2
    name = taken.name if taken else "shrink"
    shrunk = vertices[0] + (vertices - vertices[0]) / 2
    corners = np.vstack([vertices[:-1], taken.x]) if taken else shrunk
    towards = (
        r"+(1+\rho)\,(c-\point_\text{worst})" if taken else r"+\frac{1}{2}\,(b-\point_\text{worst})"
    )
    formula = UpdateFormula(
        FormulaTerm(r"\point_\text{new}", corners[-1]),
        FormulaTerm(r"\point_\text{worst}", worst),
        (FormulaTerm(towards, corners[-1] - worst, "own", name),),
        {"ρ": taken.rho} if taken else {},
        r"c:\text{ the others' centroid}" if taken else r"b:\text{ the best vertex}",
    )
    backdrop: tuple[Shape, ...] = (Marker(worst, "worst"), Marker(centroid, "centroid", "other"))
    height = f"is {typeset(losses[-1])}" if losses[-1] < np.inf else "is undefined or overflows"
    phases = [Phase(f"The worst vertex, where the loss {height}, is to be replaced.", backdrop)]
    backdrop += (Polyline(np.array([worst, trials[0].x, trials[-1].x])),)
    tried = (1.0, *(trial.rho for trial in trials))
    graph = section(step.objective, centroid, centroid - worst, -1, 2.2, "ρ", tried)
    for count, trial in enumerate(trials, 1):
        markers = [Marker(each.x, each.name, "own") for each in trials[:count]]
        sentence = f"{trial.name.capitalize()}: {_describe_rank(trial.loss, losses)}."
        phases.append(
            Phase(
                sentence, (*backdrop, *markers), _mark_trials(graph, losses, trials[:count], None)
            )
        )
    refused = [Marker(trial.x, trial.name, refused=True) for trial in trials if trial is not taken]
    others = [] if taken else [*zip(vertices[1:-1], corners[1:-1], strict=True)]
    shapes = (Polygon(corners, vertices), *backdrop, *refused, *formula.arrows)
    phases.append(
        Phase(
            f"{name.capitalize()}: {REASONS[name]}.",
            (*shapes, *(Arrow(start, end, "", "own") for start, end in others)),
            _mark_trials(graph, losses, trials, [each for each in trials if each is not taken]),
        )
    )
    return Anatomy(formula, tuple(phases), name)


def _describe_rank(loss: float, losses: list[float]) -> str:
    if not loss < np.inf:
        return "the loss there is undefined or overflows, and so beats no vertex"
    beaten = sum(loss < each for each in losses)
    ranks = {0: "no vertex", 1: "only the worst vertex", len(losses): "even the best vertex"}
    rank = ranks.get(beaten, f"{beaten} of the {len(losses)} vertices")
    return f"the loss there, {typeset(loss)}, beats {rank}"


def _mark_trials(
    graph: Section,
    losses: list[float],
    trials: list[TrialVertex],
    refused: list[TrialVertex] | None,
) -> Section:
    markers = [Marker(np.array([-1, losses[-1]]), "worst")]
    for trial in trials:
        is_refused = any(trial is each for each in refused or ())
        position = np.array([trial.rho, trial.loss])
        markers.append(
            Marker(position, trial.name.split()[0], "ink" if is_refused else "own", is_refused)
        )
    return graph._replace(spots=tuple(markers))
