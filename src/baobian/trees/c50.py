"""C4.5 with what C5.0 added. docs/trees.md says where it differs from Quinlan's program."""

from dataclasses import replace
from typing import Any

import numpy as np

from baobian._estimators.columns import Cells
from baobian._estimators.estimator import Dataset, check_count, check_positive
from baobian._utils import progress
from baobian.errors import InputError
from baobian.trees.base import TreeClassifier, check_switches
from baobian.trees.conditions import Premise
from baobian.trees.growing import grow
from baobian.trees.importance import entropy, importances
from baobian.trees.pruning import Pruner, collapse
from baobian.trees.rule_sets import RuleSet
from baobian.trees.sample import Training
from baobian.trees.splits import GainRatioChooser
from baobian.trees.subsets import SubsetChooser
from baobian.trees.tree import Tree
from baobian.trees.winnowing import winnow


class C50Classifier(TreeClassifier):
    """C4.5 with value subsets, boosting, rule sets, winnowing and misclassification costs.

    `tree_` and `rules()` describe the first trial, the only one grown on the rows as given.

    Args:
        trials: the most trees to boost. Each attends to the rows that the last one got wrong.
        subsets: whether a branch may take several values of a nominal column.
        rule_set: whether to turn each tree into a set of shorter rules, which vote.
        winnow: whether to first set aside unhelpful columns, listed in `winnowed_`.
        costs: the cost of each mistake, true class by row and predicted class by column, in the
            order of `classes_`. `predict` then gives the class of least expected cost.
        confidence_factor, min_leaf_weight: as in `C45Classifier`.

    >>> orders = [["麻辣烫"], ["烧烤"], ["奶茶"], ["咖啡"]] * 5
    >>> model = C50Classifier().fit(orders, ["差评", "差评", "好评", "好评"] * 5)
    >>> print(model.rules(["品类"])[0])
    IF 品类 in {咖啡, 奶茶} THEN 好评 (10 rows, 100.0% right)
    """

    def __init__(
        self,
        trials: int = 1,
        subsets: bool = True,
        rule_set: bool = False,
        winnow: bool = False,
        costs: Any = None,
        confidence_factor: float = 0.25,
        min_leaf_weight: float = 2,
    ) -> None:
        self.trials = trials
        self.subsets = subsets
        self.rule_set = rule_set
        self.winnow = winnow
        self.costs = costs
        self.confidence_factor = confidence_factor
        self.min_leaf_weight = min_leaf_weight

    def _fit(self, data: Dataset) -> None:
        check_count("trials", self.trials)
        check_switches(self, "subsets", "rule_set", "winnow")
        check_positive("confidence_factor", self.confidence_factor, most=0.5)
        check_positive("min_leaf_weight", self.min_leaf_weight)
        self.costs_ = _check_costs(self.costs, data.n_classes)

        # A class weighs as much as it costs to miss while the trees grow (Ting 2002),
        # and is scaled back in their counts, so that probabilities keep their meaning.
        stakes = np.ones(data.n_classes) if self.costs_ is None else self.costs_.sum(axis=1)
        stakes *= data.class_counts.sum() / (stakes @ data.class_counts)
        data = replace(data, weights=data.weights * stakes[data.classes])
        training = Training(data)

        def learn(weights: np.ndarray, barred: np.ndarray) -> Tree:
            kind = SubsetChooser if self.subsets else GainRatioChooser
            chooser = kind(training, training.root(weights), self.min_leaf_weight)
            chooser.barred = barred
            pruner = Pruner(training, self.confidence_factor, subtree_raising=True)
            return pruner.prune(collapse(grow(chooser)), chooser.root.cases)

        barred = winnow(data, learn) if self.winnow else np.zeros(data.schema.n_columns, bool)
        self.winnowed_ = np.flatnonzero(barred)
        self.members_: list[Tree | RuleSet] = []
        weights = data.weights
        for trial in progress.track(range(self.trials), "Growing trees"):
            member: Tree | RuleSet
            member = tree = learn(weights, barred)
            if trial == 0:
                self.tree_ = replace(tree, class_counts=tree.class_counts / stakes)
            if self.rule_set:
                member = RuleSet.of(tree, replace(data, weights=weights), self.confidence_factor)
            wrong = member.predict_proba(data.cells).argmax(axis=1) != data.classes
            is_weak = weights @ wrong >= weights.sum() / 2
            if trial == 0 or not is_weak:
                self.members_.append(replace(member, class_counts=member.class_counts / stakes))
            if is_weak or not wrong.any():
                break
            weights = _boosted(weights, data.weights, wrong)

    def predict_proba_coded(self, cells: Cells) -> np.ndarray:
        votes = np.zeros((cells.shape[0], len(self.classes_)))
        for member in self.members_:
            votes += member.predict_proba(cells)
        return votes / len(self.members_)

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's most probable class or, given `costs`, its cheapest.

        Args:
            X: A table with the columns that `fit` was given.
        """
        best = self._decide(self.predict_proba(X))
        return self.classes_[best]

    def match_rules_coded(self, cells: Cells) -> np.ndarray:
        first = self.members_[0]
        if isinstance(first, RuleSet):
            predicted = self._decide(self.predict_proba_coded(cells))
            return first.match(cells, self._decide(first.class_counts), predicted)
        return super().match_rules_coded(cells)

    def _importances(self) -> np.ndarray:
        trees = [member for member in self.members_ if isinstance(member, Tree)]
        return importances(trees or [self.tree_], entropy)

    def _rules(self) -> list[tuple[Premise, np.ndarray]]:
        first = self.members_[0]
        if isinstance(first, RuleSet):
            return list(zip(first.premises, first.class_counts, strict=True))
        return super()._rules()

    def _decide(self, shares: np.ndarray) -> np.ndarray:
        return super()._decide(shares if self.costs_ is None else -shares @ self.costs_)


def _boosted(weights: np.ndarray, original: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """Move weight to the wrong rows, half as much as would bring the error rate to one half.

    It is added rather than multiplied in, so that no mislabelled row outweighs the rest.
    """
    right_weight = weights @ ~wrong
    moved = (right_weight - weights @ wrong) / 4
    raised = weights + moved * original / (original @ wrong)
    return np.where(wrong, raised, weights * (1 - moved / right_weight))


def _check_costs(costs: Any, n_classes: int) -> np.ndarray | None:
    if costs is None:
        return None
    problem = InputError(
        f"costs must be {n_classes} lists of {n_classes} numbers, one list for each true class, "
        f"with 0 on the diagonal and more than 0 elsewhere, not {costs!r}."
    )
    try:
        matrix = np.array(costs, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise problem from error
    if not np.array_equal(np.sign(matrix), 1 - np.eye(n_classes)) or np.isinf(matrix).any():
        raise problem
    return matrix if n_classes > 1 else None
