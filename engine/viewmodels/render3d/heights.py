"""This module maps the values of a loss to heights, and names that scale."""

import math
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import typeset
from engine.scene.view_settings import HeightScale

STEEP_SHARE = 0.15
"""A surface is steep if half of it lies within this share of the whole height."""
HEADROOM = 3
"""A linear scale ends at so many times the height that most of the surface is under."""


class Heights(NamedTuple):
    """Heights map losses to the z axis: linearly, or by log(value − base + knee)."""

    scale: HeightScale
    low: float
    high: float
    is_cut: tuple[bool, bool] = False, False
    """Whether the surface goes on below `low`, and above `high`."""
    base: float = 0.0
    knee: float = 1.0
    is_from_best: bool = True
    """Whether the base is the best loss, and not just the lowest in view."""

    def shares(self, values: Floats) -> Floats:
        """Return the height of each value, from 0 at `low` to 1 at `high`."""
        low, high = self._warped(np.array([self.low, self.high]))
        return np.asarray((self._warped(values) - low) / (high - low))

    def title(self, quantity: str) -> str:
        if self.scale == "linear":
            return quantity
        if self.base == 0:
            return f"{quantity}, log scale"
        return f"f − {'f*' if self.is_from_best else 'least in view'}, log scale"

    @property
    def remark(self) -> str:
        ends = f"below {typeset(self.low, 3)}", f"above {typeset(self.high, 3)}"
        cuts = " and ".join(compress(ends, self.is_cut))
        return cuts and f"Cut off {cuts}"

    @property
    def reaches_base(self) -> bool:
        return self.low - self.base < self.knee / 10

    @property
    def decades(self) -> tuple[float, float]:
        """Return the powers of ten above the base between which a log scale has room for ticks."""
        top = self.high - self.base
        return math.log10(max(self.low - self.base, min(self.knee, top) / 3)), math.log10(top)

    def share_of_decade(self, power: float) -> float:
        return float(self.shares(np.array(self.base + 10**power)))

    def _warped(self, values: Floats) -> Floats:
        if self.scale == "linear":
            return values
        return np.log(np.maximum(values - self.base + self.knee, self.knee / 10))


def choose_heights(values: Floats, best: float, usual: float, scale: HeightScale | None) -> Heights:
    """Choose a scale for a loss whose infimum is `best`. By default, a steep one is logarithmic.

    Walls are never cut off below the `usual` value, which is that of the usual start.
    """
    known = values[np.isfinite(values)].clip(-1e150, 1e150)
    if len(known) == 0:
        return Heights("linear", 0.0, 1.0)
    least, lower, middle, upper, most = np.quantile(known, [0, 0.15, 0.5, 0.85, 1]).tolist()
    if most - least <= 1e-10 * abs(most) + 1e-300:
        return Heights("linear", least, least + (abs(least) or 1.0))
    is_bounded = best > -np.inf
    low = least if is_bounded else max(least, middle - 2 * HEADROOM * (upper - lower or np.inf))
    is_steep = is_bounded and middle - low < STEEP_SHARE * (most - low)
    bulk = upper - low if upper - low > 1e-10 * abs(upper) + 1e-300 else most - low
    if (scale or ("logarithmic" if is_steep else "linear")) == "linear":
        high = low + max(HEADROOM * bulk, 1.2 * (usual - low))
        high = most if most - low < 1.3 * (high - low) else high
        return Heights("linear", low, high, (low > least, high < most))
    base, high = min(best, low) if is_bounded else low, min(most, low + 1e3 * bulk)
    knee = max(min(middle - base, 50 * (lower - base) or np.inf) / 6, 1e-12 * (high - base))
    is_from_best = is_bounded and best - base <= 1e-9 * (high - base)
    cuts = low > least, high < most
    return Heights("logarithmic", low, high, cuts, base, knee, is_from_best)
