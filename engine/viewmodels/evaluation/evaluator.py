"""This module evaluates a fit at one step, all at once so that every figure agrees."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.formatting import typeset
from engine.problems.tabular.problem import TableProblem
from engine.problems.tabular.rows import ErrorMetrics, RowSet
from engine.running.stepper import LOSS, X
from engine.scene.pipeline import Results
from engine.scene.view_settings import PredictionSettings, TypedRow
from engine.viewmodels.evaluation.coefficients import (
    Coefficients,
    best_coefficients,
    coefficients_at,
)
from engine.viewmodels.evaluation.inference import Inference, infer
from engine.viewmodels.evaluation.likelihood import Likelihood, best_loss, likelihood, null_deviance
from engine.viewmodels.evaluation.link import Link, LinkPoints, lay_out_link
from engine.viewmodels.evaluation.new_row import NewRow, new_row
from engine.viewmodels.evaluation.ranking import Ranking
from engine.viewmodels.evaluation.row_descriptions import describe_row, loss_of_row


class Score(NamedTuple):
    """A Score says how well the training or the test rows are predicted."""

    rows: RowSet
    loss: float
    """The loss is summed over the rows, with no penalty."""
    errors: ErrorMetrics | None
    """Only counts and measurements have error metrics."""

    @property
    def loss_per_row(self) -> float:
        return self.loss / self.rows.observations


@dataclass(frozen=True, eq=False)
class Evaluation:
    """An Evaluation holds all that the Results page shows of one step."""

    results: Results
    steps: tuple[int, ...]
    """Each run is at one of these steps. One that has ended stays at its last."""
    iterates: tuple[Coefficients, ...]
    """Each run has its coefficients at that step, which are finite even if no optimum exists."""
    optimum: Coefficients
    inference: Inference
    best: Likelihood
    # The rest is of the run in focus.
    x: Floats
    parameters: Floats
    loss: float
    likelihood: Likelihood
    scores: tuple[Score, ...]
    """The training rows have a score, and so do the test rows if there are any."""
    link: Link
    spots: LinkPoints | None
    """None once a run has diverged so far that its predictions overflow."""
    ranking: Ranking | None
    new_row: NewRow | InputError
    """This is the row that the user typed, or else a typical one, or what is wrong with it."""

    @property
    def focus(self) -> int:
        return self.results.focus_place

    @property
    def step(self) -> int:
        return self.steps[self.focus]

    @property
    def rows(self) -> RowSet:
        """Return the rows that are ranked and drawn."""
        return self.link.rows

    def describe(self, spot: int) -> list[str]:
        """Describe a row that is drawn: its number, its prediction and its share of the loss."""
        rows, place = self.rows, int(self.rows.drawn[spot])
        lines = describe_row(rows.problem, rows.first + place, self.parameters, self.loss)
        if rows.test:
            with np.errstate(all="ignore"):
                z = self.parameters @ rows.problem.design.test[:, place : place + 1]
                own = loss_of_row(rows.problem.sample, rows.first + place, float(z[0]))
                share = float(np.float64(own) / self.scores[-1].loss)
            lines[-1] = f"{typeset(100 * share, 2)}% of the test loss"
        return lines


def uses_test_rows(results: Results) -> bool:
    wanted = results.scene.views[PredictionSettings].judged
    return bool(results.fit.design.test.size) and wanted != "train"


class Evaluator:
    """An Evaluator evaluates the steps of one problem's runs, and caches what no step changes."""

    def __init__(self, problem: TableProblem) -> None:
        self.problem = problem
        self._train, self._test = RowSet(problem, test=False), RowSet(problem, test=True)
        self._typed: tuple[TypedRow, NewRow | InputError] | None = None

    def evaluate(self, results: Results, steps: tuple[int, ...]) -> Evaluation:
        problem, link = self.problem, self._links[uses_test_rows(results)]
        states = [run.trace.row(step) for run, step in zip(results.runs, steps, strict=True)]
        state = states[results.focus_place]
        parameters = problem.parameters(state[X:])
        predictors = {each.rows: each.rows.predictors(parameters) for each in self._links}
        scores = tuple(_score(rows, z) for rows, z in predictors.items())
        z, family = predictors[link.rows], problem.sample.family
        is_finite = bool(np.isfinite(z).all())
        ranking = None
        if is_finite and family.predicts == "classes":
            ranking = Ranking(family, z, link.rows.response, link.rows.weights)
        return Evaluation(
            results=results,
            steps=steps,
            iterates=tuple(coefficients_at(problem, each[X:]) for each in states),
            optimum=self._optimum,
            inference=self._inference,
            best=self._best,
            x=state[X:],
            parameters=parameters,
            loss=float(state[LOSS]),
            likelihood=likelihood(self._train, scores[0].loss, self._best.null_deviance),
            scores=scores,
            link=link,
            spots=link.spots(z) if is_finite else None,
            ranking=ranking,
            new_row=self._new_row(results.scene.views[PredictionSettings].new_row or ()),
        )

    def _new_row(self, typed: TypedRow) -> NewRow | InputError:
        if not self._typed or self._typed[0] != typed:
            try:
                self._typed = typed, new_row(self.problem, typed)
            except InputError as error:
                self._typed = typed, error
        return self._typed[1]

    @cached_property
    def _links(self) -> list[Link]:
        return [lay_out_link(rows) for rows in (self._train, self._test) if rows]

    @cached_property
    def _optimum(self) -> Coefficients:
        return best_coefficients(self.problem)

    @cached_property
    def _inference(self) -> Inference:
        return infer(self.problem)

    @cached_property
    def _best(self) -> Likelihood:
        return likelihood(self._train, best_loss(self._train), null_deviance(self._train))


def _score(rows: RowSet, z: Floats) -> Score:
    loss = rows.loss(z)
    return Score(rows, loss, None if rows.family.predicts == "classes" else rows.errors(z, loss))
