"""C4.5's two ways of cutting a grown tree back (Quinlan 1993, chapter 4)."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from baobian._utils.compiled import kernel, subroutine
from baobian.trees.routing import LEAF, TOLERANCE, descend
from baobian.trees.sample import Cases, Training, join
from baobian.trees.tree import Tree

COLLAPSE_SLACK = 1e-3
PRUNING_SLACK = 0.1  # in errors: the simpler tree wins a near tie


def collapse(tree: Tree) -> Tree:
    """Undo the splits that put no training row right."""
    as_leaf = tree.weights - tree.class_counts.max(axis=1)
    errors, inner = as_leaf.tolist(), tree.inner_nodes
    for node in inner[::-1]:
        errors[node] = sum(errors[child] for child in tree.children(node))
    return tree.cut(inner[np.array(errors)[inner] >= as_leaf[inner] - COLLAPSE_SLACK])


class Confidence(NamedTuple):
    factor: float
    z: float  # the standard normal quantile at 1 - factor

    @classmethod
    def of(cls, factor: float) -> Confidence:
        return cls(float(factor), -NormalDist().inv_cdf(factor))


class Pruner:
    """Replaces a subtree with a leaf, or its heaviest branch, where no more errors are expected."""

    def __init__(self, training: Training, confidence_factor: float, subtree_raising: bool) -> None:
        self.training = training
        self.confidence = Confidence.of(confidence_factor)
        self.subtree_raising = subtree_raising

    def prune(self, tree: Tree, cases: Cases) -> Tree:
        self.tree = tree.cut()
        self.estimates = np.full(len(tree), np.nan)  # the errors expected of each pruned subtree
        self.arrivals = np.zeros_like(tree.class_counts)
        # Generators stand in for recursion, as a tree of words can be thousands of levels deep.
        visits = [self._visit(0, cases)]
        while visits:
            if below := next(visits[-1], None):
                visits.append(self._visit(*below))
            else:
                visits.pop()
        return self.tree.cut()

    def _visit(self, node: int, cases: Cases) -> Iterator[tuple[int, Cases]]:
        """Prune one node, yielding each subtree that must be pruned before it can go on."""
        tree, counts = self.tree, self.training.class_counts(cases)
        as_leaf = expected_errors(counts, self.confidence)
        tree.class_counts[node] = counts
        while children := tree.children(node):
            parts = self.training.divide(cases, tree.tests, node)
            for child, part in zip(children, parts, strict=True):
                if not self._is_settled(child, part):
                    yield child, part
            as_tree = self.estimates[children.start : children.stop].sum()
            heaviest = _last_heaviest(tree.class_counts[children.start : children.stop])
            as_branch = self._raised(
                children[heaviest], parts[:heaviest] + parts[heaviest + 1 :], cases
            )

            if as_leaf < min(as_tree, as_branch) + PRUNING_SLACK + TOLERANCE:
                tree.nodes[node] = LEAF
            elif as_branch < as_tree + PRUNING_SLACK + TOLERANCE:
                tree.nodes[node] = tree.nodes[children[heaviest]]
            else:
                self.estimates[node] = as_tree
                return
        self.estimates[node] = as_leaf

    def _is_settled(self, node: int, cases: Cases) -> bool:
        """Whether a subtree was already pruned on these rows. Without gaps it only gains rows."""
        if self.training.has_gaps or np.isnan(self.estimates[node]):
            return False
        return cases.weights.sum() - self.tree.class_counts[node].sum() < TOLERANCE

    def _raised(self, branch: int, others: list[Cases], cases: Cases) -> float:
        """Return the errors expected of a branch if it were given all its parent's cases."""
        tree, training = self.tree, self.training
        if not self.subtree_raising:
            return np.inf
        if not training.has_gaps:  # its own rows stay where they are, so only the others are sent
            rows, weights = join(others)
            leaves = descend(tree.tests, training.matrix, rows, branch, rows[:0])
            np.add.at(self.arrivals, (leaves, training.classes[rows]), weights)
            added = _added_errors(leaves, self.arrivals, tree.class_counts, self.confidence)
            return self.estimates[branch] + added

        return sum(
            expected_errors(training.class_counts(arrived), self.confidence)
            for _, arrived in training.spread(cases, tree, branch)
        )


def _last_heaviest(class_counts: np.ndarray) -> int:
    heaviest, to_match = 0, 0.0
    for branch, weight in enumerate(class_counts.sum(axis=1).tolist()):
        if weight > to_match - TOLERANCE:
            heaviest, to_match = branch, weight
    return heaviest


@kernel
def expected_errors(class_counts: np.ndarray, confidence: Confidence) -> float:
    """Return a pessimistic estimate of the errors that a leaf will make on as many new rows."""
    weight = majority = 0.0
    for count in class_counts:
        weight, majority = weight + count, max(majority, count)
    if weight < TOLERANCE:
        return 0.0
    errors = weight - majority
    if errors >= 1:
        return _upper_bound(weight, errors, confidence.z)
    # The normal approximation fails near zero, so interpolate from the exact bound for no errors.
    for_none = weight * (1 - confidence.factor ** (1 / weight))
    return for_none + errors * (_upper_bound(weight, 1.0, confidence.z) - for_none)


@subroutine
def _upper_bound(weight: float, errors: float, z: float) -> float:
    """Wilson's bound on the number of errors, with a continuity correction."""
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate, spread = (errors + 0.5) / weight, z * z / weight
    margin = np.sqrt(spread * rate * (1 - rate) + spread * spread / 4)
    return weight * (rate + spread / 2 + margin) / (1 + spread)


@kernel
def _added_errors(
    leaves: np.ndarray, arrivals: np.ndarray, class_counts: np.ndarray, confidence: Confidence
) -> float:
    """Return how many more errors `leaves` expect with their `arrivals`, and clear those."""
    added = 0.0
    for leaf in leaves:
        merged, arrived = arrivals[leaf], False
        for label in range(len(merged)):
            arrived |= merged[label] > 0
            merged[label] += class_counts[leaf, label]
        if arrived:
            added += expected_errors(merged, confidence)
            added -= expected_errors(class_counts[leaf], confidence)
        merged[:] = 0.0
    return added
