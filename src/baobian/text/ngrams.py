"""Learning a vocabulary of character n-grams. `Trie.ngrams` then finds them in any text."""

import numpy as np

from baobian.errors import InputError
from baobian.text.normalising import END
from baobian.text.trie import BITS, Trie

LONGEST_NGRAM = 6


def check_ngram_range(value: object) -> None:
    match value:
        case [int(shortest), int(longest)] if 1 <= shortest <= longest <= LONGEST_NGRAM:
            return
    raise InputError.of("not_an_ngram_range", longest=LONGEST_NGRAM, value=repr(value))


def learn_ngrams(points: np.ndarray, longest: int, min_count: int, limit: int) -> Trie:
    """Keep the n-grams seen `min_count` times, or the commonest `limit` of them.

    An n-gram is never commoner than its prefix, so each length only extends the one before.
    Every character is kept: a rare one is still something the model has seen.
    """
    counts = np.bincount(points)
    edges = _commonest_first(np.flatnonzero(counts), counts[counts > 0])
    for length in range(2, longest + 1):
        prefixes = Trie(edges).ngrams(points, length - 1)[:-1, -1]
        extensions = prefixes.astype(np.int64) << BITS | points[1:]
        extensions = extensions[(prefixes > 0) & (points[:-1] != END)]
        candidates, counts = np.unique(extensions, return_counts=True)
        room = max(limit - len(edges), 0) // (longest - length + 1)
        too_rare = np.sort(counts)[-room - 1] if len(counts) > room else 0
        kept = counts > max(too_rare, min_count - 1)
        edges = np.concatenate([edges, _commonest_first(candidates[kept], counts[kept])])
    return Trie(edges)


def _commonest_first(edges: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Common n-grams' weights then share cache lines. A few tiers keep the edges compressible."""
    return edges[np.argsort(-np.digitize(counts, [4, 16, 128]), kind="stable")]
