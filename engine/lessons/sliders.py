"""The settings that a scene lets the lecturer move while presenting."""

from engine.pipeline import Results
from engine.scene import Scene
from engine.solvers.settings import Number

MOST_SLIDERS = 3


def exposable(results: Results) -> dict[str, tuple[int, Number]]:
    """Each setting that has a slider, with its solver's place, by the name that a scene uses."""
    return {
        setting.name + f"@{place + 1}" * (place > 0): (place, setting)
        for place, run in enumerate(results.runs)
        for setting in run.solver.settings
        if isinstance(setting, Number)
    }


def exposed_names(scene: Scene, results: Results) -> tuple[str, ...]:
    """Names that mean nothing for these solvers are passed over."""
    known, names = exposable(results), (name.removesuffix("@1") for name in scene.sliders)
    return tuple(name for name in dict.fromkeys(names) if name in known)[:MOST_SLIDERS]


def exposed(results: Results) -> list[tuple[int, Number]]:
    return [exposable(results)[name] for name in exposed_names(results.scene, results)]
