"""A vocabulary, and comments as sparse rows of weighted terms."""

from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import entr

from baobian._utils import progress
from baobian.errors import InputError
from baobian.text.tokeniser import Tokeniser

Weighting: TypeAlias = Literal["counts", "presence", "tfidf"]

_DERIVED = ("columns", "_seen")


class Terms:
    """The columns that stand for text. TF-IDF is scikit-learn's: smoothed, rows of length 1.

    With `max_terms`, `fit` keeps the terms that tell most about the class.

    >>> terms = Terms(Tokeniser(), max_terms=2)
    >>> texts = ["米饭好吃", "面条好吃,好吃", "米饭难吃", "面条难吃"]
    >>> terms.fit(texts, np.array([1, 1, 0, 0]), np.ones(4)).toarray().tolist()
    [[1.0, 0.0], [2.0, 0.0], [0.0, 1.0], [0.0, 1.0]]
    >>> terms.vocabulary
    ['好吃', '难吃']
    """

    vocabulary: list[str]  # sorted, so that it does not depend on the order of the rows
    seen: list[str]  # every word or character of the training rows, kept as a term or not

    def __init__(
        self, tokeniser: Tokeniser, weighting: Weighting = "counts", max_terms: int | None = None
    ) -> None:
        self.tokeniser = tokeniser
        self.weighting = weighting
        self.max_terms = max_terms
        self.idf: np.ndarray | None = None

    def fit(
        self, texts: Sequence[str], classes: np.ndarray, weights: np.ndarray
    ) -> sparse.csr_array:
        """Learn the vocabulary, and return the rows of `texts`."""
        columns: dict[str, int] = {}
        seen: set[str] = set()

        def enrol(tokens: list[str]) -> list[int]:
            seen.update(tokens)
            return [
                columns.setdefault(term, len(columns)) for term in self.tokeniser.ngrams(tokens)
            ]

        with progress.task("Reading terms", len(texts)) as advance:
            counts = _count(map(enrol, self.tokeniser.split(texts)), columns, advance)
        if not columns:
            raise InputError.of("no_terms")
        vocabulary = sorted(columns)
        counts = counts[:, [columns[term] for term in vocabulary]]
        if self.max_terms is not None:
            kept = np.sort(rank_terms(counts, classes, weights)[: self.max_terms])
            counts, vocabulary = counts[:, kept], [vocabulary[column] for column in kept]
        counts.sort_indices()
        self.adopt(vocabulary, seen)
        if self.weighting == "tfidf":
            self.idf = np.log((1 + weights.sum()) / (1 + weights @ counts.sign())) + 1
        return self._weigh(counts)

    def adopt(self, vocabulary: Iterable[str], seen: Iterable[str] = ()) -> None:
        """Take a vocabulary that was counted elsewhere, such as across a cluster."""
        self.vocabulary = list(vocabulary)
        self.seen = sorted(set(seen).union(*map(self.tokeniser.tokens_of, self.vocabulary)))
        for name in _DERIVED:
            vars(self).pop(name, None)

    def transform(self, texts: Sequence[str]) -> tuple[sparse.csr_array, np.ndarray]:
        """Return the rows of `texts`, and whether each has a token that was seen in training."""
        columns, known = self.columns, []

        def look_up(tokens: list[str]) -> list[int]:
            known.append(not self._seen.isdisjoint(tokens))
            return [columns[term] for term in self.tokeniser.ngrams(tokens) if term in columns]

        counts = _count(map(look_up, self.tokeniser.split(texts)), columns)
        return self._weigh(counts), np.array(known, dtype=bool)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.vocabulary)}

    @cached_property
    def _seen(self) -> frozenset[str]:
        return frozenset(self.seen)

    def _weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        if self.weighting == "presence":
            return counts.sign()
        if self.idf is not None:
            counts.data *= self.idf[counts.indices]
            lengths = np.sqrt(counts.power(2).sum(axis=1))
            counts.data /= np.repeat(lengths, np.diff(counts.indptr))
        return counts

    def __getstate__(self) -> dict[str, Any]:
        return {name: item for name, item in vars(self).items() if name not in _DERIVED}


def rank_terms(rows: sparse.csr_array, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the columns, first the one whose presence says most about the class."""
    # Rounded, so that the earlier term wins a tie whatever the order of the sums.
    return np.argsort(-mutual_information(rows, classes, weights).round(12), kind="stable")


def mutual_information(
    rows: sparse.csr_array, classes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return H(present) - H(present | class) for each column, in nats."""
    shares = weights / weights.sum()
    priors = np.bincount(classes, shares)
    membership = sparse.csr_array((shares, (classes, np.arange(len(classes)))))
    # (classes, columns), and sparse: a class that never uses a term adds no entropy.
    joint = (membership @ rows.sign()).tocoo()
    within = priors[joint.row] * _entropy(joint.data / priors[joint.row])
    return _entropy(joint.sum(axis=0)) - np.bincount(joint.col, within, rows.shape[1])


def _entropy(chance: np.ndarray) -> np.ndarray:
    return entr(chance) + entr(np.maximum(1 - chance, 0))


def _count(
    rows: Iterable[list[int]],
    columns: dict[str, int],
    advance: progress.Advance = lambda steps: None,
) -> sparse.csr_array:
    """Count the column numbers in each row. `columns` may grow while the rows are read."""
    indices, bounds = array("i"), [0]
    for row in rows:
        indices.extend(row)
        bounds.append(len(indices))
        advance(1)
    shape = (len(bounds) - 1, len(columns))
    counts = sparse.csr_array((np.ones(len(indices)), indices, np.array(bounds, np.int32)), shape)
    counts.sum_duplicates()
    return counts
