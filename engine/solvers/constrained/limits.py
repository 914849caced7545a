"""The default step limit of the slow constrained methods."""

from engine.core.objective import Objective
from engine.core.settings import rounded


def affordable_steps(objective: Objective) -> int:
    """Return how many steps take about a second, from counts and not from a clock."""
    constraints = objective.constraints
    projection = 1e-4 + 2e-9 * len(constraints) * objective.size**2 * constraints.is_smooth
    is_direct = constraints.is_linear.all() or constraints.has_direct_projection
    seconds = 1e-4 + 3e-10 * objective.work + projection * (1 if is_direct else 15)
    return max(int(rounded(1 / seconds)), 50)
