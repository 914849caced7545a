"""This module finds how far a letter that counts terms, such as the n of a sum, can go."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from engine.formulas.grammar import MAX_VARIABLES, Naming, parse
from engine.formulas.relations import MAX_CONSTRAINTS
from engine.formulas.tokens import FormulaError

MAX_COUNT, MAX_NODES = 100, 20_000


@lru_cache(maxsize=64)
def count_range(
    name: str, text: str, subject_to: tuple[str, ...], naming: Naming
) -> tuple[int, int]:
    """Return the least and the greatest count that keep a problem within its limits.

    The sizes are extrapolated from three small counts, since reading a long sum takes time.
    """
    sizes: dict[int, tuple[int, int, int]] = {}
    for count in range(1, 13):
        with suppress(FormulaError):
            read = parse(text, subject_to, naming._replace(counts=(*naming.counts, (name, count))))
            sizes[count] = len(read.variables), len(read.constraints), len(read.nodes)
        if count >= 6 and len(sizes) >= 3:
            break
    else:
        return min(sizes, default=1), MAX_COUNT
    last, counts = [*sizes][-3:], np.arange(max(sizes), MAX_COUNT + 1)
    growth = np.linalg.solve(np.vander(last), [sizes[each] for each in last])
    expected = np.rint(np.vander(counts, 3) @ growth)
    fits = (expected <= (MAX_VARIABLES, MAX_CONSTRAINTS, MAX_NODES)).all(axis=1)
    return min(sizes), int(counts[np.logical_and.accumulate(fits)].max(initial=max(sizes)))
