import gc
import os
import subprocess
import sys
import weakref
from pathlib import Path

from engine.common import runtime

ROOT = Path(__file__).parents[3]


class Cycle:
    def __init__(self):
        self.me = self


def test_only_a_full_collection_frees_old_cycles():
    old = Cycle()
    runtime.collect_garbage()
    references = weakref.ref(old), weakref.ref(Cycle())
    del old
    runtime.collect_garbage(full=False)
    assert [each() is None for each in references] == [False, True]
    runtime.collect_garbage()
    assert references[0]() is None and not gc.isenabled()


def test_a_users_own_number_of_blas_threads_is_kept(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "77")
    runtime.limit_blas_threads()
    assert os.environ["OPENBLAS_NUM_THREADS"] == "77"


def test_importing_changes_nothing_and_leaves_numpy_for_later():
    script = """
import gc, sys, main, engine.common.runtime
print(gc.isenabled(), sys.getswitchinterval(), "numpy" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, timeout=30)
    assert printed.split() == [b"True", b"0.005", b"False"]
