"""Tree-augmented naive Bayes."""

import numpy as np

from baobian._estimators.estimator import Dataset
from baobian.bayes.information import Information
from baobian.bayes.network import CLASS, Families, NetworkClassifier


class TANClassifier(NetworkClassifier):
    """Joins the columns by the tree that holds the most information, given the class.

    Friedman, Geiger and Goldszmidt 1997, "Bayesian network classifiers". The root is the column
    that tells most about the class.

    Args:
        smoothing: above 0, the rows by which an estimate leans on that without its last parent.

    >>> X = [["辣", "川菜"], ["辣", "粤菜"], ["淡", "川菜"], ["淡", "粤菜"]]
    >>> print(TANClassifier().fit(X, ["好评", "差评", "差评", "好评"]).structure())
    x0 <- class
    x1 <- class, x0
    """

    def _find_parents(self, data: Dataset, families: Families) -> list[list[int]]:
        information = Information(data)
        shared = information.between_columns(given_class=True)
        parents = [[CLASS] for _ in shared]
        # Prim's algorithm, which directs each arc away from the root as it goes.
        joined = int(information.with_class().argmax())
        outside = np.arange(len(shared)) != joined
        nearest = np.full(len(shared), joined)
        while outside.any():
            strengths = shared[np.arange(len(shared)), nearest]
            joined = int(np.where(outside, strengths, -np.inf).argmax())
            outside[joined] = False
            if strengths[joined] > 0 and families.fits(joined, [CLASS, nearest[joined]]):
                parents[joined].append(int(nearest[joined]))
            nearest[shared[joined] > strengths] = joined
        return parents
