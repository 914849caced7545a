"""A model that is confined to a region, against SciPy, scikit-learn and the matching penalty."""

import pickle

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize, nnls
from sklearn.linear_model import Lasso, Ridge

from engine.common.progress import no_progress
from engine.lessons.format import from_toml, to_toml
from engine.lessons.lesson import Lesson
from engine.problems.regression.regions.building import confine
from engine.problems.regression.regions.sets import L1Ball, L2Ball
from engine.viewmodels.evaluation.inference import infer
from tests.engine.fits import prepared, problem_of, race, refusal, simulated, solve, statuses
from tests.engine.problems.regression.test_script import exported

REGIONS = ("l1", "l2", "nonnegative")
SEPARATED = "penguins --features bill_depth_mm,flipper_length_mm"


def confined(columns, hold=(), **model):
    return confine(problem_of(columns, hold, **model), no_progress)


def by_scipy(problem):
    """The least loss by SLSQP, with each slope split into its positive and negative parts."""
    objective, model, size = problem.objective, problem.sample.model, problem.objective.size
    held = problem.held[model.intercept :]

    def loss(parts):
        x, value, gradient = objective.at(parts[:size] - parts[size:])
        value += objective.lasso @ (parts[:size] + parts[size:] - abs(x))
        return value, np.r_[gradient + objective.lasso, objective.lasso - gradient]

    def room(parts):
        up, down = parts.reshape(2, -1)[:, problem.region.confined]
        if model.region == "l1":
            return model.radius - up.sum() - down.sum() - abs(held).sum()
        return model.radius**2 - (up - down) @ (up - down) - held @ held

    is_ball = model.region != "nonnegative"
    bounds = [(0, None)] * size + [
        (0, 0 if each > is_ball else None) for each in problem.region.confined
    ]
    found = minimize(
        loss,
        np.zeros(2 * size),
        jac=True,
        method="SLSQP",
        bounds=bounds,
        constraints=[{"type": "ineq", "fun": room}] * is_ball,
        options={"ftol": 1e-14, "maxiter": 500},
    )
    return found.fun


@pytest.mark.parametrize("region", REGIONS)
@pytest.mark.parametrize("seed", range(24))
def test_the_reference_is_scipys_optimum(region, seed):
    generator = np.random.default_rng(seed)
    family = ("logistic", "probit", "poisson", "linear")[seed % 4]
    columns = simulated(family, 60, seed) | {"c": generator.normal(1, 2, 60)}
    model = {
        "l1": generator.choice([0, 0, 0.03]),
        "l2": generator.choice([0, 0, 0.1]),
        "scale": str(generator.choice(["standard", "none"])),
        "intercept": seed % 5 > 0,
        "radius": generator.choice([0.2, 0.8, 50]),
    }
    if seed % 3 == 0:
        columns["twin"] = generator.choice([1, -2]) * columns["a"]
    if seed % 7 < 2:
        columns["w"], model["weights"] = generator.integers(1, 5, 60), "w"
    hold = (("c", 0.1),) * int(generator.random() < 0.3)
    problem = confined(columns, hold, family=family, region=region, **model)
    best = problem.reference.parameters
    assert problem.region.violation(best) < 1e-14 and problem.conditions(best).residual < 1e-8
    assert problem.reference.loss == approx(by_scipy(problem), abs=1e-7)


@pytest.mark.parametrize("radius", [0.1, 0.5, 1.0])
def test_the_shadow_price_is_the_penalty_with_the_same_optimum(radius):
    columns = simulated("linear")
    for region in ("l1", "l2"):
        problem = confined(columns, family="linear", region=region, radius=radius * 0.9)
        best = problem.reference.parameters
        (price,) = -problem.shadow_prices(best)
        peer = Lasso(price, tol=1e-14) if region == "l1" else Ridge(200 * price / (radius * 0.9))
        peer.fit(problem.objective.columns[1:].T, columns["y"])
        assert best == approx([peer.intercept_, *peer.coef_], abs=1e-9)
        assert ((best[1:] == 0) == (peer.coef_ == 0)).all()


def test_non_negative_least_squares_is_scipys():
    columns = simulated("linear")
    problem = confined(columns, family="linear", region="nonnegative", intercept=False)
    expected = nnls(problem.objective.columns.T, columns["y"])[0]
    assert problem.reference.parameters == approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("kind", [L1Ball, L2Ball])
@pytest.mark.parametrize("seed", range(10))
def test_a_projection_leaves_no_feasible_point_nearer(kind, seed):
    generator = np.random.default_rng(seed)
    ball = kind("ball", np.arange(6) > 0, np.zeros(6), 2.0, 0.5)
    target = generator.normal(size=6) * 10.0 ** generator.integers(-1, 9)
    nearest = ball.project(target)
    farthest = ball.minimize_linear(nearest - target, nearest)
    assert nearest[0] == target[0] and max(map(ball.violation, (nearest, farthest))) < 1e-14
    assert (target - nearest) @ (farthest - nearest) <= 1e-13 * np.abs(target).max()


@pytest.mark.parametrize(
    ("region", "solvers"),
    [
        ("l1=1", "sqp projected-gradient frank-wolfe"),
        ("l2=0.7", "sqp projected-gradient frank-wolfe penalty barrier interior-point"),
        ("nonnegative", "sqp projected-gradient augmented-lagrangian barrier interior-point"),
        ("l2=0.5 --l1 0.02", "sqp"),
        ("l1=0.1 --scale none --degree 3", "sqp"),
    ],
)
def test_solvers_converge_to_the_reference(region, solvers):
    report = race("heart --region", region, solvers=solvers.split())
    for run in report["runs"]:
        assert run["status"] == "converged" and run["violation"] < 1e-8
        assert run["loss"] == approx(report["reference"]["loss"], rel=1e-8)
        assert run["shadow_prices"] == report["reference"]["shadow_prices"] is not None


def test_a_run_outside_the_region_has_not_converged():
    free = solve("heart")["runs"][0]["parameters"]
    start = f"--start={','.join(map(str, free))}"
    report = solve("heart --region l2=1.13 --solver penalty --stop step=10", start)
    assert report["runs"][0]["violation"] > 0 and "converged" not in str(statuses(report))


def test_errors_are_given_only_where_the_region_does_not_bind():
    bound, loose, free = (
        prepared("heart", region).fit for region in ("--region l1=0.005", "--region l1=1e9", "")
    )
    inference = infer(bound)
    assert (
        inference.estimates == 0
    ).sum() == 1 and "‖β‖₁ ≤ 0.005 (standardized)" in inference.caveat
    assert np.isnan([inference.std_errors, inference.p_values, inference.lows]).all()
    assert infer(loose).p_values == approx(infer(free).p_values)
    assert (
        loose.shadow_prices(loose.reference.parameters) == 0 and "doesn’t bind" in loose.notes[-1]
    )


@pytest.mark.parametrize(
    ("options", "minimum", "status"),
    [
        (f"{SEPARATED} --region l1=50", "attained", "converged"),
        (f"{SEPARATED} --region l2=1e6", "attained", "converged"),
        (f"{SEPARATED} --region nonnegative", "attained", "converged"),
        ("penguins --features island,body_mass_g --region nonnegative", "infimum", "no_minimum"),
    ],
)
def test_separated_classes(options, minimum, status):
    report = solve(options)
    assert (report["reference"]["minimum"], report["runs"][0]["status"]) == (minimum, status)


def test_collinear_columns_tie_in_a_diamond_but_not_in_a_disc():
    columns = simulated("logistic")
    columns["twin"] = columns["a"]
    diamond, disc = (confined(columns, region=each, radius=0.5) for each in ("l1", "l2"))
    assert diamond.ambiguous.tolist() == [False, True, False, True] and not disc.ambiguous.any()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("l1", "needs a radius"),
        ("l2=0", "radius R must be"),
        ("l3=1", "l3"),
        ("nonnegative=1", "has no radius"),
        ("l1=1 --hold body_mass_g=-1", "leaves no room"),
        ("nonnegative --hold body_mass_g=-1", "Hold it at 0 or more"),
        ("l1=1 --solver newton", "would ignore the constraints"),
        ("l1=1 --solver barrier", "this region has corners"),
        ("l2=1 --l1 0.1 --solver projected-gradient", "L1 penalty"),
        ("nonnegative --solver frank-wolfe", "any size"),
    ],
)
def test_mistakes_are_named(options, words):
    assert words in refusal("penguins --region", options)


def test_a_region_is_stated_saved_and_sent_to_other_processes():
    results = prepared("penguins --region L1=2")
    lines = results.problem.statement.lines
    assert "subject to Σ(j = 1…2) |βⱼ| ≤ R" in lines
    assert "R: 2, the radius, in standardized units" in lines
    text = to_toml(lesson := Lesson(scenes=(results.scene,)))
    assert from_toml(text) == lesson and "format = 2" in text
    copy = pickle.loads(pickle.dumps(results.problem.objective))
    assert copy.constraints.violation(np.ones(3) * 2) == 2


@pytest.mark.parametrize(
    "options",
    [
        "heart --region l1=1",
        "heart --region l2=0.7 --l1 0.02 --hold st_depression=0.3",
        "heart --region l1=1 --hold intercept=0.5 --solver frank-wolfe",
        "stackloss --region nonnegative --degree 2",
        "visits --region l2=0.2 --no-intercept",
    ],
)
def test_the_script_finds_the_same_optimum(tmp_path, options):
    script, problem = exported(tmp_path, options), prepared(options).problem
    assert script["beta"] == approx(problem.parameters(problem.reference.parameters), abs=1e-7)
    assert "The script runs accelerated projected gradient" in (tmp_path / "fit.py").read_text(
        "utf-8"
    )
