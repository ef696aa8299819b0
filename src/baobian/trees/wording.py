"""A tree in the user's own names: as IF-THEN rules, as indented text, and as a Graphviz drawing."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from baobian.explanation import Language, Rule
from baobian.trees.conditions import Condition, Premise
from baobian.trees.routing import TOLERANCE
from baobian.trees.tree import Tree

_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
_SIZES = {
    "en": "Number of Leaves  : \t{}\n\nSize of the tree : \t{}",
    "zh": "叶子数：{}\n\n节点数：{}",
}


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

    def indented(self, tree: Tree) -> str:
        """Write a line for each branch, as J48 does."""
        lines, pending = [], [(0, -1)]
        while pending:
            node, depth = pending.pop()
            line = "|   " * depth + self.condition(tree.condition(node)) if node else ""
            if not tree.children(node):
                label, weight, errors = self._leaf(tree, node)
                counts = [weight, errors] if errors > TOLERANCE else [weight]
                line += f": {label} ({'/'.join(map(_hundredths, counts))})"
            lines += [line] if line else []
            pending += [(child, depth + 1) for child in reversed(tree.children(node))]
        return "\n".join([*lines, "", _SIZES[self.lang].format(len(tree.leaves), len(tree)), ""])

    def graphviz(self, tree: Tree) -> str:
        """Draw tests as ovals, and leaves as boxes with their class and (weight/errors)."""
        lines = ["digraph tree {"]
        for node in range(len(tree)):
            if tree.children(node):
                name = self.names[tree.nodes["column"][node]]
                lines.append(f"  {node} [label={_quote(name)}];")
            else:
                label, weight, errors = self._leaf(tree, node)
                text = f"{label}\n({round(weight, 2):.10g}/{round(errors, 2):.10g})"
                lines.append(f"  {node} [label={_quote(text)}, shape=box];")
            if node:
                test = _quote(self.condition(tree.condition(node)))
                lines.append(f"  {tree.parents[node]} -> {node} [label={test}];")
        return "\n".join([*lines, "}", ""])

    def _leaf(self, tree: Tree, node: int) -> tuple[Any, float, float]:
        """Return a leaf's class, its weight, and the weight of the other classes."""
        label = int(self.decide(tree.probabilities[node]))
        weight = tree.weights[node]
        return self.labels[label], weight, weight - tree.class_counts[node, label]


def _hundredths(weight: float) -> str:
    return str(math.floor(weight * 100 + 0.5) / 100)  # a half rounds up, as in Weka


def _quote(text: str) -> str:
    return f'"{str(text).translate(_DOT_ESCAPES)}"'
