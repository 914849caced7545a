"""This module lists the columns of the Results page's table of coefficients."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QSize, Qt

from engine.common.arrays import Floats
from engine.problems.tabular.problem import TableProblem
from engine.viewmodels.evaluation.coefficients import IN_TABLE_UNITS, scaled_title
from engine.viewmodels.evaluation.evaluator import Evaluation
from gui.toolkit.theme import Theme
from gui.toolkit.widgets.grid import DOWN, Cell, Role, TextTableModel
from gui.views.results.parts import number, term

ALWAYS_SPARE = 5
"""A column that is this spare is left out in the window too, where others are scrolled to."""


class EstimateColumn(NamedTuple):
    heading: Cell
    cell: Callable[[int], Cell]
    """This returns the cell for a term's index."""
    moves: bool = False
    """Whether its numbers change with the cursor."""
    spare: int = 0
    """On a slide that is too narrow, the columns with the highest number are left out first."""


class EstimatesModel(TextTableModel):
    """An EstimatesModel formats only the visible cells, since there may be 15,000 in a frame.

    The first column is for copying. On screen the row headers, which don't scroll, stand in for it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[EstimateColumn] = ()
        self.symbols: Sequence[str] = ()

    def show_columns(self, columns: Sequence[EstimateColumn], count: int) -> None:
        self.columns = columns
        self.show([each.heading for each in columns], [()] * count)

    def cell(self, row: int, column: int) -> Cell | str:
        return self.columns[column].cell(row)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side == DOWN and role == Role.SizeHintRole:
            return QSize(1, 1)  # it is set, so Qt needn't measure hundreds of names
        if side == DOWN and role == Role.DisplayRole and section < len(self.rows):
            return self.row_title(section)
        if side != DOWN and role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        return super().headerData(section, side, role)

    def row_title(self, row: int) -> str:
        return f"{self.symbols[row]}  {self.columns[0].cell(row).text}"


def _iterate_columns(evaluation: Evaluation, theme: Theme) -> Iterator[EstimateColumn]:
    """Yield the solvers' and the optimum's columns. Those in the solver's units come first."""
    results, problem, best = evaluation.results, evaluation.results.fit, evaluation.optimum
    titles = [
        f"{name}\nstep {step:,}"
        for name, step in zip(results.labels, evaluation.steps, strict=True)
    ]
    colours = [badge.colour for badge in theme.badges(results.scene.solvers)]
    optimum = "Optimum" if problem.reference.exists else "Limit"
    if scaled := scaled_title(problem):
        focus = evaluation.focus
        cell = partial(_iterate, evaluation.iterates[focus].scaled, colours[focus])
        yield EstimateColumn(term(f"{titles[focus]}\n{scaled}", scaled), cell, True, spare=2)
        cell = partial(_best, problem, best.scaled, theme)
        yield EstimateColumn(term(f"{optimum}\n\n{scaled}", scaled), cell, spare=ALWAYS_SPARE)
    units = f"\n{IN_TABLE_UNITS}" * bool(scaled)
    for title, values, colour in zip(titles, evaluation.iterates, colours, strict=True):
        cell = partial(_iterate, values.table, colour)
        yield EstimateColumn(term(title + units, IN_TABLE_UNITS), cell, moves=True)
    cell = partial(_best, problem, best.table, theme)
    spare = ALWAYS_SPARE if problem.infinite.all() else 0
    yield EstimateColumn(term(f"{optimum}\n{units}", IN_TABLE_UNITS), cell, spare=spare)


def estimate_columns(evaluation: Evaluation, theme: Theme) -> Iterator[EstimateColumn]:
    inference, problem = evaluation.inference, evaluation.results.fit
    family = problem.sample.family
    yield EstimateColumn(Cell("term"), lambda j: Cell(problem.label(problem.all_names[j])))
    yield from _iterate_columns(evaluation, theme)
    statistic = "t" if family.predicts == "numbers" else "z"
    model = "" if np.isnan(inference.quasi_p_values).all() else "model"
    for heading, values, write, digits, spare in (
        ("standard\nerror", inference.std_errors, _figure, 4, 0),
        ("quasi\nerror", inference.quasi_std_errors, _figure, 4, 0),
        ("quasi\np", inference.quasi_p_values, _p_value, 2, 0),
        (f"{model}\n{statistic}", inference.statistics, _figure, 3, 4),
        (f"{model}\np", inference.p_values, _p_value, 2, 1),
        ("95% CI\nfrom", inference.lows, _figure, 4, 3),
        ("95% CI\nto", inference.highs, _figure, 4, 3),
        (family.ratio_title.replace(" ", "\n"), inference.ratios, _figure, 4, 0),
    ):
        if not np.isnan(values).all():
            key = " ".join(heading.removeprefix("model").split())
            yield EstimateColumn(term(heading, key), partial(write, values, digits), spare=spare)


def _figure(values: Floats, digits: int, j: int) -> Cell:
    return number(values[j], digits)


def _p_value(values: Floats, digits: int, j: int) -> Cell:
    return Cell("<1e−300") if values[j] < 1e-300 else number(values[j], digits)


def _iterate(values: Floats, colour: str, j: int) -> Cell:
    return number(values[j], colour=colour)


def _best(problem: TableProblem, values: Floats, theme: Theme, j: int) -> Cell:
    if not np.isnan(values[j]):
        return number(values[j])
    if problem.all_names[j] in problem.aliased and not problem.infinite[j]:
        return Cell("left out", None, theme.quiet, "It is a combination of earlier terms")
    return Cell("±∞", None, theme.quiet, "It has no finite best value, so there is no estimate")
