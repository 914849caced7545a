"""What a scene of words alone has in place of a problem.

It builds the least problem that there can be, which is solved at its start and never shown. So
the workspace, a slide and an export hold results for such a scene as they do for any other.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.common.arrays import Floats
from engine.common.plain import Plain
from engine.core.objective import EVALUATE, Data, Objective
from engine.core.problem import Problem
from engine.core.reference import Reference
from engine.jit.kernels import kernel
from engine.problems.spec import BuildContext, ProblemSpec


@kernel(EVALUATE)
def evaluate_square(x: Floats, gradient: Floats, hessian: Floats, data: Data) -> float:
    gradient[:], hessian[:] = 2 * x[0], 2.0
    return float(x[0] ** 2)


class Square(Objective):
    evaluate, default_start = evaluate_square, np.zeros(1)


@dataclass(frozen=True, eq=False)
class NullProblem(Problem):
    title = "Words alone"
    all_names = ("x",)


class NoProblem(ProblemSpec, frozen=True):
    """A NoProblem stands in a Scene that is words alone. It is in no catalog, and has no key."""

    kind: ClassVar = "words"
    noun: ClassVar = "a scene of words alone"

    def build(self, context: BuildContext) -> Problem:
        context.precompile(self.kernel_names)
        origin = np.zeros(1)
        return NullProblem(Square(), Reference("attained", 0.0, origin, 1.0), np.arange(1), origin)

    @property
    def kernel_names(self) -> tuple[str, ...]:
        return (f"{__name__}:evaluate_square",)

    def to_plain(self) -> Plain:
        return {}
