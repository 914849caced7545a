"""The steps at which a scene stops, and how they are typed."""

import math

from engine.common.errors import InputError
from engine.core.config import MOST_STEPS
from engine.scene.scene import Scene, Stops


def usual_stops(scene: Scene) -> Stops:
    return ("end",) if scene.views.page == "results" else (0, "end")


def stops_of(scene: Scene) -> list[float]:
    """Return a scene's stops in order, with the end as infinity. It opens at the first."""
    if scene.is_words_alone:
        return [*range(len(scene.parts))]
    stops = scene.stops or usual_stops(scene)
    return sorted({math.inf if stop == "end" else stop for stop in stops})


def with_stop(scene: Scene, step: int, last: int) -> Stops:
    """Return the stops with one added. The last step is kept as "end", in case the run changes."""
    stops = {*stops_of(scene), math.inf if 0 < step == last else step}
    return tuple("end" if stop == math.inf else int(stop) for stop in sorted(stops))


def typed_stops(stops: Stops) -> str:
    return " ".join(map(str, stops))


def parse_stops(text: str) -> Stops:
    words = text.lower().replace(",", " ").split()
    if not all(word == "end" or (word.isdecimal() and len(word) < 11) for word in words):
        raise InputError("Stops are whole numbers of steps, or end, as in: 0 10 1000 end.")
    if any(len(word) > 1 and word.startswith("0") for word in words):
        raise InputError("Write a stop such as 1000 without a comma.")
    if any(word != "end" and int(word) > MOST_STEPS for word in words):
        raise InputError(f"No run has more than {MOST_STEPS:,} steps.")
    return tuple("end" if word == "end" else int(word) for word in words)
