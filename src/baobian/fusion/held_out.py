"""The held-out rows from which the tree learns how far the scores hold on new text."""

import numpy as np

from baobian._utils.folds import split

Fold = tuple[np.ndarray, np.ndarray]  # the rows to learn from, and the rows held out

_FOLDS = 5
_ENOUGH_ROWS = 150_000  # more would only cost time
_ENOUGH_SCORES = 3_000_000  # rows times outputs
_FEWEST_TEXTS = 3


def deal_folds(
    fingerprints: np.ndarray, classes: np.ndarray, n_outputs: int, random: np.random.Generator
) -> list[Fold]:
    """Copies of a comment stay in one fold, or the held-out scores would look too good.

    A class with hardly any texts is learned from in every fold. Held out, it would score against
    itself, and the tree would learn to read the scores backwards.
    """
    _, firsts = np.unique(_labelled(fingerprints, classes), return_index=True)
    scarce = np.flatnonzero(np.bincount(classes[firsts])[classes] < _FEWEST_TEXTS)
    n_folds = min(_FOLDS, len(np.unique(fingerprints)))
    groups = fingerprints if n_folds > 1 else np.arange(len(classes))
    room = min(_ENOUGH_ROWS, _ENOUGH_SCORES // n_outputs)
    folds = []
    for seen, held in split(classes, groups, max(n_folds, 2), int(random.integers(2**32))):
        if room > 0:
            folds.append((np.union1d(seen, scarce), np.sort(random.permutation(held)[:room])))
            room -= len(held)
    return folds


def novelty(fingerprints: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return a weight for each row: a comment pasted a hundred times is one test, not a hundred."""
    pairs = _labelled(fingerprints, classes)
    _, inverse, copies = np.unique(pairs, return_inverse=True, return_counts=True)
    return 1 / copies[inverse]


def _labelled(fingerprints: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return fingerprints + classes.astype(np.uint64)
