"""Every step of every run, as CSV."""

import csv
from pathlib import Path
from typing import TextIO

import numpy as np

from engine.export.order import Order
from engine.export.running import worked_out
from engine.pipeline import Results
from engine.progress import Progress
from engine.running.loops import GRADIENT_NORM, LOSS, X
from engine.wording import as_text_cell


def write_iterates(order: Order, draft: Path, progress: Progress) -> None:
    results = worked_out(order.scene, progress, stopped_at=order.stopped_at)
    with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
        write_trace(results, file, progress)


def write_trace(results: Results, file: TextIO, progress: Progress) -> None:
    """A row for every step of every run, with each number in the fewest digits that are exact."""
    import pyarrow as pa
    from pyarrow.csv import WriteOptions, write_csv

    header = ["solver", "step", "loss", "gradient_norm", *results.problem.all_names]
    csv.writer(file, lineterminator="\n").writerow(map(as_text_cell, header))
    file.flush()
    for run in results.runs:
        quoting = "needed" if run.entry.is_own else "none"  # a path may hold a comma
        bare = WriteOptions(include_header=False, quoting_style=quoting)
        step = 0
        for rows in run.trace.all_rows():
            progress("Writing the trace", step / (run.trace.last + 1))
            columns = [pa.repeat(run.solver.name, len(rows)), np.arange(step, step + len(rows))]
            columns += [
                rows[:, LOSS],
                rows[:, GRADIENT_NORM],
                *run.problem.parameters(rows[:, X:]).T,
            ]
            write_csv(pa.table(columns, names=header), file.buffer, bare)
            step += len(rows)
