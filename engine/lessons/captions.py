"""A caption: text with $mathematics$, in parts that follow the stops, quoting {figures}."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from engine.analysis.predictions import accuracy
from engine.errors import InputError
from engine.lessons.stops import stops_of
from engine.pipeline import Results
from engine.problem import term_index
from engine.running.driver import Run
from engine.running.loops import LOSS
from engine.scene import Scene
from engine.typesetting import Outline, outline
from engine.wording import ABSENT, status_words, typeset

# As in Pandoc, so that "$5 or $6" is text.
MATHEMATICS = re.compile(r"(?<!\\)\$(?=\S)((?:[^$\\]|\\.)+?)(?<=\S)\$(?!\d)")
PLACEHOLDER = re.compile(r"\{([a-z_0-9]+)(?: ([^{}@]+?))?(?: ?@([1-8]))?\}")
PENDING = "…"


class Piece(NamedTuple):
    text: str
    outline: Outline | None = None
    """If it is mathematics."""


def parts_of(caption: str) -> list[str]:
    return [part.strip() for part in re.split(r"^\s*---+\s*$", caption, flags=re.MULTILINE)]


def part_at(scene: Scene, step: int, last: int) -> int:
    """The n-th part shows from the n-th stop on."""
    reached = sum(step >= min(stop, last or stop) for stop in stops_of(scene))
    return min(max(reached - 1, 0), len(parts_of(scene.caption)) - 1)


def pieces_of(part: str, results: Results) -> list[Piece]:
    """A formula that can't be typeset is shown as it was typed."""
    pieces = []
    for place, text in enumerate(MATHEMATICS.split(part)):
        if place % 2 == 0:
            pieces.append(Piece(filled(text.replace(r"\$", "$"), results)))
            continue
        try:
            pieces.append(Piece(text, outline(text)))
        except InputError:
            pieces.append(Piece(f"${text}$"))
    return pieces


def filled(text: str, results: Results) -> str:
    """With each {name}, {name argument} or {name @solver} that means something worked out."""

    def figure(match: re.Match[str]) -> str:
        name, argument, place = match[1], match[2] or "", int(match[3] or 1) - 1
        if place >= len(results.runs):
            return ABSENT
        run = results.runs[place]
        with suppress(InputError, ValueError, IndexError):
            if name in OF_THE_SET_UP:
                return OF_THE_SET_UP[name](run, argument)
            if name in run.settings:
                return _number(run.settings[name])
            if name in OF_THE_RUN:
                return OF_THE_RUN[name](run, argument, results) if run.outcome else PENDING
        return match[0]

    return PLACEHOLDER.sub(figure, text)


def _number(value: float | str | None, digits: int = 4) -> str:
    if isinstance(value, str):
        return value
    return ABSENT if value is None else typeset(float(value), digits)


def _term(run: Run, name: str) -> int:
    return term_index(run.problem.design.names, name)


def _loss(run: Run, step: str) -> float:
    return float(run.trace.row(min(abs(int(step or run.trace.last)), run.trace.last))[LOSS])


def _accuracy(run: Run, results: Results, test: bool) -> str:
    parameters = run.problem.parameters(run.trace.end.state.point.x)
    share = accuracy(run.problem.design, parameters, results.scene.views.cutoff, test)
    return f"{100 * share:.1f}%" if share >= 0 else ABSENT


def _zeros(run: Run) -> int:
    return int(((run.trace.end.state.point.x == 0) & (run.problem.objective.lasso > 0)).sum())


OF_THE_SET_UP: dict[str, Callable[[Run, str], str]] = {
    "rows": lambda run, _: f"{len(run.problem.sample.rows):,}",
    "terms": lambda run, _: f"{len(run.problem.design.terms):,}",
    "l1": lambda run, _: _number(run.problem.sample.model.l1),
    "l2": lambda run, _: _number(run.problem.sample.model.l2),
    "condition": lambda run, _: _number(run.problem.condition_number, 2),
    "best_loss": lambda run, _: _number(run.problem.reference.loss),
    "best": lambda run, term: _number(run.problem.best_coefficients[_term(run, term)]),
    "safe": lambda run, _: _number(run.solver.limits(run.problem.bowl, run.settings).safe, 2),
    "unstable": lambda run, _: _number(
        run.solver.limits(run.problem.bowl, run.settings).unstable, 2
    ),
}
OF_THE_RUN: dict[str, Callable[[Run, str, Results], str]] = {
    "steps": lambda run, _, __: f"{run.trace.last:,}",
    "evaluations": lambda run, _, __: f"{run.trace.end.evaluations:,.0f}",
    "status": lambda run, _, __: status_words(run.outcome.status if run.outcome else ""),
    "loss": lambda run, step, _: _number(_loss(run, step)),
    "gap": lambda run, step, _: _number(max(_loss(run, step) - run.problem.reference.loss, 0), 2),
    "coefficient": lambda run, term, _: _number(
        run.problem.coefficients(run.trace.end.state.point.x)[_term(run, term)]
    ),
    "zeros": lambda run, _, __: f"{_zeros(run):,}",
    "accuracy": lambda run, _, results: _accuracy(run, results, test=False),
    "test_accuracy": lambda run, _, results: _accuracy(run, results, test=True),
}
