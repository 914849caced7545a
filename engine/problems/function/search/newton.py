"""Newton's method, run from many starts at once, settles a search's smooth minima quickly."""

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress, no_progress
from engine.problems.function.objective import FormulaObjective
from engine.problems.function.search.probing import BoundedValue, least_radii, sample
from engine.problems.function.search.starts import Starts, values_at

FRACTIONS = 4.0 ** np.arange(1, -5, -1)
"""These multiples of Newton's step are all tried at once."""
MAX_STEPS = 40
FLAT = 1e-9
"""A curvature below this, once the Hessian has a unit diagonal, counts as none."""


def newton(
    function: FormulaObjective, starts: Starts, progress: Progress = no_progress
) -> tuple[BoundedValue, Floats]:
    """Take the best multiple of Newton's step from each start, until none gains.

    Returns the ends, and for each the radii of a box that the quadratic model says is clearly
    higher all round. They are infinite where that model has no minimum, or one that is lower.
    """
    x, radii = starts.x.copy(), starts.radii
    values, going = values_at(function, x), np.arange(len(x))
    for _ in range(MAX_STEPS):
        progress("Finding the minima", None)
        steps, _, _ = _steps(function, x[going], radii[going])
        trials = x[going, None] + FRACTIONS[:, None] * steps[:, None]
        tried = values_at(function, trials)
        tried[tried == -np.inf] = np.inf
        best, gains = tried.argmin(axis=1), tried.min(axis=1) < values[going]
        if len(going := going[gains]) == 0:
            break
        x[going], values[going] = trials[gains, best[gains]], tried[gains, best[gains]]
    # Where rounding makes the values level, the gradient still shows the way.
    ends, (steps, gains, reaches) = sample(function, x), _steps(function, x, radii)
    is_settled = (gains <= 4 * ends.error)[:, None] & (reaches < np.inf)
    x = np.where(is_settled, x + steps, x)
    x[is_settled & (np.abs(x) < 1e-13 * np.minimum(radii, 1))] = 0.0
    boxes = np.maximum(1e3 * reaches * np.sqrt(ends.error[:, None]), 64 * least_radii(x))
    return sample(function, x), np.where(
        is_settled, np.maximum(boxes, 1e-12 * np.minimum(radii, 1)), np.inf
    )


def _steps(function: FormulaObjective, x: Floats, radii: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each step, what it should gain, and how far along each axis the model rises by 1.

    Every curvature counts as positive, and no step is much longer than the radii.
    """
    _, gradients, hessians = function.at_each(x, derivatives=True)
    units = np.sqrt(np.abs(np.einsum("nii->ni", hessians)))
    units = np.where((units > 0) & (units < np.inf), units, 1.0)
    scaled = np.nan_to_num(hessians / units[:, :, None] / units[:, None], posinf=0, neginf=0)
    curvatures, axes = np.linalg.eigh(scaled)
    positive = np.maximum(np.abs(curvatures), FLAT)
    slopes = np.einsum("nij,ni->nj", axes, np.nan_to_num(gradients / units, posinf=0, neginf=0))
    steps = np.einsum("nij,nj->ni", axes, -slopes / positive) / units
    excess = np.maximum(np.abs(steps / (2 * radii)).max(axis=1, keepdims=True), 1)
    reaches = np.sqrt(2 * (axes**2 / positive[:, None]).sum(axis=2)) / units
    reaches[curvatures[:, 0] <= FLAT] = np.inf
    return np.nan_to_num(steps / excess), (slopes**2 / positive).sum(axis=1) / 2, reaches
