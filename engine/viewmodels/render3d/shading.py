"""This module renders a lit image of the mesh, and tells which points of it are visible."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from engine.common.arrays import Floats, Mask
from engine.common.progress import Progress, no_progress
from engine.viewmodels.landscape.contours import BANDS
from engine.viewmodels.render3d import raster
from engine.viewmodels.render3d.camera import HEIGHT, Camera
from engine.viewmodels.render3d.mesh import Mesh
from engine.viewmodels.render3d.raster import Depths, Pixels, rasterize

LIGHT_DIRECTION = np.array([-0.52, 0.62, 0.59])
"""The light comes from above the viewer's left shoulder, wherever the viewer stands."""
LIGHTS, INKS = 128, 8
SAMPLES = ((0.125, 0.375), (0.375, -0.125), (-0.125, -0.375), (-0.375, 0.125))
"""Where in a pixel a smooth picture is sampled."""
DRAFT_PIXELS, MAX_PIXELS = 750_000, 12_000_000
DEPTH_BIAS = 0.02
"""A point this little behind the depth buffer is taken to be on the surface."""
NEIGHBOURS = np.array([(0, 0), (-1, 0), (1, 0), (0, -1)])
"""A pixel, and those beside and above it, where a slope that faces the viewer is farther off."""

Colour = tuple[int, int, int]
"""Red, green and blue."""


@dataclass(frozen=True, eq=False)
class Rendering:
    """A Rendering is an image of a mesh, with its depth buffer."""

    mesh: Mesh
    camera: Camera
    pixels: Pixels
    """Premultiplied ARGB, clear where there is no surface."""
    depths: Depths
    corner: Floats
    """Where its top left is in the camera's pixels."""
    density: float
    """How many of its pixels cross one of the camera's."""

    def sees(self, points: Floats, normals: Floats) -> Mask:
        """Return whether points on top of the surface face the viewer and aren't occluded.

        Depth changes fast across a pixel on a slope seen edge on, so its neighbours count too.
        """
        seen = self.camera.project(points)
        cells = ((seen[:, :2] - self.corner) * self.density).astype(int) + NEIGHBOURS[:, None]
        x, y = cells.clip(0, np.array(self.depths.shape[::-1]) - 1).T
        is_clear = seen[:, 2] <= self.depths[y, x].max(axis=1) + DEPTH_BIAS
        return np.asarray(is_clear & (normals @ self.camera.basis[2] > -0.01))

    def find(self, xs: Floats) -> tuple[Floats, Mask, Mask]:
        """Return the pixels of whole points, and whether each is on the surface, and visible."""
        mesh = self.mesh
        points, normals, is_there = mesh.raised(mesh.on_floor(mesh.contours.plane.project(xs)))
        return self.camera.project(points)[:, :2], is_there, self.sees(points, normals)


def render(
    mesh: Mesh,
    camera: Camera,
    palette: Pixels,
    line: float,
    density: float = 1.0,
    draft: bool = False,
    progress: Progress = no_progress,
) -> Rendering:
    """Render a mesh with contours `line` wide. A draft is coarser, and isn't antialiased."""
    box = camera.project(np.array([*product(*((-x, x) for x in mesh.half), (0, HEIGHT))]))[:, :2]
    corner = np.floor(box.min(axis=0)) - 1
    extent = np.ceil(box.max(axis=0)) + 1 - corner
    most = DRAFT_PIXELS if draft else MAX_PIXELS
    density = min(density, math.sqrt(most / float(extent.prod())))
    width, height = np.ceil(extent * density).astype(int).tolist()
    vertices = _vertices(mesh, camera, 2 if draft else 1)
    vertices[:, :2] = (vertices[:, :2] - corner) * density - 0.5
    coats = [(vertices, palette)]
    if mesh.outside is not None:  # what is infeasible is painted again in grey, a hair nearer
        grey, stride = vertices.copy(), 2 if draft else 1
        outside = mesh.outside[::stride, ::stride].ravel()
        grey[:, raster.INSIDE] = np.minimum(grey[:, raster.INSIDE], outside)
        grey[:, raster.DEPTH] -= 1e-4
        coats.append((grey, _greyed(palette)))

    def sample(offset: tuple[float, float]) -> tuple[Pixels, Depths]:
        progress("", None)
        pixels = np.zeros((height, width), np.uint32)
        depths = np.full((height, width), np.inf, np.float32)
        for corners, colours in coats:
            shifted = corners + np.r_[offset, 0, 0, 0, 0] if any(offset) else corners
            rasterize(shifted, math.isqrt(len(corners)), colours, line * density, pixels, depths)
        return pixels, depths

    if draft:
        return Rendering(mesh, camera, *sample((0, 0)), corner, density)
    total = np.full((height, 4 * width), len(SAMPLES) // 2, np.uint16)
    for offset in SAMPLES:
        pixels, depths = sample(offset)
        total += pixels.view(np.uint8)
    pixels = (total // len(SAMPLES)).astype(np.uint8).view(np.uint32)
    return Rendering(mesh, camera, pixels, depths, corner, density)


def _greyed(palette: Pixels) -> Pixels:
    """Return a palette without its hues, and with less contrast."""
    greys = np.mean([palette >> shift & 0xFF for shift in (0, 8, 16)], axis=0)
    greys = 0.6 * greys + (85 if greys.mean() > 128 else 10)
    return np.asarray(np.uint32(0xFF << 24) | greys.astype(np.uint32) * np.uint32(0x010101))


def _vertices(mesh: Mesh, camera: Camera, stride: int) -> Floats:
    kept = np.s_[::stride, ::stride]
    points, normals = (each[kept].reshape(-1, 3) for each in (mesh.points, mesh.normals))
    vertices = np.empty((len(points), 6))
    vertices[:, :3] = camera.project(points)
    vertices[:, raster.BAND] = mesh.contours.bands[kept].ravel()
    vertices[:, raster.LIGHT] = 0.5 + 0.5 * normals @ (LIGHT_DIRECTION @ camera.basis)
    vertices[:, raster.INSIDE] = mesh.inside[kept].ravel()
    return vertices


@lru_cache(maxsize=8)
def palette_of(heights: tuple[Colour, ...], contour: Colour) -> Pixels:
    """Return the bands' colours at every level of light. Pale ones are shaded, dark ones lit."""
    places = np.linspace(0, len(heights) - 1, BANDS)
    own = np.array([np.interp(places, range(len(heights)), each) for each in np.array(heights).T])
    own, ink = own.T[:, None], np.array(contour, dtype=float)
    light = np.linspace(0, 1, LIGHTS)[:, None]
    if own.mean() > 128:
        shadow = np.array([0.42, 0.52, 0.64])
        top = own * (shadow + (1 - shadow) * light**1.25) + 22 * light**14
        underside = (0.45 * own + 0.55 * own.mean()) * (0.94 - 0.36 * light) * (0.92, 0.97, 1.05)
    else:
        top = (0.8 * own + 26) * (0.56 + 0.74 * light**2.2) + 10 * light**14
        underside = (0.4 * own + 0.6 * own.mean()) * (1.4 - 0.9 * light)
    faces = np.array([top, underside])[..., None, :]
    cover = np.linspace(0, 1, INKS)[:, None] * np.array([0.45, 0.25]).reshape(2, 1, 1, 1, 1)
    red, green, blue = np.moveaxis((faces + cover * (ink - faces)).clip(0, 255), -1, 0).astype(int)
    return np.ascontiguousarray(0xFF << 24 | red << 16 | green << 8 | blue, dtype=np.uint32)
