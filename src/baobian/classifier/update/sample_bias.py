"""Whether labelled rows look drawn at random, or picked by their label or for being mistakes."""

from enum import StrEnum

import numpy as np

FEWEST_ROWS = 30
_LEVEL, _Z_SCORE = 0.001, 3.0
# A model is overconfident on a new domain, by up to about this many mistakes a row.
_EXCESS_MISTAKES = 0.15


class Sampling(StrEnum):
    """What the labels of rows that are new to a model suggest about how they were picked."""

    FAIR = "fair"
    TOO_FEW = "too few to tell"
    MISTAKES = "too many mistakes"
    CONFIRMATIONS = "too few mistakes"
    CLASS_MIX = "another mix of classes"


def sampling_of(probabilities: np.ndarray, classes: np.ndarray, usual: np.ndarray) -> Sampling:
    """Compare the mistakes with those that a model expects, and the classes with `usual` counts.

    Args:
        probabilities: The model's, for rows that it has not seen.
        classes: Their labels.
        usual: The class counts of fair rows. If they are all 0, only a missing class is odd.

    >>> sampling_of(np.tile([0.9, 0.1], (50, 1)), np.ones(50, int), np.array([90, 10])).name
    'MISTAKES'
    """
    from scipy.stats import chi2_contingency  # loading a model needs no SciPy

    risks = 1 - probabilities.max(axis=1)
    mistakes, expected = np.sum(probabilities.argmax(axis=1) != classes), risks.sum()
    chance = _Z_SCORE * np.sqrt(risks @ (1 - risks))
    if mistakes > expected + max(chance, _EXCESS_MISTAKES * len(classes), 1):
        return Sampling.MISTAKES
    if len(classes) < FEWEST_ROWS:
        return Sampling.TOO_FEW
    counts = np.bincount(classes, minlength=len(usual))
    table = np.array([counts, usual])[:, counts + usual > 0]
    if chi2_contingency(table).pvalue < _LEVEL if usual.any() else not counts.all():
        return Sampling.CLASS_MIX
    if mistakes < min(expected - chance, expected / 4):
        return Sampling.CONFIRMATIONS
    return Sampling.FAIR
