"""Nelder-Mead: a simplex tumbles downhill, guided by the loss at its vertices alone.

The moves and their tie-breaks are those of Lagarias, Reeds, Wright and Wright, as in SciPy.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.objectives.objective import Objective, Point
from engine.solvers.settings import Number, Settings
from engine.solvers.solver import Polygon, Procedure, Solver, State

# Trial points lie on the line from the worst vertex through the centroid of the others, this many
# times that distance beyond the centroid.
REFLECT, EXPAND, CONTRACT_OUTSIDE, CONTRACT_INSIDE = 1.0, 2.0, 0.5, -0.5
SHRINK = 0.5


class Simplex(NamedTuple):
    """Vertices in rows, from the best to the worst."""

    vertices: Floats
    losses: Floats


def begin(objective: Objective, point: Point, settings: Settings) -> State:
    """The start, and one more vertex along each axis. Step 0 is the start, even if one is lower."""
    edges = settings["simplex_size"] * np.eye(objective.size + 1, objective.size, k=-1)
    return State(point, _evaluated(objective, point.x + edges))


def step(objective: Objective, state: State, settings: Settings) -> State:
    """Make one move. The iterate is the best vertex, and progress is the simplex's size."""
    vertices, losses = simplex = _move(objective, state.memory)
    unmoved = losses[0] == state.point.loss
    point = state.point if unmoved else objective.at(vertices[0])
    return State(point, simplex, _diameter(vertices), float(losses[-1] - losses[0]))


def _diameter(vertices: Floats) -> float:
    """The longest edge, from ‖a − b‖² = a·a + b·b − 2a·b with the origin at a vertex."""
    spokes = vertices - vertices[0]
    products = spokes @ spokes.T
    squares = products.diagonal()
    return math.sqrt((squares[:, None] + squares - 2 * products).max())


def _move(objective: Objective, simplex: Simplex) -> Simplex:
    vertices, losses = simplex
    centroid = vertices[:-1].sum(axis=0) / objective.size

    def trial(reach: float) -> tuple[Floats, float]:
        x = (1 + reach) * centroid - reach * vertices[-1]
        return x, objective.value(x)

    reflected, reflected_loss = trial(REFLECT)
    if reflected_loss < losses[0]:
        expanded, expanded_loss = trial(EXPAND)
        if expanded_loss < reflected_loss:
            return _replace_worst(simplex, expanded, expanded_loss)
    if reflected_loss < losses[-2]:
        return _replace_worst(simplex, reflected, reflected_loss)
    outside = reflected_loss < losses[-1]
    contracted, contracted_loss = trial(CONTRACT_OUTSIDE if outside else CONTRACT_INSIDE)
    if contracted_loss <= reflected_loss if outside else contracted_loss < losses[-1]:
        return _replace_worst(simplex, contracted, contracted_loss)
    return _evaluated(objective, vertices[0] + SHRINK * (vertices - vertices[0]))


def _replace_worst(simplex: Simplex, vertex: Floats, loss: float) -> Simplex:
    vertices, losses = simplex.vertices.copy(), simplex.losses.copy()
    vertices[-1], losses[-1] = vertex, loss
    return _sorted(vertices, losses)


def _evaluated(objective: Objective, vertices: Floats) -> Simplex:
    return _sorted(vertices, np.array([objective.value(vertex) for vertex in vertices]))


def _sorted(vertices: Floats, losses: Floats) -> Simplex:
    order = losses.argsort(kind="stable")
    return Simplex(vertices[order], losses[order])


NELDER_MEAD = Solver(
    name="nelder-mead",
    title="Nelder-Mead",
    summary="reflects, stretches and shrinks a simplex, using no derivatives",
    settings=(
        Number(
            "simplex_size",
            "h",
            "how far the first simplex reaches from the start along each axis",
            default=lambda objective: 1.0,
            decades=(-2, 2),
        ),
    ),
    method=Procedure(step, begin, patience=lambda size: 200 * size),
    if_unstable="Try a smaller simplex.",
    shapes=lambda state: (Polygon(state.memory.vertices),),
    most_parameters=60,
)
