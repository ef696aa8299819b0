"""`tune`: setting a model to a goal, and saying what to expect of it."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from baobian.base.decision import OperatingPoint
from baobian.classifier import CommentClassifier
from baobian.errors import InputError
from baobian.evaluation import cautions, forecast, thresholds
from baobian.evaluation.goal import Goal, read_costs, read_positive, read_share, read_shares
from baobian.evaluation.prevalence import row_weights
from baobian.evaluation.sample import LabelledRows, choose_focus
from baobian.evaluation.trial import Trial, classes_of

Shares = Mapping[Any, float] | float | None


def tune(
    model: CommentClassifier,
    texts: Any,
    labels: Any,
    *,
    min_recall: Shares = None,
    min_precision: Shares = None,
    f_beta: float | None = None,
    costs: Any = None,
    max_flagged: float | None = None,
    min_accuracy: float | None = None,
    prevalence: Shares = None,
    focus: Any = None,
    cv: int | None = None,
    label_map: Mapping[Any, Any] | None = None,
    random_state: int = 0,
) -> CommentClassifier:
    """Return a copy of `model` set to a goal, in place of any earlier one.

    Its `card_["tuning"]` holds the goal and what to expect on new rows.

    Args:
        model: A fitted model.
        texts: Comments that it was not trained on, or a data frame that it reads.
        labels: Their true labels.
        min_recall: `{label: share}` to find, or a bare share for `focus`.
        min_precision: `{label: share}` of the rows given that label that must deserve it.
        f_beta: Seek the best F-beta for `focus`.
        costs: Seek the lowest cost: `{label: cost of missing it}`, `{(true, predicted): cost}`, or
            a matrix with a row for each true class. Mistakes that are not mentioned cost 1.
        max_flagged: The share of all rows that can be read, and so may be labelled `focus`.
        min_accuracy: Mark the fewest rows as unsure that leave the rest this accurate.
        prevalence: `{label: share}` of the rows where the model will be used.
        focus: The class that matters most. By default the one a goal names, or complaints.
        cv: Tune on the model's own training rows, by cross-validating with this many folds.
        label_map: Labels to rename first.
        random_state: The seed of the folds.

    Raises:
        UnreachableGoalError: It gives the nearest goal that can be reached.

    >>> import baobian
    >>> comments, truth = ["太难吃了", "还行吧", "非常好吃", "很满意"], ["差评"] * 2 + ["好评"] * 2
    >>> tuned = tune(baobian.load(), comments, truth, min_recall={"negative": 1.0})
    >>> tuned.predict(["还行吧"]).tolist()
    ['negative']
    """
    classes = classes_of(model)
    sample = LabelledRows.of(texts, labels, model.text, classes, label_map)
    matrix = None if costs is None else read_costs(costs, classes)
    if focus is None:
        focus = _class_named(classes, [min_recall, min_precision, prevalence], matrix)
    known = np.flatnonzero(sample.truth < len(classes))
    truth = sample.truth[known]
    target = choose_focus(focus, classes, truth)
    goal = Goal(
        classes,
        target,
        min_recall=read_shares(min_recall, "A recall", classes, target),
        min_precision=read_shares(min_precision, "A precision", classes, target),
        max_flagged=None if max_flagged is None else read_share(max_flagged, "The share to read"),
        f_beta=None if f_beta is None else read_positive(f_beta, "Beta"),
        costs=matrix,
        min_accuracy=None if min_accuracy is None else read_share(min_accuracy, "An accuracy"),
        prevalence=read_shares(prevalence, "A prevalence", classes, target),
    )
    warnings = _check_support(goal, truth)

    tuned = copy.copy(model)
    tuned.operating_point_ = OperatingPoint()
    trial = Trial(sample)
    for _ in trial.run(tuned, cv, random_state):
        pass
    probabilities = trial.probabilities[known, : len(classes)]
    tuned.operating_point_, shortfall = thresholds.choose(goal, probabilities, truth)
    if shortfall:
        raise shortfall

    groups = sample.duplicates[known]
    weights = row_weights(truth, goal.prevalence)
    held_out = forecast.held_out_decisions(goal, probabilities, truth, groups, random_state)
    expected = forecast.figures(goal, truth, *held_out, weights)
    best, _, unsure = OperatingPoint().decide(probabilities)
    point = tuned.operating_point_
    tuned.card_ = model.card_ | {
        "tuning": {
            "goal": goal.to_dict(),
            "focus": classes[target],
            "rows": len(truth),
            "threshold": None if point.target is None else point.threshold,
            "unsure_below": point.confidence_needed(len(classes)),
            "untuned": forecast.figures(goal, truth, best, unsure, weights),
            "expected": expected,
            "warnings": [*trial.cautions(), *warnings, *forecast.shortfalls(goal, expected)],
        }
    }
    return tuned


def _class_named(classes: list[Any], shares: list[Shares], costs: np.ndarray | None) -> Any:
    """Return the class that a goal is about: the first it names, or the dearest to miss."""
    named = [label for each in shares if isinstance(each, Mapping) for label in each]
    if not named and costs is not None and np.ptp(dearest := costs.max(axis=1)) > 0:
        return classes[dearest.argmax()]
    return next(iter(named), None)


def _check_support(goal: Goal, truth: np.ndarray) -> list[cautions.Caution]:
    """Refuse if a class that the goal rests on has next to no rows, and warn if it has few."""
    needed = np.full(len(goal.labels), len(goal.labels) == 2)
    needed[list(goal.prevalence)] = True
    needed[goal.target] |= goal.moves_threshold
    support = np.bincount(truth, minlength=len(goal.labels))
    for index in np.flatnonzero(needed & (support < 2)):
        raise InputError(
            f"Tuning needs rows labelled {goal.labels[index]!r}, and there are {support[index]}. "
            "Add some: a few hundred give a dependable threshold."
        )
    small = needed & (support < cautions.FEWEST_TO_JUDGE)
    return cautions.about_classes(
        "small_class", goal.labels, small, fewest=cautions.FEWEST_TO_JUDGE
    )
