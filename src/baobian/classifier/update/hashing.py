"""Character n-grams by the hashing trick (Weinberger et al. 2009), and weights for some of them.

An update must learn n-grams that occur once, and a vocabulary of those would spell out comments.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from baobian._utils.compiled import kernel
from baobian.text.normalising import Characters

LONGEST = 4  # so many characters of 16 bits fill a window of 64
_BITS = 20
N_BUCKETS = 1 << _BITS
_LARGEST = np.finfo(np.float16).max
_MASKS = np.array([(1 << 16 * length) - 1 for length in range(1, LONGEST + 1)], np.uint64)
_GOLDEN, _MIXER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


class HashedWeights:
    """A weight for each class in some buckets. A comment scores their sum over √ of its length.

    Attributes:
        buckets: Those that have weights, in order.
        values: (buckets, classes), at the precision that a model file keeps.
    """

    def __init__(self, buckets: np.ndarray, values: np.ndarray) -> None:
        self.buckets, self.values = buckets, np.minimum(values, _LARGEST).astype(np.float16)
        self._slots = np.zeros(N_BUCKETS, np.uint32)
        self._slots[buckets] = np.arange(1, len(buckets) + 1)
        self._table = np.pad(self.values.astype(np.float32), [(1, 0), (0, 0)])

    def score(self, characters: Characters) -> np.ndarray:
        """Return (comments, classes)."""
        buckets, bounds = buckets_of(characters).ravel(), LONGEST * characters.bounds
        sums = np.empty((len(bounds) - 1, self._table.shape[1]), np.float32)
        _sums(buckets, bounds, self._slots, self._table, sums)
        return sums * _norms(characters)

    def attributions(self, comment: Characters, direction: np.ndarray) -> np.ndarray:
        """Split `score(comment)[0] @ direction` evenly over each n-gram's characters."""
        ngrams = self._table[self._slots[buckets_of(comment)]] @ direction * _norms(comment)
        shares = np.zeros(len(ngrams))
        for length, ending_here in enumerate(ngrams.T, start=1):
            for back in range(length):
                np.add.at(
                    shares, np.maximum(np.arange(len(shares)) - back, 0), ending_here / length
                )
        return shares

    def plus(self, buckets: np.ndarray, values: np.ndarray) -> HashedWeights:
        """Return these weights with `values` added in the distinct `buckets`."""
        moved = values.any(axis=1)
        merged = np.union1d(self.buckets, buckets[moved])
        totals = self._table[self._slots[merged]]
        totals[np.searchsorted(merged, buckets[moved])] += values[moved]
        return HashedWeights(merged, totals)

    def __getstate__(self) -> dict[str, np.ndarray]:
        gaps = np.diff(self.buckets, prepend=0).astype(np.uint32)  # small, so they compress
        return {"gaps": gaps, "values": self.values}

    def __setstate__(self, state: dict[str, Any]) -> None:
        buckets = np.cumsum(state["gaps"].astype(np.uint32), dtype=np.int64)
        if state["values"].shape[:-1] != buckets.shape or (buckets >= N_BUCKETS).any():
            raise ValueError("its corrections have the wrong shape")
        HashedWeights.__init__(self, buckets, state["values"])


def buckets_of(characters: Characters) -> np.ndarray:
    """Return (places, LONGEST): the bucket of the 1-gram, 2-gram... ending at each place.

    One that would begin before its comment is in bucket 0, which never gets a weight.
    """
    buckets = np.empty((len(characters.points), LONGEST), np.uint32)
    _buckets(characters.points, characters.bounds, buckets)
    return buckets


def design(characters: Characters) -> tuple[np.ndarray, Any]:
    """Return the buckets in use, and the sparse matrix that `score` multiplies their weights by."""
    from scipy import sparse

    buckets, columns = np.unique(buckets_of(characters).ravel(), return_inverse=True)
    bounds = LONGEST * characters.bounds
    values = np.repeat(_norms(characters), np.diff(bounds))
    matrix = sparse.csr_array((values, columns, bounds), (len(bounds) - 1, len(buckets)))
    matrix.sum_duplicates()
    return buckets[1:], matrix[:, 1:]


def _norms(characters: Characters) -> np.ndarray:
    return np.diff(characters.bounds).astype(np.float32)[:, None] ** -0.5


@kernel
def _buckets(points: np.ndarray, bounds: np.ndarray, buckets: np.ndarray) -> None:
    for row in range(len(bounds) - 1):
        window = np.uint64(0)
        for at in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            window = window << np.uint64(16) ^ np.uint64(points[at])
            for level in range(LONGEST):
                mixed = (window & _MASKS[level]) * _GOLDEN
                buckets[at, level] = (mixed ^ mixed >> np.uint64(32)) * _MIXER >> np.uint64(
                    64 - _BITS
                )
        for place in range(min(LONGEST, bounds[row + 1] - bounds[row])):
            buckets[bounds[row] + place, place + 1 :] = 0


@kernel
def _sums(
    buckets: np.ndarray, bounds: np.ndarray, slots: np.ndarray, table: np.ndarray, sums: np.ndarray
) -> None:
    """Overwrites `buckets` with their slots, in a loop of its own so that cache misses overlap."""
    for at in range(len(buckets)):
        buckets[at] = slots[buckets[at]]
    for row in range(len(sums)):
        own = buckets[bounds[row] : bounds[row + 1]]
        for output in range(table.shape[1]):
            total = np.float32(0)
            for slot in own:
                total += table[slot, output]
            sums[row, output] = total
