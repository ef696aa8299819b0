"""From what each term did for a prediction to phrases of the comment."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from scipy import sparse

from baobian.explanation import Phrase

_MOST_STEPS = 128
_FLOOR = 1e-3  # keeps the log odds of a pure leaf finite
_NEGLIGIBLE = 1e-9


def credit_in_turn(
    predict: Callable[[sparse.csr_array], np.ndarray],
    cells: sparse.csr_array,
    n_terms: int,
    towards: np.ndarray,
) -> sparse.csr_array:
    """Add each row's terms one by one, and credit each with the change in the log odds.

    This suits any model, and a row's credits add up to all that its text changed. Of two terms
    that would each do alone, the first takes everything, so the order and its reverse are averaged.
    """
    credits = cells[:, :n_terms]
    for row, target in enumerate(towards):
        start, end = credits.indptr[row : row + 2]
        # The terms of a very long comment come in groups, which share their credit.
        n_steps = min(end - start, _MOST_STEPS)
        steps = np.arange(end - start) * n_steps // max(end - start, 1)
        stages = np.arange(n_steps + 1)[:, None]
        shown = np.vstack([steps < stages, steps >= stages])
        chances = predict(_partial_rows(cells[[row]], shown))[:, target]
        forwards, backwards = np.log((chances + _FLOOR) / (1 - chances + _FLOOR)).reshape(2, -1)
        changes = (np.diff(forwards) - np.diff(backwards)) / 2
        credits.data[start:end] = changes[steps] / np.bincount(steps)[steps]
    return credits


def _partial_rows(row: sparse.csr_array, shown: np.ndarray) -> sparse.csr_array:
    """Copy `row` once for each row of `shown`, with only those terms and all its side cells."""
    kept = np.pad(shown, [(0, 0), (0, row.nnz - shown.shape[1])], constant_values=True)
    copies, places = np.nonzero(kept)
    return sparse.csr_array(
        (row.data[places], (copies, row.indices[places])), shape=(len(kept), row.shape[1])
    )


def phrases(
    text: str, spans: list[tuple[str, int, int]], credits: dict[str, float]
) -> tuple[Phrase, ...]:
    """Share each term's credit among its occurrences, and let the strongest of them stand.

    An occurrence that overlaps a stronger one adds its weight to that one.

    >>> phrases("不好吃", [("不", 0, 1), ("好", 1, 2), ("不好", 0, 2)], {"好": -1.0, "不好": 3.0})
    (Phrase(text='不好', start=0, end=2, weight=2.0),)
    """
    counts = Counter(term for term, _, _ in spans)
    attributions = [
        (credits.get(term, 0.0) / counts[term], start, end) for term, start, end in spans
    ]
    weights: dict[tuple[int, int], float] = {}
    owners: dict[int, tuple[int, int]] = {}
    for attribution, start, end in sorted(attributions, key=lambda span: -abs(span[0])):
        owner = next((owners[at] for at in range(start, end) if at in owners), None)
        if owner is None:
            owner = start, end
            owners.update(dict.fromkeys(range(start, end), owner))
        weights[owner] = weights.get(owner, 0.0) + attribution
    return tuple(
        Phrase(text[start:end], start, end, weight)
        for (start, end), weight in sorted(weights.items(), key=lambda item: -abs(item[1]))
        if abs(weight) > _NEGLIGIBLE
    )
