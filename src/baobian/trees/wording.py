"""A tree in the user's own names: as IF-THEN rules, and as a Graphviz drawing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from baobian.explanation import Language, Rule
from baobian.trees.conditions import Condition, Premise
from baobian.trees.tree import Tree

_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})


@dataclass(frozen=True)
class TreeWording:
    names: list[str]
    values: dict[int, list[Any]]  # of the nominal columns
    labels: list[Any]
    lang: Language
    decide: Callable[[np.ndarray], np.ndarray]  # from the share of each class to the one predicted

    def rule(self, premise: Premise, class_counts: np.ndarray) -> Rule:
        label, support = int(self.decide(class_counts)), float(class_counts.sum())
        return Rule(
            conditions=tuple(map(self.condition, premise)),
            label=self.labels[label],
            support=support,
            accuracy=float(class_counts[label]) / support,
            lang=self.lang,
        )

    def condition(self, condition: Condition) -> str:
        column = condition.column
        return condition.describe(self.names[column], self.values.get(column, ()), self.lang)

    def graphviz(self, tree: Tree) -> str:
        """Draw tests as ovals, and leaves as boxes with their class and (weight/errors)."""
        lines = ["digraph tree {"]
        for node in range(len(tree)):
            if tree.children(node):
                name = self.names[tree.nodes["column"][node]]
                lines.append(f"  {node} [label={_quote(name)}];")
            else:
                lines.append(f"  {node} [label={_quote(self._leaf(tree, node))}, shape=box];")
            if node:
                test = _quote(self.condition(tree.condition(node)))
                lines.append(f"  {tree.parents[node]} -> {node} [label={test}];")
        return "\n".join([*lines, "}", ""])

    def _leaf(self, tree: Tree, node: int) -> str:
        label = int(self.decide(tree.probabilities[node]))
        weight = tree.weights[node]
        errors = weight - tree.class_counts[node, label]
        return f"{self.labels[label]}\n({round(weight, 2):.10g}/{round(errors, 2):.10g})"


def _quote(text: str) -> str:
    return f'"{str(text).translate(_DOT_ESCAPES)}"'
