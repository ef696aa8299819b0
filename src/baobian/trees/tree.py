"""A fitted tree in flat arrays. Using one needs neither scikit-learn, SciPy nor pandas."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from baobian.errors import InputError
from baobian.trees.conditions import Condition, Premise
from baobian.trees.routing import LEAF, NODE, NONE, TOLERANCE, Matrix, Tests, blend, descend

_NO_DETOURS = np.empty(0, dtype=np.int64)


@dataclass(eq=False)
class Tree:
    """Node 0 is the root, and every node comes after its parent.

    Cells are a float matrix, dense or CSR, with a nominal value as its index and NaN in a gap.
    """

    nodes: np.ndarray  # (nodes,) of routing.NODE
    class_counts: np.ndarray  # (nodes, classes) the training weight that reached each node
    value_branches: np.ndarray
    n_columns: int
    tolerance: float = TOLERANCE

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def tests(self) -> Tests:
        return Tests(self.nodes, self.value_branches, self.tolerance)

    @cached_property
    def leaves(self) -> np.ndarray:
        """Every leaf from left to right, even those of values that no training row had."""
        leaves, pending = [], [0]
        while pending:
            if children := self.children(node := pending.pop()):
                pending += reversed(children)
            else:
                leaves.append(node)
        return np.array(leaves)

    @property
    def inner_nodes(self) -> np.ndarray:
        return np.flatnonzero(self.nodes["n_children"])

    def children(self, node: int) -> range:
        *_, first_child, n_children = self.nodes[node].item()
        return range(first_child, first_child + n_children)

    @cached_property
    def parents(self) -> np.ndarray:
        """The parent of each node. The root is its own."""
        parents = np.zeros(len(self), dtype=np.int64)
        for node in self.inner_nodes:
            parents[self.children(node)] = node
        return parents

    @cached_property
    def weights(self) -> np.ndarray:
        return self.class_counts.sum(axis=1)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """The share of each class at each node. An empty leaf has those of its parent."""
        sources = np.arange(len(self))
        for node in np.flatnonzero(self.weights < TOLERANCE):
            sources[node] = sources[self.parents[node]]
        return self.class_counts[sources] / self.weights[sources, None]

    def predict_proba(self, cells: Any) -> np.ndarray:
        """Return the probabilities of the classes for each row of `cells`."""
        return self.blend(cells, self.probabilities)

    def blend(self, cells: Any, outputs: np.ndarray) -> np.ndarray:
        """Return the output of each row's leaf. At a gap, mix the branches by training weight."""
        matrix = self._matrix(cells)
        totals = np.zeros((matrix.n_rows, outputs.shape[1]))
        blend(self.tests, matrix, self._shares, outputs, totals)
        return totals

    def apply(self, cells: Any) -> np.ndarray:
        """Return each row's leaf. At a gap, take the branch that most training rows took."""
        return descend(self.tests, self._matrix(cells), np.arange(cells.shape[0]), 0, self._detours)

    def descend(self, cells: Any) -> np.ndarray:
        """Return each row's leaf, or the node at which a gap sends it down every branch."""
        return descend(self.tests, self._matrix(cells), np.arange(cells.shape[0]), 0, _NO_DETOURS)

    def condition(self, node: int) -> Condition:
        """Return what a row must meet to get from the parent of `node` to it."""
        test = self.nodes[self.parents[node]]
        column, threshold, first_value, n_values, gap_branch, first_child, _ = test.item()
        branch = int(node) - first_child
        anything = Condition(column, or_missing=branch == gap_branch)
        if n_values:
            branches = self.value_branches[first_value : first_value + n_values]
            return replace(anything, values=tuple(np.flatnonzero(branches == branch).tolist()))
        return replace(anything, low=threshold) if branch else replace(anything, high=threshold)

    def paths(self) -> dict[int, Premise]:
        """Return the conditions that lead to each leaf, one for each column, from left to right."""
        paths = {}
        pending: list[tuple[int, dict[int, Condition]]] = [(0, {})]
        while pending:
            node, path = pending.pop()
            if not self.children(node):
                paths[node] = tuple(path.values())
            for child in reversed(self.children(node)):
                new = self.condition(child)
                merged = path[new.column] & new if new.column in path else new
                pending.append((child, path | {new.column: merged}))
        return paths

    def cut(self, nodes: Any = ()) -> Tree:
        """Return a copy in which `nodes` are leaves, without what the root no longer reaches."""
        tests = self.nodes.copy()
        tests[np.asarray(nodes, dtype=np.int64)] = LEAF
        first_children, n_children = tests["first_child"].tolist(), tests["n_children"].tolist()
        kept = [0]
        for node in kept:
            kept += range(first_children[node], first_children[node] + n_children[node])
        tests = tests[kept]
        tests["first_child"] = 1 + np.cumsum(tests["n_children"]) - tests["n_children"]
        return replace(self, nodes=tests, class_counts=self.class_counts[kept])

    @cached_property
    def _shares(self) -> np.ndarray:
        return self.weights / np.maximum(self.weights[self.parents], TOLERANCE)

    @cached_property
    def _detours(self) -> np.ndarray:
        heaviest = np.zeros(len(self), dtype=np.int64)
        for node in self.inner_nodes:
            heaviest[node] = max(self.children(node), key=self.weights.__getitem__)
        return heaviest

    def _matrix(self, cells: Any) -> Matrix:
        if cells.shape[1:] != (self.n_columns,):
            raise InputError(f"The tree takes {self.n_columns} columns, not shape {cells.shape}.")
        return Matrix.of(cells)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({field.name: state[field.name] for field in fields(self)})
        if not self._is_sound():
            raise ValueError("a tree's nodes do not fit together")
        # joblib maps arrays read-only, and the kernels would be compiled afresh for those.
        self.nodes, self.value_branches = self.nodes.copy(), self.value_branches.copy()

    def _is_sound(self) -> bool:
        """Whether the kernels, which check no index, can follow every branch."""
        if self.nodes.dtype != NODE or self.class_counts.shape[:-1] != self.nodes.shape:
            return False
        n_nodes = 1
        for node in self.inner_nodes:
            column, _, first_value, n_values, gap, first, n_children = self.nodes[node].item()
            branches = self.value_branches[first_value : first_value + n_values]
            if not (
                node < first == n_nodes
                and n_children >= 2
                and 0 <= column < self.n_columns
                and NONE <= gap < n_children
                and first_value >= 0
                and len(branches) == n_values
                and np.all((branches >= NONE) & (branches < n_children))
            ):
                return False
            n_nodes += n_children
        return n_nodes == len(self)
