"""Finished runs as JSON, and as a table to read."""

import math
import textwrap
from collections.abc import Iterable, Iterator
from itertools import accumulate

from engine.cli.predicting import (
    prediction_heading,
    prediction_json,
    prediction_table,
    row_to_predict,
)
from engine.cli.worksheets import iterates_json, units_key
from engine.common.formatting import figure, status_words
from engine.core.theory import Rate
from engine.core.worksheet import TABLE_UNITS, Worksheet
from engine.export.worksheets import for_printing
from engine.problems.report import Json, ProblemReport, by_name, finite
from engine.running.run import Run
from engine.scene.pipeline import Results
from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.evaluation.coefficients import best_coefficients, coefficients_at, shown_loss
from engine.viewmodels.race import HEADINGS, race_row
from engine.viewmodels.rates import errors_of

Cells = list[list[str]]

WIDEST = 100
WIDEST_TABLE = 120
GUTTER = "  "
NO_ESTIMATES = "A solver's values are its last iterate. Those that run away are not estimates."


def as_json(results: Results, listed: range | None = None) -> Json:
    """Return the report. A key that only some kinds of problem can fill is empty for the others."""
    problem, reference, own = results.problem, results.problem.reference, _own_report(results)
    units = units_key(problem.solver_units)
    return {
        "rows_used": None,
        **own.json(),
        "notes": problem.notes,
        "units": {"parameters": units, "coefficients": units and "table"},
        **(
            {"prediction": prediction_json(results, row)}
            if (row := row_to_predict(results))
            else {}
        ),
        "reference": {
            "coefficients": by_name(problem, problem.best_coefficients),
            "std_errors": dict.fromkeys(problem.all_names),
            "loss": finite(problem.vocabulary.sign * reference.loss),
            "minimum": reference.minimum,
            "separation": "none",
            "infinite_terms": (),
            "aliased": (),
            "condition_number": finite(problem.condition_number or math.nan),
            **own.reference_json(),
        },
        "runs": [
            _run_as_json(run, label, own)
            | ({"iterates": iterates_json(results, run, listed)} if listed else {})
            for run, label in zip(results.runs, results.labels, strict=True)
        ],
    }


def _own_report(results: Results) -> ProblemReport:
    return results.scene.problem.report(
        results.problem, results.scene.views[PredictionSettings].cutoff
    )


def _run_as_json(run: Run, label: str, own: ProblemReport) -> Json:
    assert run.outcome
    problem, (x, loss, _), race = run.problem, run.trace.end.state.point, race_row(run)
    return {
        "solver": run.solver.name,
        "settings": _settings_in_use(run),
        "status": run.outcome.status,
        "message": run.outcome.message,
        "steps": run.trace.last,
        "loss": finite(problem.vocabulary.sign * loss),
        "parameters": list(map(finite, problem.parameters(x))),
        "coefficients": by_name(problem, problem.estimates(x)),
        "iterate": by_name(problem, problem.coefficients(x)),
        **dict.fromkeys(["std_errors", "neg_log_likelihood", "test_accuracy"]),
        **own.run_json(x, run.outcome.status == "converged"),
        "label": label,
        "evaluations": race.evaluations,
        "seconds": race.seconds,
        "gap": finite(race.gap),
        "observed_rate": _rate_as_json(race.observed),
        "theoretical_rate": _rate_as_json(race.theory) if race.theory else None,
        "distance": _errors_as_json(run),
    }


def _errors_as_json(run: Run) -> Json | None:
    if not (errors := errors_of(run)):
        return None
    bound = errors.bound and {
        "constant": errors.bound.constant,
        "factor": errors.bound.factor,
        "proved_in": "H-norm" if errors.bound.in_energy_norm else "2-norm",
    }
    return {
        "minimum": list(map(finite, run.problem.parameters(errors.limit.x))),
        "final": finite(math.dist(run.trace.end.state.point.x, errors.limit.x)),
        "observed_rate": _rate_as_json(errors.observed),
        "asymptotic_rate": errors.asymptotic and _rate_as_json(errors.asymptotic),
        "bound": bound,
    }


def _rate_as_json(rate: Rate | str) -> Json:
    if isinstance(rate, str):
        return {"kind": "none", "reason": rate}
    figures = {"factor" if rate.kind == "linear" else "power": rate.figure}
    given = figures | {"is_bound": rate.is_bound} if rate.figure is not None else {}
    return {"kind": rate.kind, **given}


def as_text(results: Results) -> str:
    problem, own = results.problem, _own_report(results)
    verdicts = (
        f"{run.solver.title}{_settings(run)}: {run.outcome.message}"
        for run in results.runs
        if run.outcome
    )
    tables = [
        *_folded(_solutions(results, own)),
        *_folded(_race(results)),
        *_folded(_rates(results)),
    ]
    notes = [problem.title + own.heading, *problem.notes, *own.notes()]
    notes += [NO_ESTIMATES] * bool(problem.infinite.any())
    paragraphs = map(_wrapped, (notes, problem.statement.lines))
    parts = [*paragraphs, *map(_aligned, tables), _wrapped(verdicts)]
    if row := row_to_predict(results):
        parts += [
            _wrapped(prediction_heading(row)),
            *map(_aligned, _folded(prediction_table(results, row))),
        ]
    return "\n\n".join(parts)


def sheet_as_text(sheet: Worksheet) -> str:
    return "\n\n".join([_wrapped([sheet.caption]), *map(_aligned, _folded(for_printing(sheet)))])


def _solutions(results: Results, own: ProblemReport) -> Cells:
    problem, extra = results.problem, own.columns()
    ends, blanks = [run.trace.end.state.point for run in results.runs], [""] * len(extra)
    columns = [
        best_coefficients(problem).table,
        *extra.values(),
        *(coefficients_at(problem, end.x).table for end in ends),
    ]
    table = [
        [f"in {TABLE_UNITS}" * bool(problem.solver_units), "reference", *extra, *results.labels]
    ]
    for name, *values in zip(problem.all_names, *columns, strict=True):
        table.append([name, *(figure(value, 8) for value in values)])
    best = (
        math.nan
        if problem.reference.minimum in ("unknown", "infeasible")
        else problem.reference.loss
    )
    table += [
        [],
        [
            "loss",
            figure(problem.vocabulary.sign * shown_loss(problem, best), 10),
            *blanks,
            *(figure(problem.vocabulary.sign * shown_loss(problem, end.loss), 10) for end in ends),
        ],
    ]
    best_cells = own.reference_cells()
    return table + [
        [title, best_cells.get(title, ""), *blanks, *cells]
        for title, cells in own.rows([end.x for end in ends])
    ]


def _race(results: Results) -> Cells:
    table = [["", "status", *HEADINGS]]
    for label, run in zip(results.labels, results.runs, strict=True):
        assert run.outcome
        cells = (cell.replace("−", "-") for cell in race_row(run).cells)
        table.append([label, status_words(run.outcome.status), *cells])
    return table


def _rates(results: Results) -> Cells:
    """Return the rate of each run's distance from its minimum. With no such run, it is empty."""
    found = [errors_of(run) for run in results.runs]
    rows = [
        [
            f"{label}'s rate",
            *(each.replace("−", "-") for each in (errors.observed_words, errors.theory_words)),
        ]
        for label, errors in zip(results.labels, found, strict=True)
        if errors
    ]
    return [["", "rate of the distance e to x*", "in theory"], *rows] if rows else [[""]]


def _folded(table: Cells) -> Iterator[Cells]:
    """Columns that don't fit go into further tables, each with the rows' names."""
    names, *widths = _widths(table)
    first = 0
    while first < len(widths):
        reaches = accumulate(width + len(GUTTER) for width in widths[first:])
        last = first + max(sum(names + reach <= WIDEST_TABLE for reach in reaches), 1)
        yield [row[:1] + row[1 + first : 1 + last] for row in table]
        first = last


def _settings_in_use(run: Run) -> Json:
    return {each.name: run.settings[each.name] for each in run.solver.in_use(run.settings)}


def _settings(run: Run) -> str:
    pairs = ", ".join(f"{name}={value}" for name, value in _settings_in_use(run).items())
    return f" ({pairs})" if pairs else ""


def _wrapped(sentences: Iterable[str]) -> str:
    lines = (line for each in sentences for line in each.split("\n"))  # a student's has its own
    return "\n".join(textwrap.fill(each, WIDEST, subsequent_indent="  ") for each in lines)


def _widths(table: Cells) -> list[int]:
    return [max(map(len, column)) for column in zip(*filter(None, table), strict=True)]


def _aligned(table: Cells) -> str:
    widths = _widths(table)
    return "\n".join(
        GUTTER.join(
            cell.rjust(width) if place else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=False))
        )
        for row in table
    )
