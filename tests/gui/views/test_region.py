"""The constraints on the landscape, the surface, the start map and the loss plot."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from gui.views.landscape.graph import GraphPlot
from tests.gui.lecturer import spot

LINES = ("labour: x+2y<=4", "x,y>=0")
PROBLEM = ("--function", "(x-3)^2+4(y-2)^2", "--subject-to", LINES[0], "--subject-to", LINES[1])


def texts(plot):
    return {each.label.text for each in plot.names.prepare().placed}


def test_what_is_infeasible_is_grey_and_active_constraints_are_named(launch):
    app = launch(*PROBLEM)
    plot = app.page.landscape
    image = plot.viewport().grab().toImage()
    inside, outside = (image.pixelColor(spot(plot, *at)) for at in ((2.5, 0.3), (2.5, -0.4)))
    assert outside.hsvSaturation() < inside.hsvSaturation() / 2
    assert texts(plot) >= {"labour", "x ≥ 0", "y ≥ 0"}
    assert plot.remarks["constraints"] == "No constraint is active."
    app.press(Qt.Key.Key_End)
    plot.viewport().grab()
    assert plot.remarks["constraints"] == "Active: labour."


def test_a_drag_rewrites_a_constraint_and_one_undo_restores_it(launch):
    app = launch(*PROBLEM)
    plot, start = app.page.landscape, app.results.focus.start
    app.drag(plot.viewport(), spot(plot, 3, 0.5), spot(plot, 3, 1))
    first, second = app.workspace.scene.problem.subject_to
    assert float(first.removeprefix("labour: x+2y<=")) == pytest.approx(5, abs=0.05)
    assert second == LINES[1]
    assert app.results.problem.reference.loss == pytest.approx(2, abs=0.1)
    assert (app.results.focus.start == start).all()
    app.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert app.workspace.scene.problem.subject_to == LINES


def test_a_bound_on_a_graph_moves_its_letter(launch):
    app = launch("--function", "(x-3)^2", "--subject-to", "0<=x<=b", "--set", "b=2")
    plot = app.window.findChild(GraphPlot)
    app.drag(plot.viewport(), spot(plot, 2, 6), spot(plot, 1.5, 6))
    assert dict(app.workspace.scene.problem.values)["b"] == pytest.approx(1.5, abs=0.03)


def test_the_loss_plot_names_each_multiplier(launch):
    app = launch(*PROBLEM, "--solver", "barrier")
    plot = app.page.loss_curve
    for title in ("Violation", "KKT residual", "Multipliers"):
        app.choose(plot.choice, title)
        assert plot.card.title.text == title
    assert texts(plot) == {"labour", "x ≥ 0", "y ≥ 0"}
    app.press(Qt.Key.Key_End)
    assert plot.drawn.heads[0, 1] == pytest.approx(plot.frame.point(0, 3).y(), abs=0.5)


def test_a_gallery_problems_edge_is_dragged_on_a_slide(launch):
    app = launch("--function", "workshop")
    before = app.results.problem.objective.constraints.values(np.zeros(2))
    app.press(Qt.Key.Key_F5)
    app.settle()
    plot = app.slide.cards.plots[0]
    app.drag(plot.viewport(), spot(plot, 0, 2.2), spot(plot, 1, 2.2))
    moves = app.results.problem.objective.constraints.values(np.zeros(2)) - before
    assert sorted(moves) == pytest.approx([0, 0, 0, 1], abs=0.03)
    assert app.results.problem.vocabulary.sign == -1
