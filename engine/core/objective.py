"""The function that a solver minimizes. A solver can't tell what lies behind it."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple, Self, TypeVar, cast

import numpy as np

from engine.common.arrays import Floats, Integers
from engine.core.constraints import Constraints, Unconstrained
from engine.core.curvature import Curvature, diagonalize
from engine.jit.intrinsics import borrowed
from engine.jit.kernels import MATRIX, VECTOR, UncachedKernel, inlined, kernel

Data = tuple[Floats, Floats, Floats, Floats]
"""What an objective's kernel reads besides the point: a matrix and three vectors of its choice."""
DATA = f"Tuple(({MATRIX}, {VECTOR}, {VECTOR}, {VECTOR}))"

Evaluate = Callable[[Floats, Floats, Floats, Data], float]
"""(x, gradient, hessian, data) -> value. It fills whichever derivatives' arrays aren't empty."""
EVALUATE = f"float64({VECTOR}, {VECTOR}, {MATRIX}, {DATA})"

T = TypeVar("T")
NO_VECTOR = np.empty(0)
NO_MATRIX = np.empty((0, 0))


class Point(NamedTuple):
    """A Point is a value of x, with the loss and its gradient there."""

    x: Floats
    loss: float
    gradient: Floats


class _Default(cached_property[T]):
    """A default for an attribute, which a dataclass doesn't mistake for its field's default."""

    def __get__(self, instance: Any, owner: Any = None) -> T:  # type: ignore[override]
        if instance is None:
            raise AttributeError(self.attrname)
        return cast(T, super().__get__(instance, owner))


class Objective:
    """An Objective is a smooth function of `size` parameters, plus an L1 penalty Σ lasso·|x|.

    Values include that penalty. Derivatives are those of the smooth part. A subclass must give
    `evaluate` and `default_start`, and every other attribute has a default.

    Attributes
    ----------
    evaluate : Kernel
        Takes x, a gradient, a Hessian and `data`. It returns the value, and fills in whichever of
        the two derivatives' arrays are not empty.
    default_start : ndarray
        The default start.
    data : tuple of ndarray
        A matrix and three vectors, which `evaluate` may use as it likes.
    size : int
        The number of parameters.
    lasso : ndarray
        Each parameter's weight in the L1 penalty.
    constraints : Constraints
        What x must meet. There are none by default.
    row_count : int
        The number of terms that it is a sum of, which a stochastic method samples.
    reach : float
        How far a line search looks for a lower minimum, unless the function is convex.
    is_program : bool
        Whether `data` is a program for the formula machine, which can run many points at once.

    Examples
    --------
    >>> @kernel(EVALUATE)
    ... def evaluate_cosh(x, gradient, hessian, data):
    ...     gradient[:], hessian[:] = np.sinh(x[0]), np.cosh(x[0])
    ...     return np.cosh(x[0])
    >>> class Catenary(Objective):
    ...     evaluate, default_start = evaluate_cosh, np.array([2.0])
    >>> Catenary().value(np.zeros(1))
    1.0
    """

    evaluate: Evaluate
    default_start: Floats
    data: Data = (NO_MATRIX, NO_VECTOR, NO_VECTOR, NO_VECTOR)
    size = _Default(lambda self: len(self.default_start))
    lasso = _Default(lambda self: np.zeros(self.size))
    constraints: Constraints = _Default(lambda self: Unconstrained(self.size))  # type: ignore[assignment]
    row_count = 1
    reach = 5.0
    is_program = False

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Send a dataclass to a child process as its fields, so that it loads its own kernels."""
        if not is_dataclass(self):
            return super().__reduce__()
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    @property
    def lineage(self) -> object:
        """A key that stays the same while a slider reshapes the function."""
        return self

    @cached_property
    def is_smooth(self) -> bool:
        return not self.lasso.any()

    @property
    def heaviest_row(self) -> float:
        """The largest weight of a row, as a multiple of their mean."""
        return 1.0

    @property
    def is_bounded(self) -> bool:
        """Whether `hessian_bound` holds everywhere, and not only where a descent goes."""
        return False

    @property
    def is_convex(self) -> bool:
        """Whether the function is known to be convex, so that a line has only one minimum."""
        return False

    @property
    def composite(self) -> Self:
        """This function with all of its terms c·|x| in the L1 penalty, for a proximal method."""
        return self

    def value(self, x: Floats) -> float:
        return self._fill(x, NO_VECTOR, NO_MATRIX)

    def at(self, x: Floats) -> Point:
        gradient = np.empty(self.size)
        return Point(x, self._fill(x, gradient, NO_MATRIX), gradient)

    def observe(self, x: Floats) -> Point:
        """Return `at(x)` for the record alone, without counting it as a solver's evaluation."""
        return self.at(x)

    def steepest(self, point: Point) -> Point:
        """Return the point with the L1 penalty's slope added to its gradient."""
        if self.is_smooth:
            return point
        return point._replace(gradient=slopes_with_lasso(point.x, point.gradient, self.lasso))

    def at_before_curvature(self, x: Floats) -> Point:
        """Return `at(x)`, for a caller that will next want the curvature there."""
        return self.at(x)

    def hessian(self, x: Floats) -> Floats:
        hessian = np.empty((self.size, self.size))
        self._fill(x, NO_VECTOR, hessian)
        return hessian

    def information(self, x: Floats) -> Floats:
        """Return the Hessian that a statistical model expects at x, or else the Hessian."""
        return self.hessian(x)

    def row_weights(self, x: Floats, expected: bool) -> Floats | None:
        """Return each row's share in the Hessian, or in the information, if there are rows."""
        return None

    def curvature(self, x: Floats, expected: bool = False) -> Curvature:
        """Return the curvature of the Hessian, or of the information if it is `expected`."""
        return diagonalize(self.information(x) if expected else self.hessian(x))

    def at_each(self, points: Floats, derivatives: bool = False) -> tuple[Floats, Floats, Floats]:
        """Return the value at each row of `points`, and if asked the gradient and Hessian."""
        count, size = len(points), self.size if derivatives else 0
        results = np.empty(count), np.empty((count, size)), np.empty((count, size, size))
        evaluate_each(self.evaluate, self.data, np.ascontiguousarray(points), *results)
        return results

    def _fill(self, x: Floats, gradient: Floats, hessian: Floats) -> float:
        return self.evaluate(x, gradient, hessian, self.data)

    def restricted(self, origin: Floats, free: Integers) -> "Objective":
        """Return this function of the `free` parameters alone, with the others as in `origin`."""
        is_whole = np.array_equal(free, np.arange(self.size))
        return self if is_whole else _Restriction(self, origin, free)

    @property
    def hessian_bound(self) -> Floats:
        """A matrix that is at least the Hessian wherever a descent goes.

        By default it is a guess, from the largest curvature at the default start.
        """
        return np.linalg.norm(self.hessian(self.default_start), 2) * np.eye(self.size)

    @cached_property
    def most_curvature(self) -> float:
        """L, the largest eigenvalue of `hessian_bound`."""
        return float(np.linalg.eigvalsh(self.hessian_bound)[-1])

    @property
    def work(self) -> int:
        """The rough number of multiplications in one evaluation, for sharing out time."""
        return 500 + 20 * (self.size + sum(each.size for each in self.data))


@dataclass(eq=False)
class _Restriction(Objective):
    """A slice of any objective. Its kernel is compiled only if a Rule is run on it."""

    whole: Objective
    origin: Floats
    free: Integers

    def __post_init__(self) -> None:
        whole, (*first, last) = self.whole, self.whole.data
        self.default_start, self.lasso = whole.default_start[self.free], whole.lasso[self.free]
        self.evaluate = _restricted_kernel(whole.evaluate)
        self.data = cast(Data, (*first, np.hstack([last, self.origin, self.free, whole.size])))

    def at_each(self, points: Floats, derivatives: bool = False) -> tuple[Floats, Floats, Floats]:
        complete, kept = (
            np.tile(self.origin, (len(points), 1)),
            self.free[: self.size * derivatives],
        )
        complete[:, self.free] = points
        values, gradients, hessians = self.whole.at_each(complete, derivatives)
        return values, gradients[:, kept], hessians[:, kept][:, :, kept]

    def _fill(self, x: Floats, gradient: Floats, hessian: Floats) -> float:
        values, *derivatives = self.at_each(x[None], derivatives=True)
        for into, found in zip((gradient, hessian), derivatives, strict=True):
            into.flat[:] = found
        return float(values[0])


@cache
def _restricted_kernel(whole: Any) -> Evaluate:
    """Return the kernel of a slice. Its data end with the origin, the free places and the size."""
    evaluate_whole = whole.compiled

    def evaluate(x: Floats, gradient: Floats, hessian: Floats, data: Data) -> float:
        last, size = data[3], int(data[3][-1])
        first = len(last) - 1 - len(x) - size
        point, free = last[first : first + size].copy(), last[first + size : -1].astype(np.int64)
        point[free] = x
        slopes, curves = np.empty(size), np.empty((size, size) if len(hessian) else (0, 0))
        value: float = evaluate_whole(point, slopes, curves, (*data[:3], last[:first]))
        gradient[:] = slopes[free[: len(gradient)]]
        for i in range(len(hessian)):
            hessian[i] = curves[free[i]][free]
        return value

    return UncachedKernel(evaluate, EVALUATE, frozenset())


@inlined()
def slope_with_lasso(x: float, slope: float, lasso: float) -> float:
    """Return the slope of a smooth function plus lasso·|x|, or at 0 its least subgradient."""
    if x == 0:
        return slope - min(max(slope, -lasso), lasso)
    return slope + lasso if x > 0 else slope - lasso


def slopes_with_lasso(x: Floats, slopes: Floats, lasso: Floats) -> Floats:
    """Return `slope_with_lasso` for whole arrays."""
    return slopes + np.where(x == 0, np.clip(-slopes, -lasso, lasso), np.copysign(lasso, x))


@inlined()
def lent(data: Data) -> Data:
    """Return the data as `borrowed` views, for a kernel to pass on many times."""
    return borrowed(data[0]), borrowed(data[1]), borrowed(data[2]), borrowed(data[3])


@kernel(f"void(FunctionType({EVALUATE}), {DATA}, {MATRIX}, {VECTOR}, {MATRIX}, float64[:, :, ::1])")
def evaluate_each(
    evaluate: Evaluate,
    data: Data,
    points: Floats,
    values: Floats,
    gradients: Floats,
    hessians: Floats,
) -> None:
    data, points = lent(data), borrowed(points)
    gradients, hessians = borrowed(gradients), borrowed(hessians)
    for i in range(len(points)):
        values[i] = evaluate(points[i], gradients[i], hessians[i], data)


@np.errstate(all="ignore")
def as_far_as_a_corner(x: Floats, step: Floats, lasso: Floats) -> tuple[Floats, Floats]:
    """x + t·step and t, which is 1 unless a penalized coordinate reaches 0 first. x may be rows."""
    reaches = np.where((lasso > 0) & (x * step < 0), -x / step, np.inf)
    t = reaches.min(axis=-1, initial=1.0, keepdims=True)
    return np.where(reaches <= t, 0.0, x + t * step), t[..., 0]
