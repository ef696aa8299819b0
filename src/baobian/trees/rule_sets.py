"""A tree's rules, shortened and thinned out into a set that votes (Quinlan 1993, chapter 5)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from baobian._estimators.columns import Cells
from baobian._estimators.estimator import Dataset
from baobian.trees.conditions import Condition, Premise
from baobian.trees.pruning import Confidence, expected_errors
from baobian.trees.routing import NONE, TOLERANCE
from baobian.trees.tree import Tree

RULE_PRICE = 0.5  # the training errors that a rule must save, times the root of its length


@dataclass(eq=False)
class RuleSet:
    """Rules that may overlap, surest first. The last has no conditions, and takes what is left."""

    premises: list[Premise]
    class_counts: np.ndarray  # (rules, classes)

    @classmethod
    def of(cls, tree: Tree, data: Dataset, confidence_factor: float) -> RuleSet:
        meets, confidence = _tester(data.cells), Confidence.of(confidence_factor)
        shortened = {}
        for leaf, path in tree.paths().items():
            if path and tree.weights[leaf] >= TOLERANCE:
                is_right = data.classes == tree.class_counts[leaf].argmax()
                premise = _shorten(path, meets, is_right, data.weights, confidence)
                shortened[frozenset(premise)] = premise

        def count(rows: np.ndarray) -> np.ndarray:
            return np.bincount(data.classes[rows], data.weights[rows], data.n_classes)

        covers = {premise: _covered(premise, meets) for premise in shortened.values()}
        counts = {premise: count(rows) for premise, rows in covers.items() if len(rows)}
        premises = sorted(counts, key=lambda premise: -_vote(counts[premise]).max())
        premises = _thin(premises, covers, counts, data)
        is_left = np.ones(len(data.classes), dtype=bool)
        for premise in premises:
            is_left[covers[premise]] = False
        default = count(is_left) if is_left.any() else data.class_counts
        return cls([*premises, ()], np.array([*map(counts.get, premises), default]))

    def predict_proba(self, cells: Cells) -> np.ndarray:
        """Average the class shares of the rules that each row meets."""
        meets = _tester(cells)
        votes = np.zeros((cells.shape[0], self.class_counts.shape[1]))
        for premise, counts in zip(self.premises[:-1], self.class_counts, strict=False):
            votes[_covered(premise, meets)] += _vote(counts)
        votes[~votes.any(axis=1)] = _vote(self.class_counts[-1])
        return votes / votes.sum(axis=1, keepdims=True)

    def match(self, cells: Cells, labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Return the surest rule that each row meets, of those whose label is the one predicted."""
        meets, matches = _tester(cells), np.full(cells.shape[0], len(self.premises) - 1)
        found = np.zeros(cells.shape[0], dtype=bool)
        for number, premise in enumerate(self.premises[:-1]):
            rows = _covered(premise, meets)
            rows = rows[~found[rows]]
            matches[rows], found[rows] = number, labels[number] == predicted[rows]
        return np.where(labels[matches] == predicted, matches, NONE)


Tester = Callable[[Condition], np.ndarray]


def _tester(cells: Cells) -> Tester:
    """Return a function that says which rows meet a condition. A gap meets none."""
    columns = sparse.csc_array(cells) if sparse.issparse(cells) else cells

    @cache
    def meets(condition: Condition) -> np.ndarray:
        column = columns[:, [condition.column]]
        dense = column if isinstance(column, np.ndarray) else column.toarray()
        return condition.holds(dense.ravel(), TOLERANCE)

    return meets


def _covered(premise: Premise, meets: Tester) -> np.ndarray:
    return np.flatnonzero(np.all([meets(condition) for condition in premise], axis=0))


def _vote(class_counts: np.ndarray) -> np.ndarray:
    """Class shares with Laplace's correction, so that a rule of few rows is less sure."""
    return (class_counts + 2 / len(class_counts)) / (class_counts.sum() + 2)


def _shorten(
    path: Premise, meets: Tester, is_right: np.ndarray, weights: np.ndarray, confidence: Confidence
) -> Premise:
    """Drop conditions, the most needless first, while the expected error rate does not rise."""

    def error_rate(right: float, wrong: float) -> float:
        if right <= wrong:
            return 1.0
        return expected_errors(np.array([right, wrong], float), confidence) / (right + wrong)

    failing = {number: np.flatnonzero(~meets(condition)) for number, condition in enumerate(path)}
    # Where a row fails one condition only, the sum of their numbers says which.
    n_failed, culprits = np.zeros((2, len(weights)), dtype=np.int64)
    for number, rows in failing.items():
        n_failed[rows] += 1
        culprits[rows] += number

    while len(failing) > 1:
        met, near = np.flatnonzero(n_failed == 0), np.flatnonzero(n_failed == 1)
        covered = np.bincount(~is_right[met], weights[met], 2)
        let_in = np.bincount(2 * culprits[near] + ~is_right[near], weights[near], 2 * len(path))
        without = (covered + let_in.reshape(-1, 2)).tolist()
        rate_of = cache(error_rate)  # on a long path most conditions let in the same rows: none
        rate, needless = min((rate_of(*without[number]), number) for number in failing)
        if rate > error_rate(*covered) + TOLERANCE:
            break
        rows = failing.pop(needless)
        n_failed[rows] -= 1
        culprits[rows] -= needless
    return tuple(path[number] for number in failing)


def _thin(
    premises: list[Premise],
    covers: dict[Premise, np.ndarray],
    counts: dict[Premise, np.ndarray],
    data: Dataset,
) -> list[Premise]:
    """Drop the rules that save too few errors for their length, the least sure first."""
    votes = np.zeros((len(data.classes), data.n_classes))
    for premise in premises:
        votes[covers[premise]] += _vote(counts[premise])
    # Far too little to sway a vote, but it decides the rows that no rule covers.
    votes[:, data.class_counts.argmax()] += TOLERANCE

    kept = []
    for premise in reversed(premises):
        rows = covers[premise]
        others = votes[rows] - _vote(counts[premise])
        right, right_without = (
            data.weights[rows] @ (tally.argmax(axis=1) == data.classes[rows])
            for tally in (votes[rows], others)
        )
        if right - right_without > RULE_PRICE * np.sqrt(len(premise)):
            kept.append(premise)
        else:
            votes[rows] = others
    return kept[::-1]
