import os
import threading

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest

from tests.gui.lecturer import Lecturer


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    """No test meets another's theme, recent files or unsaved work."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TALWEG_HOME", str(folder))
    return folder


@pytest.fixture
def launch(qtbot, home):
    """Opens windows as `talweg ARGUMENTS` would, and checks that none leaves a thread behind."""
    lecturers = []

    def open_window(*arguments, size=(1280, 800), settle=True):
        lecturers.append(Lecturer(qtbot, [str(argument) for argument in arguments], size))
        if settle:
            lecturers[-1].settle()
        return lecturers[-1]

    yield open_window
    for lecturer in lecturers:
        lecturer.leave()
        lecturer.window.deleteLater()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("talweg")]
