"""This module finds the feasible region within a view of a plane, and each constraint's boundary.

It works in shares of the view, from (0, 0) at the bottom left to (1, 1) at the top right.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.errors import join_names
from engine.common.progress import Progress, no_progress
from engine.common.values import Bounds
from engine.core.constraints import Constraints
from engine.core.kkt import ON_BOUNDARY
from engine.viewmodels.landscape.outlines import (
    SQUARE,
    cut_polygon,
    outlines_of,
    part_where,
    segments_of,
    straight_line,
)
from engine.viewmodels.landscape.plane import Plane

ROUNDING = 1e-9
"""A constraint that the plane only touches may be broken by this much through rounding."""
QUICK_WORK = 40
"""With no more constraints times parameters than this, a region takes a millisecond or two."""
BATCH = 4_096


class Boundary(NamedTuple):
    """A Boundary is where one constraint's c is 0, as segments that have c > 0 on their left."""

    constraint: int
    whole: Floats
    edge: Floats
    """The part at which the other inequalities hold."""


@dataclass(frozen=True, eq=False)
class Region:
    """A Region is the part of a view in which every inequality holds."""

    plane: Plane
    bounds: Bounds
    shapes: list[list[Floats]]
    """The region is what these have in common. Each is within an odd number of its outlines."""
    boundaries: list[Boundary]

    @property
    def constraints(self) -> Constraints:
        return self.plane.objective.constraints

    @property
    def has_edges(self) -> bool:
        return any(len(each.edge) for each in self.boundaries)


def is_quick_to_find(plane: Plane) -> bool:
    return len(plane.objective.constraints) * plane.objective.size <= QUICK_WORK


def points_at(plane: Plane, bounds: Bounds, shares: Floats) -> Floats:
    """Return the whole points at these shares of a view. On a graph, the height is ignored."""
    low, high = np.array(bounds.corners)
    return plane.moved(plane.anchor, (low + shares * (high - low))[:, : len(plane.axes)])


def _values_in(plane: Plane, bounds: Bounds) -> Callable[[Floats], Floats]:
    def values(shares: Floats) -> Floats:
        batches = (shares[i : i + BATCH] for i in range(0, max(len(shares), 1), BATCH))
        at_each = plane.objective.constraints.at_each
        found = np.vstack([at_each(points_at(plane, bounds, each)) for each in batches])
        return found.clip(-1e150, 1e150)

    return values


@np.errstate(all="ignore")
def find_region(plane: Plane, bounds: Bounds, progress: Progress = no_progress) -> Region:
    """Return the region. Linear constraints give an exact polygon, and the others are traced."""
    constraints, values = plane.objective.constraints, _values_in(plane, bounds)
    level, across, up = values(np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]))
    slopes = np.column_stack([across - level, up - level])
    polygon, shapes, lines = SQUARE, [], {}
    for i in np.flatnonzero(constraints.is_linear).tolist():
        lines[i] = straight_line(level[i], slopes[i])
        if not constraints.is_equality[i]:
            polygon = cut_polygon(polygon, level[i] - ROUNDING * (not slopes[i].any()), slopes[i])
    curved = np.flatnonzero(~constraints.is_linear)
    traced = outlines_of(lambda at: values(at)[:, curved], progress) if len(curved) else []
    for i, rings in zip(curved.tolist(), traced, strict=True):
        lines[i] = segments_of(rings)
        if constraints.is_equality[i]:  # its sign also changes at a pole, or at its domain's edge
            aside = np.diff(lines[i].reshape(-1, 2, 2), axis=1)[:, 0, ::-1] * (-1, 1)
            aside /= np.linalg.norm(aside, axis=1, keepdims=True)
            near, far = (values(lines[i][:, :2] + by * aside)[:, i] for by in (2e-4, 5e-3))
            lines[i] = lines[i][np.abs(near) < np.abs(far)]
        else:
            shapes.append(rings)
    boundaries = []
    for i, whole in sorted(lines.items()):
        progress("Drawing the constraints", None)
        if len(whole):
            others = ~constraints.is_equality & (np.arange(len(constraints)) != i)
            worst = values(whole.reshape(-1, 2))[:, others].max(axis=1, initial=-1.0)
            edge = part_where(whole, worst - ROUNDING)
            is_point = np.abs(edge[:, 2:] - edge[:, :2]).sum() < 1e-6  # it only touches a corner
            boundaries.append(Boundary(i, whole, edge[:0] if is_point else edge))
    return Region(plane, bounds, [[polygon], *shapes], boundaries)


@np.errstate(all="ignore")
def outside_grid(plane: Plane, bounds: Bounds, size: int) -> Floats:
    """Return a grid over a view that is positive where an inequality is broken."""
    values, line = _values_in(plane, bounds), np.linspace(0, 1, size)
    wanted, rows = ~plane.objective.constraints.is_equality, []
    for heights in np.array_split(line, size // 12):
        found = values(np.dstack(np.meshgrid(line, heights)).reshape(-1, 2))[:, wanted]
        rows.append(found.max(axis=1, initial=-np.inf).clip(-1e6, 1e6) - ROUNDING)
    return np.concatenate(rows).reshape(size, size)


@np.errstate(all="ignore")
def standing_at(constraints: Constraints, x: Floats) -> tuple[Mask, Mask]:
    """Return which constraints are active at a point, and which are broken."""
    linear = constraints.linearize(x)
    near = ON_BOUNDARY * np.linalg.norm(linear.jacobian * np.maximum(np.abs(x), 1), axis=1)
    is_active = np.abs(linear.values) <= np.nan_to_num(near, posinf=0)
    return is_active, ~is_active & (constraints.excess(linear.values) > 0)


def printed(label: str) -> str:
    """Return a constraint's text with its squares raised, and true minus signs. A name stays."""
    if not re.search("[≤≥=]", label):
        return label
    label = re.sub(r"(\^|\*\*)([23])(?![\d.^])", lambda power: "²³"[int(power[2]) - 2], label)
    return label.replace("-", "−")


def standing_words(constraints: Constraints, is_active: Mask, is_broken: Mask) -> str:
    """Return a sentence or two that name the active constraints, and the broken ones."""
    names = (
        (word, [printed(constraints.labels[i]) for i in np.flatnonzero(chosen)])
        for word, chosen in (("Active", is_active), ("Broken", is_broken))
    )
    sentences = [f"{word}: {join_names(labels, 3)}." for word, labels in names if labels]
    return " ".join(sentences) or "No constraint is active."
