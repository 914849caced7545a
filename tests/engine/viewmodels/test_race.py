import numpy as np
import pytest

from engine.core.theory import Rate
from engine.solvers.catalog import SOLVERS
from engine.viewmodels.convergence import observed_rate, rate_words
from engine.viewmodels.race import duration, race_row
from engine.viewmodels.solver_controls import track, why_unsuitable
from engine.viewmodels.source_listing import listing
from tests.engine.fits import TUTORIAL, UNCONSTRAINED, finished, prepared

K = np.arange(400)


@pytest.mark.parametrize("problem", ["penguins", "heart", "visits", "stackloss"])
@pytest.mark.parametrize(
    "solver", ["gradient-descent", "momentum", "nesterov", "coordinate-descent"]
)
def test_a_linear_rate_is_what_theory_says(problem, solver):
    race = race_row(finished(problem, "--solver", solver))
    assert race.observed.kind == race.theory.kind == "linear"
    assert np.log(race.observed.figure) == pytest.approx(np.log(race.theory.figure), rel=0.1)


def test_a_factor_near_1_is_told_from_1():
    race = race_row(finished(TUTORIAL, "--solver gradient-descent:step_size=0.001"))
    assert 1 - race.observed.figure == pytest.approx(1 - race.theory.figure, rel=0.05)
    assert race.cells[-1].startswith("linear ×0.9999")


@pytest.mark.parametrize("problem", ["penguins", "heart", "visits", "heart --family probit"])
def test_newton_is_quadratic(problem):
    race = race_row(finished(problem, "--solver newton"))
    assert race.observed == race.theory == Rate("quadratic")


@pytest.mark.parametrize("table", ["penguins", "heart"])
def test_fisher_scoring_is_only_linear_for_probit(table):
    race = race_row(finished(table, "--family probit --solver fisher-scoring"))
    assert race.observed.kind == "linear"
    assert race.observed.figure == pytest.approx(race.theory.figure, rel=0.25)


def test_bfgs_is_superlinear():
    assert race_row(finished("penguins --solver bfgs")).observed == Rate("superlinear")


def test_with_no_optimum_descent_is_sublinear_and_has_no_theory():
    race = race_row(
        finished("penguins --features bill_length_mm,bill_depth_mm --solver gradient-descent")
    )
    assert race.observed == ("sublinear", pytest.approx(1, abs=0.15), False)
    assert race.theory is None


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("stackloss --solver gradient-descent:step_size=5", "diverging"),
        ("visits --solver gradient-descent:step_size=1e300", "diverging"),
        ("heart --solver gradient-descent:step_size=15 --max-steps 5000", "oscillating"),
        ("stackloss --solver newton", "too few steps"),
        ("penguins --max-steps 0", "too few steps"),
    ],
)
def test_no_rate_is_claimed_where_there_is_none(options, reason):
    assert race_row(finished(options)).cells[4] == reason


@pytest.mark.parametrize(
    ("gaps", "words"),
    [
        (0.8**K, "linear ×0.80"),
        (0.9995**K, "linear ×0.99950"),
        (1 / (K + 1.0) ** 2, "sublinear 1/k²"),
        (0.5 ** (2.0 ** K[:9]), "quadratic"),
        (0.5 ** (1.4 ** K[:14]), "superlinear"),
    ],
)
def test_known_sequences_are_recognized_above_rounding(gaps, words):
    assert rate_words(observed_rate(K[: len(gaps)], 1 + gaps, 1.0)) == words


def test_a_standing_at_a_step_knows_nothing_of_later_ones():
    options = "stackloss --solver gradient-descent:step_size=1.1"
    early, cut = race_row(finished(options), 2), race_row(finished(options, "--max-steps 2"))
    assert early._replace(seconds=0) == cut._replace(seconds=0)


def test_times_have_a_fitting_unit():
    assert [*map(duration, (2.5e-5, 0.0009999, 0.25, 12))] == ["25 µs", "1 ms", "250 ms", "12 s"]


@pytest.mark.parametrize(
    ("solvers", "labels"),
    [
        ("newton newton", ["Newton 1", "Newton 2"]),
        ("newton newton:line_search=none", ["Newton", "Newton (no line search)"]),
        ("momentum momentum:momentum=0.5", ["Momentum γ = 0.9", "Momentum γ = 0.5"]),
        (
            "gradient-descent gradient-descent:line_search=armijo",
            ["Gradient descent", "Gradient descent (Armijo)"],
        ),
        (
            "adam:step_size=1 adam:step_size=2 adam:step_size=1",
            ["Adam α = 1 #1", "Adam α = 2", "Adam α = 1 #2"],
        ),
    ],
)
def test_labels_name_the_settings_that_differ(solvers, labels):
    assert prepared("penguins", *(f"--solver {each}" for each in solvers.split())).labels == labels


def test_the_slider_is_lengthened_to_reach_a_far_mark():
    (run,) = prepared(
        "penguins --features bill_length_mm,bill_depth_mm --l2 1e-7 --solver momentum"
    ).runs
    setting, limits = run.solver.settings[0], run.solver.limits(run.problem.spectrum, run.settings)
    line = track(run, setting)
    assert setting.share(limits.unstable, line.default) > 1 > line.unstable.edge
    assert line.at(line.unstable.edge) == pytest.approx(limits.unstable, rel=0.05)


def test_an_objection_is_given_briefly_and_in_full():
    problem = prepared("heart --l1 0.01").problem
    brief, full = why_unsuitable(SOLVERS["newton"], problem)
    assert "L1" in brief and "corner" in full
    assert why_unsuitable(SOLVERS["coordinate-descent"], problem) is None


@pytest.mark.parametrize("solver", UNCONSTRAINED.values(), ids=UNCONSTRAINED)
def test_every_method_has_a_listing(solver):
    for method in solver.methods:
        pieces = listing(method.code)
        assert pieces[0].text.startswith("engine/solvers/")
        assert sum(piece.role == "name" for piece in pieces) >= len(method.code)
