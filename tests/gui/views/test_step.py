import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from engine.core.anatomy import Batch, Weights
from engine.core.config import SolverConfig
from engine.running.stepper import X
from tests.engine.fits import UNCONSTRAINED
from tests.gui.lecturer import LEFT, TUTORIAL, spot
from tests.gui.views.accessors import contours_of, outcome_view, status_of, step_panel, trace_of

Key = Qt.Key
FLAT = ("penguins", "--hold", "intercept=0.5", "--start=1,-6")


def press(app, *keys):
    for key in keys:
        app.press(key)
        app.settle()


def test_every_phase_of_every_solver_is_drawn_and_told(launch):
    app = launch("penguins", "--max-steps", 4, size=(1024, 768))
    panel, explainer = step_panel(app), app.workspace.explainer
    press(app, Key.Key_F, Key.Key_Z)
    for solver in UNCONSTRAINED.values():
        app.workspace.change(solvers=(SolverConfig(solver.name),))
        app.playback.go_to(1)
        app.settle()
        sentences = []
        phases = explainer.explanation.anatomy.phases
        for _ in phases:
            assert panel.title == f"{solver.title}, step 1 to 2"
            assert not app.page.grab().isNull()
            sentences.append(panel.sentence)
            press(app, Key.Key_Right)
        assert app.playback.step == 2
        assert sentences == [phase.sentence for phase in phases]


@pytest.mark.parametrize("solver", ["sgd", "nelder-mead", "bfgs"])
def test_going_back_shows_exactly_what_was_shown(launch, solver):
    app = launch(*FLAT, "--solver", solver, "--max-steps", 50)
    press(app, Key.Key_Z, Key.Key_Right, Key.Key_Right)
    before = app.picture()
    press(app, Key.Key_Right)
    assert app.picture() != before
    press(app, Key.Key_End, Key.Key_Home, Key.Key_Right, Key.Key_Right, Key.Key_Right, Key.Key_Left)
    assert app.picture() == before


def test_fine_stepping_goes_back_through_the_same_phases(launch):
    app = launch(*FLAT, "--solver", "gradient-descent:line_search=armijo,step_size=5000")
    panel, explainer, seen = step_panel(app), app.workspace.explainer, []
    app.click("Phase by phase")
    app.settle()
    for _ in range(2):
        for _ in explainer.explanation.anatomy.phases:
            seen.append((panel.title, panel.remark, panel.sentence))
            press(app, Key.Key_Right)
    assert app.playback.step == 2
    assert sum("Armijo’s condition refuses it" in sentence for *_, sentence in seen) > 2
    for expected in reversed(seen):
        press(app, Key.Key_Left)
        assert (panel.title, panel.remark, panel.sentence) == expected


def test_the_landscape_zooms_to_a_tiny_step_and_the_wheel_lets_go(launch):
    app = launch(*TUTORIAL)
    press(app, Key.Key_Z)
    app.playback.go_to(400_000)
    app.settle()
    landscape = app.page.landscape
    rows = trace_of(app).between(400_000, 400_001).rows[:, X:]
    ends = landscape.frame.pixels(rows[:, landscape.plane.axes])
    assert all(landscape.frame.rect.contains(*end) for end in ends.tolist())
    assert np.linalg.norm(ends[1] - ends[0]) > 60
    app.drag(landscape.viewport(), *(landscape.rect().center() / share for share in (2, 1)))
    scene = app.workspace.scene
    assert not scene.views.follow


def test_the_slice_through_the_iterate_has_the_true_loss_there(launch):
    app = launch("penguins", "--solver", "newton")
    landscape = app.page.landscape
    app.choose(landscape.choice, "Slice: the other parameters fixed at the current")
    for step in range(1, 4):
        press(app, Key.Key_Right)
        plane, row = (contours_of(landscape).plane, trace_of(app).row(step))
        assert_allclose(plane.heights(row[None, X:][:, plane.axes])[0], row[0])
    assert landscape.choice.shown.startswith("Slice at ")


def test_a_prediction_is_hidden_then_revealed_and_measured(launch):
    app = launch(*FLAT, "--solver", "newton", size=(1100, 1000))
    landscape, panel = app.page.landscape, step_panel(app)
    press(app, Key.Key_P)
    assert app.workspace.explainer.drawn is None
    assert "Where will it land" in panel.sentence and "Converged" not in outcome_view(app).text
    arrival = trace_of(app).row(1)[X:]
    QTest.mouseClick(landscape.viewport(), LEFT, pos=spot(landscape, arrival[0] + 1, arrival[1]))
    app.click("Reveal")
    miss = float(panel.sentence.removeprefix("The guess was ").split()[0])
    pixel = (landscape.frame.bounds.right - landscape.frame.bounds.left) / landscape.frame.width
    assert app.playback.step == 0 and abs(miss - 1) < pixel
    press(app, Key.Key_Right)
    assert app.playback.step == 1 and app.workspace.explainer.is_hidden
    assert app.workspace.explainer.guess is None


def test_the_rest_of_a_run_can_be_kept_secret_while_it_plays(launch):
    app = launch("penguins", "--solver", "newton")
    press(app, Key.Key_H, Key.Key_Right)
    timeline = app.window.timeline
    assert app.playback.step == 1 and timeline.total.text == "of ?"
    assert "Converged" not in outcome_view(app).text
    press(app, Key.Key_End)
    assert "Converged" in outcome_view(app).text


def test_the_map_shows_a_minibatch_and_newtons_weights(launch):
    app = launch("penguins", "--solver", "sgd:batch_size=10", "--solver", "newton")
    plot, state = app.page.map, trace_of(app).state(1)
    assert isinstance(plot.used_rows, Batch)
    assert_array_equal(plot.used_rows.rows, state.parts.rows)
    press(app, Key.Key_N)
    assert isinstance(plot.used_rows, Weights)
    assert_allclose(plot.used_rows.values, 0.25)


def test_a_remedy_mends_the_run(launch):
    app = launch("stackloss", "--solver", "gradient-descent:step_size=2")
    assert "is too large to settle" in outcome_view(app).text
    app.click(outcome_view(app).remedies[0])
    app.settle()
    assert status_of(app) == "converged"


def test_an_l1_penalty_offers_a_solver_that_can_take_it(launch):
    app = launch("penguins", "--solver", "newton", "--solver", "nelder-mead")
    app.click("Model and units")
    app.type_into("L1 penalty", "0.45")
    banner = app.window.banner
    assert "corner" in banner.text.text()
    app.click("Use Proximal gradient")
    app.settle()
    assert app.results.labels == ["Proximal gradient", "Nelder-Mead"]
    assert 0.0 in trace_of(app).row(trace_of(app).last)[X:]


def test_a_drag_that_never_rests_still_shows_paths(launch):
    app = launch("penguins", "--solver", "rmsprop", "--solver", "nelder-mead")
    shown, moves, drag = set(), list(range(1, 100)), QTimer(interval=1)

    def move():
        shown.add(app.results.scene.start)
        app.workspace.change(start=(0.0, moves.pop(0) / 100, 0.0))
        if not moves:
            drag.stop()

    drag.timeout.connect(move)
    drag.start()
    app.qtbot.waitUntil(lambda: not moves, timeout=30_000)
    app.settle()
    assert len(shown) > 3 and app.results.scene.start == (0.0, 0.99, 0.0)


def test_one_free_parameter_has_its_steps_and_its_start_too(launch):
    app = launch("penguins", "--hold", "intercept=0.5", "--hold", "body_mass_g=-3")
    line = app.page.cards.plots[-1]
    height = trace_of(app).row(0)[0]
    app.drag(line.viewport(), spot(line, 0, height), spot(line, -2, height))
    assert app.results.focus.start[0] == pytest.approx(-2, abs=0.05)
    press(app, Key.Key_Z, Key.Key_Right)
    assert app.workspace.explainer.drawn and not app.page.grab().isNull()


@pytest.mark.parametrize("solver", ["proximal-gradient", "adam"])
def test_a_wide_formula_keeps_its_columns_in_a_small_window(launch, solver):
    app = launch("--function", "(x-1)^2+(y-2)^2+|x|", "--solver", solver, size=(1024, 768))
    table = step_panel(app).table
    assert table.isVisible() and table.omission == ""
