"""Every step of every run, as CSV."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import msgspec
import numpy as np

from engine.common.arrays import Floats
from engine.common.formatting import as_text_cell
from engine.common.progress import Progress
from engine.core.problem import Problem
from engine.export.request import ExportRequest
from engine.export.runs import worked_out
from engine.running.stepper import GRADIENT_NORM, LOSS, X
from engine.scene.pipeline import Results

CELLS_AT_A_TIME = 20_000


def write_iterates(order: ExportRequest, draft: Path, progress: Progress) -> None:
    results = worked_out(order.scene, progress, stopped_at=order.stopped_at)
    with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
        write_trace(results, file, progress)


def write_trace(results: Results, file: TextIO, progress: Progress) -> None:
    """Write a row for every step of every run, each number in the fewest digits that are exact.

    The loss is the objective's own value, as in the JSON. If that is maximized, a last column has
    what the solvers minimize.
    """
    sign, constraints = results.problem.vocabulary.sign, results.problem.objective.constraints
    header = ["solver", "step", "loss", "gradient_norm", *_titles(results.problem)]
    header += ["violation"] * bool(len(constraints)) + ["negated_loss"] * (sign < 0)
    file.write(_as_line(map(as_text_cell, header)) + "\n")
    for run in results.runs:
        name, step = _as_line([run.solver.name]), 0
        for rows in run.trace.all_rows():
            parameters = run.problem.parameters(rows[:, X:])
            columns = [sign * rows[:, LOSS], rows[:, GRADIENT_NORM], parameters]
            if len(constraints):
                columns.append(constraints.excess(constraints.at_each(rows[:, X:])).max(axis=1))
            table = np.column_stack(columns + [rows[:, LOSS]] * (sign < 0))
            for part in np.array_split(table, table.size // CELLS_AT_A_TIME + 1):
                progress("Writing the trace", step / (run.trace.last + 1))
                lines = enumerate(_number_lines(part), step)
                file.write("".join([f"{name},{number},{line}\n" for number, line in lines]))
                step += len(part)


def _titles(problem: Problem) -> list[str]:
    """Return the parameters' names. A bare name is in the table's units, and any other says not."""
    units = "" if problem.unscaling is None else f" ({problem.solver_units.removesuffix(' units')})"
    return [name + units for name in problem.all_names]


def _as_line(cells: Iterable[str]) -> str:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _number_lines(table: Floats) -> list[str]:
    """Spell each row with commas. msgspec is several times as quick as `repr`, but has no NaN."""
    if table.size and np.isfinite(table).all():
        return msgspec.json.encode(table.tolist()).decode()[2:-2].split("],[")
    return [",".join(map(repr, row)) for row in table.tolist()]
