"""ID3 (Quinlan 1986)."""

from baobian._estimators.estimator import Dataset, check_positive
from baobian.trees.base import TreeClassifier
from baobian.trees.growing import grow
from baobian.trees.sample import Training
from baobian.trees.splits import GainChooser


class ID3Classifier(TreeClassifier):
    """A decision tree grown by information gain until nothing is gained, and never pruned.

    The original takes only complete nominal columns. Here numbers are cut, and gaps shared out,
    as in C4.5.

    Args:
        min_leaf_weight: the weight that two branches of every test must have.

    >>> orders = [["快", "热"], ["快", "凉"], ["慢", "热"]]
    >>> model = ID3Classifier().fit(orders, ["好评", "好评", "差评"])
    >>> print(model.rules(["配送", "温度"])[0])
    IF 配送 = 快 THEN 好评 (2 rows, 100.0% right)
    """

    def __init__(self, min_leaf_weight: float = 1) -> None:
        self.min_leaf_weight = min_leaf_weight

    def _fit(self, data: Dataset) -> None:
        check_positive("min_leaf_weight", self.min_leaf_weight)
        training = Training(data)
        self.tree_ = grow(GainChooser(training, training.root(data.weights), self.min_leaf_weight))
