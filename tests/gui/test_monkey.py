"""A short run of the monkey, and proof that it would notice what it looks for."""

import logging
import threading

import pytest

from engine.scene import Source
from tests.gui.monkey_actions import WEIGHTS
from tests.gui.monkey_session import Session


@pytest.fixture
def session(qapp, home, tmp_path):
    with Session(1, tmp_path).listening() as session:
        session.open()
        session.await_answer()
        yield session
        if session.monkey.window:
            session.close()


def test_random_actions_meet_no_fault(session):
    for name in [*WEIGHTS, *[None] * 100]:
        session.act(name)
    session.await_answer()
    session.close()
    session.open()
    session.act("long_run")
    session.close()
    assert session.faults == {}
    assert session.counts["closes in mid-run"] and session.counts["deliveries"] > 5


def test_the_monkey_notices_faults(session):
    window, workspace = session.monkey.window, session.monkey.window.workspace
    session.rest()
    old, chart = workspace.results, window.optimize.map.chart
    ground = window.optimize.landscape.terrain.ground
    workspace.open(Source("heart"))
    session.rest()
    assert session.faults == {}

    window.optimize.map.chart, window.optimize.landscape.terrain.ground = chart, ground
    session.look()
    assert len(session.faults["stale results"]) == 2
    workspace._arrive(old.scene, old)
    assert "The results went back to an older request." in session.faults["stale results"]

    logging.getLogger("talweg").error("Unforeseen")
    assert "Unforeseen" in session.faults["errors"]
    stray = threading.Thread(target=(ended := threading.Event()).wait, name="talweg-stray")
    stray.start()
    session.close()
    ended.set()
    stray.join()
    assert len(session.faults["leaks"]) == 1
