"""A caption: text with $mathematics$, in parts that follow the stops, quoting {figures}."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import InputError
from engine.common.formatting import ABSENT, status_words, typeset
from engine.core.parameters import parameter_index
from engine.core.theory import Rate, StepLimits
from engine.core.vectors import length
from engine.lessons.constraint_figures import dual_figure, multiplier
from engine.lessons.latex import displayed, well_spaced
from engine.lessons.markup import PLACEHOLDER, Block, Span, blocks_of, plain_spans
from engine.lessons.sliders import exposable
from engine.lessons.stops import stops_of
from engine.problems.tabular.accuracy import accuracy
from engine.problems.tabular.problem import table_of
from engine.running.run import Run
from engine.running.stepper import LOSS, X
from engine.scene.pipeline import Results
from engine.scene.scene import Scene
from engine.scene.view_settings import PredictionSettings
from engine.viewmodels.convergence import factor_words, rate_words
from engine.viewmodels.rates import errors_of
from engine.viewmodels.typesetting import outline, uncached_outline

# After a command, a script or another group, braces are LaTeX's own.
QUOTED = re.compile(r"(?<![a-zA-Z^_}\]])\{[a-z_0-9]{2,}(?: [^{}@]+?)?(?: ?@[1-8])?\}")
PENDING = "…"
EARLY_STEPS = 1_000


def part_at(scene: Scene, step: int, last: int) -> int:
    """Return which part of a caption shows at a step: the n-th from the n-th stop on."""
    reached = sum(step >= min(stop, last or stop) for stop in stops_of(scene))
    return min(max(reached - 1, 0), len(scene.parts) - 1)


def title_spans(title: str, results: Results) -> tuple[Span, ...]:
    """Return a title on one line, with its formulas typeset and its figures filled in."""
    spans = plain_spans(" ".join(title.split()))
    return tuple(_finished(span, results)._replace(is_bold=True) for span in spans if span.text)


def caption_blocks(part: str, results: Results) -> list[Block]:
    """Return one part of a caption, with its formulas typeset and its figures filled in."""
    return [
        block._replace(spans=tuple(_finished(s, results, block.is_display) for s in block.spans))
        for block in blocks_of(part)
    ]


def _finished(span: Span, results: Results, is_display: bool = False) -> Span:
    """Fill in a span, and typeset it if it is a formula. One that can't be stays as typed."""
    if not span.is_formula:
        return span._replace(text=filled(span.text, results))
    latex = QUOTED.sub(partial(_quoted, results), span.text)
    typeset_latex = outline if latex == span.text else uncached_outline
    try:
        glyphs = typeset_latex(well_spaced(displayed(latex) if is_display else latex))
    except InputError:
        dollars = "$$" if is_display else "$"
        return Span(f"{dollars}{span.text}{dollars}")
    return span._replace(text=latex, outline=glyphs)


def quoted_names(text: str) -> set[str]:
    """Return the name of each placeholder in a text, whether or not it means anything."""
    spans = plain_spans(text)
    found = (
        " ".join(QUOTED.findall(each.text)) if each.is_formula else each.text for each in spans
    )
    return {match[1] for words in found for match in PLACEHOLDER.finditer(words)}


def _quoted(results: Results, match: re.Match[str]) -> str:
    figure = filled(match[0], results)
    return figure if figure == match[0] else rf"\text{{{figure}}}".replace("%", r"\%")


def filled(text: str, results: Results) -> str:
    """Return the text with each known {name}, {name argument} or {name @solver} filled in."""

    if results.scene.is_words_alone:
        return text

    def figure(match: re.Match[str]) -> str:
        name, argument, place = match[1], match[2] or "", int(match[3] or 1) - 1
        if place >= len(results.runs):
            return ABSENT
        run = results.runs[place]
        with suppress(InputError, ValueError, IndexError):
            if name in OF_THE_SET_UP:
                return OF_THE_SET_UP[name](run, argument)
            if name in run.problem.sliders:
                return _number(run.problem.sliders[name][1])
            if name in run.settings:
                return _number(run.settings[name])
            if name in OF_THE_RUN:
                return OF_THE_RUN[name](run, argument, results) if run.outcome else PENDING
            if slider := exposable(results).get(name):
                return _number(slider.value(results))
        return match[0]

    return PLACEHOLDER.sub(figure, text)


def _number(value: float | str | None, digits: int = 4) -> str:
    if isinstance(value, str):
        return value
    return ABSENT if value is None else typeset(float(value), digits)


def _term(run: Run, name: str) -> int:
    return parameter_index(run.problem.all_names, name)


def _row(run: Run, step: str) -> Floats:
    return run.trace.row(min(abs(int(step or run.trace.last)), run.trace.last))


def _loss(run: Run, step: str) -> float:
    return float(_row(run, step)[LOSS])


def _objective(run: Run, loss: float) -> str:
    """Return a loss as a value of the user's own objective, which may be maximized."""
    return _number(run.problem.vocabulary.sign * loss + 0.0)


def _violation(run: Run, step: str) -> float:
    constraints, x = run.problem.objective.constraints, _row(run, step)[X:].copy()
    return 0.0 if constraints.is_feasible(x) else constraints.violation(x)


def _rises(run: Run, steps: str) -> int:
    """Count the first steps that raised the loss by more than its rounding."""
    losses = run.trace.between(0, min(abs(int(steps or EARLY_STEPS)), run.trace.last)).rows[:, LOSS]
    return int((losses[1:] > losses[:-1] + 1e-12 * np.abs(losses[:-1])).sum())


def _coefficient(run: Run, term: str) -> float:
    return float(run.problem.coefficients(run.trace.end.state.point.x)[_term(run, term)])


def _best(run: Run, term: str) -> float:
    return float(run.problem.best_coefficients[_term(run, term)])


def _ratio(run: Run, term: str) -> float:
    """Return the factor by which a unit of this term multiplies the odds or the expected count."""
    with np.errstate(over="ignore"):
        return float(np.exp(_best(run, term)))


def _row_count(run: Run, test: bool) -> int:
    """Count a weighted row as its observations, so that "{correct} of {rows}" is true."""
    return round(table_of(run.problem).sample.observations(test))


def _share_correct(run: Run, results: Results, test: bool) -> float:
    parameters = run.problem.parameters(run.trace.end.state.point.x)
    return accuracy(
        table_of(run.problem).design,
        parameters,
        results.scene.views[PredictionSettings].cutoff,
        test,
    )


def _accuracy(run: Run, results: Results, test: bool) -> str:
    share = _share_correct(run, results, test)
    return f"{100 * share:.1f}%" if share >= 0 else ABSENT


def _correct(run: Run, results: Results, test: bool) -> str:
    share = _share_correct(run, results, test)
    return f"{share * _row_count(run, test):,.0f}" if share >= 0 else ABSENT


def _zeros(run: Run) -> int:
    """Count the parameters that an L1 penalty or a constraint has set to 0."""
    objective = run.problem.objective
    is_pulled = (objective.lasso > 0) | bool(len(objective.constraints))
    return int(((run.trace.end.state.point.x == 0) & is_pulled).sum())


def _marks(run: Run) -> StepLimits:
    return run.solver.limits(run.problem.spectrum, run.settings)


def _rate(run: Run, in_theory: bool, as_factor: bool) -> str:
    """Return the rate at which the distance to x* falls: in words, or a linear rate's factor."""
    errors = errors_of(run)
    rate = errors and (errors.theory if in_theory else errors.observed)
    if not isinstance(rate, Rate):
        return ABSENT
    if as_factor:
        is_known = rate.kind == "linear" and rate.figure is not None
        return factor_words(rate.figure or 0.0) if is_known else ABSENT
    return rate_words(rate)


def _distance(run: Run, step: str) -> str:
    """Return ‖x − x*‖ at a step or at the end. One that is lost in rounding is 0."""
    if not (errors := errors_of(run)):
        return ABSENT
    distance = length(_row(run, step)[X:] - errors.limit.x)
    return _number(distance * (distance > errors.limit.floor), 2)


def _digits(argument: str) -> int:
    return min(max(int(argument or 2), 1), 15)


OF_THE_SET_UP: dict[str, Callable[[Run, str], str]] = {
    "rows": lambda run, _: f"{_row_count(run, test=False) + _row_count(run, test=True):,}",
    "train_rows": lambda run, _: f"{_row_count(run, test=False):,}",
    "test_rows": lambda run, _: f"{_row_count(run, test=True):,}",
    "terms": lambda run, _: f"{len(table_of(run.problem).design.terms):,}",
    "aliased": lambda run, _: f"{len(table_of(run.problem).aliased):,}",
    "l1": lambda run, _: _number(table_of(run.problem).sample.model.l1),
    "l2": lambda run, _: _number(table_of(run.problem).sample.model.l2),
    "condition": lambda run, _: _number(run.problem.condition_number, 2),
    "best_loss": lambda run, _: _objective(run, run.problem.reference.loss),
    "multiplier": lambda run, name: _number(multiplier(run.problem, name)),
    "shadow_price": lambda run, name: _number(multiplier(run.problem, name, as_price=True)),
    "best": lambda run, term: _number(_best(run, term)),
    "ratio": lambda run, term: _number(_ratio(run, term)),
    "safe": lambda run, digits: _number(_marks(run).safe, _digits(digits)),
    "unstable": lambda run, digits: _number(_marks(run).unstable, _digits(digits)),
}
OF_THE_RUN: dict[str, Callable[[Run, str, Results], str]] = {
    "steps": lambda run, _, __: f"{run.trace.last:,}",
    "evaluations": lambda run, _, __: f"{run.trace.end.evaluations:,.0f}",
    "status": lambda run, _, __: status_words(run.outcome.status if run.outcome else ""),
    "loss": lambda run, step, _: _objective(run, _loss(run, step)),
    "violation": lambda run, step, _: _number(_violation(run, step), 3),
    "dual_value": lambda _, __, results: _number(dual_figure(results)),
    "gap": lambda run, step, _: _number(max(_loss(run, step) - run.problem.reference.loss, 0), 2),
    "distance": lambda run, step, _: _distance(run, step),
    "rate": lambda run, _, __: _rate(run, in_theory=False, as_factor=False),
    "factor": lambda run, _, __: _rate(run, in_theory=False, as_factor=True),
    "theoretical_rate": lambda run, _, __: _rate(run, in_theory=True, as_factor=False),
    "theoretical_factor": lambda run, _, __: _rate(run, in_theory=True, as_factor=True),
    "rises": lambda run, steps, _: f"{_rises(run, steps):,}",
    "coefficient": lambda run, term, _: _number(_coefficient(run, term)),
    "error": lambda run, term, _: _number(abs(_coefficient(run, term) - _best(run, term)), 3),
    "zeros": lambda run, _, __: f"{_zeros(run):,}",
    "accuracy": lambda run, _, results: _accuracy(run, results, test=False),
    "test_accuracy": lambda run, _, results: _accuracy(run, results, test=True),
    "correct": lambda run, _, results: _correct(run, results, test=False),
    "test_correct": lambda run, _, results: _correct(run, results, test=True),
}
