"""A short numpy script that prepares the same data as a Scene and fits the same model.

Whatever comes from the table enters it through `repr`, and so can only ever be a string.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import Template

import numpy as np

from engine.arrays import Floats
from engine.data.columns import as_labels
from engine.data.design import Design
from engine.data.sample import Sample
from engine.data.table import Column, Numbers
from engine.data.terms import Term
from engine.errors import InputError
from engine.export import script_parts as parts
from engine.export.clean_table import clean_table_beside
from engine.export.function_script import function_script
from engine.files import replacing
from engine.fit import Fit
from engine.function import FunctionProblem
from engine.pipeline import Results
from engine.problem import Problem
from engine.progress import Progress
from engine.running.driver import Run
from engine.solvers.proximal_gradient import PROXIMAL_GRADIENT

MOST_STEPS = 1_000_000


def write_script(results: Results, path: Path, progress: Progress) -> Path | None:
    """Returns the path of the table that it reads, if any."""
    if path.stem in (*sys.stdlib_module_names, "numpy"):
        raise InputError(f"Python would take {path.name} for its own module. Give it another name.")
    if isinstance(results.problem, FunctionProblem):
        with replacing(path) as file:
            file.write(function_script(results.focus, results.problem))
        return None
    with (
        replacing(path) as file,
        clean_table_beside(path, results.fit.sample, progress) as table,
    ):
        file.write(script_for(results.focus, results.fit, table.name))
        file.flush()
    return table


def script_for(run: Run, problem: Fit, table_name: str) -> str:
    """Gradient descent stays what it is. Other methods give way to Newton's, or under L1 ISTA."""
    model = problem.sample.model
    descends = bool(model.l1) or run.solver.name in ("gradient-descent", "proximal-gradient")
    method = "proximal gradient descent" if model.l1 else "gradient descent"
    uses_math = problem.design.test.size or "math." in problem.sample.family.in_numpy
    opening = _filled(
        parts.OPENING,
        title=f"{problem.sample.family.title.capitalize()} regression",
        method=method if descends else "Newton's method",
        imports="import math\n" if uses_math else "",
        data=repr(table_name),
    )
    passages = (
        opening,
        *_columns(problem.design),
        *_preparation(problem.design),
        *_objective(problem, with_hessian=not descends),
        *_start(run),
        _descent(run, problem) if descends else _newton(problem),
        *_report(problem.design),
    )
    return "".join(passages)


def _filled(passage: str, **values: object) -> str:
    return Template(passage).substitute(values)


def _columns(design: Design) -> Iterator[str]:
    sample = design.sample
    if sample.model.classes is not None:
        yield f"rows = [row for row in rows if row[{sample.target!r}] in {_levels(sample)!r}]\n"
    numbers = (feature for feature in sample.features if isinstance(feature, Numbers))
    symbols: dict[Column, str] = {each: f"x{n}" for n, each in enumerate(numbers, 1)}
    response = _numbers(sample, sample.target)
    if sample.response.positive or sample.response.counted:
        response = f"one_if({', '.join(map(repr, (sample.target, *_levels(sample, ones=True))))})"
    yield _filled(
        parts.COLUMNS,
        response=response,
        numbers="".join(f"{x} = {_numbers(sample, each.name)}\n" for each, x in symbols.items()),
        terms="".join(f"    {term.name!r}: {_term(term, symbols)},\n" for term in design.terms),
    )


def _levels(sample: Sample, ones: bool = False) -> list[str]:
    """Of the target, in the rows that are used, or in those of them that count as 1."""
    labels = as_labels(sample.table.column(sample.target))
    rows = sample.rows[sample.response.values == 1] if ones else sample.rows
    return [labels.levels[code] for code in np.unique(labels.codes[rows])]


def _numbers(sample: Sample, name: str) -> str:
    divisor = sample.divisor(name)
    return f"numbers({name!r})" + f" / {float(divisor)!r}" * (divisor != 1)


def _term(term: Term, symbols: dict[Column, str]) -> str:
    if term.level is not None:
        column = as_labels(term.factors[0])
        return f"one_if({column.name!r}, {column.levels[term.level]!r})"
    powers = (symbols[each] + f"**{n}" * (n > 1) for each, n in Counter(term.factors).items())
    return " * ".join(powers) or "np.ones(len(rows))"


def _preparation(design: Design) -> Iterator[str]:
    model, is_split = design.sample.model, design.test.size > 0
    if is_split:
        yield _filled(parts.SPLIT, seed=model.seed, test_size=repr(model.test_size))
    if model.scale != "none":
        learnt = "X[train]" if is_split and model.scale_on == "train" else "X"
        shift = f"{learnt}.{'min' if model.scale == 'minmax' else 'mean'}(axis=0)"
        spread = f"np.ptp({learnt}, axis=0)" if model.scale == "minmax" else f"{learnt}.std(axis=0)"
        yield _filled(
            parts.SCALING,
            learnt=learnt,
            shift=shift if model.intercept else "0  # with no intercept to make up for it",
            spread="1" if model.scale == "center" else f"np.where(varies, {spread}, 1)",
            intercept="shift[0] = 0  # the intercept stays 1\n" * model.intercept,
        )
    if is_split:
        yield parts.KEEP_TEST_ROWS


def _objective(problem: Fit, with_hessian: bool) -> Iterator[str]:
    model = problem.sample.model
    for name, strength in model.penalties.items():
        if strength:
            yield f"\n{name.lower()} = np.full(len(names), {float(strength)!r})\n"
            yield f"{name.lower()}[0] = 0  # the intercept isn't penalized\n" * model.intercept
    yield _filled(parts.FAMILY, body=problem.sample.family.in_numpy)
    yield _filled(
        parts.OBJECTIVE + parts.HESSIAN * with_hessian,
        mean=" / len(y)" * (model.loss == "mean"),
        penalty=" + l2 @ beta**2 / 2" * bool(model.l2) + " + l1 @ np.abs(beta)" * bool(model.l1),
        slope=" + l2 * beta" * bool(model.l2),
        curvature=" + np.diag(l2)" * bool(model.l2),
    )


def _start(run: Run) -> Iterator[str]:
    start: Floats = run.problem.parameters(run.start)
    values = f"np.array({start.tolist()!r})" if start.any() else "np.zeros(len(names))"
    yield f"\n\nbeta = {values}  # the start\n"
    if _free(run.problem):
        yield f"free = {run.problem.free.tolist()!r}  # the other terms are held where they start\n"


def _free(problem: Problem) -> str:
    return "[free]" if len(problem.free) < len(problem.held) else ""


def _descent(run: Run, problem: Fit) -> str:
    settings = run.settings
    is_plain = (run.solver.name, settings.get("line_search"), settings.get("variant")) in (
        ("gradient-descent", "none", None),
        ("proximal-gradient", None, "ista"),
    )
    if not is_plain:
        settings = PROXIMAL_GRADIENT.defaults(problem.objective, {}, None, 0)
    is_retraced = is_plain and run.outcome is not None
    return _filled(
        parts.DESCENT,
        step_size=repr(float(settings["step_size"])),
        steps=f"{run.trace.last if is_retraced else MOST_STEPS:_}",
        why="  # as many as Talweg took" * is_retraced,
        free=_free(problem),
        shrink=_filled(parts.SHRINK, free=_free(problem)) * bool(problem.sample.model.l1),
    )


def _newton(problem: Fit) -> str:
    free = _free(problem)
    block = "[np.ix_(free, free)]" if free else ""
    return _filled(parts.NEWTON, free=free, block=block, places="free" if free else ":")


def _report(design: Design) -> Iterator[str]:
    model = design.sample.model
    unscale = "coefficients = beta / spread\n"
    unscale += "coefficients[0] -= coefficients @ shift\n" * model.intercept
    if model.scale == "none":
        yield _filled(parts.REPORT, unscale="", coefficients="beta")
    else:
        yield _filled(parts.REPORT, unscale=unscale, coefficients="coefficients")
    if design.test.size:
        yield parts.TEST_REPORT
