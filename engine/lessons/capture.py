"""What a scene must say, besides its set-up and its views, to open as the window now looks."""

from msgspec.structs import replace

from engine.scene.pipeline import Results
from engine.scene.scene import Scene, Stops
from engine.scene.view_settings import PredictionSettings
from engine.scene.views import VIEWS, PageName, ViewName
from engine.viewmodels.layout import open_tab, page_views

PAGES: dict[PageName, tuple[ViewName, ...]] = {
    "tables": ("rows", "summary"),
    "plots": ("pairs", "histogram", "second-histogram"),
    "results": ("curve", "accuracy", "learning", "roc", "likelihood", "estimates"),
}


def views_on_page(results: Results) -> tuple[ViewName, ...]:
    """Return every view that the window's page shows."""
    scene, (large, small) = results.scene, page_views(results)
    if scene.is_words_alone:
        return ()
    optimize = (large, "loss", small, open_tab(scene.views, results.problem))
    names = PAGES.get(scene.views.page if scene.problem.table else "optimize", optimize)
    if names is PAGES["results"] and scene.views[PredictionSettings].new_row is not None:
        names = ("prediction", "curve", "accuracy")
    elif names is PAGES["results"] and scene.views[PredictionSettings].all_terms:
        names = ("estimates",)
    return tuple(name for name in names if name and VIEWS[name].suits(results.problem))


def captured(
    scene: Scene, results: Results, show: tuple[ViewName, ...], step: int, phase: int
) -> Scene:
    """Return a Scene with no words that opens with these views, at this step and phase.

    From step 0 it plays to the end. The last step is kept as "end", in case the run changes.
    """
    bare = replace(scene, title="", caption="", notes="")
    if scene.is_words_alone:
        return bare
    stops: Stops = ("end",) if 0 < step == results.last and results.finished else (step,)
    if step == 0 and scene.views.page == "optimize":
        stops = (0, "end")
    return replace(bare, stops=stops, phase=phase, show=show)
