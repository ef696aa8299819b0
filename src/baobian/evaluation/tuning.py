"""`tune`: setting a model to a goal, and saying what to expect of it."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from baobian._utils.memo import embedding_once
from baobian.base.decision import OperatingPoint
from baobian.classifier import CommentClassifier, CommentTagger
from baobian.errors import InputError
from baobian.evaluation import cautions, forecast, thresholds
from baobian.evaluation.goal import (
    Goal,
    by_class,
    read_beta,
    read_costs,
    read_share,
    read_shares,
    read_threshold,
)
from baobian.evaluation.prevalence import row_weights
from baobian.evaluation.sample import LabelledRows, choose_focus
from baobian.evaluation.tag_trial import TaggedRows
from baobian.evaluation.tag_tuning import tune_tagger
from baobian.evaluation.trial import Model, Trial, check_trained_on, classes_of

Shares = Mapping[Any, float] | float | None


@embedding_once()
def tune(
    model: Model,
    texts: Any = None,
    labels: Any = None,
    *,
    min_recall: Shares = None,
    min_precision: Shares = None,
    f_beta: float | None = None,
    costs: Any = None,
    max_flagged: float | None = None,
    min_accuracy: float | None = None,
    prevalence: Shares = None,
    threshold: Shares = None,
    lower_bound: bool = False,
    focus: Any = None,
    cv: int | None = None,
    label_map: Mapping[Any, Any] | None = None,
    random_state: int = 0,
) -> Model:
    """Return a copy of `model` set to a goal, in place of any earlier one.

    Its `card_["tuning"]` holds the goal and what to expect on new rows.

    A tagger takes `min_recall`, `min_precision`, `f_beta` and `threshold`, for each label by
    itself. A bare value is for `focus`, or else for every label. Others keep their thresholds.

    Args:
        model: A fitted model.
        texts: Comments that it was not trained on, or a data frame that it reads. A `threshold`
            alone needs none.
        labels: Their true labels.
        min_recall: `{label: share}` to find, or a bare share for `focus`.
        min_precision: `{label: share}` of the rows given that label that must deserve it.
            Among more than two classes, a row under the threshold keeps its likeliest label and is
            unsure, and the share is of the rest.
        f_beta: Seek the best F-beta for `focus`.
        costs: Seek the lowest cost: `{label: cost of missing it}`, `{(true, predicted): cost}`, or
            a matrix with a row for each true class. Mistakes that are not mentioned cost 1.
        max_flagged: The share of all rows that can be read, and so may be labelled `focus`.
        min_accuracy: Mark the fewest rows as unsure that leave the rest this accurate.
        prevalence: `{label: share}` of the rows where the model will be used.
        threshold: `{label: probability}` from which to name a class, set outright. It is on the
            probabilities that the model gives now, so any prevalence it is tuned for is kept.
        lower_bound: Hold the lower end of the 95% interval to each least recall, precision and
            accuracy, in place of the value itself.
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
    >>> tune(baobian.load(), threshold={"negative": 0.0}).predict(["很满意"]).tolist()
    ['negative']
    """
    classes = classes_of(model)
    has_rows = texts is not None or labels is not None
    if isinstance(model, CommentTagger):
        others = {"costs": costs, "max_flagged": max_flagged}
        others |= {"min_accuracy": min_accuracy, "prevalence": prevalence}
        if names := [name for name, value in others.items() if value is not None]:
            raise InputError.of("not_for_tagger", option=names[0])
        asked = {"min_recall": min_recall, "min_precision": min_precision, "f_beta": f_beta}
        asked |= {"threshold": threshold, "lower_bound": lower_bound}
        tagged = TaggedRows.of(texts, labels, model.text, classes, label_map) if has_rows else None
        return tune_tagger(model, tagged, asked, focus, cv, random_state)

    sample = None
    if has_rows:
        sample = LabelledRows.of(texts, labels, model.text, classes, label_map)
    matrix = None if costs is None else read_costs(costs, classes)
    if focus is None:
        focus = _class_named(classes, [min_recall, min_precision, threshold, prevalence], matrix)
    truth = None if sample is None else sample.truth[sample.truth < len(classes)]
    target = choose_focus(focus, classes, truth)
    outright = by_class(threshold, classes, target)
    goal = Goal(
        classes,
        target,
        min_recall=read_shares(min_recall, "recall", classes, target),
        min_precision=read_shares(min_precision, "precision", classes, target),
        max_flagged=None if max_flagged is None else read_share(max_flagged, "flagged"),
        f_beta=None if f_beta is None else read_beta(f_beta),
        costs=matrix,
        min_accuracy=None if min_accuracy is None else read_share(min_accuracy, "accuracy"),
        prevalence=read_shares(prevalence, "prevalence", classes, target),
        thresholds={index: read_threshold(least) for index, least in outright.items()},
        lower_bound=bool(lower_bound),
    )
    goal.check()
    if sample is None and (cv or list(goal.to_dict()) != ["threshold"]):
        raise InputError.of("goal_without_rows")
    if goal.thresholds and not goal.prevalence:
        earlier = model.card_.get("tuning", {}).get("goal", {}).get("prevalence")
        goal = replace(
            goal,
            prevalence=by_class(earlier, classes, target),
            class_weights=model.operating_point_.class_weights,
        )

    tuned = copy.copy(model)
    if sample is None:
        point = OperatingPoint(goal.class_weights, thresholds=goal.thresholds)
        measured: dict[str, Any] = {"rows": 0, "untuned": None, "expected": None, "warnings": []}
    else:
        tuned.operating_point_ = OperatingPoint()
        point, measured = _on_rows(goal, tuned, sample, cv, random_state)
    tuned.operating_point_ = point
    by_index = {**point.sure_from, **point.thresholds}
    tuned.card_ = model.card_ | {
        "tuning": {
            "goal": goal.to_dict(),
            "focus": classes[target],
            "thresholds": {classes[index]: least for index, least in by_index.items()},
            "unsure_below": point.confidence_needed(len(classes)),
            **measured,
        }
    }
    return tuned


def _on_rows(
    goal: Goal, untuned: CommentClassifier, sample: LabelledRows, cv: int | None, random_state: int
) -> tuple[OperatingPoint, dict[str, Any]]:
    """Return the point that meets `goal` on `sample`, and the record of what to expect of it."""
    known = np.flatnonzero(sample.truth < len(goal.labels))
    truth = sample.truth[known]
    warnings = _check_support(goal, truth)
    if cv:
        check_trained_on(untuned, sample)
    trial = Trial(sample)
    for _ in trial.run(untuned, cv, random_state):
        pass
    probabilities = trial.probabilities[known, : len(goal.labels)]
    point, shortfall = thresholds.choose(goal, probabilities, truth)
    if shortfall:
        raise shortfall

    groups = sample.duplicates[known]
    weights = row_weights(truth, goal.prevalence)
    held_out = forecast.held_out_decisions(goal, probabilities, truth, groups, random_state)
    expected = forecast.figures(goal, truth, *held_out, weights)
    best, _, unsure = OperatingPoint().decide(probabilities)
    return point, {
        "rows": len(truth),
        "untuned": forecast.figures(goal, truth, best, unsure, weights),
        "expected": expected,
        "warnings": [*trial.cautions(), *warnings, *forecast.shortfalls(goal, expected)],
    }


def _class_named(classes: list[Any], shares: list[Shares], costs: np.ndarray | None) -> Any:
    """Return the class that a goal is about: the first it names, or the dearest to miss."""
    named = [label for each in shares if isinstance(each, Mapping) for label in each]
    if not named and costs is not None and np.ptp(dearest := costs.max(axis=1)) > 0:
        return classes[dearest.argmax()]
    return next(iter(named), None)


def _check_support(goal: Goal, truth: np.ndarray) -> list[cautions.Caution]:
    """Refuse if a class that the goal rests on has next to no rows, and warn if it has few."""
    needed = np.full(len(goal.labels), len(goal.labels) == 2)
    needed[[*goal.prevalence, *goal.moved, *goal.rejecting]] = True
    support = np.bincount(truth, minlength=len(goal.labels))
    for index in np.flatnonzero(needed & (support < 2)):
        raise InputError.of(
            "class_without_rows", label=goal.labels[index], rows=int(support[index])
        )
    small = needed & (support < cautions.FEWEST_TO_JUDGE)
    return cautions.about_classes(
        "small_class", goal.labels, small, fewest=cautions.FEWEST_TO_JUDGE
    )
