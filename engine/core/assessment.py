"""What a problem says of the point where a run has ended, and the changes that it can suggest."""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from engine.common.arrays import Floats
from engine.core.objective import Point

PointKind = Literal[
    "minimum", "saddle", "maximum", "flat", "slope", "falling", "infeasible", "irregular"
]
"""A flat point shows no way down, and a falling one is on a way down that has no end.

An irregular one shows no feasible way down, but has no multipliers.
"""


class Remedy(NamedTuple):
    """A change to a Scene, with a title that can stand on a button or begin a sentence."""

    title: str
    settings: Mapping[str, float | str] = {}
    solver: str | None = None
    problem: Mapping[str, Any] = {}
    stop: Mapping[str, Any] = {}
    start: tuple[float, ...] | None = None
    changes_units: bool = False


class Advice(NamedTuple):
    """The cause of a disappointing run, and what to try."""

    cause: str = ""
    remedies: tuple[Remedy, ...] = ()

    @property
    def text(self) -> str:
        titles = [each.title[0].lower() + each.title[1:] for each in self.remedies]
        advice = ", or ".join(titles)
        return " ".join(filter(None, [self.cause, advice and f"{advice[0].upper()}{advice[1:]}."]))


class RunEnd(NamedTuple):
    """Where a run began and ended, and in what manner."""

    point: Point
    start: Floats
    first_loss: float
    has_diverged: bool
    """Whether a value stopped being finite, or the loss left its bounds."""
    is_at_rest: bool
    """Whether the method itself could go no further."""

    @property
    def is_lost(self) -> bool:
        """Whether the last point is meaningless. A mere infinite gradient may be a cone's tip."""
        return self.has_diverged and not -math.inf < self.point.loss <= self.first_loss


class Assessment(NamedTuple):
    """A problem's view of a run's last point, from which the driver words the outcome.

    Attributes
    ----------
    kind : PointKind
    place : str
        For a stationary point, completes "Converged to …" or "Came to rest at …". For a run that
        has diverged, it may say how: "it stepped to where the function is undefined".
    remark : str
        A sentence that follows, such as how far the point is from the optimum.
    advice : Advice or None
        Takes the place of the driver's own.
    """

    kind: PointKind
    place: str = ""
    remark: str = ""
    advice: Advice | None = None
