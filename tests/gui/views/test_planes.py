import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.common.formatting import typeset
from engine.common.values import Bounds
from engine.core.capabilities import FINITE_SUM
from engine.core.config import SolverConfig
from engine.running.stepper import LOSS, X
from engine.scene.view_settings import LandscapeSettings
from engine.viewmodels.landscape import framing
from engine.viewmodels.landscape.graph import model_shapes
from tests.engine.fits import UNCONSTRAINED
from tests.gui.lecturer import LEFT, spot
from tests.gui.views.accessors import settings_of, step_panel, trace_of

Key = Qt.Key


def rest(app):
    app.qtbot.waitUntil(lambda: not app.workspace.is_steering, timeout=10_000)
    app.settle()


def line_of(app):
    return next(plot for plot in app.page.cards.plots if hasattr(plot, "graph"))


@pytest.mark.parametrize("quick_fit", [framing.QUICK_FIT, 0])
def test_the_principal_plane_holds_still_during_a_drag(launch, monkeypatch, quick_fit):
    monkeypatch.setattr(framing, "QUICK_FIT", quick_fit)
    app = launch("stackloss")
    landscape = app.page.landscape
    app.choose(landscape.choice, "Principal")
    plane, start, bounds = landscape.plane, app.results.focus.start, landscape.frame.bounds
    assert landscape.choice.shown.endswith("% of the path")
    assert landscape.x_axis.title.startswith("u: 0.9")
    here = spot(landscape, *plane.project(start))
    QTest.mousePress(landscape.viewport(), LEFT, pos=here)
    QTest.mouseMove(landscape.viewport(), there := here + QPoint(30, -30))
    app.settle()
    rest(app)
    assert (landscape.plane, landscape.frame.bounds) == (plane, bounds)
    move = app.results.focus.start - start
    assert_allclose(move @ plane.basis.T @ plane.basis, move, atol=1e-9)
    assert (spot(landscape, *plane.project(start + move)) - there).manhattanLength() <= 2
    QTest.mouseRelease(landscape.viewport(), LEFT, pos=there)
    rest(app)
    assert landscape.plane is framing.fitted_plane(app.results)
    assert landscape.plane.basis[0] @ plane.basis[0] > 0.9

    app.press(Key.Key_P)
    app.press(Key.Key_Z)
    app.settle()
    arrival = landscape.plane.project(trace_of(app).row(1)[X:])
    QTest.mouseClick(landscape.viewport(), LEFT, pos=spot(landscape, *arrival))
    assert_allclose(
        app.workspace.explainer.guess, arrival, atol=0.02 * np.abs(start - arrival[0]).max()
    )
    app.press(Key.Key_Right)
    assert not app.picture().isNull()
    assert step_panel(app).sentence.startswith("The guess was")


def test_a_plane_says_how_far_it_is_from_the_loss_unless_it_is_exact(launch):
    app = launch("penguins")
    landscape = app.page.landscape
    for kind in ("Profile", "Slice", "Principal"):
        app.choose(landscape.choice, kind)
        app.press(Key.Key_Right)
        app.settle()
        row, plane = app.workspace.row_of(app.results.focus), landscape.plane
        height = plane.heights(plane.project(row[None, X:]))[0][0]
        side = "above" if height > row[LOSS] else "below"
        assert f"is {typeset(abs(height - row[LOSS]), 3)} {side}" in landscape.choice.toolTip()
    app.choose(landscape.choice, "Slice: the other parameters fixed at the current")
    assert "At the iterate" not in landscape.choice.toolTip()


def test_overlays_are_ticked_and_stay_while_the_cursor_moves(launch):
    app = launch("--function", "himmelblau")
    landscape, plain = app.page.landscape, app.picture()
    app.choose(landscape.choice, "Gradient", "Hessian", "Hatch")
    assert settings_of(app, LandscapeSettings).overlays == ("gradient", "hessian", "nonconvex")
    marks = landscape.fields.marks
    assert all(len(pieces) for pieces in marks[:5])
    assert app.picture() != plain
    app.press(Key.Key_Right)
    app.settle()
    assert landscape.fields.marks is marks
    app.workspace.change_views(bounds=Bounds(2.8, 3.2, 1.8, 2.2))
    app.settle()
    assert landscape.fields.marks.remark == "No non-convex point in view."


def test_newtons_parabola_touches_the_curve_and_the_step_goes_to_its_minimum(launch):
    app = launch("--function", "sqrt(1+x^2)", "--solver", "newton:line_search=none", "--start", 1.1)
    line, explainer = line_of(app), app.workspace.explainer
    assert (line.x_axis.title, line.y_axis.title) == ("x", "f")
    parabola, lowest = model_shapes(explainer.explanation, explainer.phase, line.frame.bounds)
    moves, f = parabola.points[:, 0] - 1.1, np.hypot(1, 1.1)
    assert_allclose(parabola.points[:, 1], f + 1.1 / f * moves + moves**2 / f**3 / 2)
    assert lowest.place[0] == pytest.approx(-(1.1**3))
    for keys in ([Key.Key_Z], [Key.Key_F, Key.Key_Right], [Key.Key_End]):
        for key in keys:
            app.press(key)
        assert not app.picture().isNull()


def test_a_curve_is_steered_without_flashing_or_moving_its_axes(launch):
    app = launch("--function", "a x^2")
    line, explainer = line_of(app), app.workspace.explainer
    (tangent,) = model_shapes(explainer.explanation, explainer.phase, bounds := line.frame.bounds)
    x = app.results.focus.start[0]
    assert_allclose(tangent.points[:, 1], x * x + 2 * x * (tangent.points[:, 0] - x))
    graphs = []
    app.workspace.changed.connect(lambda: graphs.append(line.graph))
    app.workspace.move_slider("a", 1.02)
    app.settle()
    rest(app)
    assert graphs and None not in graphs
    assert line.graph.lift(np.array([2.0]))[0, 1] == pytest.approx(4.08, abs=1e-3)
    app.drag(line.viewport(), spot(line, x, 1.02 * x * x), spot(line, 2, 4))
    rest(app)
    assert app.results.focus.start[0] == pytest.approx(2, abs=0.02)
    assert settings_of(app, LandscapeSettings).bounds == line.frame.bounds == bounds
    QTest.mouseMove(line.viewport(), spot(line, -1, 3))
    app.qtbot.waitUntil(lambda: bool(line.reading))
    assert line.reading[0].startswith("f = 1.0")
    app.drag(line.viewport(), spot(line, 0, 4), spot(line, 1, 4))
    assert line.frame.bounds.left == pytest.approx(bounds.left - 1, abs=0.3)
    QTest.mouseDClick(line.viewport(), LEFT, pos=spot(line, 0, 4))
    app.settle()
    assert line.frame.bounds == bounds


def test_every_solver_is_drawn_on_a_curve_even_out_of_its_domain(launch):
    app = launch("--function", "x ln x", "--max-steps", 30, size=(1024, 768))
    line = line_of(app)
    app.workspace.change_views(fine=True, follow=True, overlays=("gradient", "nonconvex"))
    entries = [
        SolverConfig(name)
        for name, solver in UNCONSTRAINED.items()
        if FINITE_SUM not in solver.needs
    ]
    for entry in (*entries, SolverConfig("gradient-descent", (("step_size", 1e30),))):
        app.workspace.change(solvers=(entry,))
        app.settle()
        for key in (Key.Key_Home, Key.Key_Right, Key.Key_Right, Key.Key_End):
            app.press(key)
            app.settle()
            assert not line.grab().isNull()
    app.choose(line.choice, "Zoom to the paths")
    app.workspace.change_views(bounds=Bounds(-2, -1, 0, 1))
    app.settle()
    assert line.graph.heights is None
    assert not line.grab().isNull()


def test_a_view_that_is_wholly_undefined_says_so(launch):
    app = launch("--function", "x ln x + y^2")
    app.workspace.change_views(bounds=Bounds(-30, -20, 0, 1))
    app.settle()
    layer = app.page.landscape.contour_layer
    assert layer.words() == "f is undefined all over this view."
