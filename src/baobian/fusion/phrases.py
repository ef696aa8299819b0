"""From the attribution of each character to the few phrases of a comment that matter."""

from itertools import pairwise

import numpy as np

from baobian.explanation import Phrase
from baobian.fusion.streams import Streams
from baobian.text.normalising import is_punctuation

MAX_PHRASES = 8
_NOTABLE = 0.25  # of the strongest character's attribution


def phrases_of(text: str, streams: Streams, weights: np.ndarray) -> tuple[Phrase, ...]:
    """Return the runs of characters that weigh strongly the same way. No cue word is split."""
    points, _, origins = streams.characters
    weights = weights.copy()
    is_text = np.array([not is_punctuation(point) for point in points.tolist()])
    latin = np.diff(is_text & (points < 0x80), prepend=False, append=False)
    for begin, end in [*np.flatnonzero(latin).reshape(-1, 2), *streams.parse.spans]:
        weights[begin:end], is_text[begin:end] = weights[begin:end].mean(), True
    weights *= is_text
    directions = np.sign(weights) * (np.abs(weights) >= _NOTABLE * np.abs(weights).max())
    changes = np.flatnonzero(np.diff(directions)) + 1
    phrases = []
    for begin, end in pairwise(changes):
        if directions[begin]:
            start, stop = int(origins[begin]), int(origins[end - 1]) + 1
            phrases.append(Phrase(text[start:stop], start, stop, float(weights[begin:end].sum())))
    return tuple(sorted(phrases, key=lambda phrase: -abs(phrase.weight))[:MAX_PHRASES])
