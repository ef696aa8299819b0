"""What an operating point should do on rows that it was not chosen on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from baobian._utils import folds
from baobian.evaluation import cautions
from baobian.evaluation.goal import Goal
from baobian.evaluation.intervals import Z, around
from baobian.evaluation.thresholds import choose

_FOLDS = 10
_NOTICEABLE = 0.01  # how far under its goal a forecast may be without a warning

_Estimate = tuple[float | None, list[float] | None]  # with its interval


def held_out_decisions(
    goal: Goal, probabilities: np.ndarray, truth: np.ndarray, groups: np.ndarray, random_state: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's class and whether it is unsure, at a point chosen without that row."""
    best, unsure = np.empty_like(truth), np.empty(len(truth), dtype=bool)
    n_folds = max(min(_FOLDS, len(np.unique(groups))), 2)
    for tuning, held_out in folds.split(truth, groups, n_folds, random_state):
        point, _ = choose(goal, probabilities[tuning], truth[tuning])
        best[held_out], _, unsure[held_out] = point.decide(probabilities[held_out])
    return best, unsure


def figures(
    goal: Goal, truth: np.ndarray, best: np.ndarray, unsure: np.ndarray, weights: np.ndarray
) -> dict[str, Any]:
    """Score some decisions, each figure with its interval. Undefined ones are None."""
    right = best == truth

    def of_class(index: int) -> dict[str, _Estimate]:
        belongs, flagged = truth == index, best == index
        if index in goal.rejecting:
            flagged &= ~unsure
        return {
            "recall": _share(flagged[belongs], weights[belongs]),
            "precision": _share(belongs[flagged], weights[flagged]),
            "flagged": _share(flagged, weights),
        }

    estimates = {
        "accuracy": _share(right, weights),
        "unsure": _share(unsure, weights),
        "accuracy_when_sure": _share(right[~unsure], weights[~unsure]),
    }
    if goal.costs is not None:
        cost, variance = _mean(goal.costs[truth, best], weights)
        margin = Z * variance**0.5
        estimates["cost"] = cost, [max(cost - margin, 0.0), cost + margin]
    named = [goal.target, *goal.min_recall, *goal.min_precision, *goal.thresholds]
    per_class = {goal.labels[index]: _recorded(of_class(index)) for index in named}
    return _recorded(estimates) | {"per_class": per_class}


def _recorded(estimates: dict[str, _Estimate]) -> dict[str, Any]:
    return {
        **{name: value for name, (value, _) in estimates.items()},
        "intervals": {name: interval for name, (_, interval) in estimates.items()},
    }


def shortfalls(goal: Goal, expected: dict[str, Any]) -> Iterator[cautions.Caution]:
    """Warn of limits that were met on the tuning rows by luck."""
    limits = [
        (
            f"{measure} of {goal.labels[index]}",
            least,
            expected["per_class"][goal.labels[index]][measure],
        )
        for measure, index, least in goal.limits
    ]
    if goal.min_accuracy:
        limits.append(("accuracy when sure", goal.min_accuracy, expected["accuracy_when_sure"]))
    for score, least, reached in limits:
        if (reached := reached or 0.0) < least - _NOTICEABLE:
            yield cautions.caution("short_on_new_rows", score=score, goal=least, expected=reached)


def _share(hits: np.ndarray, weights: np.ndarray) -> _Estimate:
    if not len(hits):
        return None, None
    share, variance = _mean(hits, weights)
    return share, around(share, variance, len(hits))


def _mean(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Return a weighted mean and its variance."""
    mean = np.average(values, weights=weights)
    return float(mean), float(((weights * (values - mean)) ** 2).sum() / weights.sum() ** 2)
