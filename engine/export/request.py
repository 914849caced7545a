"""An ExportRequest is all that an export depends on, in a form that another process can take."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine.common.errors import InputError, join_names
from engine.lessons.lesson import Lesson
from engine.scene.scene import Scene
from engine.scene.views import ViewName

FIGURES, FILMS, TEXTS = (".png", ".svg", ".pdf"), (".mp4", ".gif"), (".csv", ".py")
FORMATS = (*FIGURES, *FILMS, *TEXTS)
THEME_NAMES = ("light", "dark", "high-contrast")
MIN_SIDE, MAX_SIDE, MAX_FILM_SIDE = 64, 8192, 4096
MAX_ASPECT_RATIO = 8
MIN_SECONDS, MAX_SECONDS = 0.5, 600
WHOLE_STEP = -1


class Size(NamedTuple):
    width: int
    height: int


USUAL_SIZE = Size(1920, 1080)


def parse_size(text: str) -> Size:
    sides = [side.strip() for side in text.lower().replace("×", "x").split("x")]
    if len(sides) != 2 or not all(side.isdecimal() and len(side) < 10 for side in sides):
        raise InputError(f"“{text}” should be a width and a height in pixels, as in 1920x1080.")
    return Size(*map(int, sides))


@dataclass(frozen=True)
class ExportRequest:
    path: Path
    scene: Scene
    view: ViewName | None = None
    """None is the Scene's slide."""
    step: float = math.inf
    """The step that a figure shows, and at which a film ends."""
    stage: int = WHOLE_STEP
    """How far into that step, if its phases are gone through or it is to be predicted."""
    guess: tuple[float, ...] | None = None
    explains: bool = False
    """Whether the step's arrows are drawn even where the slide would leave them out."""
    size: Size | None = None
    theme: str = "light"
    seconds: float | None = None
    """A film's length, if not that of playback."""
    stopped_at: int | None = None
    """Where the user stopped the runs, if they are not to be finished."""
    lesson: Lesson | None = None
    is_handout: bool = False
    has_every_stop: bool = False
    """Whether a handout has a page for each stop, and not only for each scene's last."""
    footnote: str = ""
    is_bare: bool = False
    """Whether the views stand alone, with no caption, cards, titles or footer."""

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise InputError(
                f"The format is told from the end of the name, and “{self.path.name}” has none of "
                f"{join_names(FORMATS)}."
            )
        if self.size:
            check_size(self.size, self.format)
        is_slide = self.is_handout or (self.format in FIGURES and not (self.view or self.is_bare))
        if self.scene.is_words_alone and not is_slide:
            raise InputError("This scene is words alone, so only its slide can be exported.")
        if self.step < 0:
            raise InputError("Steps are counted from 0.")
        if self.seconds is not None and not MIN_SECONDS <= self.seconds <= MAX_SECONDS:
            raise InputError(f"A film can last from {MIN_SECONDS} to {MAX_SECONDS} seconds.")

    @property
    def format(self) -> str:
        return self.path.suffix.lower()


def check_size(size: Size, format: str) -> None:
    kind, most = ("film", MAX_FILM_SIDE) if format in FILMS else ("figure", MAX_SIDE)
    if not MIN_SIDE <= min(size) <= max(size) <= most:
        raise InputError(f"Each side of a {kind} must be from {MIN_SIDE} to {most} pixels.")
    if max(size) > MAX_ASPECT_RATIO * min(size):
        raise InputError(f"One side can be at most {MAX_ASPECT_RATIO} times as long as the other.")
