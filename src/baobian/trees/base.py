"""What every tree classifier does once it has its tree: predict, and explain itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from baobian._estimators.columns import Cells
from baobian._estimators.estimator import TableClassifier, check_choice
from baobian.errors import InputError
from baobian.explanation import Language, Rule
from baobian.trees.conditions import Premise
from baobian.trees.importance import entropy, importances
from baobian.trees.routing import NONE, TOLERANCE
from baobian.trees.tree import Tree
from baobian.trees.wording import TreeWording


class TreeClassifier(TableClassifier):
    """A subclass writes `_fit`, which sets `tree_`."""

    tree_: Tree

    @property
    def n_nodes_(self) -> int:
        return len(self.tree_)

    @property
    def n_leaves_(self) -> int:
        return len(self.tree_.leaves)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the impurity that the tests remove. A lone leaf gives all 0."""
        self._check_fitted()
        return self._importances()

    def predict_proba_coded(self, cells: Cells) -> np.ndarray:
        return self.tree_.predict_proba(cells)

    def rules(
        self,
        feature_names: Sequence[str] | None = None,
        labels: Sequence[Any] | None = None,
        lang: Language = "en",
    ) -> list[Rule]:
        """Return an IF-THEN rule for each leaf that training rows reached, from left to right.

        Args:
            feature_names: A name for each column. By default, those of the training table.
            labels: A name for each class, in the order of `classes_`. By default, the classes.
            lang: "en" or "zh".
        """
        wording = self._wording(feature_names, labels, lang)
        return [wording.rule(premise, class_counts) for premise, class_counts in self._rules()]

    def premises(self) -> list[Premise]:
        """Return the conditions of each of `rules()`, for a caller that words them itself."""
        self._check_fitted()
        return [premise for premise, _ in self._rules()]

    def match_rules(self, X: Any) -> np.ndarray:
        """Return the index in `rules()` of the rule that decides each row, or -1 if no one does.

        Args:
            X: A table with the columns that `fit` was given.
        """
        return self.match_rules_coded(self.encode(X))

    def match_rules_coded(self, cells: Cells) -> np.ndarray:
        leaves = self._reached_leaves()
        numbers = np.full(len(self.tree_), NONE)
        numbers[leaves] = np.arange(len(leaves))
        ends, predicted = self.tree_.descend(cells), self._decide(self.predict_proba_coded(cells))
        return np.where(
            self._decide(self.tree_.probabilities)[ends] == predicted, numbers[ends], NONE
        )

    def to_text(
        self,
        feature_names: Sequence[str] | None = None,
        labels: Sequence[Any] | None = None,
        lang: Language = "en",
    ) -> str:
        """Return the tree indented as Weka's J48 prints it, with (weight/errors) at each leaf.

        The arguments are those of `rules`.
        """
        return self._wording(feature_names, labels, lang).indented(self.tree_)

    def to_graphviz(
        self,
        feature_names: Sequence[str] | None = None,
        labels: Sequence[Any] | None = None,
        lang: Language = "en",
    ) -> str:
        """Return the tree in the DOT language, to draw with `dot -Tsvg`.

        The arguments are those of `rules`.
        """
        return self._wording(feature_names, labels, lang).graphviz(self.tree_)

    def _importances(self) -> np.ndarray:
        return importances([self.tree_], entropy)

    def _rules(self) -> list[tuple[Premise, np.ndarray]]:
        """Return each rule's conditions, and the weight of each class that it covers."""
        paths = self.tree_.paths()
        return [(paths[leaf], self.tree_.class_counts[leaf]) for leaf in self._reached_leaves()]

    def _reached_leaves(self) -> np.ndarray:
        return self.tree_.leaves[self.tree_.weights[self.tree_.leaves] >= TOLERANCE]

    def _decide(self, shares: np.ndarray) -> np.ndarray:
        """Return the class to predict, given the shares of the classes along the last axis."""
        return shares.argmax(axis=-1)

    def _wording(
        self, names: Sequence[str] | None, labels: Sequence[Any] | None, lang: Language
    ) -> TreeWording:
        self._check_fitted()
        check_choice("lang", lang, ("en", "zh"))
        n_columns, n_classes = self.schema_.n_columns, len(self.classes_)
        if names is None:
            names = [self.schema_.name(column) for column in range(n_columns)]
        if labels is None:
            labels = self.classes_.tolist()
        if len(names) != n_columns:
            raise InputError(f"There are {len(names)} feature names for {n_columns} columns.")
        if len(labels) != n_classes:
            raise InputError(f"There are {len(labels)} labels for {n_classes} classes.")
        return TreeWording(list(names), self.schema_.values, list(labels), lang, self._decide)


def check_switches(estimator: TreeClassifier, *names: str) -> None:
    for name in names:
        check_choice(name, getattr(estimator, name), (True, False))
