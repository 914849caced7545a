"""The built-in lessons run, and what their titles, captions and notes say is so."""

import math
import re
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace
from pytest import approx

from engine.common.formatting import ABSENT
from engine.common.progress import no_progress
from engine.lessons.captions import PENDING, caption_blocks
from engine.lessons.format import from_toml, to_toml
from engine.lessons.sliders import exposable, exposed_names
from engine.lessons.stops import stops_of
from engine.lessons.store import BUILT_IN, open_lesson, path_of_lesson
from engine.problems.function.spec import FunctionSpec
from engine.problems.tabular.rows import RowSet
from engine.running.run import drive
from engine.running.stepper import LOSS, X
from engine.scene.pipeline import prepare
from engine.scene.view_settings import (
    DataSettings,
    LandscapeSettings,
    LossSettings,
    PredictionSettings,
)
from engine.tables.datasets import DATASETS
from engine.viewmodels.landscape.framing import local_minima, optima
from engine.viewmodels.layout import shown_views
from engine.viewmodels.line import line_graph
from engine.viewmodels.pace import Pace
from engine.viewmodels.rates import errors_of

CURVE, PENGUINS, HEART, STEP_SIZE, CONDITIONING, MOMENTUM = BUILT_IN[:6]
SGD, CURVATURE, BASINS, PENALTIES, BEYOND, OWN = BUILT_IN[6:12]
CREDITS = {"penguins": "Gorman", "heart": "Janosi", "visits": "RAND", "stackloss": "Brownlee"}
lesson = cache(open_lesson)
SCENES = [(name, scene.title) for name in BUILT_IN for scene in lesson(name).scenes]


@cache
def computed(set_up):
    results = prepare(set_up)
    drive(results.runs, no_progress)
    return results


def scene_of(name, title):
    (scene,) = (each for each in lesson(name).scenes if each.title.startswith(title))
    return scene


def runs(name, title):
    return computed(scene_of(name, title).set_up).runs


def run(name, title, start=None, model=None, letters=None, **settings):
    """A scene's first run, perhaps after the lecturer has moved something."""
    scene = scene_of(name, title)
    entry = scene.solvers[0]
    for key, value in settings.items():
        entry = entry.setting(key, value)
    problem = scene.problem.changed(**model) if model else scene.problem
    for letter, value in (letters or {}).items():
        problem = problem.with_slider(letter, value)
    solvers = entry, *scene.solvers[1:]
    moved = replace(scene, problem=problem, start=start or scene.start, solvers=solvers)
    return computed(moved.set_up).runs[0]


def rows(run, last=2_000):
    return run.trace.between(0, min(run.trace.last, last)).rows


def gaps(run):
    return rows(run)[:, LOSS] - run.problem.reference.loss


def path(run):
    return rows(run)[:, X:]


def end(run):
    return run.trace.end.state.point.x


def steps(run):
    return run.trace.last


def status(run):
    return run.outcome.status


def floor(run):
    return gaps(run)[-100:].mean()


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def limits(run):
    return run.solver.limits(run.problem.spectrum, run.settings)


def scores(run, x=None, test=False):
    return RowSet(run.problem, test).predictors(
        run.problem.parameters(end(run) if x is None else x)
    )


def correct(run, test=False, x=None):
    return ((scores(run, x, test) > 0) == RowSet(run.problem, test).response).sum()


def held_out_loss(run, step):
    held_out = RowSet(run.problem, test=True)
    return held_out.loss(scores(run, run.trace.row(step)[X:], test=True)) / len(held_out)


def told(run, step):
    return " ".join(phase.sentence for phase in run.explain(step).phases)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_lesson_is_complete(name):
    whole = lesson(name)
    assert whole.title and 0 < len(whole.summary) <= 85 and len(whole.scenes) >= 5
    assert from_toml(to_toml(whole)) == whole
    captions = " ".join(scene.caption for scene in whole.scenes)
    for source in {scene.table_name for scene in whole.scenes if scene.table_name}:
        assert CREDITS[source] in DATASETS[source].credit
        assert CREDITS[source] not in captions
    for look in ("", "-dark"):
        thumbnail = path_of_lesson(name).parent / "thumbnails" / f"{name}{look}.png"
        assert thumbnail.stat().st_size < 40_000


@pytest.mark.parametrize(("name", "title"), SCENES)
def test_a_scene_runs_and_all_that_it_names_exists(name, title):
    scene = scene_of(name, title)
    results, views = computed(scene.set_up), scene.views
    results = type(results)(results.scene.shown_as(scene), results.problem, results.runs)
    assert results.finished and scene.notes and "{" not in scene.notes + scene.title

    parts, stops = scene.parts, stops_of(scene)
    assert len(parts) == len(stops) and (scene.is_words_alone or len(stops) == len(scene.stops))
    for part in parts:
        pieces = [span for block in caption_blocks(part, results) for span in block.spans]
        words = "".join(piece.text for piece in pieces if not piece.outline)
        formulas = [piece.outline for piece in pieces if piece.is_formula]
        assert not re.search(rf"[{{}}$*\\{ABSENT}{PENDING}∞]", words)
        assert len(words) + sum(2.1 * formula.width for formula in formulas) <= 235

    assert all(stop <= results.last for stop in stops if stop < math.inf)
    times = [Pace(results.last).seconds_to(min(stop, results.last)) for stop in stops]
    assert all(0 < after - before < 15.5 for before, after in pairwise(times))

    assert shown_views(results) == scene.show and len(scene.show) <= 3
    assert {*scene.sliders} <= {*exposable(results)}
    assert views.focus < len(results.runs)
    terms = {
        *(views[LandscapeSettings].axes or ()),
        *filter(None, [views[LossSettings].curve_parameter]),
    }
    assert terms <= set(results.problem.names)
    if scene.table_name:
        columns = {column.name for column in results.problem.sample.table.columns}
        assert {
            *views[DataSettings].paired,
            *views[DataSettings].histograms,
            *(views[PredictionSettings].map_features or ()),
        } <= columns


@pytest.mark.parametrize("title", ["The same step size", "When the parabola"])
def test_a_letter_has_its_slider_on_the_slide(title):
    scene = scene_of(CURVE, title)
    assert exposed_names(scene, computed(scene.set_up)) == scene.sliders == ("a",)


def test_penguins_data_and_model():
    fit = run(PENGUINS, "A probability")
    response = fit.problem.objective.response
    assert (response.sum(), len(response)) == (151, 151 + 123)
    features = fit.problem.design.train[1:]
    assert (features.mean(axis=1) > np.median(features, axis=1)).all()
    birds = np.array([[1, 4.557, 3.765], [1, 3.442, 5.815], [1, 4.462, 4.905]])
    assert 1 / (1 + np.exp(-birds @ end(fit))) == approx([0.65, 0.85, 0.03], abs=0.005)
    assert (end(fit)[1:] < 0).all() and end(fit)[0] == approx(58.075, abs=5e-4)
    line = scores(run(PENGUINS, "First try"))
    assert line.min() < 0 and line.max() > 1
    assert run(PENGUINS, "The pair").problem.reference.separation == "complete"
    assert status(run(PENGUINS, "Change the curve")) == "converged"


def test_bill_depth_splits_the_species_only_in_a_pair():
    def separation(*others):
        model = {"features": ("bill_depth_mm", *others)}
        return run(PENGUINS, "The pair", model=model).problem.reference.separation

    assert separation() == "none"
    others = {*scene_of(PENGUINS, "Which two").views[DataSettings].paired} - {"bill_depth_mm"}
    assert [separation(other) for other in others] == ["complete"] * 3


def test_penguins_naive_loss_fails():
    trap = run(PENGUINS, "A trap")
    objective = trap.problem.objective

    def naive(x):
        p = 1 / (1 + np.exp(-scores(trap, x)))
        with np.errstate(divide="ignore"):
            return -np.log(np.where(objective.response == 1, p, 1 - p)).sum()

    assert trap.start.tolist() == [1, 4, 4] and (scores(trap, trap.start) > 0).all()
    assert naive(trap.start) == math.inf and status(trap) == "converged"
    guess = np.array([1.0, 2, 3])
    assert objective.value(guess) == approx(3164.670, abs=5e-4)
    assert 1e-3 < abs(naive(guess) - objective.value(guess)) < 1e-2


def test_penguins_descent():
    descent = run(PENGUINS, "The third way")
    rises = np.flatnonzero(np.diff(gaps(descent)) > 0)
    assert len(rises) == 110 and rises.max() < scene_of(PENGUINS, "Should we").stops[-1]
    assert gaps(descent)[30] > gaps(descent)[0]
    assert limits(descent).safe < descent.settings["step_size"]
    assert status(descent) == "stopped_short" and steps(descent) == approx(541_364, abs=2)
    shadow = np.array([descent.problem.reference.parameters[0], 0, 0])
    assert descent.problem.objective.value(shadow) == approx(7_143, abs=0.5)

    settles, bounces = runs(PENGUINS, "Why not")
    assert settles.settings["step_size"] < limits(settles).unstable < bounces.settings["step_size"]
    assert steps(settles) == approx(127_000, abs=500)
    assert steps(bounces) == 1_000_000 and "oscillating" in bounces.outcome.message


def test_penguins_three_answers():
    fisher, simplex, descent = runs(PENGUINS, "Three ways")
    assert steps(fisher) < steps(simplex) < steps(descent)
    assert end(simplex) == approx(end(fisher), rel=1e-6)
    assert (abs(end(descent) - end(fisher)) < 0.02 * fisher.problem.std_errors).all()
    for start in (None, (-8, -2.5)):
        assert status(run(PENGUINS, "The second way", start)) == "converged"


def test_heart_workflow():
    leaky, clean = run(HEART, "Train"), run(HEART, "Did we peek")
    sample = leaky.problem.sample
    assert "Dropped 6 rows" in " ".join(leaky.problem.notes)
    assert (len(sample.rows), sample.train_count) == (303 - 6, 297 - 60)
    names, sick = leaky.problem.names, leaky.problem.objective.response == 1
    for name, sign in (("max_heart_rate", -1), ("st_depression", 1)):
        column = leaky.problem.design.train[names.index(name)]
        assert sign * (column[sick].mean() - column[~sick].mean()) > 0
    assert steps(leaky) == 100 and 1 < gaps(leaky)[-1] < gaps(leaky)[10] < gaps(leaky)[0] / 2
    assert np.flatnonzero(np.diff(gaps(leaky)) > 0).tolist() == [2]
    assert limits(leaky).safe < leaky.settings["step_size"] and len(sample.model.features) == 13
    share = correct(leaky, test=True) / 60
    assert math.sqrt(share * (1 - share) / 60) == approx(0.05, abs=0.005)
    losses = rows(leaky)[:, LOSS]
    assert [losses[0] / 237, losses[0] / 297] == approx([0.693, 0.553], abs=5e-4)
    assert held_out_loss(leaky, 100) > losses[100] / 237
    assert correct(leaky, test=True) == correct(clean, test=True)
    assert 0 < abs(end(leaky) - end(clean)).max() < 0.05
    longer = run(HEART, "Would more")
    assert status(longer) == "converged"
    assert held_out_loss(longer, steps(longer)) > held_out_loss(longer, 100) + 0.02


def test_heart_collinearity():
    descent, newton = runs(HEART, "One lowest")
    problem = descent.problem
    assert (len(problem.names), len(problem.aliased)) == (12, 3)
    assert np.linalg.matrix_rank(problem.design.train) == 9
    assert scores(descent) == approx(scores(newton), abs=1e-5)
    female, male = map(problem.names.index, ("sex=female", "sex=male"))
    assert abs(end(descent)[male] - end(newton)[male]) > 0.1
    first, second = runs(HEART, "Drop one")
    assert end(first) == approx(end(second), abs=1e-5)
    assert first.problem.reference.loss == approx(problem.reference.loss)
    contrast = end(second)[second.problem.names.index("sex=male")]
    for each in (descent, newton):
        assert end(each)[male] - end(each)[female] == approx(contrast, abs=1e-5)


def test_step_sizes():
    titles = "Too small", "About right", "On the edge", "Too large"
    small, right, edge, large = (run(STEP_SIZE, title) for title in titles)
    assert [status(each) for each in (small, right, edge, large)] == [
        *["converged"] * 3,
        "diverged",
    ]
    assert 25 * steps(right) < 5 * steps(edge) < steps(small)
    assert (np.diff(gaps(large)) > 0).all() and gaps(edge)[1] > 0.9 * gaps(edge)[0]
    least, most = np.linalg.eigvalsh(right.problem.spectrum.hessian)
    assert 2 / (least + most) == approx(1) and right.settings["step_size"] * most > 1
    assert (np.diff(gaps(edge)[:300]) < 0).all()
    assert -1 < 1 - edge.settings["step_size"] * most < -0.95
    assert [each.entry for each in runs(STEP_SIZE, "Learn to")] == [
        each.entry for each in (small, right, edge, large)
    ]
    assert steps(run(STEP_SIZE, "On the edge", step_size=1.1 / 2)) < steps(edge)
    assert steps(run(STEP_SIZE, "Too small", step_size=0.01)) == approx(2 * steps(small), rel=0.02)
    assert status(run(STEP_SIZE, "Too large", (6.1, 4.1))) == "diverged"
    tried = (0.2, 0.6, 0.8, 1, 1.08)
    assert min(tried, key=lambda size: steps(run(STEP_SIZE, "Your turn", step_size=size))) == 1

    first = run(STEP_SIZE, "Which way")
    assert cosine(path(first)[1] - first.start, end(first) - first.start) < 0.95
    hopping = run(STEP_SIZE, "When the bowl")
    assert limits(hopping).safe < limits(hopping).unstable < hopping.settings["step_size"]
    assert path(hopping)[-1] == approx(path(hopping)[-3], abs=1e-3) and gaps(hopping)[-1] > 0.01
    assert gaps(run(STEP_SIZE, "When the bowl", step_size=9))[-1] < 1e-9


def test_the_worst_start_meets_the_theorem_s_bound():
    for kappa in (2, 8, 12):
        worst, rate = run(CONDITIONING, "The worst", letters={"kappa": kappa}), 1 - 2 / (kappa + 1)
        expected = [(kappa * rate**k, (-rate) ** k) for k in range(6)]
        assert path(worst)[:6] == approx(np.array(expected), rel=1e-5)
    assert steps(run(CONDITIONING, "The worst", letters={"kappa": 1})) == 1
    assert [math.ceil(1 / math.log10((k + 1) / (k - 1))) for k in (10, 1000)] == [12, 1152]


def test_a_high_degree_overfits_until_it_is_penalized():
    def accuracies(**model):
        fit = run(PENALTIES, "Your turn", model=model)
        assert status(fit) == "converged"
        return correct(fit), correct(fit, test=True)

    wild, straight, calm = accuracies(), accuracies(degree=1), accuracies(l2=0.1)
    assert wild[0] > max(straight[0], calm[0]) and wild[1] < min(straight[1], calm[1])


def test_conditioning():
    titles = "Half a million", "Centre", "Give them", "Now take"
    raw, centred, standard, bold = story = [run(CONDITIONING, title) for title in titles]
    assert [steps(each) for each in story] == approx([541_364, 25_781, 8_075, 184], abs=2)
    assert status(raw) == "stopped_short" and round(raw.problem.condition_number) == 35_885
    assert 40 > centred.problem.condition_number > standard.problem.condition_number
    assert raw.trace.row(1_000)[X] < 0.15 * end(raw)[0]
    assert (np.diff(gaps(standard)) < 0).all() and path(bold)[1, 1] < end(bold)[1]
    assert steps(run(CONDITIONING, "Now take", step_size=0.15)) < steps(bold)
    assert bold.problem.coefficients(end(bold)) == approx(raw.problem.best_coefficients, rel=1e-4)
    slow, faster, never = runs(CONDITIONING, "A longer step")
    assert round(steps(slow) / steps(faster)) == 4 and status(never) == "step_limit"
    newton = run(CONDITIONING, "Or use")
    assert status(newton) == "converged"
    assert steps(newton) == steps(run(CONDITIONING, "Or use", model={"scale": "standard"}))


def test_momentum():
    walker, ball = runs(MOMENTUM, "The heavy ball")
    moves = np.diff(path(walker)[:12], axis=0)
    assert all(cosine(a, b) < 0 for a, b in pairwise(moves))
    assert round(walker.problem.condition_number) == 25 and 2 * steps(ball) < steps(walker)
    pushed = run(MOMENTUM, "Keep some")
    steep = np.linalg.eigh(pushed.problem.spectrum.hessian)[1][:, 1]
    sides = [pushed.problem.objective.at(x).gradient @ steep > 0 for x in path(pushed)[:10]]
    assert sum(a != b for a, b in pairwise(sides)) == 3
    ringing = run(MOMENTUM, "Too much")
    assert (np.diff(gaps(ringing)[:25]) > 0).any()
    tried = (0.3, 0.5, 0.65, 0.8, 0.9)
    assert min(tried, key=lambda share: steps(run(MOMENTUM, "Too much", momentum=share))) == 0.65
    heavy, nesterov = runs(MOMENTUM, "Nesterov")
    assert steps(nesterov) < steps(heavy) and limits(nesterov).unstable < limits(heavy).unstable
    across = np.linalg.eigh(heavy.problem.spectrum.hessian)[1][:, 1]
    swings = [abs((path(each)[5:12] - end(each)) @ across).max() for each in (heavy, nesterov)]
    assert swings[1] < swings[0] / 100


def test_adaptive_methods():
    descent, adagrad = runs(MOMENTUM, "AdaGrad")
    assert 10 * steps(adagrad) < steps(descent)
    assert abs(path(adagrad)[1] - adagrad.start) == approx(adagrad.settings["step_size"])
    left = [
        (end(each) - path(each)[150])[1] / (end(each) - each.start)[1]
        for each in (descent, adagrad)
    ]
    assert left[0] > 0.5 and left[1] < 0.05
    adagrad, rmsprop, adam = race = runs(MOMENTUM, "RMSProp")
    assert len({each.settings["step_size"] for each in race}) == 1
    assert gaps(adam)[-1] < 1e-6 < gaps(rmsprop)[-100:].min() < gaps(adagrad)[-1]
    descent, adagrad, momentum = runs(MOMENTUM, "What scaling")
    assert steps(adagrad) > steps(descent) / 2 and steps(adagrad) > 10 * steps(momentum)


def test_adam_bursts_out_again():
    scene = scene_of(MOMENTUM, "RMSProp")
    longer = replace(scene, stop=replace(scene.stop, max_steps=10_000), solvers=scene.solvers[2:])
    (adam,) = computed(longer.set_up).runs
    is_out = rows(adam, 10_000)[300:, LOSS] - adam.problem.reference.loss > 1e-6
    assert 300 + is_out.argmax() == approx(5_000, rel=0.2)


def test_most_patients_pull_the_same_way_from_afar():
    far = run(SGD, "It gets close")
    residuals = 1 / (1 + np.exp(-scores(far, far.start))) - far.problem.objective.response
    pulls = far.problem.design.train[1:] * residuals
    assert 0.7 < (pulls.mean(axis=1) @ pulls > 0).mean() < 0.8


def test_stochastic_gradients():
    poll = run(SGD, "Must we")
    for before, after in pairwise(path(poll)[:4]):
        assert 0.5 < cosine(before - after, poll.problem.objective.at(before).gradient) < 0.999
    assert 1e-4 < floor(run(SGD, "It gets close")) < 1e-2
    small, large = runs(SGD, "A bigger batch")
    assert floor(large) < floor(small) / 5
    noisy, exact = runs(SGD, "Count the work")
    assert math.ceil(303 / noisy.settings["batch_size"]) == 38
    assert gaps(noisy)[38] < gaps(exact)[1] / 5 and gaps(exact)[-1] < floor(noisy) / 1_000
    long, short = runs(SGD, "Fast or")
    assert gaps(long)[30] < gaps(short)[30] / 5 and floor(short) < 0.08 * floor(long) / 2
    constant, *falling = runs(SGD, "Let the step")
    assert all(floor(each) < floor(constant) / 10 for each in falling)
    first = run(SGD, "Your turn")
    assert first.settings["epochs"] == 5
    assert gaps(run(SGD, "Your turn", step_size=1))[-1] < gaps(first)[-1] / 100


def test_line_searches():
    armijo, wolfe = run(CURVATURE, "Armijo’s"), run(CURVATURE, "The strong Wolfe")
    graph = line_graph(wolfe, 0, wolfe.explain(0))
    (_, longest), (shortest, _), (first, second) = *graph.armijo, *graph.curvature, graph.trials
    assert first.alpha < shortest < second.alpha < longest < graph.curvature[0][1]
    strict = run(CURVATURE, "The strong Wolfe", c1=0.51, c2=0.9)
    graph = line_graph(strict, 0, strict.explain(0))
    assert graph.armijo[0][1] < graph.samples[graph.samples[:, 1].argmin(), 0]
    assert errors_of(run(CURVATURE, "Even an exact")).ratios[1] == approx(9 / 11)
    assert errors_of(run(CURVATURE, "One cure", c1=0.6)).observed.kind == "linear"
    assert all("refuses" in told(armijo, step) for step in (0, 1))
    assert (np.diff(gaps(armijo)) < 1e-12).all()
    moves = np.diff(path(run(CURVATURE, "Even an exact"))[:8], axis=0)
    assert all(abs(cosine(a, b)) < 1e-6 for a, b in pairwise(moves))
    damped = run(CURVATURE, "One cure")
    assert ["refuses" in told(damped, step) for step in range(4)] == [True, False, False, False]
    assert status(damped) == "converged"


def test_curvature():
    assert all(steps(run(CURVATURE, "Newton:", start)) == 1 for start in (None, (12, 0)))
    errors = errors_of(run(CURVATURE, "Close up")).distances[1:5]
    assert errors[1:] / errors[:-1] ** 2 == approx(0.45, abs=0.03)
    pure, modified = runs(CURVATURE, "A saddle")
    assert "at a saddle" in pure.outcome.account and status(modified) == "converged"
    kinds = [errors_of(each).observed.kind for each in runs(CURVATURE, "Three rates")]
    assert kinds == ["linear", "superlinear", "quadratic"]
    wild = run(CURVATURE, "Far away")
    assert status(wild) == "diverged" and gaps(wild)[1] > gaps(wild)[0]
    trusting = run(CURVATURE, "Another cure")
    assert status(trusting) == "converged" and "doubles" in told(trusting, 0)
    assert [trusting.explain(k).move for k in (0, 1)] == ["dogleg", "Newton point"]
    moves = [
        run(CURVATURE, "Another cure", radius=r).trace.state(1).parts.leg.kind for r in (1, 2.24)
    ]
    assert moves == ["Cauchy point", "Newton point"]
    assert status(run(CURVATURE, "BFGS")) == "converged"
    descent, *curved = runs(CURVATURE, "The race")
    assert gaps(descent)[-1] > gaps(descent)[0] / 2
    for each in curved:
        assert status(each) == "converged" and steps(each) < steps(descent)


def test_newton_is_only_linear_on_a_quartic():
    scene = replace(scene_of(CURVE, "Newton’s"), problem=FunctionSpec("x^4"))
    assert xs(computed(scene.set_up).runs[0], 9) == approx(2 * (2 / 3) ** np.arange(9))


def test_separation_and_ridge():
    newton, descent = run(PENALTIES, "Can data"), run(PENALTIES, "A valley")
    assert correct(newton, x=path(newton)[scene_of(PENALTIES, "Can data").stops[1]]) == 274
    for each in (newton, descent):
        assert status(each) == "no_minimum" and (np.diff(path(each)[:, -1]) > 0).all()
    light, heavy = run(PENALTIES, "Ridge: charge"), run(PENALTIES, "A higher price")
    assert status(light) == status(heavy) == "converged"
    assert np.linalg.norm(end(heavy)) < np.linalg.norm(end(light)) / 2
    assert cosine(end(light), end(heavy)) > 0.99
    assert end(run(PENALTIES, "Ridge shrinks"))[0] == approx(0.13, abs=0.005)
    assert end(run(PENALTIES, "Ridge shrinks", model={"l2": 0}))[0] == approx(0.20, abs=0.005)


def test_lasso():
    lasso = run(PENALTIES, "How to land")
    first, second = scene_of(PENALTIES, "How to land").stops
    assert path(lasso)[first, 0] > 0 and (path(lasso)[second:, 0] == 0).all()
    assert lasso.start[1] > 0 > end(lasso)[1] and path(lasso)[:, 1].all()
    assert end(run(PENALTIES, "Lasso:", (-0.7, -1)))[0] == 0
    sparse, full = (run(PENALTIES, "Let the", model=model) for model in (None, {"l1": 0}))
    assert (end(sparse) == 0).sum() > len(end(sparse)) / 2
    assert correct(sparse, test=True) >= correct(full, test=True) == 47


def test_probit():
    logistic, probit = run(BEYOND, "Why that"), run(BEYOND, "Probit")
    assert end(logistic)[1:] / end(probit)[1:] == approx(1.7, abs=0.05)
    assert logistic.problem.reference.loss == approx(probit.problem.reference.loss, rel=0.002)
    newton, fisher = runs(BEYOND, "Now Newton")
    assert steps(newton) < steps(fisher) and end(newton) == approx(end(fisher))
    assert path(newton)[1] == approx(path(fisher)[1])


def test_poisson():
    fit = run(BEYOND, "Converged")
    counts, means = fit.problem.objective.response, np.exp(scores(fit))
    assert (round(counts.mean(), 1), round(counts.var()), counts.max()) == (3.3, 44, 76)
    assert round(100 * (counts == 0).mean()) == 30 and ((counts - means) ** 2 / means).mean() > 5
    full, searched = runs(BEYOND, "An exponential")
    assert gaps(full)[1] > 100 * gaps(full)[0] and steps(full) > 2 * steps(searched)
    assert scores(full, path(full)[1]).max() - scores(full, path(full)[2]).max() == approx(1, 0.1)
    doomed = run(BEYOND, "An exponential", (-2, 0))
    assert (status(doomed), steps(doomed)) == ("diverged", 1)
    descent = run(BEYOND, "No step size")
    assert status(descent) == "converged" and limits(descent).safe is None
    assert abs(path(run(BEYOND, "No step size", (2, 1.5)))[1]).max() > 10


def test_poisson_dispersion():
    problem = run(BEYOND, "Converged").problem
    model = sm.GLM(problem.objective.response, problem.design.train.T, sm.families.Poisson())
    plain, quasi = model.fit(), model.fit(scale="X2", use_t=True)
    assert quasi.scale == approx(10.2, abs=0.05) and quasi.bse / plain.bse == approx(3.2, abs=0.05)
    assert [plain.pvalues[2], quasi.pvalues[2]] == approx([0.03, 0.5], abs=0.005)
    assert problem.names[2].startswith("coinsurance") and quasi.pvalues[1] < 1e-6


def xs(run, count):
    return path(run)[:count, 0]


def test_descent_on_a_parabola():
    assert xs(run(CURVE, "Which way"), 3) == approx([2, 1.2, 0.72])
    careful, hasty = run(CURVE, "It brakes"), run(CURVE, "Overshoot")
    assert xs(careful, 20) == approx(2 * 0.6 ** np.arange(20)) and end(careful) != 0
    assert xs(hasty, 20) == approx(2 * (-0.8) ** np.arange(20))
    assert status(hasty) == "converged" and steps(hasty) > steps(careful)
    assert steps(run(CURVE, "It brakes", step_size=0.5)) == 1
    assert xs(run(CURVE, "Overshoot", step_size=1), 4) == approx([2, -2, 2, -2])
    narrow = run(CURVE, "The same step size")
    assert (np.diff(gaps(narrow)) > 0).all() and limits(narrow).unstable == approx(1 / 5.5)
    edge, inside, ideal = (run(CURVE, "The same step", letters={"a": a}) for a in (5, 4.9, 2.5))
    assert xs(edge, 3) == approx([0.8, -0.8, 0.8])
    assert status(inside) == "converged" and steps(ideal) == 1


def test_two_valleys():
    low, top, high = np.sort(np.roots([4, 0, -6, 1]))
    assert end(run(CURVE, "Two valleys")) == approx(high) and gaps(run(CURVE, "Two valleys"))[
        -1
    ] == approx(2.4, abs=0.05)
    lucky, unlucky = (run(CURVE, "Two valleys", start, step_size=0.1) for start in (None, (-2.2,)))
    assert xs(lucky, 2)[1] < top and end(lucky) == approx(low) and end(unlucky) == approx(high)
    left, right, far = (run(CURVE, "The start", start) for start in (None, (0.18,), (-0.5,)))
    assert round(top, 2) == 0.17 and [*end(left), *end(right)] == approx([low, high])
    assert steps(left) > steps(far)
    assert xs(run(CURVE, "The start", (-2.25,)), 2)[1] == approx(low, abs=0.02)


def test_newtons_parabola():
    newton = run(CURVE, "Newton’s")
    assert end(newton) == approx(math.log(2))
    zeros = -np.log10(gaps(newton)[2:5])
    assert zeros[1:] / zeros[:-1] == approx(2, abs=0.5)
    assert xs(run(CURVE, "Newton’s", (-0.4,)), 2)[1] > 1.5
    lost = run(CURVE, "When the parabola")
    assert xs(lost, 4) == approx([1.1, -1.33, 2.36, -13.1], rel=2e-3)
    assert xs(lost, 4)[1:] == approx(-(xs(lost, 3) ** 3)) and (np.diff(gaps(lost)) > 0).all()
    ends = [status(run(CURVE, "When the parabola", letters={"a": a})) for a in (1.2, 1.22)]
    assert ends == ["diverged", "converged"]
    assert "refuses 2" in told(run(CURVE, "Look before"), 0)
    assert all(status(run(CURVE, "Look before", (x,))) == "converged" for x in (2, -9, 4))


def place(run):
    return tuple(end(run).round(2).tolist())


def test_basins():
    assert place(run(BASINS, "Four")) == (3, 2) and place(run(BASINS, "Follow")) == (-3.78, -3.28)
    objective, top = run(BASINS, "Four").problem.objective, np.array([-0.27, -0.92])
    ring = [top + 0.4 * np.array([math.cos(t), math.sin(t)]) for t in np.arange(24) * math.pi / 12]
    assert all(objective.value(each) < objective.value(top) for each in ring)
    assert len({place(run(BASINS, "Follow", tuple(each.tolist()))) for each in ring}) == 4
    ridge = run(BASINS, "Every start")
    assert place(ridge) == (-2.81, 3.13) and place(run(BASINS, "Every start", (0.28, 4.6))) == (
        3,
        2,
    )
    nearest = np.linalg.norm(path(ridge) - [0.087, 2.884], axis=1).argmin()
    lengths = np.linalg.norm(np.diff(path(ridge), axis=0), axis=1)
    assert lengths[:15].min() < min(lengths[0], lengths[nearest:].max()) / 5
    assert place(run(BASINS, "The method")) == (-3.78, -3.28)
    assert place(run(BASINS, "The method", momentum=0)) == (3, 2)


def test_saddles():
    stuck, late = run(BASINS, "Level"), run(BASINS, "A saddle")
    assert status(stuck) == "not_a_minimum" and place(stuck) == (0, 0)
    assert status(late) == "converged" and abs(rows(late)[10:26, LOSS]).max() < 1e-3
    assert path(late)[1:25, 1] / path(late)[:24, 1] == approx(1.4, abs=1e-4)

    def wait(start=None, **settings):
        return (abs(path(run(BASINS, "A saddle", start, **settings))[:, 1]) > 0.5).argmax()

    assert wait((1.5, -1e-9)) - wait() == approx(20, abs=1)
    assert 1.75 < wait(step_size=0.1) / wait() < 2


def test_all_six_minima_are_marked_and_in_view():
    scene = scene_of(BASINS, "A bowl")
    results, bounds = computed(scene.set_up), scene.views[LandscapeSettings].bounds
    marked = np.vstack([optima(results)[0], local_minima(results)])
    assert len(np.unique(marked.round(2), axis=0)) == 6
    assert (abs(marked) < [bounds.right, bounds.top]).all()
    for point in marked:
        assert np.linalg.eigvalsh(results.problem.objective.hessian(point))[0] > 0


def test_local_minima_and_settings():
    camel = run(BASINS, "A bowl")
    assert status(camel) == "converged" and gaps(camel)[-1] > 0.5
    assert place(run(BASINS, "A bowl", (0.3, -0.3))) == (0.09, -0.71)
    tried = [(size, share) for size in (0.005, 0.01, 0.018) for share in (0, 0.1, 0.3, 0.6)]
    counts = [steps(run(BASINS, "Every setting", step_size=a, momentum=b)) for a, b in tried]
    assert tried[np.argmin(counts)] == (0.018, 0.1)
    assert limits(run(BASINS, "Every setting", momentum=0.1)).unstable < 2 * 0.018
    assert place(run(BASINS, "Your turn")) == (0.99, -1.99)
    starts = [(0.49, -0.49), (0.51, 0), (0, -0.51)]
    assert [place(run(BASINS, "Your turn", each)) == (0, 0) for each in starts] == [1, 0, 0]


def bold(title, grow):
    scene = scene_of(OWN, title)
    return computed(replace(scene, solvers=(scene.solvers[1].setting("grow", grow),)).set_up).runs[
        0
    ]


def test_own_descent():
    assert path(run(OWN, "A solver"))[1] == approx([-3.4, -0.75])
    ours, trusted = runs(OWN, "Is it right")
    assert path(ours) == approx(path(trusted)) and status(ours) == "converged"
    broken = run(OWN, "Now break")
    assert path(broken)[:8, 1] == approx(0.5 * (-1.25) ** np.arange(8))
    assert (np.diff(gaps(broken))[2:] > 0).all() and status(broken) == "diverged"
    assert status(run(OWN, "Now break", step_size=0.13)) == "converged"


def test_bold_driver():
    usual, absurd = run(OWN, "Teach"), run(OWN, "Teach", step_size=10)
    for each in (usual, absurd):
        assert status(each) == "converged" and (np.diff(gaps(each)) <= 0).all()
    assert steps(absurd) == approx(steps(usual), rel=0.25)
    fixed, driver = runs(OWN, "Why grow")
    stop = scene_of(OWN, "Why grow").stops[-1]
    assert steps(driver) <= stop and np.linalg.norm(path(fixed)[stop] - fixed.start) < 0.1
    assert path(bold("Why grow", 1)) == approx(path(fixed))
    fixed, driver = runs(OWN, "Count")
    assert steps(driver) < steps(fixed)
    assert driver.trace.end.evaluations > fixed.trace.end.evaluations
    gentle = bold("Count", 1.05)
    assert steps(gentle) < steps(fixed)
    assert gentle.trace.end.evaluations < fixed.trace.end.evaluations
    driver, bfgs = runs(OWN, "Your turn")
    assert status(driver) == status(bfgs) == "converged" and steps(driver) > 100 * steps(bfgs)
    assert steps(bfgs) <= scene_of(OWN, "Your turn").stops[-1]
