"""Moving a typed constraint."""

import numpy as np
import pytest

from engine.problems.function.shifting import shifted
from engine.problems.function.spec import FunctionSpec


@pytest.mark.parametrize(
    ("line", "index", "expected"),
    [
        ("labour: x+2y<=4", 0, ["labour: x+2y<=4.5"]),
        ("x - y = -0.5", 0, ["x - y = 0"]),
        ("0 <= x <= 4", 0, ["-0.5 <= x <= 4"]),
        ("0 <= x <= 4", 1, ["0 <= x <= 4.5"]),
        ("4 ≥ x + y", 0, ["3.5 ≥ x + y"]),
        ("x, y >= 0", 1, ["x >= 0", "y >= 0.5"]),
        ("box: 0 <= x, y", 0, ["box 1: -0.5 <= x", "box 2: 0 <= y"]),
        ("x <= y <= 4", 0, ["x <= y + 0.5", "y <= 4"]),
        ("y <= 2x - 1", 0, ["y <= 2x - 0.5"]),
        ("y <= x - 0.5", 0, ["y <= x"]),
        ("y <= 1e-1", 0, ["y <= 0.6"]),
        ("y <= 1/2", 0, ["y <= 1/2 + 0.5"]),
        ("y <= x*1e-1", 0, ["y <= x*1e-1 + 0.5"]),
        ("y <= 2a", 0, ["y <= 2a + 0.5"]),
        ("x + y <= b", 0, ["x + y <= b"]),
        ("b <= x + y", 0, ["b <= x + y"]),
        ("b*x + y <= b", 0, ["b*x + y <= b + 0.5"]),
    ],
)
def test_only_that_right_side_moves(line, index, expected):
    spec = FunctionSpec("x^2+y^2", subject_to=(line,))
    moved = spec.changed(**shifted(spec.typed, index, 0.5, 0.01))
    assert [*moved.subject_to] == expected
    before, after = (each.typed.objective(())[0].constraints for each in (spec, moved))
    x, wanted = np.array([0.3, 0.7]), 0.5 * before.signs * (np.arange(len(before)) == index)
    assert after.values(x) - before.values(x) == pytest.approx(wanted)


def test_a_range_of_constraints_moves_together():
    spec = FunctionSpec("x1^2+x2^2", subject_to=("0 <= x[i] <= 1 for i=1..2",))
    assert shifted(spec.typed, 2, 0.5, 0.01) == {"subject_to": ("-0.5 <= x[i] <= 1 for i=1..2",)}
