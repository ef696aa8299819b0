"""Finding the operating point that meets a goal on some labelled rows."""

from dataclasses import dataclass, replace

import numpy as np

from baobian.base.decision import OperatingPoint
from baobian.evaluation.goal import Goal, UnreachableGoalError
from baobian.evaluation.intervals import Z
from baobian.evaluation.prevalence import class_weights, row_weights

_FEWEST_ROWS = 10  # for a precision or an accuracy to count as reached, and not as luck
_ROUNDING = 1e-9


def choose(
    goal: Goal, probabilities: np.ndarray, truth: np.ndarray
) -> tuple[OperatingPoint, UnreachableGoalError | None]:
    """Return the point that meets `goal`, or else the nearest one and what it falls short in."""
    point, shortfall, weights = OperatingPoint(), None, np.ones(len(truth))
    if goal.prevalence:
        weights = row_weights(truth, goal.prevalence)
        scales = class_weights(probabilities, truth, weights, list(goal.prevalence))
        point = replace(point, class_weights=scales)
    if goal.costs is not None:
        point = replace(point, costs=tuple(map(tuple, goal.costs.tolist())))

    if goal.moves_threshold or (goal.costs is not None and len(goal.labels) == 2):
        sweep = _Sweep(point.adjust(probabilities)[:, goal.target], weights)
        aimed = replace(point, target=goal.target, threshold=np.inf)
        otherwise = aimed.decide(probabilities)[0]
        threshold, shortfall = _best_threshold(goal, sweep, truth, otherwise)
        aimed = replace(aimed, threshold=threshold)
        # Costs alone set the best threshold for calibrated probabilities. One fitted to the rows
        # carries their noise, so it must prove itself.
        if goal.moves_threshold or _is_cheaper(aimed, point, probabilities, truth, weights):
            point = aimed

    if goal.min_accuracy:
        best, confidence, _ = point.decide(probabilities)
        needed, missed = _band(goal.min_accuracy, _Sweep(confidence, weights), best == truth)
        point, shortfall = replace(point, unsure_below=needed), shortfall or missed
    return point, shortfall


class _Sweep:
    """Every way to cut the rows by a score, from taking none of them to taking all."""

    def __init__(self, scores: np.ndarray, weights: np.ndarray) -> None:
        self._order, self._weights = np.argsort(-scores, kind="stable"), weights
        ranked = scores[self._order]
        self.rows = np.flatnonzero(np.diff(ranked, prepend=np.inf, append=-np.inf))
        # Midway between the last score taken and the first left, yet always above the latter.
        taken, left = np.append(1.0, ranked)[self.rows], np.append(ranked, 0.0)[self.rows]
        self.thresholds = np.maximum((taken + left) / 2, np.nextafter(left, np.inf))
        self.thresholds[-1] = 0.0
        self.weight = self.total(np.ones(len(scores)))
        self.is_enough = self.rows >= min(_FEWEST_ROWS, max(len(scores) // 10, 1))

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return the weighted sum of `values` over the rows that each cut takes."""
        return np.append(0.0, (values * self._weights)[self._order].cumsum())[self.rows]


@dataclass(frozen=True)
class _Limit:
    """A least value that a measure, given for every cut, must have."""

    name: str
    label: object
    values: np.ndarray
    least: float


def _best_threshold(
    goal: Goal, sweep: _Sweep, truth: np.ndarray, otherwise: np.ndarray
) -> tuple[float, UnreachableGoalError | None]:
    """Keep to the limits, and within them make the best of whatever the goal leaves open."""
    target = goal.target
    found, flagged = sweep.total(truth == target), sweep.weight
    support, everything = found[-1], flagged[-1]
    passed_over = (everything - support) - (flagged - found)
    enough_left = sweep.rows <= sweep.rows[-1] - sweep.rows[sweep.is_enough][0]
    # For the target (True), and with two classes for the other one (False).
    recall = {True: _share(found, support), False: _share(passed_over, everything - support)}
    precision = {
        True: _share(found, flagged) * sweep.is_enough,
        False: _share(passed_over, everything - flagged) * enough_left,
    }
    limits = [
        _Limit(name, goal.labels[index], values[index == target], least)
        for name, values, wanted in (
            ("recall", recall, goal.min_recall),
            ("precision", precision, goal.min_precision),
        )
        for index, least in wanted.items()
    ]
    allowed = flagged <= ((goal.max_flagged or 1) + _ROUNDING) * everything
    shortfall = None
    for position, limit in enumerate(limits):
        nearest = float(limit.values[allowed].max())
        if nearest < limit.least - _ROUNDING and shortfall is None:
            shortfall = _fall_short(limit, nearest, goal, limits[:position])
        allowed &= limit.values >= min(limit.least, nearest) - _ROUNDING

    if goal.costs is not None:
        merit = sweep.total(goal.costs[truth, otherwise] - goal.costs[truth, target])
    elif goal.f_beta or len(limits) > 1:
        merit = _share(found, (goal.f_beta or 1) ** 2 * support + flagged)
    elif goal.min_recall and not goal.max_flagged:
        merit = recall[target not in goal.min_recall]  # that of the other side
    else:
        merit = recall[target in goal.min_precision or not goal.min_precision]
    ranked = np.lexsort((found + passed_over, merit, allowed))  # fewer mistakes break a tie
    return float(sweep.thresholds[ranked[-1]]), shortfall


def _fall_short(
    limit: _Limit, nearest: float, goal: Goal, kept: list[_Limit]
) -> UnreachableGoalError:
    terms = [f"a {each.name} of {each.least:g} for {each.label}" for each in kept]
    if goal.max_flagged:
        terms.append(f"at most {goal.max_flagged:.1%} of rows to read")
    together = f" together with {' and '.join(terms)}" if terms else ""
    return UnreachableGoalError(
        f"A {limit.name} of {limit.least:g} for {limit.label} cannot be reached{together}. "
        f"The nearest reachable {limit.name} is {_rounded_down(nearest)}. "
        "Ask for that, or train on more labelled rows.",
        {limit.name: nearest},
    )


def _band(
    least: float, sweep: _Sweep, right: np.ndarray
) -> tuple[float, UnreachableGoalError | None]:
    """Return the lowest confidence at which the rows that reach it are accurate enough."""
    accuracy = _share(sweep.total(right), sweep.weight) * sweep.is_enough
    nearest, shortfall = float(accuracy.max()), None
    if nearest < least - _ROUNDING:
        shortfall = UnreachableGoalError(
            f"An accuracy of {least:g} cannot be reached, even on the most confident rows. "
            f"The nearest reachable accuracy is {_rounded_down(nearest)}. "
            "Ask for that, or train on more labelled rows.",
            {"accuracy": nearest},
        )
    return float(sweep.thresholds[accuracy >= min(least, nearest) - _ROUNDING][-1]), shortfall


def _is_cheaper(
    point: OperatingPoint,
    other: OperatingPoint,
    probabilities: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
) -> bool:
    """Return whether `point` costs less than `other` by more than chance explains."""
    costs = np.array(point.costs)
    ours, theirs = (costs[truth, each.decide(probabilities)[0]] for each in (point, other))
    savings = weights * (theirs - ours)
    return bool(savings.sum() > Z * np.linalg.norm(savings))


def _share(parts: np.ndarray, wholes: np.ndarray | float) -> np.ndarray:
    return parts / np.maximum(wholes, _ROUNDING)


def _rounded_down(share: float) -> str:
    """Write a share so that asking for what is written succeeds."""
    return f"{np.floor(share * 1000 + _ROUNDING) / 1000:g}"
