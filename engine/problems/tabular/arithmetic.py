"""A regression's loss and gradient, worked out row by row as a student would."""

import numpy as np

from engine.common.arrays import Floats, Integers, weights_of
from engine.common.formatting import column_label, denoised, typeset
from engine.core.worksheet import Heading, Line, Worksheet
from engine.problems.tabular.design import Design
from engine.problems.tabular.objective import GlmObjective

FORMULAS = {
    "linear": ("ŷ = z", "ℓ = (ŷ − y)²/2"),
    "logistic": ("ŷ = 1/(1 + exp(−z))", "ℓ = −y ln ŷ − (1 − y) ln(1 − ŷ)"),
    "probit": ("ŷ = Φ(z)", "ℓ = −y ln ŷ − (1 − y) ln(1 − ŷ)"),
    "poisson": ("ŷ = exp(z)", "ℓ = ŷ − y z + ln y!"),
}
"""Each family's prediction, and one row's loss."""
BLOCK = 4096


def term_sizes(objective: GlmObjective, x: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Return the size of the terms in each parameter, and in each entry of the gradient.

    A parameter is measured against the other terms of the linear predictor, in its own units.
    """
    slopes, weights = objective.row_derivatives(x)
    gradient = objective.ridge * sizes
    for first in range(0, len(slopes), BLOCK):
        rows = slice(first, first + BLOCK)
        columns = np.abs(objective.columns[:, rows])
        pulls = np.abs(slopes[rows]) + weights[rows] * (sizes @ columns)
        gradient += objective.row_weight * (columns @ pulls)
    norms = np.sqrt(objective.products.diagonal())
    return (norms @ sizes) / norms, gradient


def row_arithmetic(
    design: Design, objective: GlmObjective, beta: Floats, free: Integers, batch: Integers | None
) -> Worksheet:
    """Return the arithmetic at β, which has every term, for a minibatch or else for all rows."""
    sample, family = design.sample, objective.family
    rows = np.arange(objective.row_count) if batch is None else np.sort(batch)
    features, y = design.train[:, rows].T, objective.response[rows]
    cases = weights_of(objective.case_weights, rows)
    z_size = np.abs(features) @ np.abs(beta)
    z = denoised(features @ beta, z_size)
    fitted = family.mean(z)
    slopes, curvatures = (each[rows] for each in objective.row_derivatives(beta[free]))
    slope_sizes = np.abs(slopes) + curvatures * z_size
    slopes = denoised(slopes, slope_sizes)
    # Under a canonical link the residual is the slope, which keeps its digits where ŷ is near 1.
    is_canonical = family.expected_weights is None
    unweighted = slopes if cases is None else slopes / cases
    residuals = unweighted if is_canonical else fitted - y
    losses = np.array([_row_loss(objective, z[i], row) for i, row in enumerate(rows.tolist())])
    losses[(residuals == 0) & (family.predicts == "numbers")] = 0.0

    prediction, loss = FORMULAS[family.name]
    w, slope = "" if cases is None else "w ", "ŷ − y" if is_canonical else "∂ℓ/∂z"
    columns = [*_data_columns(design, features, y, cases)]
    columns += [
        (Heading("z", "predictor", "The linear predictor, Σ βⱼxⱼ", begins_group=True), z),
        (Heading("ŷ", "prediction", f"The prediction, {prediction}"), fitted),
        (Heading("ŷ − y", "residual", "The prediction minus the target"), residuals),
    ]
    if not is_canonical:
        tip = "The loss's derivative in z, φ(z) (ŷ − y) / (ŷ (1 − ŷ))"
        columns.append((Heading(slope, "slope", tip), unweighted))
    blanks = [None] * len(columns)
    columns.append((Heading(f"{w}ℓ", "loss", f"The row's loss, {loss}", begins_group=True), losses))
    for j in free.tolist():
        symbol = design.symbol(j)
        share = f"{w}({slope}) x{symbol[1:]}"
        tip = f"The row's share of the gradient in {symbol}"
        columns.append((Heading(share, f"for {symbol}", tip), slopes * features[:, j] + 0.0))

    headings, table = zip(*columns, strict=True)
    numbers = np.column_stack(table)
    labels = (f"{sample.table.row_number(index)}" for index in sample.rows[rows].tolist())
    sizes = np.r_[np.abs(losses).sum(), slope_sizes @ np.abs(features[:, free])]
    divisor = len(rows) / (objective.row_count * objective.row_weight)
    summary = _totals(design, beta, free, numbers[:, len(blanks) :].sum(axis=0), sizes, divisor)
    return Worksheet(
        "row",
        headings,
        [*map(Line, labels, numbers.tolist())],
        [line._replace(values=[*blanks, *line.values]) for line in summary],
        f"{prediction},  {loss}",
    )


def _row_loss(objective: GlmObjective, z: float, row: int) -> float:
    alone = slice(row, row + 1)
    y, cases = objective.response[alone], weights_of(objective.case_weights, alone)
    return objective.family.loss(np.array([z]), y, cases) + objective.family.constant(y, cases)


def _data_columns(
    design: Design, features: Floats, y: Floats, cases: Floats | None
) -> list[tuple[Heading, Floats]]:
    """Return the features as the solver sees them, the target, and any weights."""
    columns = []
    for j, (name, shift, spread) in enumerate(
        zip(design.names, design.shift.tolist(), design.spread.tolist(), strict=True)
    ):
        label, is_scaled = column_label(name, unit=False), shift != 0 or spread != 1
        scaling = f"({label} − {typeset(shift, 8)}) / {typeset(spread, 8)}".replace("− −", "+ ")
        heading = Heading(f"x{design.symbol(j)[1:]}", label, scaling if is_scaled else label)
        columns.append((heading, denoised(features[:, j], abs(shift) / spread)))
    columns.append((Heading("y", "target", "What is to be predicted, as a number"), y))
    if cases is not None:
        columns.append((Heading("w", "weight", "The observations that the row stands for"), cases))
    return [
        (
            heading._replace(width=max(len(typeset(each, 6)) for each in values[:50].tolist())),
            values,
        )
        for heading, values in columns
    ]


def _totals(
    design: Design, beta: Floats, free: Integers, total: Floats, sizes: Floats, divisor: float
) -> list[Line]:
    """Return the lines that lead from the rows' sums to the loss and the gradient."""
    model = design.sample.model
    lines = [Line("Sum", denoised(total, sizes).tolist(), is_result=True)]
    total, sizes = total / divisor, sizes / divisor
    if model.loss == "mean" or divisor != 1:
        label = f"Mean (÷ {typeset(divisor, 6)})"
        label = label if model.loss == "mean" else f"Scaled up (× {typeset(1 / divisor, 6)})"
        lines.append(Line(label, denoised(total, sizes).tolist()))
    if model.l2:
        ridge = design.penalty(model.l2) * beta
        penalty = np.r_[ridge @ beta / 2, ridge[free]] + 0.0
        total, sizes = total + penalty, sizes + np.abs(penalty)
        lines.append(Line("+ L2 penalty", penalty.tolist()))
    if model.l1:
        total[0] += (corner := float(design.penalty(model.l1) @ np.abs(beta)))
        lines.append(Line("+ L1 penalty", [corner, *[None] * len(free)]))
    label = f"f and ∇{'g' if model.l1 else 'f'}"
    if model.l1 or model.l2:
        return [*lines, Line(f"= {label}", denoised(total, sizes).tolist(), is_result=True)]
    return [*lines[:-1], lines[-1]._replace(label=f"{lines[-1].label}: {label}")]
