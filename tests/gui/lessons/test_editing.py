"""Making a lesson in the window, and undoing it."""

import pytest
from PySide6.QtCore import QPoint, Qt

from tests.gui.lecturer import spot

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
REDO = CTRL | Qt.KeyboardModifier.ShiftModifier
THREE = "format = 1\ntitle = 'Three'\n" + "".join(
    f"[[scene]]\ntitle = '{title}'\nsource = 'penguins'\nstops = [0]\n" for title in "ABC"
)


@pytest.fixture
def app(launch, tmp_path):
    (tmp_path / "three.toml").write_text(THREE)
    app = launch(tmp_path / "three.toml")
    app.click("Edit the lesson")
    return app


def titles(app):
    return "".join(scene.title for scene in app.session.lesson.scenes)


def row(app, place):
    scenes = app.control("List of scenes")
    return scenes.visualItemRect(scenes.item(place)).center()


def test_a_scene_is_captured_and_told_without_setting_off_any_key(launch):
    app = launch()
    app.press(Key.Key_Right)
    app.press(Key.Key_K, CTRL)
    assert app.session.scene.stops == (1,)
    app.write_in("Lesson title", "<b>Mine</b>")
    app.write_in("Scene title", "t g r ] ?")
    app.write_in("Scene caption", r"Try $\alpha$ for {steps} steps")
    app.write_in("Scene notes", "Ask. n b")
    app.press(Key.Key_Home)
    assert (app.workspace.theme.name, app.playback.step, app.playback.speed) == ("Light", 1, 1)
    assert app.window.caption.title == "t g r ] ?"
    assert app.window.caption.text == rf"Try \alpha for {app.playback.last:,} steps"
    assert app.window.caption.parts[0][0].spans[1].outline
    assert app.window.windowTitle() == "<b>Mine</b>* – Talweg"
    assert not app.session.is_modified

    app.write_in("Stops", " 0")
    app.control("Scene caption").insertPlainText("\n---\n")
    app.playback.go_to(0)
    app.write_in("Scene caption", "Later")
    assert (app.window.caption.text, app.playback.step) == ("Later", 1)

    app.write_in("Stops", " 7 end")
    app.press(Key.Key_Escape)
    app.press(Key.Key_Right)
    app.click("+ This step")
    assert app.control("Stops").text() == "0 1 2 7 end"
    app.write_in("Stops", "x")
    assert app.scene_form.error_label.isVisible()
    assert app.session.scene.stops == (0, 1, 2, 7, "end")
    app.choose("Views on the slide", "Map", "Code")
    app.choose("Sliders on the slide", "Step size")
    assert app.session.scene.show == ("landscape", "loss", "step", "code")
    assert app.session.scene.sliders == ("step_size",)


def test_undo_in_a_box_takes_back_the_typing_and_the_clicker_works_there(app):
    app.write_in("Scene caption", "some words")
    app.press(Key.Key_Z, CTRL)
    assert app.session.scene.caption == app.control("Scene caption").text == ""
    app.press(Key.Key_Z, CTRL)
    app.press(Key.Key_Z, REDO)
    app.write("!")
    assert app.session.scene.caption == "some words!"
    for name in ("Scene caption", "Scene title", "Stops", "List of scenes"):
        app.control(name).setFocus()
        app.press(Key.Key_PageDown)
        app.settle()
        assert (app.session.place, app.control("Scene caption").text) == (1, "")
        app.press(Key.Key_PageUp)
        app.settle()
    app.write_in("Scene title", "bc")
    app.press(Key.Key_K, CTRL)
    assert [scene.title for scene in app.session.lesson.scenes] == ["Abc", "", "B", "C"]


def test_scenes_are_moved_copied_and_deleted_and_each_is_one_undo(app):
    app.drag(app.control("List of scenes").viewport(), row(app, 0), row(app, 2))
    seen = ["ABC", titles(app)]
    for act in (
        lambda: app.click("Move up"),
        lambda: app.press(Key.Key_Up, CTRL),
        lambda: app.click("Duplicate"),
        lambda: app.click("Delete"),
        lambda: (app.control("List of scenes").setFocus(), app.press(Key.Key_Delete)),
    ):
        act()
        seen.append(titles(app))
    assert seen == ["ABC", "BCA", "BAC", "ABC", "AABC", "ABC", "AC"]
    for before in reversed(seen[:-1]):
        app.press(Key.Key_Z, CTRL)
        assert titles(app) == before
    assert app.window.windowTitle() == "Three – Talweg"
    for after in seen[1:]:
        app.press(Key.Key_Z, REDO)
        assert titles(app) == after
    for _ in range(2):
        app.click("Delete")
    assert (app.session.place, app.pager.isVisible()) == (None, False)


def test_a_whole_drag_is_one_undo_and_the_scene_can_take_it(app):
    app.click("Set-up")
    slider, landscape = app.control("Step size α slider"), app.landscape
    start = spot(landscape, 0, 0)
    for widget, begin, end in (
        (slider, QPoint(20, 8), QPoint(90, 8)),
        (landscape.viewport(), start, start + QPoint(-40, 40)),
    ):
        app.drag(widget, begin, end)
        assert app.control("Update scene")
        app.press(Key.Key_Z, CTRL)
        app.settle()
        assert (app.session.is_modified, app.session.history.can_undo) == (False, False)
    app.press(Key.Key_Z, REDO)
    app.click("Scenes")
    app.click("Reset")
    app.settle()
    assert app.results.scene.start is None
    app.press(Key.Key_Z, CTRL)
    app.settle()
    app.click("Update scene")
    assert app.session.scene.start == app.results.scene.start is not None
    assert (app.session.scene.title, app.session.is_modified) == ("A", False)


def test_a_look_at_another_page_and_a_refused_change_alter_nothing(app, tmp_path):
    app.press(Key.Key_3, CTRL)
    app.press(Key.Key_2, CTRL)
    assert not app.session.is_modified
    app.press(Key.Key_D, CTRL)
    app.press(Key.Key_Z, CTRL)
    app.window.opener.open_path(str(tmp_path / "nothing.csv"))
    app.settle()
    assert app.window.banner.isVisible()
    assert not app.session.is_modified
    app.press(Key.Key_Z, REDO)
    assert titles(app) == "AABC"


ODD = [
    "views = { axes = ['no', 'such'], focus = 99, curve = 'parameter', curve_parameter = 'x' }",
    "views = { map_features = ['no', 'such', 'thing'], first_steps = 99999999999999999999 }",
    "views = { map_features = [], first_steps = 0, judged = 'test', plane = 'iterate' }",
    "views = { bounds = { left = -1e300, right = 1e300, bottom = -1e300, top = 1e300 } }",
    "views = { bounds = { left = 0, right = 1e-320, bottom = 1, top = 1.0000000000000002 } }",
    "views = { page = 'plots', paired = ['no'], histograms = ['such', 'a', 'thing'] }",
    "views = { page = 'results', judged = 'test', map_features = ['species'] }",
    "sliders = ['nothing', 'step_size@7', '@']\nstops = [1000000000]",
    "caption = '{best nothing} {loss x} {steps@8} $\\frac{$ <b>'",
    "model = { features = ['no such'] }",
    "start = [1, 2, 3, 4, 5]",
]


def test_a_scene_that_names_what_does_not_exist_opens_calmly(launch, tmp_path, caplog):
    scenes = "".join(f"[[scene]]\nsource = 'penguins'\n{keys}\n" for keys in ["", *ODD])
    (tmp_path / "odd.toml").write_text(f"format = 1\n{scenes}")
    app = launch(tmp_path / "odd.toml")
    for place, keys in enumerate(ODD, 1):
        app.press(Key.Key_PageDown, CTRL)
        app.settle()
        app.window.grab()
        assert (app.session.place, caplog.text) == (place, ""), keys
        assert app.window.banner.isVisible() or not keys.startswith(("model", "start"))
    app.click("Edit the lesson")
    app.write_in("Scene title", "Still mine")
    assert app.session.scene.title == "Still mine"


def test_the_header_fits_a_small_screen_and_every_key_has_one_command(launch):
    app = launch(size=(1024, 768))
    header = app.window.header
    assert app.window.width() == 1024
    assert header.bar.width() >= header.bar.sizeHint().width()
    assert app.control("Present").geometry().right() < 1024
    keys = [key.toString() for action in app.window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    view = app.window.commands.menus["View"]
    assert {"Play", "Present"} <= {action.text() for action in view.actions()}
    assert app.sidebar.editor is None
