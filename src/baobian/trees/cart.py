"""CART (Breiman, Friedman, Olshen and Stone 1984), grown by scikit-learn."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from baobian._estimators.estimator import Dataset, check_positive
from baobian._utils import progress
from baobian.trees.base import TreeClassifier, check_switches
from baobian.trees.importance import gini, importances
from baobian.trees.routing import LEAF, NODE, NONE, TOLERANCE
from baobian.trees.tree import Tree

N_FOLDS = 5
N_PRICES = 40


class CARTClassifier(TreeClassifier):
    """A binary tree grown by Gini impurity, and pruned to the size that cross-validates best.

    A nominal test divides the values into two sets. A gap takes the side that suited the training
    rows with gaps, or in a sparse matrix the side of zero.

    Args:
        min_leaf_weight: the weight that every leaf must have.
        prune: whether to prune by cost and complexity.
        random_state: breaks ties between columns.

    >>> minutes = [[minute] for minute in range(10, 90, 5)]
    >>> model = CARTClassifier().fit(minutes, ["好评"] * 8 + ["差评"] * 8)
    >>> print(model.rules(["送达分钟"])[1])
    IF 送达分钟 > 47.5 THEN 差评 (8 rows, 100.0% right)
    """

    def __init__(
        self, min_leaf_weight: float = 2, prune: bool = True, random_state: Any = 0
    ) -> None:
        self.min_leaf_weight = min_leaf_weight
        self.prune = prune
        self.random_state = random_state

    def _fit(self, data: Dataset) -> None:
        check_positive("min_leaf_weight", self.min_leaf_weight)
        check_switches(self, "prune")
        tree = self._grow(data, data.weights)
        if self.prune and len(tree) > 1:
            prices = np.geomspace(data.weights.sum(), 0.1, N_PRICES)  # of a leaf, in errors
            errors = np.zeros(N_PRICES)
            for held_out in progress.track(data.held_out_weights(N_FOLDS), "Sizing the tree"):
                if (kept := data.weights - held_out).any():
                    trial = self._grow(data, kept)
                    errors += _prune(trial, prices, _count(trial, data, held_out))[1]
            is_leaf, _ = _prune(tree, prices[[errors.argmin()]], tree.class_counts)
            tree = tree.cut(np.flatnonzero(is_leaf))
        self.tree_ = tree

    def _importances(self) -> np.ndarray:
        return importances([self.tree_], gini)

    def _grow(self, data: Dataset, weights: np.ndarray) -> Tree:
        ranks = {column: _rank(data, weights, column) for column in data.schema.values}
        least_share = min((self.min_leaf_weight - TOLERANCE) / weights.sum(), 0.5)
        grower = DecisionTreeClassifier(
            min_weight_fraction_leaf=max(least_share, 0), random_state=self.random_state
        )
        tree = _convert(grower.fit(_ranked(data, ranks), data.classes, weights).tree_, data, ranks)
        return replace(tree, class_counts=_count(tree, data, weights))


def _rank(data: Dataset, weights: np.ndarray, column: int) -> np.ndarray:
    """Order a nominal column's values so that a cut parts unlike ones (Coppersmith 1999).

    The order is along the first principal component of their class shares. The first value
    gets rank 0, whatever its place, so that sparse cells stay sparse.
    """
    codes = sparse.csc_array(data.cells[:, [column]]).toarray().ravel()
    known = ~np.isnan(codes)
    counts = np.zeros((max(len(data.schema.values[column]), 1), data.n_classes))
    np.add.at(counts, (codes[known].astype(np.int64), data.classes[known]), weights[known])
    sizes = np.maximum(counts.sum(axis=1, keepdims=True), TOLERANCE)
    surplus = counts - counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / sizes.sum()
    axis = np.linalg.svd(surplus / np.sqrt(sizes), full_matrices=False).Vh[0]
    ranks = np.unique((surplus / sizes @ axis).round(9), return_inverse=True)[1]
    return ranks - ranks[0]


def _ranked(data: Dataset, ranks: dict[int, np.ndarray]) -> Any:
    """Return the cells as scikit-learn's grower takes them, with ranks for nominal values."""
    if isinstance(data.cells, np.ndarray):
        cells = data.cells.copy()
        columns = {column: cells[:, column] for column in ranks}
    else:
        cells = sparse.csc_array(data.cells)
        cells.data[np.isnan(cells.data)] = 0
        cells.indices, cells.indptr = cells.indices.astype(np.int32), cells.indptr.astype(np.int32)
        columns = {column: cells.data[slice(*cells.indptr[column:][:2])] for column in ranks}
    for column, codes in columns.items():
        known = ~np.isnan(codes)
        codes[known] = ranks[column][codes[known].astype(np.int64)]
    return cells


def _convert(grown: Any, data: Dataset, ranks: dict[int, np.ndarray]) -> Tree:
    """Copy scikit-learn's tests into our arrays, leaving the counts empty."""
    has_gaps = np.isnan(data.cells.sum(axis=0))
    gaps_go_left = grown.threshold >= 0 if sparse.issparse(data.cells) else grown.missing_go_to_left
    nodes: list[tuple[float, ...]] = []
    value_branches: list[int] = []
    order = [0]
    for node in order:
        if grown.children_left[node] < 0:
            nodes.append(LEAF)
            continue
        column, threshold = grown.feature[node], grown.threshold[node]
        branches = (ranks[column] > threshold).tolist() if column in ranks else []
        test = column, np.nan if branches else threshold, len(value_branches), len(branches)
        gap_branch = int(not gaps_go_left[node]) if has_gaps[column] else NONE
        nodes.append((*test, gap_branch, len(order), 2))
        value_branches += branches
        order += grown.children_left[node], grown.children_right[node]
    return Tree(
        np.array(nodes, dtype=NODE),
        np.zeros((len(nodes), data.n_classes)),
        np.array(value_branches, dtype=np.int64),
        data.schema.n_columns,
        tolerance=0.0,
    )


def _count(tree: Tree, data: Dataset, weights: np.ndarray) -> np.ndarray:
    """Return the weight of each class that reaches each node."""
    counts = np.zeros_like(tree.class_counts)
    np.add.at(counts, (tree.descend(data.cells), data.classes), weights)
    for node in range(len(tree) - 1, 0, -1):
        counts[tree.parents[node]] += counts[node]
    return counts


def _prune(tree: Tree, prices: np.ndarray, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each price of a leaf, find the subtree whose training errors and leaves cost least.

    Return which nodes it makes leaves, as (nodes, prices), and its errors on `held_out` counts.
    """
    majority = np.arange(len(tree)), tree.class_counts.argmax(axis=1)
    costs = (tree.weights - tree.class_counts[majority])[:, None] + prices
    errors = np.repeat((held_out.sum(axis=1) - held_out[majority])[:, None], len(prices), axis=1)
    is_leaf = np.ones(costs.shape, dtype=bool)
    for node in tree.inner_nodes[::-1]:
        left, right = tree.children(node)
        is_leaf[node] = costs[node] <= costs[left] + costs[right]
        for totals in costs, errors:
            totals[node] = np.where(is_leaf[node], totals[node], totals[left] + totals[right])
    return is_leaf, errors[0]
