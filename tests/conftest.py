import atexit
import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings

# Machine code is kept between runs of the tests, and apart from the user's.
os.environ["TALWEG_CACHE"] = str(Path(__file__).parent.parent / ".pytest_cache" / "talweg")
os.environ["TALWEG_HOME"] = tempfile.mkdtemp(prefix="talweg-home-")
atexit.register(shutil.rmtree, os.environ["TALWEG_HOME"], ignore_errors=True)

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
