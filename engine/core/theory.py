"""What theory says of a method on a problem: which step sizes work, and how fast it converges."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.core.curvature import FLAT


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A Spectrum holds a problem's curvature, from which step sizes and rates follow.

    Attributes
    ----------
    size : int
        The number of parameters.
    lipschitz_bound : float or None
        L, the largest curvature at any point, if there is a bound.
    hessian, information : ndarray or None
        At the optimum, if there is one. With an L1 penalty, they omit the terms that are 0.
    largest_of_all_terms : float or None
        With an L1 penalty, the largest curvature at the optimum when the terms at 0 move too.
    """

    size: int
    lipschitz_bound: float | None
    hessian: Floats | None
    information: Floats | None
    largest_of_all_terms: float | None = None

    @cached_property
    def curvatures(self) -> Floats:
        """The Hessian's eigenvalues in ascending order, but for those lost in rounding."""
        if self.hessian is None or not np.isfinite(self.hessian).all():
            return np.empty(0)
        values = np.linalg.eigvalsh(self.hessian)
        return np.asarray(values[values > FLAT * values.max(initial=0.0)])

    @property
    def is_regular(self) -> bool:
        """Whether the optimum curves upwards in every direction, and so is isolated."""
        return self.hessian is not None and len(self.curvatures) == len(self.hessian)

    @property
    def most(self) -> float | None:
        """λ, the largest curvature at the optimum, if there is any."""
        return float(self.curvatures[-1]) if len(self.curvatures) else None

    @property
    def condition_number(self) -> float:
        return float(self.curvatures[-1] / self.curvatures[0])


class StepLimits(NamedTuple):
    """StepLimits are the step sizes at which a method changes its behaviour, where they are known.

    Attributes
    ----------
    safe : float or None
        Below this, every step lowers the loss.
    unstable : float or None
        Above this, the run can't settle at the optimum.
    risky : float or None
        With an L1 penalty, above this a run may diverge before its terms have come to 0.
    """

    safe: float | None = None
    unstable: float | None = None
    risky: float | None = None


def step_limits(spectrum: Spectrum, safe: float | None, unstable: float) -> StepLimits:
    """Return the limits safe / L and unstable / λ, for the curvatures L and λ of the spectrum."""
    return StepLimits(
        safe / spectrum.lipschitz_bound if safe and spectrum.lipschitz_bound else None,
        unstable / spectrum.most if spectrum.most else None,
        unstable / spectrum.largest_of_all_terms if spectrum.largest_of_all_terms else None,
    )


class Rate(NamedTuple):
    """A Rate says how the optimality gap f − f* falls in the end.

    Attributes
    ----------
    kind : {"sublinear", "linear", "superlinear", "quadratic"}
        The order of convergence.
    figure : float or None
        If linear, what each step multiplies the gap by. If sublinear, the p of 1/kᵖ.
    is_bound : bool
        Whether this is the worst case, which a run may beat.
    """

    kind: Literal["sublinear", "linear", "superlinear", "quadratic"]
    figure: float | None = None
    is_bound: bool = False


def rate_of_the_distance(rate: Rate) -> Rate:
    """Return the rate of ‖x − x*‖, given that of its square, to which the gap is proportional."""
    if rate.figure is None:
        return rate
    return rate._replace(figure=rate.figure**0.5 if rate.kind == "linear" else rate.figure / 2)


def linear_rate(contraction: float, is_bound: bool = False) -> Rate | None:
    """Return the rate of the gap, given the factor by which each step shrinks ‖x − x*‖."""
    return Rate("linear", float(contraction) ** 2, is_bound) if contraction < 1 else None


class ErrorBound(NamedTuple):
    """An ErrorBound is a theorem: ‖x⁽ᵏ⁾ − x*‖ ≤ constant·factorᵏ·‖x⁽⁰⁾ − x*‖ at every step k.

    Attributes
    ----------
    factor, constant : float
    in_energy_norm : bool
        Whether it was proved for ‖e‖ = √(eᵀHe). The constant then includes the √κ that it costs
        to change to the Euclidean norm.
    """

    factor: float
    constant: float = 1.0
    in_energy_norm: bool = False


def energy_bound(spectrum: Spectrum, factor: float, constant: float = 1.0) -> ErrorBound:
    """Return the Euclidean bound that follows from one in the norm √(eᵀHe)."""
    return ErrorBound(factor, constant * spectrum.condition_number**0.5, in_energy_norm=True)


def largest_root(b: Floats, c: Floats | float) -> float:
    """Return the largest |r| with r² − b·r + c = 0: the growth of eₖ₊₁ = b·eₖ − c·eₖ₋₁."""
    root = np.sqrt(b * b - 4 * c + 0j)
    return float(np.abs([b + root, b - root]).max() / 2)
