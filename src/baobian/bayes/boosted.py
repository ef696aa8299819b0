"""AdaBoost over naive Bayes."""

from dataclasses import replace

import numpy as np

from baobian._estimators.additive import AdditiveClassifier
from baobian._estimators.columns import Cells
from baobian._estimators.estimator import Dataset, check_count
from baobian.bayes.discretiser import Discretiser
from baobian.bayes.naive import NaiveBayesClassifier


class BoostedBayesClassifier(AdditiveClassifier):
    """Trains naive Bayes again and again, on more weight for the rows it got wrong (Wang 2004).

    This is Freund and Schapire's AdaBoost.M1, which ends when a member is faultless or wrong on
    half the weight. A lone member answers for itself. A vote has no parts, so `contributions` gives
    the members' own, averaged by their votes.

    Args:
        alpha: above 0, added to every count, those of the classes included. 1 is Laplace's rule.
        n_rounds: the most members, from 1.

    >>> X = [["准时"], ["准时"], ["超时"], ["超时"]]
    >>> BoostedBayesClassifier().fit(X, ["好评", "好评", "差评", "差评"]).predict(X[2:3]).tolist()
    ['差评']
    """

    def __init__(self, alpha: float = 1.0, n_rounds: int = 10) -> None:
        self.alpha = alpha
        self.n_rounds = n_rounds

    def _fit(self, data: Dataset) -> None:
        check_count("n_rounds", self.n_rounds)
        self.discretiser_ = Discretiser.of(data)
        data = self.discretiser_.apply(data)
        total = data.weights.sum()
        self.members_: list[NaiveBayesClassifier] = []
        self.votes_: list[float] = []
        for _ in range(self.n_rounds):
            member = NaiveBayesClassifier(self.alpha).fit_coded(data)
            wrong = _choices(member, data.cells) != data.classes
            error = round(data.weights[wrong].sum() / total, 12)
            if not 0 < error < 0.5:
                if not self.members_:
                    self.members_, self.votes_ = [member], [1.0]
                break
            odds = (1 - error) / error
            self.members_.append(member)
            self.votes_.append(float(np.log(odds)))
            weights = data.weights * np.where(wrong, odds, 1)
            data = replace(data, weights=weights * (total / weights.sum()))

    def _scores(self, cells: Cells) -> np.ndarray:
        cells = self.discretiser_.transform(cells)
        if len(self.members_) == 1:
            return self.members_[0]._scores(cells)
        scores = np.zeros((cells.shape[0], len(self.classes_)))
        for member, vote in zip(self.members_, self.votes_, strict=True):
            scores[np.arange(len(scores)), _choices(member, cells)] += vote
        return scores

    def _terms(self, cells: Cells, classes: np.ndarray) -> np.ndarray:
        cells = self.discretiser_.transform(cells)
        voters = zip(self.members_, self.votes_, strict=True)
        terms = sum(vote * member._terms(cells, classes) for member, vote in voters)
        return np.divide(terms, sum(self.votes_))


def _choices(member: NaiveBayesClassifier, cells: Cells) -> np.ndarray:
    return member.predict_proba_coded(cells).round(12).argmax(axis=1)  # the first wins a tie
