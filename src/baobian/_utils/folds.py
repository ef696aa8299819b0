"""Splitting rows for cross-validation."""

from collections.abc import Iterator
from numbers import Integral

import numpy as np

from baobian.errors import InputError


def split(
    classes: np.ndarray, groups: np.ndarray, n_folds: int, random_state: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each fold's training and test rows. A group stays whole; classes are spread evenly.

    Groups are dealt out like cards, class by class. scikit-learn's `StratifiedGroupKFold` visits
    each group in Python, which takes longer than the training when nearly every row is one.
    """
    _, first_rows, group_of = np.unique(groups, return_index=True, return_inverse=True)
    if not isinstance(n_folds, Integral) or not 2 <= n_folds <= len(first_rows):
        raise InputError(
            f"Cannot make {n_folds!r} folds from {len(first_rows):,} different comments. "
            "Cross-validation needs at least 2 folds, and no more folds than comments."
        )
    shuffled = np.random.default_rng(random_state).permutation(len(first_rows))
    dealt = np.lexsort((shuffled, classes[first_rows]))
    fold_of = (np.argsort(dealt) % n_folds)[group_of]
    for fold in range(n_folds):
        yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
