from tests.gui.monkey import Monkey


def test_random_actions_raise_nothing_and_leave_the_current_scene_on_show(launch, caplog):
    app = launch()
    monkey = Monkey(app.window, seed=1)
    for _ in range(200):
        monkey.act()
    app.qtbot.waitUntil(lambda: app.results.scene == app.workspace.scene, timeout=60_000)
    assert not [record for record in caplog.records if record.name == "talweg"]
