"""Compiling kernels in child processes, since the compiler holds the GIL for seconds."""

from collections.abc import Iterable
from contextlib import ExitStack
from pkgutil import resolve_name

from engine.common.processes import Child, wait_for_any
from engine.common.progress import Progress

COMPILING = "Compiling for this computer, once only"


def precompile(kernel_names: Iterable[str], progress: Progress, cores: int = 2) -> None:
    """Return once the named kernels are in the cache. Cancelling ends the children."""
    missing = [name for name in dict.fromkeys(kernel_names) if not resolve_name(name).is_ready]
    with ExitStack() as stack:
        shares = filter(None, (missing[first::cores] for first in range(cores)))
        children = [stack.enter_context(Child(_compile, share)) for share in shares]
        while children := [child for child in children if not child.finished]:
            progress(COMPILING, sum(resolve_name(name).is_ready for name in missing) / len(missing))
            wait_for_any(children)
            for child in children:
                try:
                    child.receive()
                except Exception:  # what it left is compiled here, when it is first called
                    child.finished = True


def _compile(_: object, kernel_names: list[str]) -> None:
    for name in kernel_names:
        _ = resolve_name(name).compiled
