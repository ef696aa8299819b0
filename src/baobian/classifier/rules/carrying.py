"""Carrying a summary over to an updated model, whose earlier training rows are gone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from baobian.base.algorithm import CommentBatch
from baobian.classifier.rules.cues import Cue
from baobian.classifier.rules.rule_list import ModelSummary, RuleList
from baobian.classifier.rules.summarising import summarise
from baobian.trees.conditions import Condition

_RULES_A_NEW_CLASS = 3


def carried_over(
    summary: ModelSummary,
    places: np.ndarray,
    added: np.ndarray,
    comments: CommentBatch,
    truth: np.ndarray,
    predict: Callable[[CommentBatch], np.ndarray],
) -> ModelSummary:
    """Return `summary` with phrases for each new class, and rules for it ahead of the others.

    An update changes few of the old classes' answers, so their rules stay. `Reasons` leaves out
    the counts that no longer hold.

    Args:
        summary: The earlier model's.
        places: The number that each of its classes now has.
        added: Whether each class is new.
        comments, truth: The update's rows and their classes.
        predict: Gives the updated model's probabilities, before any tuning.
    """
    new_classes = np.flatnonzero(added).tolist()
    phrases: list[list[str]] = [[] for _ in added]
    if new_classes:
        phrases = summarise(comments, truth, predict, {}, with_rules=False).phrases
    for place, own in zip(places, summary.phrases, strict=True):
        phrases[place] = own
    if (old := summary.rules) is None:
        return ModelSummary(phrases, None)

    old = replace(old, classes=places[old.classes].tolist())
    leads = [(phrase, new) for new in new_classes for phrase in phrases[new][:_RULES_A_NEW_CLASS]]
    if not leads:
        return ModelSummary(phrases, old)
    cues = [*old.cues, *(Cue("contains", phrase) for phrase, _ in leads)]
    rules = [((Condition(at, low=0.5),), new) for at, (_, new) in enumerate(leads, len(old.cues))]
    first = RuleList.counted(cues, rules, old.normaliser, comments, predict(comments), truth)
    joined = replace(
        first,
        premises=first.premises + old.premises,
        classes=first.classes + old.classes,
        counts=np.vstack([first.counts, old.counts]),
    )
    return ModelSummary(phrases, joined)
