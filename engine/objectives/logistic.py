"""Logistic regression: P(y = 1) = 1 / (1 + e^−z)."""

import math

import numpy as np

from engine.arrays import Floats
from engine.compiling import ANY_ORDER, inlined
from engine.objectives.family import Family
from engine.objectives.primitives import exponential


@inlined(ANY_ORDER)
def logistic_losses(z: Floats, y: Floats, slopes: Floats, weights: Floats) -> float:
    """Σ log(1 + e^−m) over the margins m = ±z, finite and exact at any log-odds.

    With e = exp(−|z|), a row's loss is max(−m, 0) + log(1 + e), and no exponential can overflow.
    The logarithms add up to the logarithm of one product.
    """
    hinges, product = 0.0, 1.0
    for i in range(len(z)):
        sign = 2 * y[i] - 1
        margin, e = sign * z[i], exponential(-abs(z[i]))
        hinges += -margin if margin < 0 else 0.0
        product *= 1 + e
        if len(slopes):
            slopes[i] = -sign * (1.0 if margin < 0 else e) / (1 + e)
        z[i] = e
    for i in range(len(weights)):
        weights[i] = z[i] / ((1 + z[i]) * (1 + z[i]))
    if product > 2:
        return hinges + math.log(product)
    # A product near 1 has lost the digits of a tiny loss, so build its excess over 1 instead.
    return hinges + math.log1p(_excess(z))


@inlined()
def _excess(terms: Floats) -> float:
    """Π(1 + term) − 1, without cancellation."""
    excess = 0.0
    for term in terms:
        excess = excess * (1 + term) + term
    return excess


IN_NUMPY = """\
    p = np.exp(-np.logaddexp(0, -z))  # 1 / (1 + exp(-z)), which can't overflow
    return np.logaddexp(0, z) - y * z, p - y, p * (1 - p)"""

LOGISTIC = Family(
    title="logistic",
    predicts="classes",
    row_losses=logistic_losses,
    mean=lambda z: np.exp(-np.logaddexp(0, -z)),
    link=lambda p: math.log(p) - math.log1p(-p),
    escape=lambda y: 2 * y - 1,
    most_weight=lambda y: 0.25,
    in_numpy=IN_NUMPY,
    curve_title="Logistic curve",
    predictor_title="log-odds",
    ratio_title="odds ratio",
)
