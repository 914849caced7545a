"""A kind of problem's own part of what `talweg solve` prints."""

import math
from collections.abc import Iterator, Sequence

from engine.common.arrays import Floats
from engine.core.problem import Problem

Json = dict[str, object]


class ProblemReport:
    """Additions to the JSON and to the text. This one adds nothing."""

    heading = ""
    """What follows the problem's title."""

    def json(self) -> Json:
        return {}

    def reference_json(self) -> Json:
        return {}

    def run_json(self, x: Floats, has_converged: bool) -> Json:
        return {}

    def notes(self) -> list[str]:
        return []

    def columns(self) -> dict[str, Floats]:
        """Return columns to stand beside the reference, with a value for each parameter."""
        return {}

    def reference_cells(self) -> dict[str, str]:
        """Return what the reference's column holds in the `rows` that have these titles."""
        return {}

    def rows(self, ends: Sequence[Floats]) -> Iterator[tuple[str, list[str]]]:
        """Yield rows to stand beneath the loss, each a title and a cell for each run's end."""
        yield from ()


def by_name(problem: Problem, values: Floats) -> dict[str, float | None]:
    return dict(zip(problem.all_names, map(finite, values), strict=True))


def finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None
