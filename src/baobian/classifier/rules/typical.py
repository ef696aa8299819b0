"""Typical comments for each rule, taken from rows that the user supplies."""

from dataclasses import replace

import numpy as np

from baobian.base.algorithm import CommentBatch
from baobian.base.answers import Decisions
from baobian.classifier.rules.choosing import Reasons
from baobian.explanation import Rule

_EXAMPLES = 3
_QUOTABLE = range(6, 61)  # lengths
_ENOUGH_ROWS = 20_000


def typical_comments(
    rules: list[Rule], reasons: Reasons, comments: CommentBatch, decisions: Decisions
) -> list[Rule]:
    """Add to each rule the quotable comments nearest the middle of those it covers."""
    rows = np.flatnonzero(decisions.answered)[:_ENOUGH_ROWS]
    if not len(rows):
        return rules
    fired = reasons.match(comments.take(rows))

    def with_examples(number: int, rule: Rule) -> Rule:
        covered = rows[fired == number]
        agreeing = covered[decisions.best[covered] == reasons.labels.index(rule.label)]
        confidence = decisions.confidence[agreeing]
        distance = np.abs(confidence - np.median(confidence)) if len(agreeing) else confidence
        texts = dict.fromkeys(comments.texts[row] for row in agreeing[np.argsort(distance)])
        quotable_first = sorted(texts, key=lambda text: len(text) not in _QUOTABLE)
        return replace(rule, examples=tuple(quotable_first[:_EXAMPLES]))

    return [with_examples(number, rule) for number, rule in enumerate(rules)]
