"""The method of Jia Xiaofan and He Lili on text, in each of its readings (docs/paper.md)."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from scipy import sparse

from baobian._estimators.additive import class_totals
from baobian._estimators.columns import Cells, Schema
from baobian._estimators.estimator import Dataset, check_choice
from baobian._utils.folds import deal
from baobian.bayes.discretiser import Discretiser
from baobian.bayes.multinomial import MultinomialBayesClassifier
from baobian.classifier.bag_of_words.model import TermPipeline
from baobian.classifier.bag_of_words.side import beside, join
from baobian.classifier.bag_of_words.wording import TermWording
from baobian.errors import InputError
from baobian.explanation import Language, Rule
from baobian.fusion.impute.imputed_tree import FILLS, ImputedTreeClassifier
from baobian.text.terms import Terms, rank_terms

logger = logging.getLogger(__name__)

MAX_FILLED_TERMS = 2000
MAX_FILLED_CELLS = 15_000_000  # growing a tree takes about 60 bytes for each
_FOLDS = 10


class ImputedPipeline(TermPipeline):
    """Naive Bayes fills the gaps, and C4.5 decides on the `max_terms` most informative terms.

    Args:
        absent: With "zero", only side columns have gaps. With "missing", a term that a comment
            did not use gets its expected weight, given the terms that it did use.
        vote: Whether to average the tree with naive Bayes on the whole vocabulary.
        fill: How the gaps of side columns are handled, as in `ImputedTreeClassifier`.
    """

    estimator: ImputedTreeClassifier

    def __init__(
        self,
        terms: Terms,
        max_terms: int | None = 500,
        absent: Literal["zero", "missing"] = "missing",
        vote: bool = True,
        fill: str = "bayes",
        alpha: float = 1.0,
        confidence_factor: float = 0.25,
        min_leaf_weight: float = 2,
        random_state: int = 0,
    ) -> None:
        check_choice("absent", absent, ("zero", "missing"))
        check_choice("vote", vote, (True, False))
        check_choice("fill", fill, FILLS)
        tree = ImputedTreeClassifier(
            fill, vote=False, confidence_factor=confidence_factor, min_leaf_weight=min_leaf_weight
        )
        super().__init__(terms, tree)
        self.bayes = MultinomialBayesClassifier(alpha)
        self.max_terms = max_terms
        self.absent = absent
        self.vote = vote
        self.random_state = random_state

    @property
    def is_tree_of_terms(self) -> bool:
        return True

    def rules(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        terms = [self.terms.vocabulary[column] for column in self.chosen]
        measure = "expected" if self.absent == "missing" else self.terms.weighting
        return TermWording(terms, measure, self.side, lang).rules(self.estimator.tree_, labels)

    def _fit(self, data: Dataset) -> None:
        terms, side = self._parts(data.cells)
        self.chosen = rank_terms(terms, data.classes, data.weights)[: self.max_terms]
        totals = class_totals(terms[:, self.chosen], data.classes, data.weights, data.n_classes)
        self.class_means = totals / data.class_counts[:, None]  # (classes, chosen terms)

        counts = replace(data, cells=terms, schema=Schema(terms.shape[1], {}))
        schema = Schema(len(self.chosen), {})
        if self.side:
            columns = replace(data, cells=side, schema=self.side.schema)
            self.bins = Discretiser.of(columns)
            counts = beside(counts, self.bins.apply(columns))
            schema = schema.beside(self.side.schema)
        else:
            self.estimator.fill = "fractional"  # there is no gap to learn an imputer for
        self.bayes.fit_coded(counts)

        posterior = None
        if self.absent == "missing":
            rows = self._affordable_rows(len(data.classes))
            data, posterior = data.take(rows), self._held_out_posterior(counts)[rows]
        cells = self._tree_cells(data.cells, posterior)
        self.estimator.fit_coded(replace(data, cells=cells, schema=schema))

    def _predict(self, cells: sparse.csr_array) -> np.ndarray:
        posterior = self._posterior(cells)
        probabilities = self.estimator.predict_proba_coded(self._tree_cells(cells, posterior))
        return (probabilities + posterior) / 2 if self.vote else probabilities

    def _match(self, cells: sparse.csr_array) -> np.ndarray:
        """Return the rule that fired, unless Bayes outvoted it."""
        tree, completed = self.estimator.tree_, self._completed(cells)
        choices = tree.predict_proba_coded(completed).argmax(axis=1)
        stands = choices == self._predict(cells).argmax(axis=1)
        return np.where(stands, tree.match_rules_coded(completed), -1)

    def _filled(self, cells: sparse.csr_array) -> list[dict[str, Any]]:
        filled = super()._filled(cells)
        if self.side:
            schema, given = self.side.schema, self._parts(cells)[1].toarray()
            completed = sparse.csr_array(self._completed(cells)[:, len(self.chosen) :]).toarray()
            for row, column in np.argwhere(np.isnan(given) & ~np.isnan(completed)).tolist():
                filled[row][schema.name(column)] = schema.value(column, completed[row, column])
        return filled

    def _parts(self, cells: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
        n_terms = len(self.terms.vocabulary)
        return cells[:, :n_terms], cells[:, n_terms:]

    def _posterior(self, cells: sparse.csr_array) -> np.ndarray:
        if self.side:
            terms, side = self._parts(cells)
            cells = join(terms, self.bins.transform(side))
        return self.bayes.predict_proba_coded(cells)

    def _held_out_posterior(self, counts: Dataset) -> np.ndarray:
        """Return each row's class probabilities by a Bayes that was trained without it.

        Bayes recognises its own training rows, and their filled cells would spell out the label.
        """
        # Dealt out class by class, so that no fold's prior hints at the rows it left out.
        n_rows = len(counts.classes)
        keys = np.argsort(np.random.default_rng(self.random_state).permutation(n_rows))
        posterior = np.empty((n_rows, counts.n_classes))
        for held_out in deal(counts.classes, keys, min(_FOLDS, n_rows)):
            held, bayes = np.flatnonzero(held_out), MultinomialBayesClassifier(self.bayes.alpha)
            bayes.fit_coded(counts.take(np.flatnonzero(held_out == 0)))
            posterior[held] = bayes.predict_proba_coded(counts.cells[held])
        return posterior

    def _tree_cells(self, cells: sparse.csr_array, posterior: np.ndarray | None) -> Cells:
        terms, side = self._parts(cells)
        used = terms[:, self.chosen].sorted_indices()
        if posterior is None or self.absent == "zero":
            return join(used, side)
        weights = posterior @ self.class_means
        weights[used.nonzero()] = used.data
        return np.hstack([weights, side.toarray()]) if self.side else weights

    def _completed(self, cells: sparse.csr_array) -> Cells:
        return self.estimator.fill_coded(self._tree_cells(cells, self._posterior(cells)))

    def _affordable_rows(self, n_rows: int) -> np.ndarray:
        """Filled rows are dense, so beyond a limit the tree is grown on a sample of them."""
        if len(self.chosen) > MAX_FILLED_TERMS:
            raise InputError.of(
                "too_many_terms_to_fill", limit=MAX_FILLED_TERMS, terms=len(self.chosen)
            )
        room = MAX_FILLED_CELLS // len(self.chosen)
        if n_rows > room:
            logger.info("Bayes learns from all %d rows, and the tree from %d.", n_rows, room)
        return np.sort(np.random.default_rng(self.random_state).permutation(n_rows)[:room])
