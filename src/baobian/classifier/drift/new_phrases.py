"""Phrases that are common in some comments and were rare in training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from baobian.classifier.drift.profile import OPENING, Bigrams, TrainingProfile

_RARE, _COMMON = 0.01, 0.015  # of comments
_FEWEST_COMMENTS = 4
_TIMES_COMMONER = 4
_LOG_LIKELIHOOD_RATIO = 8  # strict, because thousands of bigrams are tested
_MOST_PHRASES = 10
_READ_FOR_EACH = 30
_EXAMPLES = 2


@dataclass(frozen=True)
class NewPhrase:
    """A phrase in whole words, with the share of comments that hold it and a few of them.

    `expected` is about its share of the training comments. Both count its most telling bigram.
    """

    phrase: str
    share: float
    expected: float
    examples: tuple[str, ...]


def keyness(bigrams: Bigrams, profile: TrainingProfile) -> np.ndarray:
    """Return each new bigram's log-likelihood ratio (Dunning 1993), and 0 for the others."""
    here, before = bigrams.counts, profile.counts_of(bigrams.codes)
    before = np.maximum(before, max(profile.floor, 0.01))
    share, expected = here / bigrams.n_rows, before / profile.rows
    pooled = (here + before) / (bigrams.n_rows + profile.rows)
    ratio = here * np.log(share / pooled) + before * np.log(expected / pooled)
    is_common = (share >= _COMMON) & (here >= _FEWEST_COMMENTS)
    was_rare = (share > _TIMES_COMMONER * expected) & (expected <= _RARE)
    return ratio * (is_common & was_rare & (ratio > _LOG_LIKELIHOOD_RATIO))


def new_phrases(
    texts: Sequence[str], bigrams: Bigrams, profile: TrainingProfile
) -> list[NewPhrase]:
    """Name the most telling new bigrams of `texts`, skipping those that go with an earlier one."""
    scores, ends = keyness(bigrams, profile), np.cumsum(bigrams.counts)
    expected = profile.counts_of(bigrams.codes) / profile.rows
    covered = np.zeros(len(texts), bool)
    found: dict[str, NewPhrase] = {}
    for at in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]:
        span = slice(ends[at] - bigrams.counts[at], ends[at])
        rows = bigrams.rows[span]
        if covered[rows].mean() > 0.8:
            continue
        covered[rows] = True
        holders = [texts[row] for row in rows[:_READ_FOR_EACH]]
        openings = profile.normaliser.normalise([text[:OPENING] for text in holders])
        phrase = Counter(map(_words_at, openings, bigrams.starts[span])).most_common(1)[0][0]
        examples = tuple(sorted(holders, key=lambda text: abs(len(text) - 25))[:_EXAMPLES])
        share = len(rows) / len(texts)
        found.setdefault(phrase, NewPhrase(phrase, share, float(expected[at]), examples))
        if len(found) == _MOST_PHRASES:
            break
    return list(found.values())


def _words_at(text: str, start: int) -> str:
    """Widen the bigram at `start` to the words that it touches."""
    from baobian.text.words import Segmenter  # its dictionary is slow to load

    edges = [start, start + 2]
    for _, begin, end in Segmenter(stop_words=()).spans(text):
        if begin < start + 2 and end > start:
            edges += [begin, end]
    return text[min(edges) : max(edges)]
