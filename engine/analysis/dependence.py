"""Which columns of a design are combinations of the columns before them."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Integers

UNEXPLAINED = 1e-11
"""A column depends on the others if they leave less than this share of its sum of squares."""


class Dependence(NamedTuple):
    kept: Integers
    dependent: Integers
    null_space: Floats
    """A column for each dependent term: a change of the parameters that changes no prediction."""


def find_dependence(gram: Floats) -> Dependence:
    """Cholesky's factorization of XᵀX in the columns' order, skipping those that add nothing."""
    size = len(gram)
    factor, is_kept = np.zeros((size, size)), np.zeros(size, dtype=bool)
    for j in range(size):
        left = gram[j:, j] - factor[j:, :j] @ factor[j, :j]
        if left[0] > UNEXPLAINED * gram[j, j]:
            factor[j:, j], is_kept[j] = left / np.sqrt(left[0]), True
    kept, dependent = np.flatnonzero(is_kept), np.flatnonzero(~is_kept)
    null_space = np.eye(size)[:, dependent]
    if len(dependent):
        null_space[kept] = -np.linalg.solve(gram[np.ix_(kept, kept)], gram[np.ix_(kept, dependent)])
        null_space[np.abs(null_space) < 1e-8 * np.abs(null_space).max(axis=0)] = 0.0
    return Dependence(kept, dependent, null_space)
