"""This module measures how far apart colours look, to colour-blind viewers too."""

from functools import cache

import numpy as np

from engine.common.arrays import Floats

VISIONS = np.array(
    [
        np.eye(3),
        [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
        [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
        [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
    ]
)
"""Normal vision, and protanopia, deuteranopia and tritanopia after Machado et al. (2009)."""
TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
TO_OKLAB = np.array(
    [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
)


@cache
def separations(colours: tuple[str, ...]) -> Floats:
    """Return the distance between each two colours, for the viewer who sees them most alike.

    It is measured in Oklab, where black and white are 100 apart and about 2 can just be seen.
    """
    channels = np.array([[*bytes.fromhex(colour[1:])] for colour in colours]) / 255
    linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    seen = (linear @ VISIONS.transpose(0, 2, 1)).clip(0, 1)
    places = 100 * np.cbrt(seen @ TO_CONES.T) @ TO_OKLAB.T
    return np.asarray(np.linalg.norm(places[:, :, None] - places[:, None], axis=-1).min(axis=0))
