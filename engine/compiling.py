"""Functions that numba compiles.

numba is imported when a kernel is first needed, so the window and `--help` come up without it.
Machine code is cached in the user's cache folder under a digest of every file that holds compiled
code: numba by itself would miss a change in a function that a kernel calls.
"""

import hashlib
import importlib.util
import os
import platform
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
import platformdirs

from engine.arrays import Floats

P = ParamSpec("P")
R = TypeVar("R")

VECTOR = "float64[::1]"
MATRIX = "float64[:, ::1]"
SCRATCH = 1536

# Never `fastmath=True`: it assumes that nothing is infinite or NaN, which would hide divergence.
IN_ORDER = frozenset({"contract"})
ANY_ORDER = frozenset({"contract", "reassoc"})

_unregistered: list[tuple[Callable[..., Any], frozenset[str]]] = []
_compiling = threading.RLock()


class Kernel(Generic[P, R]):
    """A function that runs as machine code, without the GIL. It may take other kernels."""

    def __init__(self, function: Callable[P, R], signature: str, freedom: frozenset[str]) -> None:
        self.function = function
        self.signature = signature
        self.freedom = freedom

    @cached_property
    def compiled(self) -> Callable[..., R]:
        with _compiling:
            numba = _numba()
            while _unregistered:
                function, freedom = _unregistered.pop()
                numba.extending.register_jitable(**_options(freedom), forceinline=True)(function)
            jit = numba.njit(self.signature, cache=True, nogil=True, **_options(self.freedom))
            dispatcher: Callable[..., R] = jit(self.function)
            self.receipt.touch()
        return dispatcher

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.compiled(*[each.compiled if type(each) is Kernel else each for each in args])

    @property
    def receipt(self) -> Path:
        """A file that exists once the machine code is in the cache."""
        return cache_folder() / f"{self.function.__module__}.{self.function.__qualname__}.ready"


def kernel(
    signature: str, freedom: frozenset[str] = IN_ORDER
) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Declare a kernel. `ANY_ORDER` lets sums be reordered, which they need to be vectorized."""
    return lambda function: Kernel(function, signature, freedom)


def inlined(freedom: frozenset[str] = IN_ORDER) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Let kernels call a function. From Python it stays the plain function that it is."""

    def declare(function: Callable[P, R]) -> Callable[P, R]:
        _unregistered.append((function, freedom))
        return function

    return declare


def borrowed(array: Floats) -> Floats:
    """In a kernel, a view of an argument that is passed on without counting references to it.

    The counting is atomic, and would take a quarter of a small problem's step.
    """
    return array


def scratch() -> Floats:
    """In a kernel, `SCRATCH` numbers on the stack: the heap would take a sixth of a small step."""
    return np.empty(SCRATCH)


@cache
def cache_folder() -> Path:
    """Where this version's machine code is kept: a temporary folder, if home is read-only."""
    digest = hashlib.sha256(f"{sys.version}{platform.node()}".encode())
    numba = importlib.util.find_spec("numba")
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    marked = [path for path in sources if b"engine.compiling" in path.read_bytes()]
    for path in [*marked, Path(numba.origin if numba and numba.origin else __file__)]:
        digest.update(f"{path}{path.stat().st_mtime_ns}".encode(errors="replace"))
    home = os.environ.get("TALWEG_CACHE") or platformdirs.user_cache_dir("talweg", appauthor=False)
    folder = Path(home) / "kernels" / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        os.environ["TALWEG_CACHE"] = tempfile.mkdtemp(prefix="talweg-")  # children inherit it
        return cache_folder()
    _prune(folder.parent)
    return folder


def _prune(kernels: Path) -> None:
    """Remove the code of versions that haven't been started for a month."""
    for folder in kernels.glob("[0-9a-f]" * 16):
        with suppress(OSError):  # another process may be removing it too
            if time.time() - folder.stat().st_mtime > 30 * 86_400:
                shutil.rmtree(folder)


@cache
def _numba() -> Any:
    """Import numba, and teach it `borrowed` and `scratch`."""
    os.environ["NUMBA_CACHE_DIR"] = str(cache_folder())
    import numba.extending

    def disown(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(signature.args[0])(context, builder, arguments[0])
        view.meminfo = view.meminfo.type(None)
        return view._getvalue()

    def on_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number, whole = (
            context.get_value_type(numba.float64),
            partial(context.get_constant, numba.intp),
        )
        data = numba.core.cgutils.alloca_once(builder, number, SCRATCH)
        data.align = 64
        array = context.make_array(signature.return_type)(context, builder)
        layout = {"shape": [whole(SCRATCH)], "strides": [whole(8)], "itemsize": whole(8)}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()

    numba.extending.type_callable(scratch)(lambda context: lambda: numba.float64[::1])
    numba.extending.lower_builtin(scratch)(on_stack)
    numba.extending.type_callable(borrowed)(lambda context: lambda array: array)
    numba.extending.lower_builtin(borrowed, numba.types.Array)(disown)
    return numba


def _options(freedom: frozenset[str]) -> dict[str, object]:
    return {"error_model": "numpy", "fastmath": set(freedom)}
