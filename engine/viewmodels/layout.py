"""This module decides which views a Scene shows."""

from engine.core.problem import Problem
from engine.scene.pipeline import Results
from engine.scene.view_settings import PredictionSettings
from engine.scene.views import VIEWS, PageName, ViewName, Views

DEFAULT_VIEWS: dict[PageName, tuple[ViewName, ...]] = {
    "tables": ("summary",),
    "plots": ("pairs", "histogram"),
    "results": ("curve", "accuracy", "estimates"),
}


def main_views(problem: Problem) -> list[ViewName]:
    """Return the views that can take a place on the Optimize page for this problem."""
    return [name for name, view in VIEWS.items() if view.place == "main" and view.suits(problem)]


def open_tab(views: Views, problem: Problem) -> ViewName:
    """Return the tab that is open beneath the plots: the chosen one, if it suits the problem."""
    return views.panel if VIEWS[views.panel].suits(problem) else "step"


def shown_views(results: Results) -> tuple[ViewName, ...]:
    """Return the views that the Scene names, or else the default ones of its page."""
    scene, views = results.scene, results.scene.views
    if scene.is_words_alone:
        return ()
    large, small = page_views(results)
    others = (small,) if small else ()
    usual = DEFAULT_VIEWS.get(
        views.page if scene.problem.table else "optimize", (large, "loss", *others)
    )
    if views.page == "results" and views[PredictionSettings].new_row is not None:
        usual = ("prediction",)
    elif views.page == "optimize" and views.dissects:
        usual = (large, *others, "step")
    elif views.page == "optimize" and views.panel != "step":
        usual = (large, "loss", views.panel)
    suited = [
        tuple(name for name in dict.fromkeys(names) if VIEWS[name].suits(results.problem))
        for names in (scene.show, usual, (large,))
    ]
    return next(filter(None, suited))


def page_views(results: Results) -> tuple[ViewName, ViewName | None]:
    """Return the Optimize page's large view, and the one beneath the loss curve."""
    views, problem = results.scene.views, results.problem
    suited = main_views(problem)
    large = views.large if views.large and views.large in suited else "landscape"
    wishes: tuple[ViewName | None, ...] = views.small, "map", "landscape", "kkt", "surface"
    small = (name for name in wishes if name and name in suited)
    return large, next((name for name in small if name != large), None)
