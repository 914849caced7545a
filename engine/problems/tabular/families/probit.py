"""Probit regression: P(y = 1) = Φ(z), the normal distribution function."""

import math

import numpy as np

from engine.common.arrays import Floats
from engine.jit.kernels import inlined
from engine.problems.tabular.families.family import Family
from engine.problems.tabular.families.logistic import entropies, escape_of_classes

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
FAR_TAIL = -8.0


@inlined()
def probit_losses(z: Floats, y: Floats, cases: Floats, slopes: Floats, weights: Floats) -> float:
    """Return Σ −log Φ(m) over margins m = ±z. With h = φ/Φ, its derivatives are −h and h(h + m)."""
    if len(cases):
        return _weighted_losses(z, y, cases, slopes, weights)
    total = 0.0
    for i in range(len(z)):
        sign = 2 * y[i] - 1
        loss, hazard, excess = _row(sign * z[i])
        total += loss
        if len(slopes):
            slopes[i] = -sign * hazard
        if len(weights):
            weights[i] = hazard * excess
    return total


@inlined()
def _weighted_losses(z: Floats, y: Floats, cases: Floats, slopes: Floats, weights: Floats) -> float:
    """Return the loss where the share y of each row's observations is positive."""
    total = 0.0
    for i in range(len(z)):
        slope = weight = 0.0
        for sign, share in ((1.0, y[i]), (-1.0, 1 - y[i])):
            if share:
                loss, hazard, excess = _row(sign * z[i])
                total += cases[i] * share * loss
                slope, weight = slope - share * sign * hazard, weight + share * hazard * excess
        if len(slopes):
            slopes[i] = slope
        if len(weights):
            weights[i] = weight
    return total


@inlined()
def _row(margin: float) -> tuple[float, float, float]:
    """Return −log Φ(m), h and h + m."""
    log_density = -0.5 * margin * margin - LOG_ROOT_TWO_PI
    if margin < FAR_TAIL:
        # Φ underflows and h + m cancels, but Laplace's continued fraction gives h + m directly.
        excess = 0.0
        for depth in range(20, 0, -1):
            excess = depth / (excess - margin)
        return math.log(excess - margin) - log_density, excess - margin, excess
    tail = 0.5 * math.erfc(abs(margin) / math.sqrt(2))
    hazard = math.exp(log_density) / (tail if margin < 0 else 1 - tail)
    return -math.log(tail) if margin < 0 else -math.log1p(-tail), hazard, hazard + margin


def _probability(z: Floats) -> Floats:
    from scipy.special import ndtr

    return ndtr(z)


def _quantile(probability: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(probability)


def _expected_weights(z: Floats) -> Floats:
    """φ² / (Φ(1 − Φ)), which Fisher scoring uses where Newton's method uses h(h + m)."""
    from scipy.special import log_ndtr

    z = np.clip(z, -40, 40)  # the weight has underflowed long before
    return np.exp(-z * z - 2 * LOG_ROOT_TWO_PI - log_ndtr(z) - log_ndtr(-z))


IN_NUMPY = """\
    sign = 2 * y - 1
    margin = np.maximum(sign * z, -37)  # beyond this, the probability underflows
    p = np.vectorize(math.erfc)(-margin / math.sqrt(2)) / 2  # of the row's own class
    hazard = np.exp(-(margin**2) / 2) / math.sqrt(2 * math.pi) / p
    curvature, beyond = hazard * (hazard + margin), margin - sign * z
    loss = -np.log(p) + beyond * (hazard + curvature * beyond / 2)  # there, go on as a parabola
    return loss, -sign * (hazard + curvature * beyond), curvature"""

PROBIT = Family(
    title="probit",
    predicts="classes",
    row_losses=probit_losses,
    mean=_probability,
    link=_quantile,
    escape=escape_of_classes,
    most_weight=lambda y: 1.0,
    expected_weights=_expected_weights,
    variance=lambda z: _probability(z) * _probability(-z),
    least_losses=entropies,
    in_numpy=IN_NUMPY,
    curve_title="Probit curve",
    predictor_title="linear predictor (z-score)",
)
