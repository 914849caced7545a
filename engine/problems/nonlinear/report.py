"""What `talweg solve` prints of constraints: their violation and their shadow prices."""

from collections.abc import Iterator, Sequence

from engine.common.arrays import Floats
from engine.common.formatting import ABSENT, figure
from engine.core.problem import Problem
from engine.problems.nonlinear.problem import NonlinearProgram
from engine.problems.report import Json, ProblemReport, finite


class ProgramReport(ProblemReport):
    def __init__(self, problem: Problem) -> None:
        self._problem, self._constraints = problem, problem.objective.constraints
        self._labels = self._constraints.labels

    def _as_stated(self, prices: Floats) -> list[float]:
        """Return a shadow price for each of the labels."""
        return [*map(float, prices)]

    def _prices(self, x: Floats) -> list[float] | None:
        problem = self._problem
        has_any = isinstance(problem, NonlinearProgram) and len(self._constraints)
        prices = problem.shadow_prices(x) if has_any else None  # type: ignore[attr-defined]
        return None if prices is None else self._as_stated(prices)

    def json(self) -> Json:
        return {"constraints": self._labels}

    def reference_json(self) -> Json:
        reference = self._problem.reference
        return {"shadow_prices": self._prices(reference.parameters) if reference.exists else None}

    def run_json(self, x: Floats, has_converged: bool) -> Json:
        return {
            "violation": finite(self._constraints.violation(x)),
            "shadow_prices": self._prices(x) if has_converged else None,
        }

    def reference_cells(self) -> dict[str, str]:
        reference = self._problem.reference
        rows = ProgramReport.rows(self, [reference.parameters]) if reference.exists else ()
        return {title: cell for title, (cell,) in rows}

    def rows(self, ends: Sequence[Floats]) -> Iterator[tuple[str, list[str]]]:
        if len(self._constraints):
            yield "violation", [figure(self._constraints.violation(x), 3) for x in ends]
        prices = [self._prices(x) for x in ends]
        for i, label in enumerate(self._labels):
            cells = [figure(each[i], 8) if each else ABSENT for each in prices]
            yield f"shadow price of {label}", cells
