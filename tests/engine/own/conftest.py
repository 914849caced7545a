import multiprocessing

import pytest

from engine.own.hosts import end_idle_hosts


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """One path for many tests, so that they share a child."""
    yield tmp_path_factory.mktemp("own") / "mine, too.py"
    end_idle_hosts()
    assert multiprocessing.active_children() == []
