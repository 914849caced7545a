import pytest
from PySide6.QtCore import Qt

LESSON = """
format = 1

[[scene]]
title = "Descent"
caption = '''
How long, with $\\alpha$ = {step_size}?
---
Look.
---
It took {steps} steps.'''
notes = "Say hello."
stops = [0, 2, "end"]
sliders = ["step_size"]
source = "heart"

[[scene]]
title = "Phases"
stops = [1, 2]
source = "penguins"
solver = [{ name = "nesterov" }]
views = { fine = true }

[[scene]]
title = "Results"
stops = ["end"]
source = "visits"
views = { page = "results" }
"""


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "talk.toml").write_text(LESSON, encoding="utf-8")
    return tmp_path / "talk.toml"


@pytest.fixture
def hall(launch, lesson):
    app = launch(lesson)
    app.press(Qt.Key.Key_F5)
    app.qtbot.waitUntil(app.projection.isActiveWindow)
    app.playback.set_speed(8)
    app.settle()
    return app
