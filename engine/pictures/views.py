"""The views that a slide or an exported figure can show."""

from typing import Literal, NamedTuple

from engine.fit import Fit
from engine.pipeline import Results
from engine.problem import Problem
from engine.scene import PageName, ViewName


class View(NamedTuple):
    title: str
    is_strip: bool = False
    """Whether it is wide and low, and so lies beneath the plots."""
    needs: Literal["", "two", "table", "classes"] = ""

    def suits(self, problem: Problem) -> bool:
        if self.needs in ("", "two"):
            return not self.needs or len(problem.free) > 1
        return isinstance(problem, Fit) and (
            self.needs == "table" or problem.sample.family.predicts == "classes"
        )


NEEDS = {"two": "two free parameters", "table": "a table", "classes": "a model of two classes"}
VIEWS: dict[ViewName, View] = {
    "landscape": View("Landscape"),
    "loss": View("Loss curve"),
    "map": View("Map", needs="table"),
    "surface": View("Surface", needs="two"),
    "starts": View("Start map"),
    "settings": View("Settings map"),
    "step": View("Step", is_strip=True),
    "race": View("Race", is_strip=True),
    "coefficients": View("Coefficients", is_strip=True),
    "code": View("Code"),
    "outcome": View("Outcome", is_strip=True),
    "rows": View("Rows", needs="table"),
    "summary": View("Summary", is_strip=True, needs="table"),
    "pairs": View("Pairs", needs="table"),
    "histogram": View("Histogram", needs="table"),
    "second-histogram": View("Second histogram", needs="table"),
    "estimates": View("Estimates", is_strip=True, needs="table"),
    "curve": View("The family’s curve", needs="table"),
    "accuracy": View("Accuracy", needs="table"),
    "learning": View("Loss per row", needs="table"),
    "roc": View("ROC curve", needs="classes"),
    "likelihood": View("Likelihood", needs="table"),
}
GROUNDS: tuple[ViewName, ...] = ("landscape", "surface", "map", "starts", "settings")
"""The views that can take either of two places on the Optimize page."""
CHIEF: dict[PageName, tuple[ViewName, ...]] = {
    "tables": ("summary",),
    "plots": ("pairs", "histogram"),
    "results": ("curve", "accuracy", "estimates"),
}


def shown_views(results: Results) -> tuple[ViewName, ...]:
    """Those that the Scene names, or else the chief ones of its page."""
    scene, views = results.scene, results.scene.views
    large, small = grounds(results)
    others = (small,) if small else ()
    usual = CHIEF.get("optimize" if scene.function else views.page, (large, "loss", *others))
    if views.page == "optimize" and views.dissects:
        usual = (large, *others, "step")
    elif views.page == "optimize" and views.panel != "step":
        usual = (large, "loss", views.panel)
    suited = [
        tuple(name for name in dict.fromkeys(names) if VIEWS[name].suits(results.problem))
        for names in (scene.show, usual, (large,))
    ]
    return next(filter(None, suited))


def grounds(results: Results) -> tuple[ViewName, ViewName | None]:
    """What the Optimize page shows in its large place, and beneath the loss curve."""
    views, problem = results.scene.views, results.problem
    suited = [name for name in GROUNDS if VIEWS[name].suits(problem)]
    large = views.large if views.large and views.large in suited else "landscape"
    wishes: tuple[ViewName | None, ...] = views.small, "map", "landscape", "surface"
    small = (name for name in wishes if name and name in suited)
    return large, next((name for name in small if name != large), None)
