"""C4.5 release 8 (Quinlan 1993, 1996), to the detail of Weka's J48."""

from baobian._estimators.estimator import Dataset, check_count, check_positive
from baobian.trees.base import TreeClassifier, check_switches
from baobian.trees.growing import grow
from baobian.trees.pruning import Pruner, collapse
from baobian.trees.sample import Training
from baobian.trees.splits import GainRatioChooser


class C45Classifier(TreeClassifier):
    """A decision tree grown by gain ratio and pruned by a pessimistic estimate of its errors.

    A nominal column has a branch for each value, a numeric one is cut in two, and a row with a
    gap goes down every branch in fractions.

    Args:
        confidence_factor: above 0 and at most 0.5. The lower, the more is pruned.
        min_leaf_weight: the weight that two branches of every test must have.
        prune: whether to prune.
        subtree_raising: whether pruning may replace a test with its heaviest branch.
        collapse: whether to undo splits that change only the confidence, and no label.
        max_leaves: if given, the splits that gain most are made first, up to this many leaves.

    >>> import pandas as pd
    >>> orders = pd.DataFrame({"送达分钟": [20, 25, 30, 35, 70, 80, 90]})
    >>> model = C45Classifier().fit(orders, ["好评"] * 4 + ["差评"] * 3)
    >>> print(*model.rules(), sep="\\n")
    IF 送达分钟 <= 35 THEN 好评 (4 rows, 100.0% right)
    IF 送达分钟 > 35 THEN 差评 (3 rows, 100.0% right)
    """

    def __init__(
        self,
        confidence_factor: float = 0.25,
        min_leaf_weight: float = 2,
        prune: bool = True,
        subtree_raising: bool = True,
        collapse: bool = True,
        max_leaves: int | None = None,
    ) -> None:
        self.confidence_factor = confidence_factor
        self.min_leaf_weight = min_leaf_weight
        self.prune = prune
        self.subtree_raising = subtree_raising
        self.collapse = collapse
        self.max_leaves = max_leaves

    def _fit(self, data: Dataset) -> None:
        check_positive("confidence_factor", self.confidence_factor, most=0.5)
        check_positive("min_leaf_weight", self.min_leaf_weight)
        check_switches(self, "prune", "subtree_raising", "collapse")
        if self.max_leaves is not None:
            check_count("max_leaves", self.max_leaves)

        training = Training(data)
        chooser = GainRatioChooser(training, training.root(data.weights), self.min_leaf_weight)
        tree = grow(chooser, self.max_leaves)
        if self.collapse:
            tree = collapse(tree)
        if self.prune:
            pruner = Pruner(training, self.confidence_factor, self.subtree_raising)
            tree = pruner.prune(tree, chooser.root.cases)
        self.tree_ = tree
