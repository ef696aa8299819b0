"""Splitting rows for cross-validation."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np

from baobian.errors import InputError


def deal(
    classes: np.ndarray, keys: np.ndarray, n_folds: int, weights: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """Yield the weight of each row that each fold holds out: 0 or 1, unless `weights` are given.

    The rows are laid end to end, class by class and then in the order of their `keys`, and dealt
    out one unit of weight at a time. So the folds are stratified, and a row of weight 2 fares as
    two copies of it would.
    """
    weights = np.ones(len(classes)) if weights is None else weights
    order = np.lexsort((keys, classes))
    unit = min(1.0, weights.mean())
    rounds, rest = np.divmod(np.append(0, np.cumsum(weights[order] / unit)), n_folds)
    for fold in range(n_folds):
        held_out = np.empty(len(order))
        held_out[order] = unit * np.diff(rounds + np.clip(rest - fold, 0, 1))
        yield np.clip(held_out, 0, weights)


def split(
    classes: np.ndarray, groups: np.ndarray, n_folds: int, random_state: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each fold's training and test rows. A group stays whole; classes are spread evenly.

    scikit-learn's `StratifiedGroupKFold` visits each group in Python, which takes longer than the
    training when nearly every row is one.
    """
    _, first_rows, group_of = np.unique(groups, return_index=True, return_inverse=True)
    if not isinstance(n_folds, Integral) or not 2 <= n_folds <= len(first_rows):
        raise InputError.of("too_many_folds", folds=n_folds, comments=len(first_rows))
    shuffled = np.random.default_rng(random_state).permutation(len(first_rows))
    for held_out in deal(classes[first_rows], shuffled, n_folds):
        is_held = (held_out > 0)[group_of]
        yield np.flatnonzero(~is_held), np.flatnonzero(is_held)
