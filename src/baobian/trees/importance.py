"""How much each column matters to a tree: mean decrease in impurity (Breiman and others 1984)."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import entr

from baobian.trees.tree import Tree

Impurity = Callable[[np.ndarray], np.ndarray]  # from (nodes, classes) of shares to (nodes,)


def entropy(shares: np.ndarray) -> np.ndarray:
    return entr(shares).sum(axis=1)


def gini(shares: np.ndarray) -> np.ndarray:
    return 1 - (shares**2).sum(axis=1)


def importances(trees: Sequence[Tree], impurity: Impurity) -> np.ndarray:
    """Return each column's share of the weighted impurity that the tests of `trees` remove."""
    totals = np.zeros(trees[0].n_columns)
    for tree in trees:
        held, inner = tree.weights * impurity(tree.probabilities), tree.inner_nodes
        removed = held - np.bincount(tree.parents[1:], held[1:], len(tree))
        np.add.at(totals, tree.nodes["column"][inner], removed[inner].clip(min=0))
    return totals / (totals.sum() or 1)
