"""What a model remembers of its training rows as a whole, so that drift can be measured."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from baobian.text.normalising import Normaliser

SAMPLE_ROWS = 10_000
OPENING = 80  # characters: the rest of a long comment costs time and says little more
_MOST_BIGRAMS = 30_000
_USUAL_QUANTILE = 0.8
_TYPICAL_SHARE, _PRIOR_BIGRAMS = 0.001, 3  # what a very short comment's surprisal is shrunk to
_CODE_BITS = 26
_PLACE_BITS = 32
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplicative hash


class Bigrams(NamedTuple):
    """The pairs of neighbouring Chinese characters or letters in some comments, once a comment."""

    codes: np.ndarray  # (distinct,) their hashes, in order
    counts: np.ndarray  # (distinct,) how many comments hold each
    rows: np.ndarray  # (counts.sum(),) those comments, code after code
    starts: np.ndarray  # (counts.sum(),) where the pair first stands in the normalised comment
    n_rows: int

    @classmethod
    def of(cls, texts: Sequence[str], normaliser: Normaliser) -> Bigrams:
        points, bounds, _ = normaliser.encode([text[:OPENING] for text in texts])
        is_letter = ((points >= ord("a")) & (points <= ord("z"))) | (points >= 0x3400)
        places = np.flatnonzero(is_letter[:-1] & is_letter[1:])
        pairs = points[places].astype(np.uint64) << 21 | points[places + 1].astype(np.uint64)
        hashes = (pairs * _GOLDEN >> 64 - _CODE_BITS).astype(np.int64)
        codes, places = np.divmod(np.sort(hashes << _PLACE_BITS | places), 1 << _PLACE_BITS)
        rows = np.repeat(np.arange(len(texts)), np.diff(bounds))[places]
        first = (np.diff(codes, prepend=-1) != 0) | (np.diff(rows, prepend=-1) != 0)
        rows, places = rows[first], places[first]
        codes, counts = np.unique(codes[first], return_counts=True)
        return cls(codes, counts, rows, places - bounds[rows] - 1, len(texts))

    def per_row(self, values: np.ndarray) -> np.ndarray:
        """Sum a value of each distinct bigram over each comment."""
        return np.bincount(self.rows, np.repeat(values, self.counts), self.n_rows)


class TrainingProfile:
    """How new comments from the training rows' source should look. It holds no text.

    Args:
        texts: The training comments, or a fair sample of them.
        labels: The model's classes.
        held_out: The probabilities that training rows got from models that had not seen them.
            Without them, only the wording is profiled.

    Attributes:
        rows: How many different comments were counted.
        gaps, counts: The commonest bigrams' hashes, as differences, and the comments with each.
        floor: No bigram that is left out was in more comments than this.
        usual_surprisal: The surprisal that about a fifth of held-out comments exceed.
        unfamiliar: The share of held-out comments that do exceed it.
        held_out_rows, confidence, mix: The number of held-out rows, their mean confidence, and
            the share of them that each label was the most probable for.
    """

    def __init__(
        self, texts: Sequence[str], labels: np.ndarray, held_out: np.ndarray | None = None
    ) -> None:
        self.normaliser = Normaliser()
        bigrams = self._sample(texts)
        self.rows, ranked = bigrams.n_rows, np.sort(bigrams.counts)
        self.floor = int(ranked[-_MOST_BIGRAMS - 1]) if len(ranked) > _MOST_BIGRAMS else 0
        self._keep(bigrams.codes, bigrams.counts)
        # Leave-one-out: a comment does not make its own wording familiar.
        others = bigrams.counts - 1
        surprisal = self.surprisal(bigrams, others * (others > self.floor))
        self.usual_surprisal = round(float(np.quantile(surprisal, _USUAL_QUANTILE)), 4)
        self.unfamiliar = float(np.mean(surprisal > self.usual_surprisal))

        self.held_out_rows, self.confidence = 0, 0.0
        self.mix: dict[Any, float] = {}
        if held_out is not None:
            self.held_out_rows = len(held_out)
            self.confidence = round(float(held_out.max(axis=1).mean()), 4)
            shares = np.bincount(held_out.argmax(axis=1), minlength=len(labels)) / len(held_out)
            self.mix = dict(zip(labels.tolist(), shares.tolist(), strict=True))

    def extended(self, texts: Sequence[str], names: Mapping[Any, Any]) -> TrainingProfile:
        """Return a copy that also knows the wording of `texts`, which an update has learned.

        Such rows are seldom a fair sample, so the confidence and the mix stay as they were. A new
        class needs nothing more: drift compares the mix among the classes that are in it. `names`
        says what each class is now called; if it is empty, only the wording is kept.
        """
        bigrams, newer = self._sample(texts), copy.copy(self)
        # Each bigram becomes as common as it surely is in `texts`, unless it was commoner.
        surely = (bigrams.counts - 2 * np.sqrt(bigrams.counts)) / max(bigrams.n_rows, 1)
        codes = np.union1d(self._codes, bigrams.codes)
        counts = np.maximum(self.counts_of(codes), self.floor + 1)
        np.maximum.at(counts, codes.searchsorted(bigrams.codes), (surely * self.rows).astype(int))
        newer._keep(codes, counts)
        newer.mix = {names[label]: share for label, share in self.mix.items() if names}
        newer.held_out_rows *= bool(names)
        return newer

    def surprisal(self, bigrams: Bigrams, counts: np.ndarray) -> np.ndarray:
        """Return how rare each comment's bigrams are on average, given their training counts."""
        shares = (counts + max(self.floor, 0.5)) / self.rows
        lengths = np.bincount(bigrams.rows, minlength=bigrams.n_rows) + _PRIOR_BIGRAMS
        return bigrams.per_row(np.log(_TYPICAL_SHARE / shares)) / lengths

    def counts_of(self, codes: np.ndarray) -> np.ndarray:
        """Return how many training comments held each bigram, or 0 if at most `floor` did."""
        known = np.append(self._codes, 1 << _CODE_BITS)
        slots = np.searchsorted(known, codes)
        return np.where(known[slots] == codes, np.append(self.counts, 0)[slots], 0)

    def distinct(self, texts: Sequence[str], most: int) -> np.ndarray:
        """Pick up to `most` rows, in no order, leaving out copies: they are no new evidence."""
        rows = np.random.default_rng(0).permutation(len(texts))[:most]
        fingerprints = self.normaliser.fingerprints([texts[row][:OPENING] for row in rows.tolist()])
        return rows[np.unique(fingerprints, return_index=True)[1]]

    @property
    def _codes(self) -> np.ndarray:
        return np.cumsum(self.gaps, dtype=np.int64)

    def _sample(self, texts: Sequence[str]) -> Bigrams:
        rows = self.distinct(texts, SAMPLE_ROWS).tolist()
        return Bigrams.of([texts[row] for row in rows], self.normaliser)

    def _keep(self, codes: np.ndarray, counts: np.ndarray) -> None:
        kept = counts > self.floor
        self.gaps = np.diff(codes[kept], prepend=0).astype(np.uint32)  # small, so they compress
        self.counts = counts[kept].astype(np.uint32)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self.gaps.ndim != 1 or self.gaps.shape != self.counts.shape or self.rows < 1:
            raise ValueError("its profile does not fit together")
