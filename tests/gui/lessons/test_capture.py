"""A captured scene opens, after a save, exactly as the window looked."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QWidget

from engine.lessons.capture import PAGES
from engine.lessons.format import from_toml, to_toml
from engine.scene.views import VIEWS, tabbed_views
from gui.views.base.plot import Plot
from gui.views.catalog import DRAWERS, drawer

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def look(app):
    """All that decides the picture, and the range of each plot in it."""
    explainer, scene = app.workspace.explainer, app.results.scene
    page = app.page_tabs.currentWidget()
    plots = [each for each in page.findChildren(Plot) if each.isVisible()]
    ranges = {each.accessibleName(): each.frame.bounds for each in plots}
    phase = explainer.phase_number, explainer.is_hidden
    return scene.set_up, scene.views, app.playback.step, phase, ranges


def capture_and_reopen(app):
    """Return the captured scene, once it has been checked to open as it looked."""
    app.settle()
    app.press(Key.Key_K, CTRL)
    app.picture()
    before, place = look(app), app.session.place
    lesson = from_toml(to_toml(app.session.lesson))
    app.session.start(
        from_toml("format = 2\n[[scene]]\nfunction = 'booth'").spliced(1, 0, *lesson.scenes)
    )
    app.settle()
    app.session.go_to(place + 1)
    app.picture()
    assert look(app) == before
    return app.session.scene


def types_of(names):
    forms = [name for name in names if name in DRAWERS]
    return {each for each in map(drawer, forms) if isinstance(each, type)}


@pytest.mark.parametrize(
    "views",
    [
        *({"page": page} for page in ("optimize", *PAGES)),
        {"page": "results", "new_row": ()},
        {"large": "problem", "small": "rates", "panel": "iterates"},
    ],
    ids=str,
)
def test_the_slide_has_every_view_of_the_page_and_no_other(launch, views):
    app = launch()
    app.workspace.change_views(**views)
    scene = capture_and_reopen(app)
    widgets = app.page_tabs.currentWidget().findChildren(QWidget)
    on_page = {type(each) for each in widgets if getattr(each, "card", each).isVisible()}
    assert on_page & types_of(VIEWS.keys() - {"outcome"}) == types_of(scene.show)


def test_each_panel_is_kept(launch):
    app = launch()
    for name, view in tabbed_views().items():
        if view.suits(app.problem):
            app.panel(name)
            app.press(Key.Key_K, CTRL)
            assert app.session.scene.show == ("landscape", "loss", "map", name)


def test_the_zoom_camera_focus_overlays_step_and_phase_are_kept(launch):
    app = launch("--function", "rosenbrock", "--solver", "momentum", "--solver", "newton")
    app.workspace.change_views(focus=1, overlays=("hessian",), fine=True, curve="loss")
    app.settle()
    surface = app.page.cards.plots[-1]
    for plot in (app.landscape, surface):
        app.drag(plot.viewport(), QPoint(150, 40), QPoint(190, 60))
    app.playback.go_to(3)
    app.settle()
    app.press(Key.Key_Right)
    scene = capture_and_reopen(app)
    assert (scene.stops, scene.phase) == ((3,), 1)
    assert {"bounds", "azimuth"} <= {*scene.views.to_plain()}


def test_a_step_that_was_revealed_stays_revealed(launch):
    app = launch("--function", "booth")
    app.workspace.change_views(predict=True)
    app.settle()
    for _ in range(3):
        app.press(Key.Key_Right)
        app.settle()
    assert capture_and_reopen(app).stops == (1,) and not app.workspace.explainer.is_hidden


def test_the_end_of_a_run_is_kept_and_an_update_takes_the_new_views(launch):
    app = launch("--function", "booth")
    app.press(Key.Key_End)
    assert capture_and_reopen(app).stops == ("end",)
    app.panel("race")
    app.press(Key.Key_U, CTRL)
    assert app.session.scene.show == ("landscape", "loss", "surface", "race")


def test_a_slide_is_captured_with_its_own_views_and_sliders(launch):
    app = launch("conditioning", "--scene", "6")
    kept = app.session.scene
    app.press(Key.Key_K, CTRL)
    assert (app.session.scene.show, app.session.scene.sliders) == (kept.show, kept.sliders)
    app.window.presenter.start()
    app.settle()
    app.projection.enlarge(2)
    app.window.controller.capture()
    assert app.session.scene.show == kept.show[1:2]
