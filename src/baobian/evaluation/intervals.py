"""95% intervals for scores that lie between 0 and 1."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959963984540054  # the normal distribution's 97.5th percentile


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[Any, Any]:
    """Return the interval of a proportion (Wilson 1927), or of many. No trials give 0 to 1.

    >>> np.round(wilson(81, 263), 4).tolist()
    [0.2553, 0.3662]
    """
    hits, total = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    share = hits / np.where(total > 0, total, 1)
    centre = (hits + Z**2 / 2) / (total + Z**2)
    margin = Z * np.sqrt(hits * (1 - share) + Z**2 / 4) / (total + Z**2)
    # Rounding must not push an end past 0 or 1, nor past the proportion itself.
    return np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)


def trials_needed(share: ArrayLike, least: float) -> Any:
    """Return the trials at which the interval of `share` begins at `least`, which is lower.

    >>> int(np.ceil(trials_needed(1.0, 0.97)))
    125
    """
    return Z**2 * least * (1 - least) / (np.asarray(share) - least) ** 2


def proportion(successes: float, trials: float) -> list[float]:
    """Return `wilson` for one proportion, as JSON holds it."""
    return [float(end) for end in wilson(successes, trials)]


def around(estimate: float, variance: float, rows: float) -> list[float]:
    """Return Wilson's interval at the sample size that has this variance (Korn and Graubard 1998).

    A perfect score shows no variance, and is taken as a proportion of `rows`.
    """
    estimate = min(max(estimate, 0.0), 1.0)
    spread = estimate * (1 - estimate)
    trials = spread / variance if spread > 1e-12 and variance > 0 else rows
    return proportion(estimate * trials, trials)


def f1_interval(true_positives: float, mistakes: float) -> list[float]:
    """F1 is 2J / (1 + J), where J = TP / (TP + FP + FN) is a plain proportion."""
    return [2 * end / (1 + end) for end in proportion(true_positives, true_positives + mistakes)]
