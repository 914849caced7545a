"""Settings for all the tests, and for the processes that they start."""

import atexit
import gc
import os
import shutil
import sys
import tempfile
from itertools import count
from pathlib import Path

from hypothesis import settings

# Each core runs tests of its own, and BLAS's spare threads would spin on the others.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Without bytecode, each of the tests' many processes would compile Talweg's source afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# As in the application, garbage is collected on the main thread alone. A worker that collected a
# closed window's objects would deadlock with Qt.
gc.disable()

# Presenting in a test makes no request of the real desktop.
os.environ["WAKEPY_FAKE_SUCCESS"] = "1"

# Machine code is kept between runs of the tests, and apart from the user's.
os.environ["TALWEG_CACHE"] = str(Path(__file__).parent.parent / ".pytest_cache" / "talweg")
os.environ["TALWEG_HOME"] = tempfile.mkdtemp(prefix="talweg-home-")
atexit.register(shutil.rmtree, os.environ["TALWEG_HOME"], ignore_errors=True)

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

FULL_COLLECTION_EVERY = 100
_finished = count(1)


def pytest_collection_finish():
    """Exempt the libraries' objects, which are many and long-lived."""
    gc.freeze()


def pytest_runtest_logfinish():
    gc.collect(1 if next(_finished) % FULL_COLLECTION_EVERY else 2)
