"""The k-dependence Bayesian classifier."""

import numpy as np

from baobian._estimators.estimator import Dataset, check_count
from baobian.bayes.information import Information
from baobian.bayes.network import CLASS, Families, NetworkClassifier


class KDBClassifier(NetworkClassifier):
    """Gives each column up to `k` parents besides the class.

    Sahami 1996, "Learning limited dependence Bayesian classifiers". Columns enter in order of what
    they tell about the class, and each takes the earlier ones it depends on most, given the class.

    Args:
        k: a whole number. With 0 it is naive Bayes.
        smoothing: above 0, the rows by which an estimate leans on that without its last parent.

    >>> X = [["辣", "川菜"], ["辣", "粤菜"], ["淡", "川菜"], ["淡", "粤菜"]]
    >>> KDBClassifier(k=1).fit(X, ["好评", "差评", "差评", "好评"]).predict(X[:2]).tolist()
    ['好评', '差评']
    """

    def __init__(self, k: int = 2, smoothing: float = 10.0) -> None:
        self.k = k
        self.smoothing = smoothing

    def _find_parents(self, data: Dataset, families: Families) -> list[list[int]]:
        check_count("k", self.k, least=0)
        parents = []
        for column, candidates in enumerate(earlier_columns(data, self.k)):
            chosen = [CLASS]
            for candidate in candidates:
                if families.fits(column, [*chosen, candidate]):
                    chosen.append(candidate)
            parents.append(chosen)
        return parents


def earlier_columns(data: Dataset, limit: int) -> list[list[int]]:
    """Return, for each column, those before it on which it depends most, the strongest first.

    Arcs taken from these can never form a cycle.
    """
    information = Information(data)
    shared = information.between_columns(given_class=True)
    order = np.argsort(-information.with_class(), kind="stable")
    candidates = []
    for column, place in enumerate(np.argsort(order)):
        strongest = order[np.argsort(-shared[column, order[:place]], kind="stable")[:limit]]
        candidates.append(strongest[shared[column, strongest] > 0].tolist())
    return candidates
