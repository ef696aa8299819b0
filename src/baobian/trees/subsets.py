"""Nominal tests whose branches each take a set of values (Quinlan 1993, chapter 7)."""

from dataclasses import replace
from functools import cache
from math import log2

import numpy as np

from baobian.bayes.discretiser import weighted_entropy
from baobian.trees.criterion import SplitScores
from baobian.trees.routing import TOLERANCE
from baobian.trees.sample import Sample
from baobian.trees.splits import GainRatioChooser, Split

MAX_GROUPS = 32  # merging takes cubic time, so rarer values than these start pooled by class


class SubsetChooser(GainRatioChooser):
    """Merges the two most alike branches again and again, and keeps the best test on the way."""

    def score(self, sample: Sample) -> SplitScores:
        scores = super().score(sample)
        self._groupings: dict[int, np.ndarray] = {}
        for index in np.flatnonzero(self.training.n_values[sample.sorted.columns] > 2).tolist():
            if found := self._group(self._value_counts(sample, index), sample.weight):
                scores.gains[index], scores.split_information[index], self._groupings[index] = found
        return scores

    def split(self, sample: Sample, scores: SplitScores, index: int) -> Split:
        split = super().split(sample, scores, index)
        return replace(split, value_branches=self._groupings.get(index, split.value_branches))

    def _value_counts(self, sample: Sample, index: int) -> np.ndarray:
        """Return the weight of each value and class."""
        columns, starts, values, rows = sample.sorted
        cells, n_values = slice(*starts[index : index + 2]), self.training.n_values[columns[index]]
        codes = np.fmin(values[cells], n_values).astype(np.int64)  # a gap becomes one more value
        counts = np.zeros((n_values + 1, self.training.n_classes))
        np.add.at(counts, (codes, self.training.classes[rows[cells]]), self.weights[rows[cells]])
        counts[0] = np.maximum(sample.class_counts - counts.sum(axis=0), 0)
        return counts[:-1]

    def _group(self, counts: np.ndarray, weight: float) -> tuple[float, float, np.ndarray] | None:
        """Return the gain, the split information and each value's branch in the best grouping."""
        sizes = counts.sum(axis=1)
        present = np.flatnonzero(sizes > TOLERANCE)
        rare = present[np.argsort(-sizes[present], kind="stable")[MAX_GROUPS:]]
        pools = np.arange(len(counts))
        pools[rare] = len(counts) + counts[rare].argmax(axis=1)
        pools, group_of = np.unique(pools[present], return_inverse=True)
        groups = np.zeros((len(pools), counts.shape[1]))
        np.add.at(groups, group_of, counts[present])

        best, best_ratio, before = None, 0.0, _entropy(counts.sum(axis=0))
        while len(groups) >= 2:
            sizes, entropies = groups.sum(axis=1), _entropy(groups)
            # As with a numeric cut, the test pays for the bits that say which grouping it is.
            price = log2(_n_groupings(len(pools), len(groups)))
            gain = before - entropies.sum() - price
            information = _entropy(np.append(sizes, max(weight - sizes.sum(), 0)))
            is_valid = np.sum(sizes > self.criterion.min_leaf_weight - TOLERANCE) >= 2
            if is_valid and gain / information > best_ratio + TOLERANCE:
                branches = np.full(len(counts), sizes.argmax())  # for the values no row has
                branches[present] = group_of
                best = gain / weight, information / weight, branches
                best_ratio = gain / information

            losses = _entropy(groups[:, None] + groups) - entropies[:, None] - entropies
            np.fill_diagonal(losses, np.inf)
            kept, merged = sorted(divmod(int(losses.argmin()), len(groups)))
            groups[kept] += groups[merged]
            groups = np.delete(groups, merged, axis=0)
            group_of = np.where(group_of == merged, kept, group_of - (group_of > merged))
        return best


def _entropy(counts: np.ndarray) -> np.ndarray:
    return weighted_entropy(counts) / np.log(2)  # in bits


@cache
def _n_groupings(n_values: int, n_groups: int) -> int:
    """The Stirling number of the second kind."""
    if n_groups in (1, n_values):
        return 1
    fewer = n_values - 1
    return n_groups * _n_groupings(fewer, n_groups) + _n_groupings(fewer, n_groups - 1)
