import numpy as np
import pytest

from engine.problems.function.problem import build_function
from engine.problems.function.typed import read


@pytest.mark.parametrize(
    ("size", "rate", "times"),
    [(2, 0.5, (0, 1, 2, 3, 5)), (5, -0.12, (1, 5, 10, 20)), (300, 0.03, (0, 20, 50, 100))],
)
def test_an_exponential_fit_opens_on_its_valley(size, rate, times):
    data = size * np.exp(rate * np.array(times)) * (1 + 0.02 * np.cos(times))
    terms = (f"({y:.4f} - x*exp(y*{t}))^2" for y, t in zip(data, times, strict=True))
    problem = build_function(read(" + ".join(terms)))
    low, high = problem.view
    assert (low < (size, rate)).all() and (high > (size, rate)).all()
    assert high[0] - low[0] < 5 * size and high[1] - low[1] < 10 / max(times)


@pytest.mark.parametrize(
    ("text", "broadest"),
    [("sin(1/x)", -2 / np.pi), ("cos(1/x)", 1 / np.pi), ("sin(10/x) + y^2", -20 / np.pi)],
)
def test_minima_that_crowd_together_are_seen_from_the_broadest(text, broadest):
    low, high = build_function(read(text)).view[:, 0]
    assert low < broadest < high and high - low > abs(broadest)


@pytest.mark.parametrize(
    ("text", "minimum"),
    [
        ("ln(x) + ln(y)", "unbounded"),
        ("ln(x) + y^2", "unbounded"),
        ("x ln(x)^2 + (y - ln(2))^2 + x", "infimum"),
    ],
)
def test_a_function_that_falls_towards_the_edge_of_its_domain_opens(text, minimum):
    assert build_function(read(text)).reference.minimum == minimum
