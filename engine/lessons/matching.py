"""Telling which entries of an edited list, such as a lesson's scenes, were which before."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

MIN_LIKENESS = 0.25
"""The share of its features that an entry must keep to be recognized in another place."""


def origins(old: Sequence[Any], new: Sequence[Any]) -> dict[int, int]:
    """Return the old place of each new entry that had one, by its new place.

    Equal entries are paired first, then the most alike, and last those that follow the same
    neighbour. A feature counts for less the more entries have it.
    """
    found: dict[int, int] = {}
    free = dict(enumerate(old))
    for place, entry in enumerate(new):
        if equal := [was for was, each in free.items() if each == entry]:
            found[place] = min(equal, key=lambda was: abs(was - found.get(place - 1, -1) - 1))
            del free[found[place]]
    before, after = ([{*_features(each)} for each in entries] for entries in (old, new))
    counts = Counter(feature for features in before for feature in features)

    def likeness(place: int, was: int) -> float:
        shared = sum(1 / counts[each] for each in before[was] & after[place])
        return shared / (sum(1 / counts[each] for each in before[was]) or 1)

    edited = [place for place in range(len(new)) if place not in found]
    pairs = [(-likeness(p, was), abs(p - was), p, was) for p in edited for was in free]
    for unlikeness, _, place, was in sorted(pairs):
        if -unlikeness >= MIN_LIKENESS and place not in found and was in free:
            found[place] = was
            del free[was]
    for place in edited:
        was = found.get(place - 1, place - 1) + 1
        if place not in found and was in free:
            found[place] = was
            del free[was]
    return found


def survivors(old: Sequence[Any], new: Sequence[Any]) -> list[int]:
    """Return the places of the old entries that remain in a list that may have grown shorter."""
    paired = {*origins(old, new).values()}
    return sorted(sorted(range(len(old)), key=lambda was: was not in paired)[: len(new)])


def _features(value: Any, keys: tuple[str, ...] = ()) -> Iterator[object]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _features(each, (*keys, key))
    elif isinstance(value, list):
        for each in value:
            yield from _features(each, keys)
    else:
        yield keys, value
        if isinstance(value, str):
            yield from ((keys, word) for word in re.findall(r"\w+", value)[:20])
