"""The one place that relies on numba's internals: its cache files, dispatchers and arrays."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from engine.jit.cache import cache_folder
from engine.jit.intrinsics import SCRATCH, borrowed, scratch


class CacheChecksum:
    """A CacheChecksum is a file that lists a kernel's cached files, each after its checksum.

    numba trusts its cache, and a damaged file there can crash it.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._was_valid = function, False

    @cached_property
    def path(self) -> Path:
        return cache_folder() / f"{self._function.__module__}.{self._function.__qualname__}.ready"

    @property
    def is_valid(self) -> bool:
        """Return whether the machine code is in the cache, exactly as it was written."""
        if not self._was_valid:
            with suppress(OSError, ValueError):
                lines = self.path.read_text("utf-8").splitlines()
                found = [self._line(self.path.parent / line.partition(" ")[2]) for line in lines]
                self._was_valid = len(lines) > 1 and lines == found  # an index, and code
        return self._was_valid

    def write(self) -> None:
        with suppress(OSError):
            self.path.write_text("\n".join(map(self._line, self._files())), "utf-8")

    def discard_code(self) -> None:
        for path in (*self._files(), *self.path.parent.glob(self._folders)):
            with suppress(OSError):  # a folder stays, but not a file that is in its place
                path.unlink()

    @property
    def _folders(self) -> str:
        return f"{Path(self._function.__code__.co_filename).parent.name}_*"

    def _files(self) -> list[Path]:
        module = Path(self._function.__code__.co_filename).stem
        name = self._function.__qualname__.replace("<locals>", "locals")
        return sorted(self.path.parent.glob(f"{self._folders}/{module}.{name}-*.nb[ic]"))

    def _line(self, path: Path) -> str:
        return f"{zlib.crc32(path.read_bytes()):08x} {path.parent.name}/{path.name}"


def load_cached(dispatcher: Any, signature: str) -> bool:
    """Give a dispatcher its cached machine code, and return whether there was any.

    numba itself would first set up its whole compiler, which takes a quarter of the launch.
    """
    # One defines symbols. The other registers types, which no thread may be looking up meanwhile.
    import numba.cpython.hashing
    import numba.experimental.function_type

    context = dispatcher.targetctx
    with numba.core.compiler_lock.global_compiler_lock:
        numba.core.runtime.rtsys.initialize(context)
        if result := dispatcher._cache._load_overload(signature, context):
            context.insert_user_function(result.entry_point, result.fndesc, [result.library])
            dispatcher.add_overload(result)
            dispatcher.disable_compile()
    return result is not None


def cache_addresses(dispatcher: Any) -> None:
    """Make a kernel cheap to pass to another. numba would look up its address at every call."""
    dispatcher.get_compile_result = cache(dispatcher.get_compile_result)
    for result in dispatcher.overloads.values():
        result.library.get_pointer_to_function = cache(result.library.get_pointer_to_function)


def register_intrinsics(numba: Any) -> None:
    """Give numba the machine code for `borrowed` and `scratch`."""

    def without_refcount(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(signature.args[0])(context, builder, arguments[0])
        view.meminfo = view.meminfo.type(None)
        return view._getvalue()

    def on_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number, integer = (
            context.get_value_type(numba.float64),
            partial(context.get_constant, numba.intp),
        )
        data = numba.core.cgutils.alloca_once(builder, number, SCRATCH)
        data.align = 64
        array = context.make_array(signature.return_type)(context, builder)
        layout = {"shape": [integer(SCRATCH)], "strides": [integer(8)], "itemsize": integer(8)}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()

    numba.extending.type_callable(scratch)(lambda context: lambda: numba.float64[::1])
    numba.extending.lower_builtin(scratch)(on_stack)
    numba.extending.type_callable(borrowed)(lambda context: lambda array: array)
    numba.extending.lower_builtin(borrowed, numba.types.Array)(without_refcount)
