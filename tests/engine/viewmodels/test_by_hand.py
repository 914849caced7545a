"""The iterates, the row-by-row arithmetic and a step's numbers match a calculation by hand."""

import math
from statistics import NormalDist, fmean, pstdev

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.common.formatting import denoised
from engine.core.anatomy import Section
from engine.viewmodels.arithmetic import step_arithmetic
from engine.viewmodels.iterates import Iterates
from engine.viewmodels.landscape.step_explanation import explain_step
from tests.engine.fits import VARIANTS, finished, solve, talweg

HOURS, PASSED, WEIGHTS = [1, 2, 3, 4, 5, 7], [0, 0, 1, 0, 1, 1], [1, 3, 2, 1, 2, 4]
COUNTS = [0, 2, 1, 4, 3, 7]
NORMAL = NormalDist()


def log_loss(p, y):
    return -y * math.log(p) - (1 - y) * math.log(1 - p)


FAMILIES = {
    "linear": (COUNTS, lambda z: z, lambda p, y: (p - y) ** 2 / 2),
    "logistic": (PASSED, lambda z: 1 / (1 + math.exp(-z)), log_loss),
    "probit": (PASSED, NORMAL.cdf, log_loss),
    "poisson": (COUNTS, math.exp, lambda p, y: p - y * math.log(p) + math.log(math.factorial(y))),
}


def homework(folder, targets=PASSED, hours=HOURS):
    rows = (f"{x},{y},{w}" for x, y, w in zip(hours, targets, WEIGHTS, strict=True))
    (path := folder / "homework.csv").write_text("\n".join(["hours,y,w", *rows]))
    return [str(path), "--target", "y", "--features", "hours"]


def by_hand(family, features, weights, beta):
    """Return z, ŷ, ŷ − y, the loss and the gradient of each row, in plain Python."""
    targets, mean, loss = FAMILIES[family]
    rows = []
    for x, y, w in zip(features, targets, weights, strict=True):
        p = mean(z := beta[0] + beta[1] * x)
        slope = (p - y) * (NORMAL.pdf(z) / (p * (1 - p)) if family == "probit" else 1)
        rows.append([z, p, p - y, w * loss(p, y), w * slope, w * slope * x])
    return np.array(rows)


def standardized(weights):
    repeated = [x for x, w in zip(HOURS, weights, strict=True) for _ in range(w)]
    return [(x - fmean(repeated)) / pstdev(repeated) for x in HOURS]


def summary_of(sheet):
    return {line.label: [v for v in line.values if v is not None] for line in sheet.summary}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("extra", ["", "--l2 0.3", "--weights w", "--scale none --loss sum"])
def test_three_steps_match_a_calculation_by_hand(tmp_path, family, extra):
    table, size = homework(tmp_path, FAMILIES[family][0]), 0.002 if "sum" in extra else 0.2
    solver = f"--solver gradient-descent:step_size={size} --max-steps 3"
    run = finished(table, f"--family {family}", extra, solver)
    weights = WEIGHTS if "weights" in extra else [1] * 6
    features = HOURS if "none" in extra else standardized(weights)
    beta, l2, count = np.zeros(2), 0.3 * ("l2" in extra), 1 if "sum" in extra else sum(weights)
    for k, iterate in enumerate(Iterates(run, False).lines(range(3))):
        rows, sheet = by_hand(family, features, weights, beta), step_arithmetic(run, k)
        shown = np.array([line.values for line in sheet.lines])
        z = [heading.title for heading in sheet.headings].index("z")
        assert_allclose(shown[:, 1], features)
        assert_allclose(np.c_[shown[:, z : z + 3], shown[:, -3:]], rows, atol=1e-13)
        total = rows[:, 3:].sum(axis=0) / count + [l2 * beta[1] ** 2 / 2, 0, l2 * beta[1]]
        gradient, after = total[1:], beta - size * total[1:]
        lines = [*summary_of(sheet).values()]
        assert_allclose(lines[0], rows[:, 3:].sum(axis=0), atol=1e-13)
        assert_allclose(lines[-4], total, atol=1e-13)
        assert_allclose(lines[-3:], [beta, after - beta, after], atol=1e-13)
        expected = [total[0], math.hypot(*gradient), *beta, *gradient]
        assert_allclose(iterate.values, expected, atol=1e-13)
        terms = [term.value for term in explain_step(run, k).formula.terms]
        assert_allclose(terms, [after, beta, after - beta, gradient], atol=1e-13)
        beta = after


@pytest.mark.parametrize("scale", ["standard", "minmax", "center"])
def test_iterates_in_the_tables_units_are_those_of_the_unscaled_model(tmp_path, scale):
    run = finished(homework(tmp_path), f"--scale {scale} --solver momentum --max-steps 4")
    iterates = Iterates(run, True)
    assert iterates.units == "the table’s units" != Iterates(run, False).units
    for loss, _, *rest in (line.values for line in iterates.lines(range(5))):
        rows = by_hand("logistic", HOURS, [1] * 6, rest[:2])
        assert_allclose([loss, *rest[2:]], rows[:, 3:].mean(axis=0), atol=1e-13)


@pytest.mark.parametrize(
    "options",
    [
        "--solver sgd:batch_size=4 --l2 0.1",
        "--solver sgd:batch_size=4 --loss sum --weights w",
        "--solver nesterov --hold intercept=0.3",
        "--solver proximal-gradient --l1 0.05 --l2 0.1",
        "--solver adam --no-intercept --test-size 0.2",
    ],
)
def test_the_rows_add_up_to_the_gradient_that_the_solver_was_given(tmp_path, options):
    run = finished(homework(tmp_path), options, "--max-steps 5")
    for k in range(5):
        sheet, given = step_arithmetic(run, k), run.trace.states(k)[1].parts
        [total] = [each for label, each in summary_of(sheet).items() if "f and ∇" in label]
        assert_allclose(total[1:], given.gradient, atol=1e-13)
        if "sgd" in options:
            assert [int(line.label) for line in sheet.lines] == sorted(given.rows + 2)


@pytest.mark.parametrize("solver", VARIANTS)
def test_every_solver_has_its_arithmetic_and_writes_no_step_as_a_subscript(solver):
    run = finished("heart --max-steps 3 --solver", solver)
    formula, lines = explain_step(run, 1).formula, step_arithmetic(run, 1).summary
    assert_allclose(lines[-1].values[-3:], formula.result.value)
    written = " ".join([formula.where, *(term.latex for term in formula.terms)])
    assert not any(each in written for each in (r"\point", r"\beta_{k+1}", "v_k", "d_k", "f_k"))


def test_adam_shows_its_moments_and_its_bias_correction(tmp_path):
    run = finished(homework(tmp_path), "--solver adam:step_size=0.1 --start=0.2,0 --max-steps 3")
    beta, m, v = np.array([0.2, 0]), 0, 0
    for t in (1, 2, 3):
        g = by_hand("logistic", standardized([1] * 6), [1] * 6, beta)[:, 4:].mean(axis=0)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        m_hat, v_hat = m / (1 - 0.9**t), v / (1 - 0.999**t)
        formula = explain_step(run, t - 1).formula
        assert_allclose([term.value for term in formula.inputs], [g, m, v, m_hat, v_hat])
        assert_allclose([*formula.numbers.values()][2:], [0.9, 0.999, 1 - 0.9**t, 1 - 0.999**t])
        beta = beta - 0.1 * m_hat / (np.sqrt(v_hat) + 1e-8)


def test_only_the_smooth_parts_gradient_is_called_g():
    for options, letter in (("--l1 0.1", "g"), ("", "f")):
        run = finished("heart --solver proximal-gradient --max-steps 2", options)
        assert explain_step(run, 0).formula.inputs[0].latex.startswith(rf"\nabla {letter}(")
        assert Iterates(run, False).blank.headings[-1].title == f"∂{letter}/∂β₂"


def test_noise_is_relative_to_the_terms():
    generator = np.random.default_rng(0)
    a, b = generator.normal(size=(2, 500)) * 10.0 ** generator.integers(-200, 200, 500)
    assert not denoised((a + b) - a - b, abs(a) + abs(b)).any()
    assert denoised(1e-12 * a, abs(a)).all()
    assert denoised(math.inf, math.inf) == math.inf and denoised(2.0, math.nan) == 2


@pytest.mark.parametrize("solver", ["gradient-descent", "momentum", "newton"])
def test_an_intercept_that_stays_0_by_symmetry_shows_as_0(tmp_path, solver):
    run = finished(homework(tmp_path, hours=range(1, 7)), "--max-steps 4 --solver", solver)
    lines = [*Iterates(run, False).lines(range(5))]
    assert any(line.exact[2] or line.exact[4] for line in lines)
    assert not any(line.values[2] or line.values[4] for line in lines)
    assert not any(term.value[0] for k in range(4) for term in explain_step(run, k).formula.terms)


@pytest.mark.parametrize(
    "options",
    [
        "heart --solver gradient-descent:step_size=1e-25",
        "--function x^2+y^2 --start=1,1e-40 --solver gradient-descent:step_size=0.1",
        "--function 1e-30*(x^4+y^4) --start=1e-5,2e-5 --solver newton",
    ],
)
def test_a_number_that_is_truly_small_is_kept(options):
    run = finished(options, "--stop never --max-steps 2")
    [line] = Iterates(run, False).lines(range(2, 3))
    assert line.values == line.exact and all(line.values)


@pytest.mark.parametrize(
    ("options", "step", "is_level"),
    [
        ("heart --solver gradient-descent", 40, True),
        ("--function x^2-2*x+1+y^2 --start=3,0 --solver gradient-descent:step_size=0.25", 27, True),
        ("heart --solver gradient-descent", 8, False),
        ("--function x^2+y^2 --start=1,2 --solver gradient-descent:step_size=0.25", 49, False),
    ],
)
def test_a_graph_of_nothing_but_noise_is_level(options, step, is_level):
    graph = explain_step(finished(options, "--stop never --max-steps 50"), step)
    inset = graph.anatomy.phases[-1].inset
    assert isinstance(inset, Section)
    assert (np.ptp(inset.curves[0].points[:, 1]) == 0) == is_level


def test_solve_prints_iterates_and_arithmetic_with_their_units(tmp_path):
    table, solver = homework(tmp_path), "--solver gradient-descent:step_size=0.5"
    text = talweg("solve", table, solver, "--iterates 2 --arithmetic 1")[1]
    assert "Gradient descent, in standardized units" in text and "At β⁽¹⁾ = (" in text
    report = solve(table, solver, "--max-steps 3 --iterates 2-9 --units table")
    assert report["units"] == {"parameters": "standardized", "coefficients": "table"}
    run = report["runs"][0]
    assert [(each["step"], each["units"]) for each in run["iterates"]] == [
        (2, "table"),
        (3, "table"),
    ]
    assert run["iterates"][-1]["parameters"] == [*run["coefficients"].values()]
    assert len(run["iterates"][-1]["gradient"]) == 2


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("heart --iterates 5-2", "should be a last step"),
        ("heart --iterates 1000000", "999990-1000000"),
        ("heart --arithmetic=-1", "counted from 0"),
        ("--function booth --arithmetic 0", "needs a table"),
    ],
)
def test_what_cannot_be_printed_is_refused(options, said):
    status, _, errors = talweg("solve", options)
    assert status == 2 and said in errors
