"""Finding the operating point that meets a goal on some labelled rows."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from baobian.base.decision import OperatingPoint, threshold_ratios
from baobian.evaluation.goal import Goal, UnreachableGoalError
from baobian.evaluation.intervals import Z
from baobian.evaluation.limits import ROUNDING, Limit, Proportion, ratio
from baobian.evaluation.prevalence import class_weights, row_weights

_FEWEST_ROWS = 10  # for a precision or an accuracy to count as reached, and not as luck
_MOST_ROUNDS = 40
_STEPS = 200  # in which limits are eased, from not at all to nothing left


def choose(
    goal: Goal, probabilities: np.ndarray, truth: np.ndarray
) -> tuple[OperatingPoint, UnreachableGoalError | None]:
    """Return the point that meets `goal`, or else the nearest one and what it falls short in."""
    point, shortfall, weights = OperatingPoint(), None, np.ones(len(truth))
    if goal.prevalence:
        weights = row_weights(truth, goal.prevalence)
        scales = goal.class_weights or class_weights(
            probabilities, truth, weights, list(goal.prevalence)
        )
        point = replace(point, class_weights=scales)
    if goal.costs is not None:
        point = replace(point, costs=tuple(map(tuple, goal.costs.tolist())))

    if goal.thresholds:
        point = replace(point, thresholds=goal.thresholds)
    elif len(goal.moved) > 1:
        point, shortfall = _move_several(goal.of_labels(), point, probabilities, truth, weights)
    elif goal.moved:
        own = replace(goal.of_labels(), target=goal.moved[0])
        aimed, shortfall = _move(own, point, probabilities, truth, weights)
        # Costs alone set the best threshold for calibrated probabilities. One fitted to the rows
        # carries their noise, so it must prove itself.
        if goal.moves_threshold or _is_cheaper(aimed, point, probabilities, truth, weights):
            point = aimed

    point, missed = _reject(goal, point.rejecting(goal.rejecting), probabilities, truth, weights)
    return point, shortfall or missed


def _reject(
    goal: Goal,
    point: OperatingPoint,
    probabilities: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
) -> tuple[OperatingPoint, UnreachableGoalError | None]:
    """Mark the fewest rows unsure that leave the rest as accurate and as precise as asked.

    One cut can undo another's share, so they rise in turn until none does.
    """
    # The class None stands for all rows.
    limits: dict[int | None, float] = {at: goal.min_precision[at] for at in goal.rejecting}
    if goal.min_accuracy:
        limits[None], point = goal.min_accuracy, replace(point, unsure_below=0.0)
    while True:
        before = point
        for index, least in limits.items():
            best, confidence, unsure = point.decide(probabilities)
            rows = ~unsure if index is None else ~unsure & (best == index)
            sweep = _Sweep(confidence[rows], weights[rows], _fewest(len(truth)))
            cut, shortfall = _cut(goal, index, least, sweep, (best == truth)[rows], len(truth))
            if cut and index is None:
                point = replace(point, unsure_below=cut)
            elif cut and index is not None:
                point = replace(point, sure_from={**point.sure_from, index: cut})
            if shortfall:
                return point, shortfall
        if point == before:
            return point, None


def _move(
    goal: Goal,
    point: OperatingPoint,
    probabilities: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    near: float | None = None,
) -> tuple[OperatingPoint, UnreachableGoalError | None]:
    """Give `goal.target` its best threshold, or the one most `near` that keeps to its limits."""
    adjusted, thresholds = point.adjust(probabilities), point.thresholds
    scores = adjusted[:, goal.target]
    if rivals := {index: least for index, least in thresholds.items() if index != goal.target}:
        # To be named, the class needs a higher ratio to its threshold than any rival has.
        floor = 1 if len(rivals) + 1 < len(goal.labels) else 0
        scores = scores / np.maximum(threshold_ratios(adjusted, rivals).max(axis=1), floor)
    never = replace(point, thresholds={**thresholds, goal.target: np.inf})
    otherwise, sweep = never.decide(probabilities)[0], _Sweep(scores, weights, _fewest(len(truth)))
    threshold, shortfall = _best_threshold(goal, sweep, truth, otherwise, near)
    return replace(point, thresholds={**thresholds, goal.target: threshold}), shortfall


def _move_several(
    goal: Goal,
    start: OperatingPoint,
    probabilities: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
) -> tuple[OperatingPoint, UnreachableGoalError | None]:
    """Meet the limits of several classes, or else find how little they must all be eased."""
    for index in goal.moved:
        start, shortfall = _move(goal.part_for(index), start, probabilities, truth, weights)
        if shortfall:
            return start, shortfall

    def search(steps: int) -> OperatingPoint | None:
        return _move_in_turn(goal.eased(steps / _STEPS), start, probabilities, truth, weights)

    if point := search(0):
        return point, None
    steps = bisect_left(range(_STEPS), True, lo=1, key=lambda steps: search(steps) is not None)
    measure, _, least = goal.eased(steps / _STEPS).limits[0]
    error = UnreachableGoalError.of("unreachable_together", gap=steps / _STEPS)
    return search(steps) or start, error.reaching(measure, least)


def _move_in_turn(
    goal: Goal,
    point: OperatingPoint,
    probabilities: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
) -> OperatingPoint | None:
    """Move one threshold after another until every limit holds (coordinate search), or give up.

    Classes that each seek their best can take rows back and forth for ever, so after the first
    round a threshold moves no further than its limits demand.
    """
    for is_first in [True] + [False] * _MOST_ROUNDS:
        before = point
        for index in goal.moved:
            near = None if is_first else point.thresholds[index]
            point, _ = _move(goal.part_for(index), point, probabilities, truth, weights, near)
        if _keeps_to_limits(goal, point.decide(probabilities)[0], truth, weights):
            return point
        if point == before:
            break
    return None


def _keeps_to_limits(goal: Goal, best: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> bool:
    for measure, index, least in goal.limits:
        rows = (truth if measure == "recall" else best) == index
        own = weights[rows]
        is_enough = measure == "recall" or len(own) >= _fewest(len(truth))
        hits = own[(best == truth)[rows]].sum() * is_enough
        if Proportion.of(hits, own.sum(), own @ own).values(goal.lower_bound) < least - ROUNDING:
            return False
    flagged = np.average(best == goal.target, weights=weights)
    return bool(flagged <= (goal.max_flagged or 1) + ROUNDING)


def _fewest(n_rows: int) -> int:
    return min(_FEWEST_ROWS, max(n_rows // 10, 1))


class _Sweep:
    """Every way to cut the rows by a score, from taking none of them to taking all."""

    def __init__(self, scores: np.ndarray, weights: np.ndarray, fewest: int) -> None:
        self._order, self._weights = np.argsort(-scores, kind="stable"), weights
        ranked = scores[self._order]
        self.rows = np.flatnonzero(np.diff(ranked, prepend=np.inf, append=-np.inf))
        # Midway between the last score taken and the first left, yet always above the latter.
        taken, left = np.append(1.0, ranked)[self.rows], np.append(ranked, 0.0)[self.rows]
        self.thresholds = np.maximum((taken + left) / 2, np.nextafter(left, np.inf))
        self.thresholds[-1] = 0.0
        self.is_enough = self.rows >= fewest

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return the weighted sum of `values` over the rows that each cut takes."""
        return np.append(0.0, (values * self._weights)[self._order].cumsum())[self.rows]

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """Return the weight and the squared weight of those of `rows` that each cut takes."""
        return np.array([self.total(rows), self.total(rows * self._weights)])


def _best_threshold(
    goal: Goal, sweep: _Sweep, truth: np.ndarray, otherwise: np.ndarray, near: float | None
) -> tuple[float, UnreachableGoalError | None]:
    """Keep to the limits, and within them make the best of whatever the goal leaves open."""
    target = goal.target
    own, taken = sweep.sums(truth == target), sweep.sums(np.ones(len(truth)))
    others, left = (taken - own)[:, -1], taken[:, -1:] - taken
    found, flagged, support = own[0], taken[0], own[0, -1]
    passed_over = others[0] - (flagged - found)
    enough_left = sweep.rows <= sweep.rows[-1] - sweep.rows[sweep.is_enough][0]
    # For the target (True), and with two classes for the other one (False).
    proportions = {
        ("recall", True): Proportion.of(found, *own[:, -1]),
        ("recall", False): Proportion.of(passed_over, *others),
        ("precision", True): Proportion.of(found * sweep.is_enough, *taken),
        ("precision", False): Proportion.of(passed_over * enough_left, *left),
    }
    allowed = flagged <= ((goal.max_flagged or 1) + ROUNDING) * flagged[-1]
    shortfall = None
    for measure, index, least in goal.limits:
        proportion = proportions[measure, index == target]
        limit = Limit(measure, goal.labels[index], least, proportion, goal.lower_bound)
        allowed, missed = limit.narrow(allowed, len(truth))
        shortfall = shortfall or missed

    if near is not None:
        merit = -np.abs(sweep.thresholds - near)
    elif goal.costs is not None:
        merit = sweep.total(goal.costs[truth, otherwise] - goal.costs[truth, target])
    elif goal.f_beta or len(goal.limits) > 1:
        merit = ratio(found, (goal.f_beta or 1) ** 2 * support + flagged)
    elif goal.min_recall and not goal.max_flagged:
        merit = proportions["recall", target not in goal.min_recall].share  # that of the other side
    else:
        merit = proportions["recall", target in goal.min_precision or not goal.min_precision].share
    ranked = np.lexsort((found + passed_over, merit, allowed))  # fewer mistakes break a tie
    return float(sweep.thresholds[ranked[-1]]), shortfall


def _cut(
    goal: Goal, index: int | None, least: float, sweep: _Sweep, right: np.ndarray, n_rows: int
) -> tuple[float, UnreachableGoalError | None]:
    """Return the lowest confidence at which the rows that reach it are right often enough."""
    hits, taken = sweep.total(right) * sweep.is_enough, sweep.sums(np.ones(len(right)))
    measure, label = ("accuracy", None) if index is None else ("precision", goal.labels[index])
    limit = Limit(measure, label, least, Proportion.of(hits, *taken), goal.lower_bound)
    allowed, shortfall = limit.narrow(np.ones(len(hits), dtype=bool), n_rows)
    return float(sweep.thresholds[allowed][-1]), shortfall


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
