import doctest

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QLineEdit
from scipy.optimize import minimize_scalar

from engine.common.values import Bounds
from engine.running.stepper import X
from engine.scene.view_settings import LandscapeSettings, PredictionSettings
from engine.viewmodels.evaluation.row_descriptions import describe_place
from gui.views.base import plot as plot_module
from gui.views.base.axis import round_ticks
from gui.views.base.stroke import clipped, corners
from tests.gui.lecturer import LEFT, TUTORIAL, spot
from tests.gui.views.accessors import contours_of, footnote_of, settings_of, trace_of


def scroll(plot, where, notches):
    viewport = plot.viewport()
    event = QWheelEvent(
        QPointF(where),
        QPointF(viewport.mapToGlobal(where)),
        QPoint(),
        QPoint(0, 120 * notches),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(viewport, event)


def hover(app, plot, x, y):
    QTest.mouseMove(plot.viewport(), spot(plot, x, y))
    app.settle()
    return plot.frame.place(plot.pointer)


def test_hovering_reads_the_profile_and_the_slice(launch):
    app = launch(*TUTORIAL)
    landscape, objective = app.page.landscape, app.results.problem.objective
    place = hover(app, landscape, -5, -2)
    best = minimize_scalar(lambda b: objective.value(np.array([b, *place])), (20, 40)).fun
    assert float(landscape.reading[0].split()[1]) == pytest.approx(best, rel=1e-5)

    app.choose("What the landscape shows", "Slice")
    assert landscape.choice.shown == "Slice at intercept = 58.07"
    place = hover(app, landscape, -4, -2)
    height = objective.value(np.array([58.074991126, *place]))
    assert float(landscape.reading[0].split()[1].replace(",", "")) == pytest.approx(
        height, rel=1e-5
    )


def test_zooming_and_panning_sample_the_new_view(launch):
    app = launch()
    landscape = app.page.landscape
    first = landscape.frame.bounds
    scroll(landscape, spot(landscape, -4, -3), 3)
    app.settle()
    zoomed = landscape.frame.bounds
    assert zoomed.right - zoomed.left < 0.6 * (first.right - first.left)
    app.drag(landscape.viewport(), spot(landscape, -4, -3), spot(landscape, -3, -3))
    assert landscape.frame.bounds.left < zoomed.left - 0.3
    assert contours_of(landscape).bounds == landscape.frame.bounds
    assert settings_of(app, LandscapeSettings).bounds == landscape.frame.bounds
    QTest.mouseDClick(landscape.viewport(), LEFT)
    app.settle()
    last = landscape.frame.bounds  # whose width follows that of the margin
    assert (last.left + last.right, last.bottom, last.top) == pytest.approx(
        (first.left + first.right, first.bottom, first.top)
    )


def test_standardized_axes_have_equal_scales(launch):
    bounds, width, height = launch().page.landscape.frame
    assert (bounds.right - bounds.left) / width == pytest.approx(
        (bounds.top - bounds.bottom) / height
    )


def test_any_two_parameters_can_be_the_axes(launch):
    app = launch()
    landscape = app.page.landscape
    app.choose("What the landscape shows", "Across", "intercept")
    assert landscape.plane.axes == (0, 2)
    assert "bill length" in landscape.choice.shown


def test_dragging_the_start_leaves_the_hidden_parameter(launch):
    app = launch("--start=0.25,0,0")
    landscape = app.page.landscape
    app.drag(landscape.viewport(), spot(landscape, 0, 0), spot(landscape, -1, -4))
    assert app.results.focus.start == pytest.approx([0.25, -1, -4], abs=0.03)


def test_the_wheel_opens_up_the_first_steps_of_the_loss_curve(launch):
    app = launch(*TUTORIAL)
    curve = app.page.loss_curve
    scroll(curve, QPoint(150, 80), 12)
    app.choose("Loss curve's scales", "Objective value")
    bounds = curve.frame.bounds
    assert 132 <= bounds.right < 140
    assert bounds.bottom < 189.92 < bounds.top < 400


def test_the_map_has_a_curve_for_one_feature_and_says_where_others_are_held(launch):
    app = launch("--features", "body_mass_g")
    plot = app.page.map
    assert plot.y_axis.title == "probability"
    app.choose("Features", "bill_length_mm", "year")
    assert "year = 2,008" in footnote_of(plot).text()
    app.choose("What the map shows", "Up", "year")
    assert "body mass (g) = 4,318" in footnote_of(plot).text()


def test_the_cutoff_can_be_dragged_on_the_colour_bar(launch):
    app = launch("--solver", "newton")
    plot = app.page.map
    app.press(Qt.Key.Key_End)
    before = plot.grab().toImage()
    assert plot.choice.shown == "accuracy 96.0%"
    bar = plot.bar.rect
    target = QPointF(bar.center().x(), bar.top() + 0.1 * bar.height())
    app.drag(plot.viewport(), bar.center().toPoint(), target.toPoint())
    assert settings_of(app, PredictionSettings).cutoff == pytest.approx(0.9, abs=0.011)
    assert plot.grab().toImage() != before


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(-1e12, 1e12), st.floats(-9, 3), st.floats(1, 20))
def test_an_axis_has_distinct_marks_within_its_range(low, log_width, count):
    high = low + max(abs(low), 1) * 10**log_width
    marks = round_ticks(low, high, count)
    assert len({text for _, text in marks}) == len(marks) >= 1
    assert all(low - 1e-12 * abs(low) <= place <= high + 1e-12 * abs(high) for place, _ in marks)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(-1e6, 1e6), min_size=4, max_size=4))
def test_clipped_pieces_lie_in_the_view(ends):
    pieces, _ = clipped(np.array([ends]), QRectF(0, 0, 100, 100))
    assert np.all((pieces > -1e-6) & (pieces < 100 + 1e-6))
    if all(0 < end < 100 for end in ends):
        assert pieces[0] == pytest.approx(ends)


def test_thinning_keeps_every_corner_of_a_zigzag_and_few_of_a_curve():
    steps = np.arange(200.0)
    assert len(corners(np.column_stack([steps, 50 * (steps % 2)]))) == 200
    angles = np.linspace(0, 1, 100_000)
    assert len(corners(300 * np.column_stack([np.cos(angles), np.sin(angles)]))) < 60


def test_the_map_reads_the_probability_anywhere(launch):
    app = launch(*TUTORIAL, "--solver", "newton")
    plot = app.page.map
    grid, problem = plot.grid, app.results.problem
    best = problem.parameters(problem.reference.parameters)
    assert describe_place(grid, (3.442, 5.815), best) == ["P(Adelie) = 0.8492", "at (3.442, 5.815)"]
    before = plot.grab().toImage()
    hover(app, plot, 3.442, 5.815)
    assert plot.grab().toImage() != before


def test_a_straight_line_through_classes_leaves_the_range_of_a_probability(launch):
    app = launch("--features", "body_mass_g", "--solver", "newton")
    plot = app.page.map
    app.click("Model and units")
    app.choose("Family", "Linear")
    grid, problem = plot.grid, app.results.problem
    slope, intercept = np.polyfit(grid.points[0], grid.response, 1)
    assert problem.best_coefficients == pytest.approx([intercept, slope])
    assert plot.card.title.text == "Predicted species = Adelie"
    assert plot.frame.bounds.bottom < intercept + slope * 5700 < 0


def test_the_ranges_can_be_typed(launch):
    app = launch(*TUTORIAL, "--hold", "intercept=58.075")
    landscape = app.page.landscape
    app.click("What the landscape shows")
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[-2]).center())
    field = app.window.findChild(QInputDialog).findChild(QLineEdit)
    field.selectAll()
    QTest.keyClicks(field, "-12, -7, -6, -2\r")
    app.settle()
    assert settings_of(app, LandscapeSettings).bounds == Bounds(-12, -7, -6, -2)
    assert landscape.frame.bounds.left == pytest.approx(-12, abs=0.5)


def test_a_footnote_takes_no_room_from_the_loss_curve(launch):
    plain, noted = launch(size=(1024, 740)), launch("--test-size", "0.3", size=(1024, 740))
    assert footnote_of(noted.page.map).isVisible()
    assert noted.page.loss_curve.height() == plain.page.loss_curve.height()


def test_the_margin_settles_though_its_width_changes_the_labels(launch):
    """With equal scales, a wider margin shows more, in rounder numbers that need less margin."""
    landscape = launch("--function", "booth", size=(1024, 700)).page.landscape
    for half in np.geomspace(1e-6, 3e-6, 120):
        landscape.label_room = 4.2  # as while it follows the step
        landscape.show_bounds(Bounds(1 - half, 1 + half, 3 - half / 9, 3 + half / 9))
        metrics = QFontMetrics(landscape.theme.font(0.92))
        widest = max(metrics.horizontalAdvance(text) for _, text in landscape.y_ticks)
        assert widest < landscape.box.x() - landscape.theme.px(1.5)


def test_a_start_dragged_past_the_largest_number_stops_there(launch):
    app = launch("--function", "x/1e90 + y/1e90", "--start=9e99,0", "--max-steps=0")
    app.workspace.change_views(bounds=Bounds(6e99, 1.5e100, -4e99, 4e99))
    app.settle()
    landscape = app.page.landscape
    app.drag(landscape.viewport(), spot(landscape, 9e99, 0), spot(landscape, 1.3e100, 0))
    assert app.workspace.scene.start[0] == 1e100


def test_a_label_keeps_its_side_during_a_drag(launch):
    app = launch("--function", "x^2 + y^2", "--start=1,1")
    landscape, sides = app.page.landscape, []
    app.workspace._steering_timer.setInterval(60_000)
    QTest.mousePress(landscape.viewport(), LEFT, pos=spot(landscape, 1, 1))
    for turn in np.linspace(1, 4, 8):
        QTest.mouseMove(landscape.viewport(), spot(landscape, np.cos(turn), np.sin(turn)))
        app.settle()
        landscape.grab()
        label, box, _ = landscape.names.prepare().placed[-1]
        assert label.text == "start"
        sides.append(box.center().toTuple() - label.near[0])
    assert np.ptp(sides, axis=0).max() <= 1


def test_what_is_on_the_screen_is_what_a_fresh_painting_gives(launch):
    app = launch("heart", "--solver", "sgd")

    def check_screen():
        for plot in (app.page.landscape, app.page.loss_curve, app.page.map):
            box = QRect(plot.mapTo(app.window, QPoint()), plot.size())
            shown = app.window.screen().grabWindow(app.window.winId(), *box.getRect())
            assert np.abs(levels(shown) - levels(app.window.grab(box))).max() < 40

    for change in ({"overlays": ("gradient",)}, {"overlays": ()}, {"follow": True}):
        app.workspace.change_views(**change)
        app.press(Qt.Key.Key_Right)
        app.settle()
        app.qtbot.waitUntil(check_screen, timeout=2_000)


def levels(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits(), dtype=np.uint8).astype(int)


def test_the_example_in_the_docstring_of_plot_follows_the_cursor(launch, qtbot):
    app, names = launch("--function", "himmelblau"), dict(vars(plot_module))
    for example in doctest.DocTestParser().get_examples(plot_module.Plot.__doc__):
        exec(example.source, names)
    plot = names["IteratePlot"](app.workspace)
    qtbot.addWidget(plot.card)
    plot.card.resize(400, 400)
    plot.card.show()
    for step in (0, app.playback.last):
        app.playback.go_to(step)
        image = plot.grab().toImage()
        iterate = spot(plot, *trace_of(app).row(step)[X:])
        assert image.pixelColor(iterate).name() == plot.theme.ink.lower()
