import pytest

from engine.own.hosts import end_idle_hosts


@pytest.fixture(scope="module", autouse=True)
def no_host_is_left():
    """A lesson's solver file runs in a child, which is kept for its next run."""
    yield
    end_idle_hosts()
