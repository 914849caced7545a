"""The settings that a scene lets the lecturer move while presenting."""

from engine.pipeline import Results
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


def exposed(results: Results) -> list[tuple[int, Number]]:
    known, names = exposable(results), (name.removesuffix("@1") for name in results.scene.sliders)
    return [known[name] for name in names if name in known][:MOST_SLIDERS]
