"""Judging opinions against the names, descriptions and examples of a codebook's entries."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from baobian.analysis.issues.codebook import Entry
from baobian.analysis.issues.judging import Features, probability
from baobian.analysis.issues.vectors import Opinions, PhraseVectors, idf, means, terms, tf_idf, unit
from baobian.text import normalise

LIKELY = 0.28  # the probability from which an opinion raises an issue
_CANDIDATES = 2  # entries for each opinion
_ENOUGH_EXAMPLES = 3
_BATCH = 8192


class Prototypes:
    """What an opinion is compared with. Nothing here depends on the export."""

    def __init__(self, entries: Sequence[Entry], embed: PhraseVectors) -> None:
        phrases = list(map(_phrases, entries))
        sizes = np.array(list(map(len, phrases)))
        texts = [normalise(phrase) for each in phrases for phrase in each]
        self._vectors, self._starts = embed(texts), np.cumsum(sizes) - sizes
        averaging = means(np.repeat(np.arange(len(entries)), sizes))
        self.centroids = unit(averaging @ self._vectors)
        self._cohesion = np.linalg.norm(averaging @ self._vectors, axis=1)
        self._is_shown = np.array([len(x.examples) >= _ENOUGH_EXAMPLES for x in entries], float)
        marks = averaging @ terms(texts)
        self._idf = idf(marks, smoothing=0.5)
        self._wording = tf_idf(marks, self._idf)

    def match(self, opinions: Opinions) -> pd.DataFrame:
        """Return the `clause`, `entry` and `probability` of each likely pair."""
        parts = []
        for first in range(0, max(len(opinions), 1), _BATCH):
            batch = opinions[first : first + _BATCH]
            entries, features = self.candidates(batch)
            chances = probability("assigning", features)
            at, rank = np.nonzero(chances >= LIKELY)
            pairs = {"clause": batch.table.index[at], "entry": entries[at, rank]}
            parts.append(pd.DataFrame(pairs | {"probability": chances[at, rank]}))
        return pd.concat(parts, ignore_index=True)

    def candidates(self, opinions: Opinions) -> tuple[np.ndarray, Features]:
        """Return the nearest entries of each opinion, and what is known of each such pair."""
        cosines = opinions.vectors @ self.centroids.T
        nearest = np.maximum.reduceat(opinions.vectors @ self._vectors.T, self._starts, axis=1)
        wording = (tf_idf(terms(opinions.texts), self._idf) @ self._wording.T).toarray()
        scores = 0.6 * cosines + 0.3 * nearest + 0.2 * wording
        entries = np.argsort(-scores, axis=1, kind="stable")[:, :_CANDIDATES]

        def chosen(table: np.ndarray) -> np.ndarray:
            return np.take_along_axis(table, entries, axis=1)

        behind = scores.max(axis=1, keepdims=True) - chosen(scores)
        is_shown = self._is_shown[entries]
        table = opinions.table
        return entries, {
            "cosine": chosen(cosines),
            "nearest": chosen(nearest),
            "wording": np.sqrt(chosen(wording)),
            "behind": np.sqrt(behind),
            "cohesion": self._cohesion[entries] * is_shown,
            "has examples": is_shown,
            "confidence": table["confidence"].to_numpy(float)[:, None],
            "specific": table["specific"].to_numpy(float)[:, None],
            "length": np.log(list(map(len, opinions.texts)))[:, None],
        }


def _phrases(entry: Entry) -> list[str]:
    """A drafted entry's name is only a label, so that renaming it changes no count."""
    if not entry.issue or (entry.examples and entry.origin != "own"):
        return [*entry.examples, *filter(None, [entry.description])]
    described = [f"{entry.issue}:{entry.description}"] if entry.description else []
    return [entry.issue, *described, *entry.examples]
