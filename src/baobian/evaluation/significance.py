"""Whether two systems that were scored on the same rows really differ."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.stats import binomtest

from baobian.evaluation.metrics import scores_from_totals
from baobian.evaluation.outcomes import Outcomes

_SWAPS_AT_ONCE, _ROUNDS = 200, 100


def paired_test(first: Outcomes, second: Outcomes, metric: str, random_state: int = 0) -> float:
    """Return the two-sided p-value of the difference in `metric`. Both have the same labels."""
    if metric == "accuracy":
        return mcnemar(first.right, second.right)
    return _randomisation(first, second, metric, np.random.default_rng(random_state))


def corrected(p_values: Sequence[float]) -> list[float]:
    """Correct the tests of the best against each other system, by Holm's method (1979).

    The best was picked after seeing the scores, so any pair could have been tested, and every
    pair counts as a comparison.

    >>> corrected([0.02, 0.01])
    [0.04, 0.03]
    """
    pairs = len(p_values) * (len(p_values) + 1) // 2
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.sort(p_values) * (pairs - np.arange(len(order))))
    return stepped.clip(max=1)[np.argsort(order)].tolist()


def mcnemar(first_right: np.ndarray, second_right: np.ndarray) -> float:
    """McNemar's exact test: among the rows that only one gets right, is it a fair coin which?"""
    disputed = first_right[first_right != second_right]
    return float(binomtest(int(disputed.sum()), len(disputed)).pvalue) if len(disputed) else 1.0


def _randomisation(
    first: Outcomes, second: Outcomes, metric: str, random: np.random.Generator
) -> float:
    """Swap the two systems' answers at random, and see how often the gap is as wide (Yeh 2000)."""
    disputed = np.array([first.truth, first.predicted, second.predicted])
    kinds, counts = np.unique(disputed[:, disputed[1] != disputed[2]], axis=1, return_counts=True)
    if not len(counts):
        return 1.0
    # What the first system's totals gain, and the second's lose, when a row of a kind is swapped.
    truth, given, taken = (sparse.eye_array(len(first.labels), format="csr")[row] for row in kinds)
    predicted_shift = taken - given
    right_shift = truth.multiply(predicted_shift)

    def gap(swapped: np.ndarray) -> np.ndarray:
        one, other = (
            scores_from_totals(
                system.confusion.diagonal() + sign * swapped @ right_shift,
                system.support,
                system.confusion.sum(axis=0) + sign * swapped @ predicted_shift,
            )[metric]
            for system, sign in ((first, 1), (second, -1))
        )
        return np.abs(one - other)

    observed = gap(np.zeros((1, len(counts)))) - 1e-12
    as_wide = sum(
        int((gap(random.binomial(counts, 0.5, (_SWAPS_AT_ONCE, len(counts)))) >= observed).sum())
        for _ in range(_ROUNDS)
    )
    return (as_wide + 1) / (_SWAPS_AT_ONCE * _ROUNDS + 1)
