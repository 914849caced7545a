"""A regression as a textbook would state it, with the constants that scale its columns."""

import math
from collections.abc import Iterator

from engine.common.errors import pluralize
from engine.common.formatting import SUBSCRIPTS, column_label, typeset
from engine.core.statement import Math, Statement, Symbol
from engine.problems.tabular.model import NORMS, Model
from engine.problems.tabular.problem import TableProblem
from engine.problems.tabular.sample import Sample
from engine.problems.tabular.titles import class_title

ROW_LOSSES = {
    "logistic": Math(r"[\log(1+e^{z_i})-y_i\,z_i]", "[log(1 + exp(zᵢ)) − yᵢ zᵢ]"),
    "probit": Math(
        r"[-y_i\log\Phi(z_i)-(1-y_i)\log\Phi(-z_i)]", "[−yᵢ log Φ(zᵢ) − (1 − yᵢ) log Φ(−zᵢ)]"
    ),
    "poisson": Math(r"[e^{z_i}-y_i\,z_i+\log(y_i!)]", "[exp(zᵢ) − yᵢ zᵢ + log(yᵢ!)]"),
    "linear": Math(r"\frac{1}{2}(z_i-y_i)^2", "½ (zᵢ − yᵢ)²"),
}
PREDICTORS = {
    "logistic": "the log-odds; the predicted probability is 1 / (1 + exp(−zᵢ))",
    "probit": "the z-score; the predicted probability is Φ(zᵢ), the standard normal CDF",
    "poisson": "the log of the predicted mean count",
    "linear": "the prediction",
}
MAX_SPELT_OUT = 3
"""The linear predictor is written term by term for up to this many slopes."""
MAX_SUMMARIZED = 6


def regression_statement(problem: TableProblem) -> Statement:
    sample, model = problem.sample, problem.sample.model
    slopes = range(model.intercept, len(problem.all_names))
    return Statement(
        f"{sample.family.name.capitalize()} regression",
        _objective(model, len(slopes)),
        (_predictor(model, len(slopes)),),
        tuple(_symbols(problem)),
        tuple(_remarks(problem)),
        tuple(_summaries(problem, slopes)),
        constraints=(_region(model, len(slopes)),) if model.region else (),
    )


def scaling_formula(model: Model) -> str:
    """Return how a column's value becomes the x that the solver sees."""
    shifted = {"standard": "(value − mean)", "minmax": "(value − min)", "center": "value − mean"}
    divisor = {"standard": " / SD", "minmax": " / (max − min)"}.get(model.scale, "")
    return f"x = {shifted.get(model.scale, 'value') if model.intercept else 'value'}{divisor}"


def _is_weighted(model: Model) -> bool:
    return bool(model.weights or model.trials)


def _objective(model: Model, slopes: int) -> Math:
    rows = Math(r"\sum_i w_i", "Σᵢ wᵢ") if _is_weighted(model) else Math(r"\sum_{i=1}^{n}", "Σᵢ")
    parts = [Math(r"f(\beta)=", "f(β) =")]
    parts += [Math(r"\frac{1}{n}", "(1/n)")] * (model.loss == "mean")
    parts += [rows, ROW_LOSSES[model.family or "logistic"]]
    if slopes:
        each, text = rf"\sum_{{j=1}}^{{{slopes}}}", f"Σ(j = 1…{slopes})"
        if model.l2:
            parts.append(Math(rf"+\frac{{\lambda_2}}{{2}}{each}\beta_j^2", f"+ (λ₂/2) {text} βⱼ²"))
        if model.l1:
            parts.append(Math(rf"+\lambda_1{each}|\beta_j|", f"+ λ₁ {text} |βⱼ|"))
    return Math(*map(" ".join, zip(*parts, strict=True)))


def _region(model: Model, slopes: int) -> Math:
    each, text = rf"\sum_{{j=1}}^{{{slopes}}}", f"Σ(j = 1…{slopes})"
    if model.region == "l1":
        return Math(rf"{each}|\beta_j|\le R", f"{text} |βⱼ| ≤ R")
    if model.region == "l2":
        return Math(rf"\sqrt{{{each}\beta_j^2}}\le R", f"√({text} βⱼ²) ≤ R")
    numbers = [*range(1, slopes + 1)]
    listed = [*map(str, numbers)] if slopes <= MAX_SPELT_OUT else ["1", "", str(slopes)]
    return Math(
        ",".join(rf"\beta_{{{j}}}" if j else r"\ldots" for j in listed) + r"\ge 0",
        ", ".join(f"β{j}".translate(SUBSCRIPTS) if j else "…" for j in listed) + " ≥ 0",
    )


def _predictor(model: Model, slopes: int) -> Math:
    terms = [Math(r"\beta_0", "β₀")] * model.intercept
    if slopes > MAX_SPELT_OUT:
        latex = rf"\sum_{{j=1}}^{{{slopes}}}\beta_j\,x_{{ij}}"
        terms.append(Math(latex, f"Σ(j = 1…{slopes}) βⱼ xᵢⱼ"))
    else:
        terms += [
            Math(rf"\beta_{j}\,x_{{i{j}}}", f"β{j} xᵢ{j}".translate(SUBSCRIPTS))
            for j in range(1, slopes + 1)
        ]
    latexes, texts = zip(*terms, strict=True)
    return Math(f"z_i={'+'.join(latexes)}", f"zᵢ = {' + '.join(texts)}")


def _symbols(problem: TableProblem) -> Iterator[Symbol]:
    sample, model = problem.sample, problem.sample.model
    yield Symbol("n", _count(sample) + ", the sum of the wᵢ" * _is_weighted(model))
    yield Symbol("yᵢ", _target(problem))
    if _is_weighted(model):
        columns = " × ".join(map(column_label, filter(None, (model.weights, model.trials))))
        yield Symbol("wᵢ", f"the {_counted(sample)}s that row i stands for, from {columns}")
    yield Symbol("zᵢ", PREDICTORS[sample.family.name])
    for name, strength in model.penalties.items():
        if strength:
            yield Symbol(_lambda(name), f"{typeset(strength, 6)}, the {name} penalty’s strength")
    if model.region in NORMS:
        yield Symbol("R", f"{typeset(model.radius, 6)}, the radius, in {problem.solver_units}")
    for j, term in enumerate(problem.design.terms):
        meaning = "the intercept" + ", which is not penalized" * any(model.penalties.values())
        if model.region:
            meaning += (
                " or confined" if any(model.penalties.values()) else ", which is not confined"
            )
        if term.factors:
            meaning = f"the coefficient of {_x(problem, j)} = {_scaled(problem, j)}"
        held = "" if j in problem.free else f"; held at {typeset(problem.held[j], 6)}"
        yield Symbol(problem.symbol(j), meaning + held)


def _remarks(problem: TableProblem) -> Iterator[str]:
    sample, model = problem.sample, problem.sample.model
    if any(term.level is not None for term in problem.design.terms):
        yield "[A=B] is 1 in a row where that is true, and 0 elsewhere."
    if problem.unscaling is None:
        yield "The columns are not scaled, so β is in the table’s units."
        return
    has_test_rows = sample.train_count < len(sample.rows)
    rows = "the training rows" if has_test_rows and model.scale_on == "train" else "all rows used"
    weighted = ", with their weights" * (_is_weighted(model) and model.scale != "minmax")
    yield f"β is in {problem.solver_units}: {scaling_formula(model)}, over {rows}{weighted}."
    if model.scale == "standard":
        yield "SD is the population standard deviation: it divides by the count, not by one less."


def _summaries(problem: TableProblem, slopes: range) -> Iterator[str]:
    model = problem.sample.model
    first = [f"{_lambda(name)} = {typeset(x, 6)}" for name, x in model.penalties.items() if x]
    first += [f"R = {typeset(model.radius, 6)}"] * (model.region in NORMS)
    first += problem.held_values
    rest = [f"yᵢ = {_target(problem)}", f"n = {_count(problem.sample)}"]
    units = f"β in {problem.solver_units}"
    if len(slopes) <= MAX_SUMMARIZED:
        scaled = [f"{_x(problem, j)} = {_scaled(problem, j)}" for j in slopes]
        named = [f"{problem.symbol(j)} {_column(problem, j)}" for j in slopes]
        yield "  ·  ".join([*first, *scaled, *rest, units])
        yield "  ·  ".join([*first, *scaled, *rest])
        yield "  ·  ".join([*first, *named, *rest, units])
        yield "  ·  ".join([*first, *named, rest[-1], units])
    yield "  ·  ".join([*first, pluralize(len(slopes), "term"), *rest, units])


def _lambda(penalty: str) -> str:
    return f"λ{penalty[1]}".translate(SUBSCRIPTS)


def _counted(sample: Sample) -> str:
    if not _is_weighted(sample.model):
        return "row"
    return "observation" if sample.response.trials is None else "trial"


def _count(sample: Sample) -> str:
    count, training = sample.observations(), "training " * (sample.train_count < len(sample.rows))
    return f"{typeset(count, 9)} {training}{_counted(sample)}{'s' * (count != 1)}"


def _target(problem: TableProblem) -> str:
    sample, response = problem.sample, problem.sample.response
    if response.trials is not None:
        return f"the share of successes, from {problem.label(sample.target)}"
    if positive := response.positive or response.counted:
        others = f"for {response.others[0]}" if len(response.others) == 1 else "otherwise"
        return f"1 for {class_title(sample, positive)}, 0 {others}"
    return problem.label(sample.target)


def _x(problem: TableProblem, j: int) -> str:
    return f"xᵢ{problem.symbol(j)[1:]}"


def _column(problem: TableProblem, j: int) -> str:
    term = problem.design.terms[j]
    return problem.label(term.name) if term.level is None else f"[{problem.label(term.name)}]"


def _scaled(problem: TableProblem, j: int) -> str:
    """Return a term as the solver sees it, with digits enough to give x to about six."""
    shift, spread, text = problem.design.shift[j], problem.design.spread[j], _column(problem, j)
    if shift:
        digits = min(6 + max(int(math.log10(abs(shift) / spread)), 0), 17)
        text = f"{text} {'−' if shift > 0 else '+'} {typeset(abs(shift), digits)}"
    if spread == 1:
        return text
    return f"{f'({text})' if shift else text} / {typeset(spread, 6)}"
