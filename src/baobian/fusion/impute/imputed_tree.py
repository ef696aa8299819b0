"""The method of Jia Xiaofan and He Lili: naive Bayes fills the gaps, and C4.5 decides."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from baobian._estimators.columns import Cells, each_column, fill_gaps
from baobian._estimators.estimator import Dataset, TableClassifier, check_choice
from baobian.bayes import NaiveBayesClassifier
from baobian.explanation import Rule
from baobian.fusion.impute.imputer import NaiveBayesImputer, usual_cells
from baobian.trees import C45Classifier

FILLS = ("bayes", "most_common", "fractional", "drop")


class ImputedTreeClassifier(TableClassifier):
    """A C4.5 tree, `tree_`, on a table whose gaps are handled as `fill` says.

    - "bayes": `NaiveBayesImputer(counts=counts)` fills them. The label is evidence in training.
    - "most_common": each gets its column's most common value, or its mean.
    - "fractional": C4.5's own way, in which a row is shared among the branches.
    - "drop": only complete rows train the tree. Rows to predict are shared among the branches.

    With `vote`, the tree's probabilities are averaged with naive Bayes's on the unfilled row.
    `confidence_factor` and `min_leaf_weight` are those of `C45Classifier`.

    >>> X = [["准时", "热"], ["准时", "热"], [None, "热"], ["超时", "凉"], ["超时", "凉"]]
    >>> model = ImputedTreeClassifier().fit(X, ["好评", "好评", "好评", "差评", "差评"])
    >>> model.predict([[None, "凉"]]).tolist()
    ['差评']
    """

    def __init__(
        self,
        fill: str = "bayes",
        vote: bool = True,
        counts: str = "observed",
        confidence_factor: float = 0.25,
        min_leaf_weight: float = 2,
    ) -> None:
        self.fill = fill
        self.vote = vote
        self.counts = counts
        self.confidence_factor = confidence_factor
        self.min_leaf_weight = min_leaf_weight

    @property
    def n_nodes_(self) -> int:
        return self.tree_.n_nodes_

    @property
    def n_leaves_(self) -> int:
        return self.tree_.n_leaves_

    @property
    def feature_importances_(self) -> np.ndarray:
        self._check_fitted()
        return self.tree_.feature_importances_

    def to_text(self, *args: Any, **kwargs: Any) -> str:
        """Return the indented tree, as `C45Classifier.to_text` does."""
        self._check_fitted()
        return self.tree_.to_text(*args, **kwargs)

    def rules(self, *args: Any, **kwargs: Any) -> list[Rule]:
        """Return the tree's IF-THEN rules, as `C45Classifier.rules` does."""
        self._check_fitted()
        return self.tree_.rules(*args, **kwargs)

    def fill_coded(self, cells: Cells) -> Cells:
        """Return the rows as the tree sees them."""
        if self.imputer_ is not None:
            return self.imputer_.transform_coded(cells)
        if (usual := self.usual_) is not None:
            return fill_gaps(cells, lambda _, columns: usual[columns])
        return cells

    def predict_proba_coded(self, cells: Cells) -> np.ndarray:
        probabilities = self.tree_.predict_proba_coded(self.fill_coded(cells))
        if self.bayes_ is None:
            return probabilities
        return (probabilities + self.bayes_.predict_proba_coded(cells)) / 2

    def _fit(self, data: Dataset) -> None:
        check_choice("fill", self.fill, FILLS)
        check_choice("vote", self.vote, (True, False))
        self.bayes_ = NaiveBayesClassifier(discretise=True).fit_coded(data) if self.vote else None
        self.imputer_ = NaiveBayesImputer(counts=self.counts) if self.fill == "bayes" else None
        self.usual_ = usual_cells(data) if self.fill == "most_common" else None
        if self.imputer_ is not None:
            data = replace(data, cells=self.imputer_.fit_transform_coded(data))
        elif self.fill == "drop":
            data = _complete_rows(data)
        else:
            data = replace(data, cells=self.fill_coded(data.cells))
        self.tree_ = C45Classifier(self.confidence_factor, self.min_leaf_weight).fit_coded(data)


def _complete_rows(data: Dataset) -> Dataset:
    gaps = sum(np.isnan(column) for column in each_column(data.cells))
    if np.all(gaps):  # nothing is left to split on, so the tree is one leaf of the class shares
        return replace(data, cells=sparse.csr_array(data.cells.shape))
    return data.take(np.flatnonzero(np.logical_not(gaps)))
