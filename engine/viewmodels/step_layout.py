"""This module shares out the Step view's room, from a strip to a whole slide. Lengths are ems."""

from typing import NamedTuple

GAP = 1.2
MIN_WORDS, USUAL_WORDS = 17, 32
MIN_INSET, INSET_SHARE = 7, 0.26
BANNER_HEIGHT = 3.0
"""The height of the words where they lie across the top of a strip."""
WORDS_HEIGHT = 6.2
"""The height of the words in a view that is tall."""
TALL = 15
MAX_SCALE = 1.7


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class StepLayout(NamedTuple):
    """A StepLayout has the factor by which type is enlarged, and boxes in the enlarged ems."""

    scale: float
    words: Box
    numbers: Box
    inset: Box


def needs_banner(width: float, numbers_width: float) -> bool:
    """Return whether a strip has no room for the words beside the numbers."""
    return numbers_width + GAP + MIN_WORDS > width


def arrange(width: float, height: float, numbers: Box, has_banner: bool) -> StepLayout:
    """Lay the view out. `numbers` has the size at which every number of the formula is seen."""
    if height >= TALL:
        return _tall(width, height, numbers)
    if has_banner:
        across, top = min(numbers.width, width), BANNER_HEIGHT
        inset = Box(across + GAP, top, width - across - GAP, height - top)
        return StepLayout(1, Box(0, 0, width, top), Box(0, top, across, height - top), inset)
    across = min(numbers.width, width - GAP - MIN_WORDS)
    rest = width - across - 2 * GAP
    graph = min(max(INSET_SHARE * width, rest - USUAL_WORDS), rest - MIN_WORDS)
    words = Box(across + GAP, 0, rest - graph if graph >= MIN_INSET else rest + GAP, height)
    return StepLayout(1, words, Box(0, 0, across, height), Box(width - graph, 0, graph, height))


def _tall(width: float, height: float, numbers: Box) -> StepLayout:
    """Put the graph beside the words and the numbers or, if those are wide, beneath them."""
    is_wide = numbers.width > 0.62 * width and numbers.height < 0.45 * height
    across = max(numbers.width, 24)
    fits = (
        (width / across, 0.62 * height / (BANNER_HEIGHT + numbers.height))
        if is_wide
        else (0.56 * width / across, height / (WORDS_HEIGHT + numbers.height))
    )
    scale = max(min(*fits, MAX_SCALE), 1)
    width, height = width / scale, height / scale
    if is_wide:
        table = Box(0, BANNER_HEIGHT + 0.4, width, numbers.height)
        top = table.top + table.height + GAP / 2
        return StepLayout(
            scale, Box(0, 0, width, table.top), table, Box(0, top, width, height - top)
        )
    across = min(across, width)
    table = Box(0, WORDS_HEIGHT, across, min(numbers.height, height - WORDS_HEIGHT))
    inset = Box(across + GAP, 0, width - across - GAP, height)
    return StepLayout(scale, Box(0, 0, across, WORDS_HEIGHT), table, inset)
