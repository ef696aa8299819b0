"""Setting a tagger's thresholds. Each label is tuned by itself, as a model of two classes is."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from baobian.classifier import CommentTagger
from baobian.errors import InputError
from baobian.evaluation import cautions, forecast, thresholds
from baobian.evaluation.goal import Goal, by_class, read_beta, read_share, read_threshold
from baobian.evaluation.sample import class_index
from baobian.evaluation.tag_trial import TaggedRows, answer
from baobian.evaluation.trial import check_trained_on

_FEWEST_ROWS = 2


def tune_tagger(
    tagger: CommentTagger,
    sample: TaggedRows | None,
    asked: dict[str, Any],
    focus: Any,
    cv: int | None,
    random_state: int,
) -> CommentTagger:
    """Return a copy with the thresholds that meet what is `asked`, in the words of `tune`."""
    labels = tagger.classes_.tolist()
    goals, named = _goals(labels, asked, focus)
    moved = {index: goal.thresholds[1] for index, goal in goals.items() if goal.thresholds}
    measured: dict[str, Any] = {"rows": 0, "untuned": None, "expected": None, "warnings": []}
    if sample is not None:
        if cv:
            check_trained_on(tagger, sample)
        moved, measured = _on_rows(tagger, sample, goals, named, cv, random_state)
    elif cv or len(moved) < len(goals):
        raise InputError.of("goal_without_rows")

    tuned = copy.copy(tagger)
    tuned.operating_point_ = tagger.operating_point_.with_thresholds(moved)
    record = {
        "goal": _recorded([goals[index] for index in moved]),
        "thresholds": {labels[index]: threshold for index, threshold in moved.items()},
    }
    tuned.card_ = tagger.card_ | {"tuning": record | measured}
    return tuned


def _goals(
    labels: list[Any], asked: dict[str, Any], focus: Any
) -> tuple[dict[int, Goal], set[int]]:
    """Return a goal for each label that has one, and which of those labels were named."""
    usual = range(len(labels)) if focus is None else [class_index(focus, labels)]
    named = set() if focus is None else set(usual)
    parts: dict[int, dict[str, Any]] = {}
    for name in ("threshold", "min_recall", "min_precision", "f_beta"):
        if isinstance(values := asked[name], Mapping):
            values = by_class(values, labels, 0)
            named |= values.keys()
        elif values is not None:
            values = {index: values for index in usual if "threshold" not in parts.get(index, ())}
        for index, value in (values or {}).items():
            parts.setdefault(index, {})[name] = value
    if not parts:
        raise InputError.of("no_goal_for_tagger")
    goals = {index: _goal(labels[index], own, asked["lower_bound"]) for index, own in parts.items()}
    if asked["lower_bound"] and not any(goal.limits for goal in goals.values()):
        raise InputError.of("lower_bound_of_nothing")
    return dict(sorted(goals.items())), named


def _goal(label: Any, asked: dict[str, Any], lower_bound: bool) -> Goal:
    limits: dict[str, Any] = {
        name: {1: read_share(asked[name], name.removeprefix("min_"))}
        for name in ("min_recall", "min_precision")
        if name in asked
    }
    goal = Goal(
        [f"not {label}", label],
        target=1,
        f_beta=read_beta(asked["f_beta"]) if "f_beta" in asked else None,
        thresholds={1: read_threshold(asked["threshold"])} if "threshold" in asked else {},
        lower_bound=bool(lower_bound and limits),
        **limits,
    )
    goal.check()
    return goal


def _recorded(goals: list[Goal]) -> dict[str, Any]:
    """Merge the labels' goals into the form that a classifier's has."""
    merged: dict[str, Any] = {}
    for goal in goals:
        for name, part in goal.to_dict().items():
            merged[name] = merged.get(name, {}) | part if isinstance(part, dict) else part
    return merged


def _on_rows(
    tagger: CommentTagger,
    sample: TaggedRows,
    goals: dict[int, Goal],
    named: set[int],
    cv: int | None,
    random_state: int,
) -> tuple[dict[int, float], dict[str, Any]]:
    """A label with next to no rows keeps its threshold, unless it was named: that is refused."""
    support = sample.truth.sum(axis=0)
    searched = np.array([i in goals and not goals[i].thresholds for i in range(len(support))])
    lacking = searched & (support < _FEWEST_ROWS)
    for index in np.flatnonzero(lacking).tolist():
        if index in named or lacking.sum() == len(goals):
            label, rows = sample.labels[index], int(support[index])
            raise InputError.of("class_without_rows", label=label, rows=rows)

    outcomes, fewest = answer(tagger, sample, cv, random_state), cautions.FEWEST_TO_JUDGE
    small = searched & ~lacking & (support < fewest)
    warnings = [
        *outcomes.warnings,
        *cautions.about_classes("threshold_kept", sample.labels, lacking),
        *cautions.about_classes("small_class", sample.labels, small, fewest=fewest),
    ]
    moved, before, after = {}, dict[Any, Any](), dict[Any, Any]()
    never_unsure, weights = np.zeros(len(sample), bool), np.ones(len(sample))
    for index, goal in goals.items():
        if lacking[index]:
            continue
        truth, own = sample.truth[:, index].astype(np.int64), outcomes.probabilities[:, index]
        both = np.column_stack([1 - own, own])
        point, shortfall = thresholds.choose(goal, both, truth)
        if shortfall:
            raise shortfall
        moved[index] = point.thresholds.get(goal.target, 0.5)
        held_out = forecast.held_out_decisions(goal, both, truth, sample.duplicates, random_state)
        expected = forecast.figures(goal, truth, *held_out, weights)
        untuned = forecast.figures(goal, truth, outcomes.given[:, index], never_unsure, weights)
        before |= untuned["per_class"]
        after |= expected["per_class"]
        warnings += forecast.shortfalls(goal, expected)
    return moved, {
        "rows": len(sample),
        "untuned": {"per_class": before},
        "expected": {"per_class": after},
        "warnings": warnings,
    }
