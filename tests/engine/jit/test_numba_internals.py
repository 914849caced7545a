"""What leans on numba's internals: a damaged cache heals, and the intrinsics mean what they say."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from engine.jit import kernels, numba_internals
from engine.jit.intrinsics import SCRATCH, borrowed, scratch
from engine.jit.kernels import kernel


def thrice(x):
    return 3 * x


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Declares the kernel as a new process would, with a cache of its own that has its code."""
    numba = kernels._numba()
    monkeypatch.setattr(numba_internals, "cache_folder", lambda: tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    numba.config.reload_config()

    def declare():
        return kernel("float64(float64)")(thrice)

    assert declare()(1.0) == 3
    yield declare
    monkeypatch.undo()
    numba.config.reload_config()


def blank_the_middle(path):
    content = path.read_bytes()
    path.write_bytes(content[:200] + bytes(400) + content[600:])


def put_a_file_for(path):
    shutil.rmtree(path.parent)
    path.parent.touch()


DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:40]),
    "empty": lambda path: path.write_bytes(b""),
    "garbage": lambda path: path.write_bytes(bytes(range(256))),
    "missing": lambda path: path.unlink(),
}


@pytest.mark.parametrize(
    ("ending", "damage"),
    [
        *((ending, each) for ending in ("nbi", "nbc", "ready") for each in DAMAGE.values()),
        ("nbc", blank_the_middle),
        ("nbc", put_a_file_for),
    ],
)
def test_damage_heals(launch, tmp_path, ending, damage):
    damage(next(tmp_path.rglob(f"*.{ending}")))
    healing = launch()
    assert not healing.is_ready  # so the window has a child compile it
    assert healing(2.0) == 6
    healed = launch()
    assert healed.is_ready and healed(3.0) == 9
    assert not healed.compiled.stats.cache_misses


def test_a_full_disk_only_loses_the_cache(launch, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    next(tmp_path.rglob("*.nbc")).unlink()
    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile.save", refuse)
    assert launch()(2.0) == 6


def doubled_in_scratch(x):
    view, room = borrowed(x), scratch()
    for i in range(len(room)):
        room[i] = 2 * view[i]
    for i in range(len(room)):
        view[i] = room[len(room) - 1 - i]
    return len(room)


def test_the_intrinsics_agree_with_plain_python():
    compiled, plain = np.arange(float(SCRATCH)), np.arange(float(SCRATCH))
    assert kernels._numba().njit(doubled_in_scratch)(compiled) == doubled_in_scratch(plain)
    assert compiled.tolist() == plain.tolist() == [*range(2 * SCRATCH - 2, -1, -2)]


def test_compiled_code_can_use_blas():
    product = kernels._numba().njit(lambda a: a @ a)
    assert product(np.array([3.0, 4.0])) == 25


def apply(function, x):
    return function(x)


def test_a_kernel_that_is_passed_to_another_has_its_address_looked_up_once(launch):
    outer, inner = kernel("float64(FunctionType(float64(float64)), float64)")(apply), launch()
    assert [outer(inner, x) for x in (1.0, 2.0, 3.0)] == [3, 6, 9]
    lookups = inner.compiled.get_compile_result.cache_info()
    assert lookups.misses == 1 and lookups.hits >= 2


def test_cached_code_runs_without_the_compiler_being_set_up():
    script = (
        "import sys, main; sys.argv[1:] = 'solve', 'penguins', '--solver', 'gradient-descent'\n"
        "print(main.main(), 'numba.np.linalg' in sys.modules)"
    )
    for _ in range(2):  # the first may have to compile
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300)
    assert "Converged" in done.stdout and done.stdout.endswith("0 False\n")
