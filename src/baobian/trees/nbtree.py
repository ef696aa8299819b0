"""NBTree (Kohavi 1996, "Scaling up the accuracy of naive-Bayes classifiers")."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import softmax

from baobian._estimators.additive import class_totals, log_shares
from baobian._estimators.columns import Cells
from baobian._estimators.estimator import Dataset, check_count, check_positive
from baobian.bayes.discretiser import Discretiser
from baobian.bayes.likelihoods import Frequencies
from baobian.trees.base import TreeClassifier
from baobian.trees.growing import as_tests, grow
from baobian.trees.routing import TOLERANCE
from baobian.trees.sample import Cases, Sample, Training
from baobian.trees.splits import GainRatioChooser, Split

MIN_SPLIT_WEIGHT = 30
MIN_ERROR_REDUCTION = 0.05


class NBTreeClassifier(TreeClassifier):
    """A tree with naive Bayes in each leaf, split only where that makes naive Bayes more accurate.

    A rule gives the majority class of a leaf, which the leaf's naive Bayes may overrule.

    Args:
        alpha: what naive Bayes adds to every count.
        max_candidates: how many tests, those of highest gain, are tried at each node.

    Naive Bayes alone cannot learn that soup should be hot and cola cold:

    >>> orders = [["汤", "热"], ["汤", "凉"], ["可乐", "热"], ["可乐", "凉"]]
    >>> model = NBTreeClassifier().fit(orders * 10, ["好评", "差评", "差评", "好评"] * 10)
    >>> model.predict(orders).tolist()
    ['好评', '差评', '差评', '好评']
    """

    def __init__(self, alpha: float = 1.0, max_candidates: int = 20) -> None:
        self.alpha = alpha
        self.max_candidates = max_candidates

    def _fit(self, data: Dataset) -> None:
        check_positive("alpha", self.alpha)
        check_count("max_candidates", self.max_candidates)
        self.discretiser_ = Discretiser.of(data)
        coded, training = self.discretiser_.apply(data), Training(data)
        root, judge = training.root(data.weights), _LeaveOneOut(coded, self.alpha)
        tree = self.tree_ = grow(_BayesChooser(training, root, judge, self.max_candidates))

        # The root has a model too, which stands in for the leaves that no row reached.
        self.models_ = {0: self._bayes(coded)}
        for leaf, cases in training.spread(root.cases, tree, 0):
            if tree.weights[leaf] >= TOLERANCE:
                self.models_[leaf] = self._bayes(
                    replace(coded.take(cases.rows), weights=cases.weights)
                )

    def _bayes(self, data: Dataset) -> tuple[np.ndarray, Frequencies]:
        columns = np.flatnonzero(data.schema.sizes)
        return log_shares(data.class_counts, self.alpha), Frequencies.of(data, columns, self.alpha)

    def predict_proba_coded(self, cells: Cells) -> np.ndarray:
        leaves, coded = self.tree_.apply(cells), self.discretiser_.transform(cells)
        scores = np.empty((len(leaves), len(self.classes_)))
        for leaf in np.unique(leaves).tolist():
            rows = np.flatnonzero(leaves == leaf)
            log_prior, frequencies = self.models_.get(leaf, self.models_[0])
            scores[rows] = log_prior + frequencies.scores(coded[rows])
        return softmax(scores, axis=1)


class _BayesChooser(GainRatioChooser):
    """Chooses the test whose branches' naive Bayes models make the fewest errors."""

    def __init__(
        self, training: Training, root: Sample, judge: _LeaveOneOut, max_candidates: int
    ) -> None:
        super().__init__(training, root, min_leaf_weight=2)
        self.judge = judge
        self.max_candidates = max_candidates

    def can_split(self, class_counts: np.ndarray) -> bool:
        return class_counts.sum() >= MIN_SPLIT_WEIGHT and super().can_split(class_counts)

    def choose(self, sample: Sample, max_branches: float) -> Split | None:
        scores = self.score(sample)
        ranked = np.argsort(-scores.gains.round(9), kind="stable")[: self.max_candidates]
        best, to_beat = None, (1 - MIN_ERROR_REDUCTION) * self.judge.errors(sample.cases)
        for index in ranked[~np.isnan(scores.gains[ranked])]:
            split = self.split(sample, scores, index)
            parts = self.training.divide(sample.cases, as_tests(split), 0)
            errors = sum(map(self.judge.errors, parts))
            if errors < to_beat - TOLERANCE:
                best, to_beat = split, errors
        return best


class _LeaveOneOut:
    """Cross-validates naive Bayes in one pass, by taking each row back out of the counts."""

    def __init__(self, data: Dataset, alpha: float) -> None:
        self.data, self.alpha = data, alpha
        layout = Frequencies.of(data, np.flatnonzero(data.schema.sizes), alpha)
        self.departures = layout.departures(data.cells)
        self.firsts, self.gaps = layout.starts[:-1], layout.starts[1:] - 1
        self.column_of = np.repeat(np.arange(len(self.firsts)), np.diff(layout.starts))

    def errors(self, cases: Cases) -> float:
        if not len(cases.rows):
            return 0.0
        departures, classes = self.departures[cases.rows], self.data.classes[cases.rows]
        class_counts = np.bincount(classes, cases.weights, self.data.n_classes)
        counts = class_totals(departures, classes, cases.weights, self.data.n_classes).T
        counts[self.firsts] = class_counts - np.add.reduceat(counts, self.firsts)

        scores = self._scores(departures, counts, class_counts, left_out=0)
        own = np.arange(len(classes)), classes
        unit = min(1.0, self.data.weights.mean())
        scores[own] = self._scores(departures, counts, class_counts, left_out=unit)[own]
        return cases.weights @ (scores.round(9).argmax(axis=1) != classes)

    def _scores(
        self,
        departures: sparse.csr_array,
        counts: np.ndarray,
        class_counts: np.ndarray,
        left_out: float,
    ) -> np.ndarray:
        """Return log-probabilities as if each class had `left_out` less of every row's values."""

        def log(count: np.ndarray, n_values: np.ndarray | int) -> np.ndarray:
            return np.log(np.maximum(count - left_out, 0) + self.alpha * n_values)

        known = log(class_counts - counts[self.gaps], (self.gaps - self.firsts)[:, None])
        logs = log(counts, 1) - known[self.column_of]
        logs[self.gaps] = 0
        firsts = logs[self.firsts]
        changes = logs - firsts[self.column_of]
        return log(class_counts, 1) + firsts.sum(axis=0) + departures @ changes
