"""A student's first file."""

from pathlib import Path

from engine.data.datasets import RESOURCES
from engine.errors import InputError

TEMPLATE = RESOURCES / "solver-template.py"


def write_copy(path: Path, original: Path = TEMPLATE) -> Path:
    """Never over a file. Returns its path, which ends in .py."""
    path = (path if path.suffix.lower() == ".py" else Path(f"{path}.py")).absolute()
    try:
        source = original.read_bytes()
        with path.open("xb") as file:
            file.write(source)
    except FileExistsError:
        raise InputError(f"{path} exists, and is left as it is. Choose another name.") from None
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from None
    return path
