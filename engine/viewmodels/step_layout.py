"""This module shares out the Step view's room, from a strip to a whole slide. Lengths are ems."""

from typing import NamedTuple

GAP = 1.2
MIN_WORDS, ROOMY_WORDS, USUAL_WORDS = 17, 20, 32
MIN_INSET, INSET_SHARE = 7, 0.26
BANNER_HEIGHT, WORDS_HEIGHT = 3.0, 6.5
"""The words' height where they lie across the whole view, and where they are a column."""
TALL = 17
"""A view of this height has room for its graph beneath the numbers."""
MAX_SCALE = 1.7


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class StepLayout(NamedTuple):
    words: Box
    numbers: Box
    inset: Box


def needs_banner(width: float, numbers: Box) -> bool:
    """Return whether there is no room for the words beside the numbers."""
    return numbers.width + GAP + MIN_WORDS > width


def is_cramped(width: float, numbers: Box) -> bool:
    """Return whether a strip has no room for its graph."""
    words = (GAP + MIN_WORDS) * (not needs_banner(width, numbers))
    return numbers.width + words + GAP + MIN_INSET > width


def type_scale(width: float, height: float, numbers: Box) -> float:
    """Return by how much the type can be enlarged, with half the height left for the graph."""
    has_banner = needs_banner(width, numbers)
    across = numbers.width + (GAP + MIN_WORDS + 1) * (not has_banner)
    down = numbers.height + BANNER_HEIGHT if has_banner else max(numbers.height, WORDS_HEIGHT)
    return max(min(0.96 * width / across, 0.5 * height / down, MAX_SCALE), 1)


def arrange(width: float, height: float, numbers: Box) -> StepLayout:
    """Lay the view out. `numbers` has the size at which every number of the formula is seen."""
    across, has_banner = min(numbers.width, width), needs_banner(width, numbers)
    rest, top = width - across - GAP, BANNER_HEIGHT * has_banner
    band = top + max(numbers.height, WORDS_HEIGHT * (not has_banner))
    words = Box(0, 0, width, top) if has_banner else Box(across + GAP, 0, rest, min(band, height))
    if height >= TALL and band <= 0.6 * height:
        inset = Box(0, band + GAP / 2, width, height - band - GAP / 2)
        return StepLayout(words, Box(0, top, width if has_banner else across, band - top), inset)
    table = Box(0, top, across, height - top)
    if has_banner:
        return StepLayout(words, table, Box(across + GAP, top, rest, height - top))
    if height >= TALL:  # there are many parameters
        inset = Box(across + GAP, WORDS_HEIGHT, rest, height - WORDS_HEIGHT)
        return StepLayout(words._replace(height=WORDS_HEIGHT), table, inset)
    graph = min(max(INSET_SHARE * width, rest - GAP - USUAL_WORDS), rest - GAP - ROOMY_WORDS)
    graph = min(max(graph, MIN_INSET + 3), rest - GAP - MIN_WORDS)
    words = Box(across + GAP, 0, rest - (graph + GAP) * (graph >= MIN_INSET), height)
    return StepLayout(words, table, Box(width - graph, 0, graph, height))
