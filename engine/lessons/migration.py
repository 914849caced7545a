"""Scenes that were saved in format 1 are brought up to date, and back again where they can be.

Each kind of problem says what its own part meant in format 1.
"""

from collections.abc import Callable

from msgspec.structs import replace

from engine.common.plain import Plain
from engine.lessons.format_1 import later_names
from engine.lessons.markup import escaped, unescaped
from engine.scene.scene import PART_BREAK, Scene


def from_format_1(scene: Scene) -> Scene:
    """Return the Scene that means today what this one meant in format 1, which had no markup."""
    caption = _escaped(scene.caption, scene)
    return replace(scene, problem=scene.problem.from_format_1(), caption=caption)


def as_format_1(scene: Scene) -> Scene | None:
    """Return the Scene from which `from_format_1` makes this one, or None if there is none."""
    if spec := scene.problem.as_format_1():
        for caption in (scene.caption, _with_parts(scene.caption, unescaped)):
            if _escaped(caption, scene) == scene.caption:
                return replace(scene, problem=spec, caption=caption)
    return None


def _escaped(caption: str, scene: Scene) -> str:
    """Escape a caption's markup and later placeholders. A solver file's settings have any name."""
    has_file = any(entry.is_plugin for entry in scene.solvers)
    literal = later_names(scene) if "{" in caption and not has_file else set()
    return _with_parts(caption, lambda part: escaped(part, literal))


def _with_parts(caption: str, change: Callable[[str], str]) -> str:
    """Change each part of a caption, and leave the dashes and the spaces between them."""
    pieces = PART_BREAK.split(caption)
    pieces[::2] = (each.replace(each.strip(), change(each.strip()), 1) for each in pieces[::2])
    return "".join(pieces)


def recovered_scene(saved: Plain) -> Plain:
    """Return a scene from a recovery file of format 1, in the layout of a lesson file."""
    scene = {key: each for key, each in saved.items() if each != {"name": ""}}
    scene["model"] = (
        {"target": "", **scene.get("model", {})} if "source" in scene else scene.get("model", {})
    )
    for section, key in (("model", "divide"), ("model", "hold"), ("function", "values")):
        if key in scene.get(section, {}):
            scene[section] = scene[section] | {key: dict(scene[section][key])}
    if "tolerance" in scene.get("stop", {}):
        scene["stop"] = {"rule": "auto", **scene["stop"]}
    if solvers := scene.pop("solvers", None):
        scene["solver"] = [
            {"name": each["name"], **dict(each.get("settings", ()))} for each in solvers
        ]
    return scene
