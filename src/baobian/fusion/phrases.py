"""From the attribution of each character to the few phrases of a comment that matter."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from baobian.explanation import Phrase
from baobian.text.normalising import Characters, is_punctuation

MAX_PHRASES = 8
_NOTABLE = 0.25  # of the strongest character's attribution


def phrases_of(
    text: str, characters: Characters, cues: Iterable[Any], weights: np.ndarray
) -> tuple[Phrase, ...]:
    """Return the runs of characters that weigh strongly the same way. No cue word is split."""
    points, _, origins = characters
    weights = weights.copy()
    is_text = np.array([not is_punctuation(point) for point in points.tolist()])
    latin = np.diff(is_text & (points < 0x80), prepend=False, append=False)
    for begin, end in [*np.flatnonzero(latin).reshape(-1, 2), *cues]:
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


def spread(phrases: Iterable[Phrase], origins: np.ndarray) -> np.ndarray:
    """Share each phrase's weight among the normalised characters that came from it."""
    weights = np.zeros(len(origins))
    for phrase in phrases:
        inside = 1 + np.flatnonzero((phrase.start <= origins[1:]) & (origins[1:] < phrase.end))
        weights[inside] += phrase.weight / max(len(inside), 1)
    return weights
