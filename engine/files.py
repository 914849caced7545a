"""Writing a file so that a failure never damages the one that was there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from engine.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A text file that takes the place of `path` only once it is complete."""
    is_stream = path.exists() and not path.is_file()  # a pipe or a device is written, not replaced
    final = path.resolve()
    draft = path if is_stream else final.with_name(f".{final.name}.{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        if not is_stream:
            draft.replace(final)
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from error
    finally:
        if not is_stream:
            with suppress(OSError):
                draft.unlink()
