"""This module projects the surface orthographically, so equal lengths look equal anywhere."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Floats
from engine.scene.view_settings import LEAST_ELEVATION

HEIGHT = 0.95
"""The box is this high. Its floor is centred on the origin and has an area of 4."""
DEGREES_ACROSS = 240
"""A drag across the whole view turns it by so much."""
MAX_STRETCH = 1.3, 0.5
"""A view is filled by stretching the picture by up to these further shares, across and up.

One from straight above is never stretched.
"""


@dataclass(frozen=True)
class Camera:
    """A Camera is an orthographic projection of the box into a rectangle of pixels."""

    azimuth: float
    """Degrees anticlockwise around the box. From 0, the first axis runs to the right."""
    elevation: float
    half: tuple[float, float]
    """The floor reaches so far each way along the two axes."""
    room: tuple[float, float, float, float]
    """The left, top, width and height in pixels that the box must stay within."""

    @cached_property
    def basis(self) -> Floats:
        """Return as rows the directions to the right, up the screen, and towards the viewer."""
        turn, tilt = math.radians(self.azimuth), math.radians(self.elevation)
        right = np.array([math.cos(turn), math.sin(turn), 0])
        away, sky = np.array([-math.sin(turn), math.cos(turn), 0]), np.array([0, 0, 1])
        up = math.sin(tilt) * away + math.cos(tilt) * sky
        return np.array([right, up, math.sin(tilt) * sky - math.cos(tilt) * away])

    @cached_property
    def matrix(self) -> Floats:
        """Return the projection that makes the box as large as its room allows."""
        extents = np.abs(self.basis[:2]) @ (2 * self.half[0], 2 * self.half[1], HEIGHT)
        scales = self.room[2:] / extents
        slant = min(1.6 * math.cos(math.radians(self.elevation)), 1)
        across, up = np.minimum(scales, scales[::-1] * (1 + slant * np.array(MAX_STRETCH)))
        return np.asarray(self.basis.T * (across, -up, -1))

    @cached_property
    def origin(self) -> Floats:
        left, top, width, height = self.room
        return np.asarray((left + width / 2, top + height / 2, 0) - HEIGHT / 2 * self.matrix[2])

    def project(self, points: Floats) -> Floats:
        """Return points of the box as pixels from the left and the top, and their depths."""
        return points @ self.matrix + self.origin


def turned(angles: tuple[float, float], right: float, down: float) -> tuple[float, float]:
    """Return the azimuth and elevation after a drag by these shares of the view's width."""
    azimuth = (angles[0] - DEGREES_ACROSS * right + 180) % 360 - 180
    elevation = min(max(angles[1] + DEGREES_ACROSS * down, LEAST_ELEVATION), 90.0)
    return round(azimuth, 1), round(elevation, 1)
