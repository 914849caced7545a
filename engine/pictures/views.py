"""The views that a slide or an exported figure can show."""

from typing import NamedTuple

from engine.pipeline import Results
from engine.scene import PageName, ViewName


class View(NamedTuple):
    title: str
    is_strip: bool = False
    """Whether it is wide and low, and so lies beneath the plots."""
    needs_classes: bool = False


VIEWS: dict[ViewName, View] = {
    "landscape": View("Landscape"),
    "loss": View("Loss curve"),
    "map": View("Map"),
    "step": View("Step", is_strip=True),
    "race": View("Race", is_strip=True),
    "coefficients": View("Coefficients", is_strip=True),
    "code": View("Code"),
    "outcome": View("Outcome", is_strip=True),
    "rows": View("Rows"),
    "summary": View("Summary", is_strip=True),
    "pairs": View("Pairs"),
    "histogram": View("Histogram"),
    "second-histogram": View("Second histogram"),
    "estimates": View("Estimates", is_strip=True),
    "curve": View("The family’s curve"),
    "accuracy": View("Accuracy"),
    "learning": View("Loss per row"),
    "roc": View("ROC curve", needs_classes=True),
    "likelihood": View("Likelihood"),
}
CHIEF: dict[PageName, tuple[ViewName, ...]] = {
    "tables": ("summary",),
    "plots": ("pairs", "histogram"),
    "optimize": ("landscape", "loss", "map"),
    "results": ("curve", "accuracy", "estimates"),
}


def shown_views(results: Results) -> tuple[ViewName, ...]:
    """Those that the Scene names, or else the chief ones of its page."""
    scene, views = results.scene, results.scene.views
    usual = CHIEF[views.page]
    if views.page == "optimize" and views.dissects:
        usual = ("landscape", "map", "step")
    elif views.page == "optimize" and views.panel != "step":
        usual = ("landscape", "loss", views.panel)
    has_classes = results.problem.sample.family.predicts == "classes"
    suited = (name for name in scene.show if has_classes or not VIEWS[name].needs_classes)
    return tuple(dict.fromkeys(suited)) or usual
