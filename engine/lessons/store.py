"""Lesson files on disk, and the tables and solver files that travel with them."""

import hashlib
import io
import os
import shutil
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from msgspec.structs import replace

from engine.common.errors import InputError, join_names
from engine.common.files import atomic_path, atomic_write
from engine.lessons.app_data import is_pasted
from engine.lessons.comments import with_comments_of
from engine.lessons.format import from_toml, to_toml
from engine.lessons.inputs import inputs_of, protect_inputs
from engine.lessons.lesson import Lesson
from engine.tables.datasets import RESOURCES

SUFFIX = ".toml"
MAX_BYTES = 2_000_000
MAX_COPIED_BYTES = 200_000_000
BUILT_IN = (
    "one-dimension",
    "penguins-three-ways",
    "heart-disease",
    "step-size",
    "conditioning",
    "momentum-and-adaptive",
    "stochastic-gradients",
    "second-order",
    "minima-and-saddles",
    "separation-and-penalties",
    "beyond-logistic",
    "write-your-own-solver",
    "lagrange-multipliers",
    "kkt-and-active-sets",
    "duality-and-shadow-prices",
    "projection-and-frank-wolfe",
    "penalties-and-barriers",
)


class Mismatch(NamedTuple):
    """A table that is not as it was when its lesson was saved."""

    path: str
    is_missing: bool

    @property
    def sentence(self) -> str:
        if self.is_missing:
            return f"The lesson’s table {self.path} is missing."
        return f"{Path(self.path).name} has changed since the lesson was saved."


@dataclass
class Version:
    """What is known of a lesson's file."""

    text: str = ""
    """What it said when it was opened. Saving keeps this text's comments."""
    digest: str = ""
    """Its SHA-256 when it was last read or written. With none, it may have changed since."""


def is_lesson(name: str) -> bool:
    return name in BUILT_IN or name.lower().endswith(SUFFIX)


def path_of_lesson(name: str) -> Path:
    return RESOURCES / "lessons" / f"{name}{SUFFIX}" if name in BUILT_IN else Path(name).absolute()


def open_lesson(name: str) -> Lesson:
    """Read a built-in lesson or a file. The paths that it names come back absolute."""
    return _read(path_of_lesson(name))[0]


def version_on_disk(name: str, lesson: Lesson | None = None) -> Version:
    """Return a lesson's file as it is now. It has no digest unless it holds `lesson`, if given."""
    try:
        found, version = _read(path_of_lesson(name))
    except InputError:
        return Version()
    return version if lesson in (None, found) else Version(version.text)


def _read(path: Path) -> tuple[Lesson, Version]:
    try:
        if not path.is_file():
            raise InputError("There is no such file.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"A lesson can have at most {MAX_BYTES // 10**6} MB.")
        content = path.read_bytes()
        text = io.StringIO(content.decode().removeprefix("\ufeff"), newline=None).read()
        lesson = from_toml(text)
    except OSError as error:
        raise InputError(f"{path.name} can't be read: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path.name} can't be opened. Save it in the UTF-8 encoding.") from None
    except InputError as error:
        raise InputError(f"{path.name} can't be opened. {error}") from None
    lesson = lesson.with_tables({file: str(_located(file, path)) for file in lesson.files})
    return lesson, Version(text, hashlib.sha256(content).hexdigest())


@cache
def built_in_lessons() -> dict[str, Lesson]:
    return {name: open_lesson(name) for name in BUILT_IN}


def _located(table: str, lesson_path: Path) -> Path:
    """Return a table's path: where the lesson says or, as attachments arrive, beside it."""
    stated = lesson_path.parent / table
    if ".." in stated.parts and "\0" not in table:
        stated = Path(os.path.realpath(stated))
    beside = lesson_path.parent / PureWindowsPath(table).name
    return beside if not _is_file(stated) and _is_file(beside) else stated


def _is_file(path: Path) -> bool:
    """Path.is_file raises where a folder is locked, or a name is too long."""
    return os.path.isfile(path)  # noqa: PTH113


def mismatches(lesson: Lesson) -> list[Mismatch]:
    digests, found = dict(lesson.digests), []
    for table in lesson.tables:
        digest = digest_of(Path(table))
        if digest is None or digest != digests.get(table, digest):
            found.append(Mismatch(table, is_missing=digest is None))
    return found


def digest_of(path: Path) -> str | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def save_lesson(lesson: Lesson, path: Path, original: str | None = None) -> Lesson:
    """Write a lesson, and copy in files from outside its folder, so that the folder opens anywhere.

    It keeps the comments of the `original` text, which by default is that of the file at `path`.
    Returns the lesson as it will open: with its tables' new paths, and their digests.
    """
    path, known = path.absolute(), dict(lesson.digests)
    protect_inputs(path, "lesson", inputs_of(lesson.scenes))
    digests = {table: digest_of(Path(table)) or known.get(table) for table in lesson.files}
    destinations = {
        table: _destination(Path(table).absolute(), digests[table], path) for table in digests
    }
    # A solver file is there to be edited, so only a table's change is worth a warning. That
    # warning lasts until the user accepts the change.
    kept = tuple(
        (table, each) for table in lesson.tables if (each := known.get(table, digests[table]))
    )
    lesson = replace(lesson, digests=kept)
    text = to_toml(
        lesson.with_tables(
            {key: _stated(destination, path) for key, destination in destinations.items()}
        )
    )
    from_toml(text)  # a file that wouldn't open must not replace one that does
    if original := version_on_disk(str(path)).text if original is None else original:
        text = with_comments_of(original, text)
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise InputError(f"A lesson can have at most {MAX_BYTES // 10**6} MB. Split this one.")
    with atomic_write(path) as file:
        file.write(text)
    return lesson.with_tables(
        {table: str(destination) for table, destination in destinations.items()}
    )


def describe_save(lesson: Lesson, saved: Lesson, path: Path) -> str:
    """Return a message that says what a save wrote, and what has to travel with it."""
    folder, tables = path.absolute().parent, [Path(table) for table in saved.files]
    near = [each for each in tables if each.is_relative_to(folder) and _is_file(each)]
    said = [f"Saved {path.name} in {folder}."]
    if copies := [each for each in near if str(each) not in lesson.files]:
        names = join_names((each.name for each in copies), 4)
        have = "has a copy" if len(copies) == 1 else "have copies"
        said.append(f"{names} {have} in {copies[0].parent.name}, beside it.")
    if near:
        parts = dict.fromkeys(each.relative_to(folder).parts[0] for each in near)
        said.append(f"Share it together with {join_names(parts, 4)}.")
    if far := [each.name for each in tables if each not in near]:
        said.append(f"Not with it, being missing or too large to copy: {join_names(far, 4)}.")
    return " ".join(said)


def _destination(table: Path, digest: str | None, lesson_path: Path) -> Path:
    """Return where a saved lesson's table is read from. No existing file is overwritten."""
    if digest is None or not _is_file(table):
        return table
    if ".." in table.parts:
        table = table.resolve()
    if table.is_relative_to(lesson_path.parent) and not is_pasted(table):
        return table
    if table.stat().st_size > MAX_COPIED_BYTES:
        return table
    folder = lesson_path.with_name(f"{lesson_path.stem}-data")
    names = (table.name if n == 1 else f"{table.stem} ({n}){table.suffix}" for n in count(1))
    copies = (folder / name for name in names)
    copy = next(each for each in copies if not os.path.lexists(each) or digest_of(each) == digest)
    if not _is_file(copy):
        with atomic_path(copy, make_folder=True) as draft:
            shutil.copyfile(table, draft)
    return copy


def _stated(table: Path, lesson_path: Path) -> str:
    """Return a table's path as a lesson states it, with ./ to tell it from a built-in name."""
    if table.is_relative_to(lesson_path.parent):
        return f"./{table.relative_to(lesson_path.parent).as_posix()}"
    return table.as_posix()
