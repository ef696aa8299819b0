"""Choosing the test at a node."""

from dataclasses import dataclass, field

import numpy as np

from baobian.trees.criterion import Criterion, SplitScores, score_columns, xlogx_table
from baobian.trees.routing import TOLERANCE
from baobian.trees.sample import Sample, Training

MANY_VALUES = 0.3  # of the training rows
AVERAGE_GAIN_SLACK = 1e-3


@dataclass(frozen=True)
class Split:
    column: int
    gain: float
    threshold: float = np.nan
    value_branches: np.ndarray = field(default_factory=lambda: np.arange(0))  # if nominal

    @property
    def n_branches(self) -> int:
        return int(self.value_branches.max(initial=1)) + 1


class GainChooser:
    """ID3's choice: the test of highest information gain (Quinlan 1986)."""

    wary_of_cuts = False

    def __init__(self, training: Training, root: Sample, min_leaf_weight: float) -> None:
        self.training = training
        self.root = root
        self.criterion = Criterion(
            training.classes,
            training.n_values,
            xlogx_table(len(training.classes)),
            float(min_leaf_weight),
            self.wary_of_cuts,
        )
        self.barred = np.zeros(len(training.n_values), dtype=bool)

    def can_split(self, class_counts: np.ndarray) -> bool:
        weight = class_counts.sum()
        is_mixed = weight - class_counts.max() >= TOLERANCE
        return is_mixed and weight >= 2 * self.criterion.min_leaf_weight - TOLERANCE

    def choose(self, sample: Sample, max_branches: float) -> Split | None:
        """Return the best test that has at most `max_branches`, if any is worth making."""
        columns = sample.sorted.columns
        scores = self.score(sample)
        scores.gains[self.barred[columns] | (self.training.n_values[columns] > max_branches)] = (
            np.nan
        )
        best = _first_best(self.merits(columns, scores))
        return None if best is None else self.split(sample, scores, best)

    def score(self, sample: Sample) -> SplitScores:
        cases, scores = sample.cases, SplitScores(*np.zeros((3, len(sample.sorted.columns))))
        self.weights = self.training.by_row(cases)
        score_columns(
            self.criterion,
            sample.sorted,
            len(cases.rows),
            self.weights,
            sample.class_counts,
            scores,
            np.empty((4, len(sample.class_counts))),
        )
        return scores

    def merits(self, columns: np.ndarray, scores: SplitScores) -> np.ndarray:
        return scores.gains

    def split(self, sample: Sample, scores: SplitScores, index: int) -> Split:
        column, gain = int(sample.sorted.columns[index]), scores.gains[index]
        if n_values := self.training.n_values[column]:
            return Split(column, gain, value_branches=np.arange(n_values))
        # A threshold that occurs in the training set reads better in a rule than a midpoint.
        return Split(column, gain, self.root.largest_value(column, scores.cuts[index] + TOLERANCE))


class GainRatioChooser(GainChooser):
    """C4.5's choice: the highest gain ratio among the tests of at least average gain."""

    wary_of_cuts = True

    def __init__(self, training: Training, root: Sample, min_leaf_weight: float) -> None:
        super().__init__(training, root, min_leaf_weight)
        # A column with a value for every few rows has a high gain that says nothing.
        many = training.n_values > max(MANY_VALUES * root.weight - TOLERANCE, 0)
        self.averaged = ~many | many.all()

    def merits(self, columns: np.ndarray, scores: SplitScores) -> np.ndarray:
        gains, split_information, _ = scores
        averaged = gains[self.averaged[columns] & ~np.isnan(gains)]
        if not len(averaged):
            return np.zeros_like(gains)
        # A near-empty branch shrinks split information and inflates the ratio,
        # so only tests with at least average gain compete (Quinlan 1993).
        eligible = gains >= averaged.sum() / len(averaged) - AVERAGE_GAIN_SLACK
        eligible &= split_information > 0
        return np.divide(gains, split_information, out=np.zeros_like(gains), where=eligible)


def _first_best(merits: np.ndarray) -> int | None:
    """Return the index of the highest merit above zero. The first wins a tie."""
    best, to_beat = None, TOLERANCE
    for index in np.flatnonzero(merits == np.fmax.accumulate(merits)).tolist():
        if merits[index] > to_beat:
            best, to_beat = index, merits[index] + TOLERANCE
    return best
