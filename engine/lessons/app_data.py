"""What Talweg keeps between launches: the theme, recent files, pasted tables and unsaved work."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from engine.common.errors import InputError
from engine.common.files import atomic_path
from engine.common.folders import app_data_path, make_folder, quarantine
from engine.common.plain import Plain
from engine.common.values import Value
from engine.lessons.format import FORMAT, scene_from_plain, scene_to_plain
from engine.lessons.lesson import Lesson
from engine.lessons.migration import recovered_scene
from engine.scene.scene import Scene
from engine.tables.sheet import TableEdit

V = TypeVar("V", bound=Value)
PASTED_DAYS = 30


class Preferences(Value, frozen=True):
    theme: str = ""
    recent: tuple[str, ...] = ()
    """The paths of tables and lessons, the latest first."""


class SolverEdit(Value, frozen=True):
    """What has been typed in a solver's editor, and not saved."""

    path: str
    text: str
    original: str
    """The file's text when it was last read or written."""


class Draft(Value, frozen=True):
    """Unsaved work, as it is kept against a crash."""

    lesson: Lesson
    place: int | None
    scene: Scene
    name: str
    """The lesson's path or built-in name, if it has one."""
    is_edited: bool
    """Whether the lesson itself differs from its file, and not just the scene on show."""
    text: str = ""
    digest: str = ""
    """The `Version` of the lesson's file that the work began from."""
    solver_edits: tuple[SolverEdit, ...] = ()
    table_edit: TableEdit | None = None

    def __post_init__(self) -> None:
        if self.place is not None:
            self.lesson.scene(self.place + 1)


def read_value(path: Path, kind: type[V]) -> V | None:
    """Return the value in a file, or None if it is missing. A damaged file is set aside."""
    try:
        plain = msgspec.convert(json.loads(path.read_bytes()), Plain)
        return msgspec.convert(_with_scenes(plain) if kind is Draft else plain, kind)
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        msgspec.ValidationError,
        InputError,
    ) as error:
        if not isinstance(error, OSError) or os.path.isdir(path):  # noqa: PTH112, it never raises
            quarantine(path)
        return None


def _with_scenes(saved: Plain) -> Plain:
    """Return a recovery file's fields, with each of its scenes read as a lesson's would be."""
    number = saved.pop("format", 1)

    def scene(plain: Plain) -> Scene:
        return scene_from_plain(recovered_scene(plain) if number == 1 else plain, number)

    lesson = saved["lesson"] | {"scenes": [*map(scene, saved["lesson"].get("scenes", ()))]}
    return saved | {"lesson": lesson, "scene": scene(saved["scene"])}


def write_value(path: Path, value: Value) -> None:
    plain = msgspec.to_builtins(value)
    if isinstance(value, Draft):
        plain |= {"format": FORMAT, "scene": scene_to_plain(value.scene)}
        plain["lesson"]["scenes"] = [*map(scene_to_plain, value.lesson.scenes)]
    _written(path, json.dumps(plain).encode())


def keep_pasted(cells: str, title: str = "Pasted cells") -> Path:
    """Save pasted or typed cells in a file that outlives a crash, and is named by its contents."""
    content = cells.encode(errors="replace")
    name = Path(hashlib.sha256(content).hexdigest()[:16], f"{title}.txt")
    try:
        return _written(app_data_path("pasted") / name, content)
    except InputError:  # home is read-only
        return _written(Path(tempfile.mkdtemp(prefix="talweg-")) / name.name, content)


def make_room(path: Path) -> None:
    with suppress(OSError):  # writing says why
        make_folder(path.parent, app_data_path(""))


def _written(path: Path, content: bytes) -> Path:
    make_room(path)
    with atomic_path(path, make_folder=True) as draft:
        draft.write_bytes(content)
    return path


def is_pasted(table: Path) -> bool:
    return table.is_relative_to(app_data_path("pasted"))


def forget_old_pastes() -> None:
    """Saved lessons have copies of their own, but unsaved work may need any of them."""
    if not any(app_data_path("unsaved").glob("*.json")):
        for folder in app_data_path("pasted").glob("[0-9a-f]" * 16):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > PASTED_DAYS * 86_400:
                    shutil.rmtree(folder)
