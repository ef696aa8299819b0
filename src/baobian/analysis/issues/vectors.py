"""Opinions and phrases as vectors: the clause model's embedding, and the wording itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from baobian.analysis.opinions.predictions import ClauseModel
from baobian.text.normalising import code_points

_BUCKETS = 65_521


@dataclass(frozen=True)
class Opinions:
    """Some rows of `Predictions.clauses`, under their index there, with their embeddings."""

    table: pd.DataFrame
    embeddings: np.ndarray

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: np.ndarray | slice) -> "Opinions":
        return Opinions(self.table.iloc[rows], self.embeddings[rows])

    @cached_property
    def vectors(self) -> np.ndarray:
        return unit(self.embeddings)

    @cached_property
    def texts(self) -> list[str]:
        return self.table["text"].tolist()


class PhraseVectors:
    """Unit vectors of names and examples, each of which the model reads only once."""

    def __init__(self, model: ClauseModel) -> None:
        self._model = model
        self._known: dict[str, np.ndarray] = {}

    def __call__(self, phrases: Sequence[str]) -> np.ndarray:
        if new := sorted(set(phrases).difference(self._known)):
            self._known.update(zip(new, unit(self._model.embed(new)), strict=True))
        return np.array([self._known[phrase] for phrase in phrases])


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def terms(texts: Sequence[str]) -> sparse.csr_array:
    """Mark the characters, and pairs of them, that each text has, by the hashing trick."""
    points = code_points("".join(texts)).astype(np.int64)
    rows = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    is_pair = rows[:-1] == rows[1:]
    pairs = (points[:-1] * 40_503 + points[1:])[is_pair]
    places = np.append(rows, rows[1:][is_pair]), np.append(points, pairs) % _BUCKETS
    marks = sparse.csr_array((np.ones(len(places[0]), np.float32), places), (len(texts), _BUCKETS))
    return marks.sign()


def idf(marks: sparse.csr_array, smoothing: float) -> np.ndarray:
    """Return each term's inverse document frequency, as if `smoothing` more texts had it."""
    counts = np.bincount(marks.indices, minlength=_BUCKETS)
    return np.log((marks.shape[0] + 20 * smoothing) / (counts + smoothing)).astype(np.float32)


def tf_idf(marks: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Return unit vectors of the wording, which knows a new industry's nouns."""
    vectors = marks.copy()
    vectors.data *= weights[vectors.indices]
    vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr))
    return vectors


def means(groups: np.ndarray) -> sparse.csr_array:
    """Return the matrix that averages the rows of each group, numbered from 0. -1 is in none."""
    members = np.flatnonzero(groups >= 0)
    sizes = np.bincount(groups[members])
    shares = (1 / sizes[groups[members]]).astype(np.float32)
    return sparse.csr_array((shares, (groups[members], members)), (len(sizes), len(groups)))
