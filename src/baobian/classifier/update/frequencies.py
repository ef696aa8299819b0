"""How common each n-gram is among the comments that a model has learned from.

A model keeps no rows to replay, so this is what tells an update which weights to leave alone.
"""

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

from baobian.base.algorithm import Algorithm
from baobian.classifier.update.corrected import Corrected
from baobian.classifier.update.hashing import LONGEST, N_BUCKETS, buckets_of
from baobian.fusion.model import Fusion
from baobian.fusion.nbsvm import BASE_SCALE, FREQUENCY_POWER, PRESENCE_POWER, NBSVMSource


def document_frequencies(
    model: Corrected, texts: list[str], stand_in: Callable[[], Algorithm]
) -> np.ndarray:
    """Return, for each bucket that `texts` use, the share of the earlier rows that hold it.

    Only the fusion counts character n-grams. For any other algorithm, `stand_in()` is asked.
    """
    presence, rows = np.zeros(N_BUCKETS), float(model.rows)
    presence[model.presence.buckets] = model.presence.values[:, 0]
    for fusion in [*_fusions(model)] or _fusions(stand_in()):
        counts, own_rows = _ngram_counts(fusion)
        streams = fusion.tokeniser_.split(texts)
        levels = list(counts[streams.ngrams.ids[:, :LONGEST]].T)
        while len(levels) < LONGEST:  # an n-gram is rarer than either of its two longest parts
            levels.append(np.minimum(levels[-1], np.roll(levels[-1], 1)) / 2)
        own = np.zeros(N_BUCKETS)
        np.maximum.at(own, buckets_of(streams.characters), np.column_stack(levels))
        presence, rows = presence + own, rows + own_rows
    return np.minimum(presence / rows, 1)


def _fusions(algorithm: Algorithm) -> Iterator[Fusion]:
    if isinstance(algorithm, Corrected):
        yield from _fusions(algorithm.base)
    elif isinstance(algorithm, Fusion):
        if algorithm.tokeniser_.shortest == 1:
            yield algorithm
        if algorithm.base_model:
            yield from _fusions(algorithm.base_model.model)


def _ngram_counts(fusion: Fusion) -> tuple[np.ndarray, float]:
    """Return about how many training rows held each n-gram, and how many there were.

    No model file stores these, but `learn_scorer` leaves the IDF in its scales, times an unknown
    constant. The commonest n-gram is the start mark, in every row, and the rarest is in one.
    """
    cells = cast(NBSVMSource, fusion.sources_["text"]).scorers[0].table[0].astype(np.float64)
    ratios = np.maximum(np.sqrt(cells[:, 1]) - BASE_SCALE, 0) ** (1 / PRESENCE_POWER)
    idf = np.sqrt(cells[:, 3]) / (ratios**FREQUENCY_POWER + BASE_SCALE)
    seen = idf > 0
    shares = np.exp(1 - idf / idf[seen].min())  # (1 + count) / (1 + rows)
    rows = 2 / np.quantile(shares[seen], 0.01) - 1
    return seen * np.maximum(shares * (1 + rows) - 1, 0), rows
