"""Setting aside, before a tree is grown, the columns that would not help it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from baobian._estimators.estimator import Dataset
from baobian.trees.routing import NONE, TOLERANCE
from baobian.trees.tree import Tree

Learner = Callable[[np.ndarray, np.ndarray], Tree]  # from row weights and barred columns


def winnow(data: Dataset, learn: Learner) -> np.ndarray:
    """Mark the columns that a tree of half the rows never tests, or tests to its own harm.

    None is marked if a tree grown without them does worse on the other half.
    """
    growing, checking = data.held_out_weights(2)
    none = np.zeros(data.schema.n_columns, dtype=bool)

    def errors(tree: Tree) -> float:
        return checking @ (tree.predict_proba(data.cells).argmax(axis=1) != data.classes)

    tree = learn(growing, none)
    to_beat, useless = errors(tree), ~none
    for column in np.unique(tree.nodes["column"][tree.inner_nodes]):
        useless[column] = errors(_blind_to(column, tree)) < to_beat - TOLERANCE
    if useless.all() or errors(learn(growing, useless)) > to_beat + TOLERANCE:
        return none
    return useless


def _blind_to(column: int, tree: Tree) -> Tree:
    """Return a copy to which every cell of `column` is a gap, as no value of it has a branch."""
    nodes = tree.nodes.copy()
    blind = nodes["column"] == column
    nodes["first_value"][blind], nodes["n_values"][blind] = len(tree.value_branches), 1
    return replace(tree, nodes=nodes, value_branches=np.append(tree.value_branches, NONE))
