"""Terms and side columns under any estimator of tables."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse

from baobian._estimators.additive import AdditiveClassifier
from baobian._estimators.columns import Schema
from baobian._estimators.estimator import Dataset, TableClassifier
from baobian.base.algorithm import CommentBatch, Scores
from baobian.bayes.multinomial import CountClassifier, MultinomialBayesClassifier
from baobian.classifier.bag_of_words.evidence import credit_in_turn, phrases
from baobian.classifier.bag_of_words.side import SideCoder
from baobian.classifier.bag_of_words.wording import TermWording
from baobian.errors import InputError
from baobian.explanation import Evidence, Language, Rule
from baobian.text.terms import Terms
from baobian.trees.base import TreeClassifier

_BATCH = 4096  # some estimators make their rows dense


class TermPipeline:
    """An `Algorithm` whose estimator sees one column for each term, then the side columns.

    >>> from baobian.text.tokeniser import Tokeniser
    >>> from baobian.trees import C45Classifier
    >>> comments = CommentBatch(["米饭不错", "面条很香", "米饭难吃", "面条难吃"])
    >>> model = TermPipeline(Terms(Tokeniser()), C45Classifier())
    >>> model = model.fit(comments, np.array([0, 0, 1, 1]), np.ones(4))
    >>> print(model.rules(["好评", "差评"], "en")[1])
    IF contains 难吃 THEN 差评 (2 rows, 100.0% right)
    """

    def __init__(self, terms: Terms, estimator: TableClassifier) -> None:
        self.terms = terms
        self.estimator = estimator
        self.side: SideCoder | None = None

    @property
    def is_tree_of_terms(self) -> bool:
        """Whether its own rules are in words already, so that none need be grown to imitate it."""
        return isinstance(self.estimator, TreeClassifier)

    def fit(self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray) -> Self:
        rows = self.terms.fit(comments.texts, classes, weights)
        labels = np.arange(classes.max() + 1)
        data = Dataset(rows, classes, weights, Schema(rows.shape[1], {}), labels)
        if comments.side is not None:
            # To a model of counts, a price of 300 would be a word said 300 times.
            self.side = SideCoder(binned=isinstance(self.estimator, CountClassifier))
            data = self.side.fit(comments.side, data)
        self._fit(data)
        return self

    def fit_counts(self, vocabulary: Sequence[str], term_counts: Any, class_counts: Any) -> Self:
        """Finish `nb` from the (classes, terms) totals of the tokeniser's n-grams.

        Totals can be summed over the parts of a corpus, and give the same model as `fit`.
        """
        plain_counts = self.terms.weighting == "counts" and self.terms.max_terms is None
        if not (plain_counts and isinstance(self.estimator, MultinomialBayesClassifier)):
            raise InputError(
                "Only nb can be trained from totals, with weighting=counts and no max_terms."
            )
        self.terms.adopt(vocabulary)
        self.estimator.fit_counts(term_counts, class_counts, np.arange(len(class_counts)))
        return self

    def score(self, comments: CommentBatch) -> Scores:
        probabilities = np.empty((len(comments), len(self.estimator.classes_)))
        known = np.empty(len(comments), dtype=bool)
        for rows in _batches(comments):
            cells, known[rows] = self._read(comments.take(rows))
            probabilities[rows] = self._predict(cells)
        return Scores(probabilities, known)

    def explain(
        self, comments: CommentBatch, predicted: np.ndarray, labels: Sequence[Any], lang: Language
    ) -> list[Evidence]:
        evidence = []
        for rows in _batches(comments):
            batch = comments.take(rows)
            cells, _ = self._read(batch)
            credits = self._credit(cells, predicted[rows])
            for text, credit, filled in zip(batch.texts, credits, self._filled(cells), strict=True):
                found = phrases(text, self.terms.tokeniser.spans(text), self._by_term(credit))
                evidence.append(Evidence(found, filled))
        return evidence

    def rules(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        if not isinstance(self.estimator, TreeClassifier):
            return []
        wording = TermWording(self.terms.vocabulary, self.terms.weighting, self.side, lang)
        return wording.rules(self.estimator, labels)

    def match_rules(self, comments: CommentBatch) -> np.ndarray:
        matches = np.empty(len(comments), dtype=np.int64)
        for rows in _batches(comments):
            matches[rows] = self._match(self._read(comments.take(rows))[0])
        return matches

    def _read(self, comments: CommentBatch) -> tuple[sparse.csr_array, np.ndarray]:
        cells, known = self.terms.transform(comments.texts)
        return self.side.append(comments.side, cells) if self.side else cells, known

    def _fit(self, data: Dataset) -> None:
        self.estimator.fit_coded(data)

    def _predict(self, cells: sparse.csr_array) -> np.ndarray:
        return self.estimator.predict_proba_coded(cells)

    def _match(self, cells: sparse.csr_array) -> np.ndarray:
        if isinstance(self.estimator, TreeClassifier):
            return self.estimator.match_rules_coded(cells)
        return np.full(cells.shape[0], -1)

    def _filled(self, cells: sparse.csr_array) -> list[dict[str, Any]]:
        return [{} for _ in range(cells.shape[0])]

    def _credit(self, cells: sparse.csr_array, towards: np.ndarray) -> sparse.csr_array:
        """Return (rows, terms): the log odds that each term gave to the row's class."""
        n_terms = len(self.terms.vocabulary)
        if isinstance(self.estimator, AdditiveClassifier):
            return sparse.csr_array(self.estimator.contributions_coded(cells, towards)[:, :n_terms])
        return credit_in_turn(self._predict, cells, n_terms, towards)

    def _by_term(self, row: sparse.sparray) -> dict[str, float]:
        cells = row.tocoo()
        terms = (self.terms.vocabulary[column] for column in cells.col)
        return dict(zip(terms, cells.data.tolist(), strict=True))


def _batches(comments: CommentBatch) -> Iterator[np.ndarray]:
    for start in range(0, len(comments), _BATCH):
        yield np.arange(start, min(start + _BATCH, len(comments)))
