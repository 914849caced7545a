import os
import time

import pytest

from engine.kernel_cache import cache_folder


@pytest.fixture
def cache_in(monkeypatch):
    """Where the machine code would go with this cache, leaving the real choice as it is."""

    def choose(home):
        monkeypatch.setenv("TALWEG_CACHE", str(home))
        return cache_folder.__wrapped__()

    return choose


def test_only_the_code_of_long_unused_versions_is_pruned(tmp_path, cache_in):
    current, last_year = cache_in(tmp_path), time.time() - 365 * 86_400
    old, recent, foreign = (current.with_name(name) for name in ("a" * 16, "b" * 16, "notes"))
    for folder in (old, recent, foreign):
        folder.mkdir()
        (folder / "file").touch()
    for folder in (old, foreign, current):
        os.utime(folder, (last_year, last_year))
    assert cache_in(tmp_path) == current
    assert set(current.parent.iterdir()) == {current, recent, foreign}
