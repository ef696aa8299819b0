"""Networks whose arcs are found by the K2 search.

Cooper and Herskovits 1992, "A Bayesian method for the induction of probabilistic networks from
data". Each column tries only the few it depends on most (Friedman, Nachman and Pe'er 1999).
"""

import numpy as np
from scipy.special import gammaln

from baobian._estimators.estimator import Dataset, check_count
from baobian.bayes.kdb import earlier_columns
from baobian.bayes.network import CLASS, Families, NetworkClassifier

_CANDIDATES = 8
_PRIOR_COUNT = 0.5  # Jeffreys' prior


class BANClassifier(NetworkClassifier):
    """Naive Bayes augmented with an acyclic graph (Cheng and Greiner 1999).

    Each column has the class as a parent, and takes up to `max_parents` other columns while they
    make the data more probable. This is the standard BAN, not the neuro-fuzzy model of that name.

    Args:
        max_parents: the most parents of a column, besides the class.
        smoothing: above 0, the rows by which an estimate leans on that without its last parent.

    >>> X = [["辣", "川菜"], ["辣", "粤菜"], ["淡", "川菜"], ["淡", "粤菜"]] * 5
    >>> print(BANClassifier().fit(X, ["好评", "差评", "差评", "好评"] * 5).structure())
    x0 <- class
    x1 <- class, x0
    """

    _starts: tuple[list[int], ...] = ([CLASS],)

    def __init__(self, max_parents: int = 2, smoothing: float = 10.0) -> None:
        self.max_parents = max_parents
        self.smoothing = smoothing

    def _find_parents(self, data: Dataset, families: Families) -> list[list[int]]:
        check_count("max_parents", self.max_parents, least=0)
        parents = []
        for column, candidates in enumerate(earlier_columns(data, _CANDIDATES + self.max_parents)):
            searches = [self._climb(families, column, start, candidates) for start in self._starts]
            parents.append(max(searches, key=lambda search: search[0])[1])
        return parents

    def _climb(
        self, families: Families, column: int, start: list[int], candidates: list[int]
    ) -> tuple[float, list[int]]:
        """Add the best parent for as long as one raises the score."""
        # Among many columns some look dependent by chance, so an arc pays for naming its parent.
        cost = np.log(families.n_columns)
        score, parents = _log_evidence(families.count(column, start)), list(start)
        for arcs in range(1, self.max_parents + 1):
            trials = {
                candidate: _log_evidence(families.count(column, [*parents, candidate]))
                - cost * arcs
                for candidate in candidates
                if candidate not in parents and families.fits(column, [*parents, candidate])
            }
            if not trials or max(trials.values()) <= score:
                break
            best = max(trials, key=trials.__getitem__)
            score, parents = trials[best], [*parents, best]
        return score, parents


class BayesNetClassifier(BANClassifier):
    """The general Bayesian network: as BAN, but the class too must earn its place as a parent.

    It takes the arguments of `BANClassifier`.

    >>> X = [["晴", "准时"], ["雨", "准时"], ["晴", "超时"], ["雨", "超时"]] * 5
    >>> print(BayesNetClassifier().fit(X, ["好评", "好评", "差评", "差评"] * 5).structure())
    x0 <- nothing
    x1 <- class
    """

    _starts = ([], [CLASS])


def _log_evidence(counts: np.ndarray) -> float:
    """Return the log-probability of a column's known cells, given its parents'."""
    counts = counts.reshape(-1, counts.shape[-1])[:, :-1]
    prior_total = _PRIOR_COUNT * counts.shape[1]
    totals = counts.sum(axis=1)
    values = gammaln(counts[counts > 0] + _PRIOR_COUNT) - gammaln(_PRIOR_COUNT)
    settings = gammaln(totals[totals > 0] + prior_total) - gammaln(prior_total)
    return round(float(values.sum() - settings.sum()), 8)
