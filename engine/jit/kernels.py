"""Decorators that declare the functions which numba compiles.

numba is imported when a kernel is first needed, so the window and `--help` come up without it.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from operator import attrgetter
from pkgutil import resolve_name
from typing import Any, Generic, ParamSpec, TypeVar

from engine.jit.cache import cache_folder
from engine.jit.numba_internals import (
    CacheChecksum,
    cache_addresses,
    load_cached,
    register_intrinsics,
)

P = ParamSpec("P")
R = TypeVar("R")

VECTOR = "float64[::1]"
MATRIX = "float64[:, ::1]"

# Never `fastmath=True`: it assumes that nothing is infinite or NaN, which would hide divergence.
IN_ORDER = frozenset({"contract"})
ANY_ORDER = frozenset({"contract", "reassoc"})

_unregistered: list[tuple[Callable[..., Any], frozenset[str]]] = []
_compiling = threading.RLock()


class Kernel(Generic[P, R]):
    """A Kernel is a function that runs as machine code, without the GIL.

    It is compiled, or loaded from the cache, on first use. Its arguments may be other kernels.
    """

    def __init__(self, function: Callable[P, R], signature: str, fastmath: frozenset[str]) -> None:
        self.function = function
        self.signature = signature
        self.fastmath = fastmath
        self.checksum = CacheChecksum(function)
        self.name = f"{function.__module__}:{function.__qualname__}"

    def __reduce__(self) -> tuple[Callable[[str], object], tuple[str]]:
        """Send a kernel to a child process by the name that it has in its module."""
        return resolve_name, (self.name,)

    @cached_property
    def compiled(self) -> Callable[..., R]:
        with _compiling:
            jit = partial(_numba().njit, nogil=True, **_options(self.fastmath))
            dispatcher: Callable[..., R] = self._load_or_compile(jit)
            cache_addresses(dispatcher)
        return dispatcher

    def _load_or_compile(self, jit: Any) -> Any:
        with suppress(OSError):
            dispatcher = jit(cache=True)(self.function)
            if self.checksum.is_valid and load_cached(dispatcher, self.signature):
                return dispatcher
        if not self.checksum.is_valid:
            self.checksum.discard_code()
        try:
            dispatcher = self._compile(partial(jit, cache=True))
        except OSError:  # the disk is full
            return self._compile(jit)
        self.checksum.write()
        return dispatcher

    def _compile(self, jit: Any) -> Any:
        while _unregistered:
            function, fastmath = _unregistered.pop()
            _numba().extending.register_jitable(**_options(fastmath), forceinline=True)(function)
        return jit(self.signature)(self.function)

    @cached_property
    def _call(self) -> Callable[..., R]:
        compiled = self.compiled
        if "FunctionType" not in self.signature:
            return compiled
        return lambda *args: compiled(*[a.compiled if isinstance(a, Kernel) else a for a in args])

    # A method that passed the arguments on would take as long as a small kernel does.
    __call__: Callable[P, R] = property(attrgetter("_call"))  # type: ignore[assignment]

    @property
    def is_ready(self) -> bool:
        """Return whether the kernel can be called without compiling it first."""
        return "compiled" in vars(self) or self.checksum.is_valid


class UncachedKernel(Kernel[P, R]):
    """An UncachedKernel encloses another kernel, whose address differs in each process."""

    def _load_or_compile(self, jit: Any) -> Any:
        return self._compile(jit)


def kernel(
    signature: str, fastmath: frozenset[str] = IN_ORDER
) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Return a decorator that turns a function into a Kernel.

    Parameters
    ----------
    signature
        The result's and the arguments' types, in numba's notation.
    fastmath
        LLVM's fast-math flags. `ANY_ORDER` lets sums be reordered, and so vectorized.

    Examples
    --------
    >>> @kernel(f"float64({VECTOR})", ANY_ORDER)
    ... def total(x):
    ...     return x.sum()
    """
    return lambda function: Kernel(function, signature, fastmath)


def inlined(fastmath: frozenset[str] = IN_ORDER) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Return a decorator that lets kernels call a function, which stays callable from Python."""

    def declare(function: Callable[P, R]) -> Callable[P, R]:
        _unregistered.append((function, fastmath))
        return function

    return declare


@cache
def _numba() -> Any:
    os.environ["NUMBA_CACHE_DIR"] = str(cache_folder())
    import numba.extending

    register_intrinsics(numba)
    return numba


def _options(fastmath: frozenset[str]) -> dict[str, object]:
    return {"error_model": "numpy", "fastmath": set(fastmath)}
