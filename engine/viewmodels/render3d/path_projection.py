"""This module lays a path on the mesh, in segments short enough to follow its shape."""

from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.viewmodels.render3d.mesh import Mesh
from engine.viewmodels.render3d.shading import Rendering
from engine.viewmodels.segments import clip_segments, first_of_each, zigzag

SHORTEST, LONGEST = 0.008, 0.02
"""The lengths of segments on the floor, which is about 2 across."""
SPACING = 0.07
"""The strokes of a zigzag are kept about this far apart, or they would merge into a block."""
MAX_SEGMENTS = 4_000
"""A path that crosses the floor again and again gets longer segments, to stay quick."""


class ProjectedPath(NamedTuple):
    """A ProjectedPath is a path on the surface, as short segments in the box's coordinates."""

    starts: Floats
    ends: Floats
    normals: Floats
    """The surface's normals are taken at the segments' ends."""
    steps: Integers
    """The step by which each piece has been travelled."""

    def seen_in(self, rendering: Rendering) -> tuple[Floats, Integers]:
        """Return the visible segments, as rows of x₁, y₁, x₂, y₂ in pixels, and their steps."""
        seen, project = rendering.sees(self.ends, self.normals), rendering.camera.project
        segments = np.hstack([project(self.starts[seen])[:, :2], project(self.ends[seen])[:, :2]])
        return segments, self.steps[seen]


def project_path(mesh: Mesh, steps: Integers, places: Floats) -> ProjectedPath:
    """Lay the steps at these places of the plane on the mesh, leaving out what is off it."""
    spots = mesh.on_floor(places)
    finite = np.isfinite(spots).all(axis=1)
    steps, spots = steps[finite], spots[finite]
    travelled = np.cumsum(np.minimum(np.hypot(*np.diff(spots, axis=0).T), 1)) // SHORTEST
    kept = np.r_[True, np.diff(travelled, prepend=0) > 0][: len(spots)]
    kept[-1:] = True
    steps, spots = steps[kept], spots[kept]
    lines, which = clip_segments(np.hstack([spots[:-1], spots[1:]]), -mesh.half, mesh.half)
    is_drawn = ~zigzag(spots, SPACING)[1][which]
    lines, which = lines[is_drawn], which[is_drawn]
    if len(spots) > 200:  # an oscillation covers the same ground again and again
        first = first_of_each((lines + 2) / SHORTEST)
        lines, which = lines[first], which[first]
    moves = lines[:, 2:] - lines[:, :2]
    lengths = np.hypot(*moves.T)
    counts = np.ceil(lengths / max(LONGEST, lengths.sum() / MAX_SEGMENTS)).astype(int)
    line = np.repeat(np.arange(len(lines)), counts)
    place = np.arange(len(line)) - (np.cumsum(counts) - counts)[line]
    stride = moves[line] / counts[line, None]
    begins = lines[line, :2] + place[:, None] * stride
    starts, _, leaves = mesh.raised(begins)
    ends, normals, arrives = mesh.raised(begins + stride)
    there = leaves & arrives
    return ProjectedPath(starts[there], ends[there], normals[there], steps[1:][which][line][there])


def project_boundary(mesh: Mesh, segments: Floats) -> ProjectedPath:
    """Lay short segments, which are given in shares of the view, on the mesh."""
    spots = (2 * segments.reshape(-1, 2) - 1) * mesh.half
    points, normals, is_there = mesh.raised(spots)
    there = is_there[::2] & is_there[1::2]
    steps = np.zeros(there.sum(), dtype=np.int64)
    return ProjectedPath(points[::2][there], points[1::2][there], normals[1::2][there], steps)
