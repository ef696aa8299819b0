"""Summarising a model in words, from nothing but its answers to some labelled comments."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from baobian.base.algorithm import CommentBatch
from baobian.reasons.cues import Cue, read_cues
from baobian.reasons.growing import grow_rules
from baobian.reasons.phrases import distinct, rank_phrases
from baobian.reasons.rule_list import RuleList
from baobian.reasons.summary import ModelSummary
from baobian.text.normalising import Normaliser

MOST_COUNTED_ROWS = 100_000

_RULES, _MOST_RULES = 40, 150  # between these, two for each class
_PHRASES, _PHRASES_A_CLASS, _LISTED_PHRASES = 400, 8, 10
_SAMPLE_ROWS, _SAMPLE_CHARACTERS, _LONGEST_COMMENT = 8000, 500_000, 5000
_SIDE_VALUES = 30


def summarise(
    comments: CommentBatch,
    probabilities: np.ndarray,
    truth: np.ndarray,
    side_kinds: Mapping[str, str],
    *,
    with_rules: bool = True,
) -> ModelSummary:
    """Grow rules on a bounded sample of `comments`, and count how they fare on all of them.

    Args:
        comments: At least one comment, with the model's side columns.
        probabilities: (comments, classes), as the model gives them before any tuning.
        truth: The true class of each comment.
        side_kinds: Whether each side column holds a "number", a "date" or a "name".
        with_rules: False gives only the strongest phrases.
    """
    normaliser, n_classes = Normaliser(), probabilities.shape[1]
    rows = _sample(comments)
    sample, answers = comments.take(rows), probabilities[rows].argmax(axis=1)
    sample = replace(sample, texts=[text[:_LONGEST_COMMENT] for text in sample.texts])
    ranked = rank_phrases(sample.texts, answers, n_classes, normaliser)
    listed = [distinct(own, _LISTED_PHRASES) for own in ranked]
    if not with_rules:
        return ModelSummary(listed, None)

    each = max(_PHRASES // n_classes, _PHRASES_A_CLASS)
    phrases = dict.fromkeys(phrase for own in ranked for phrase in own[:each])
    cues = [*(Cue("contains", phrase) for phrase in phrases), *_side_cues(sample, side_kinds)]
    most_rules = min(max(_RULES, 2 * n_classes), _MOST_RULES)
    rules = grow_rules(cues, read_cues(cues, sample, normaliser), answers, most_rules)

    used = sorted({test.column for premise, _ in rules for test in premise})
    rules = [
        (tuple(replace(test, column=used.index(test.column)) for test in premise), label)
        for premise, label in rules
    ]
    cues = [cues[column] for column in used]
    counted = RuleList.counted(cues, rules, normaliser, comments, probabilities, truth)
    return ModelSummary(listed, counted)


def rows_to_count(n_rows: int) -> np.ndarray:
    """Return all rows, or a random sample if they are more than is worth scoring again."""
    return np.sort(_shuffled(n_rows)[:MOST_COUNTED_ROWS])


def _shuffled(n_rows: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(n_rows)


def _sample(comments: CommentBatch) -> np.ndarray:
    rows = _shuffled(len(comments))[:_SAMPLE_ROWS]
    lengths = [min(len(comments.texts[row]), _LONGEST_COMMENT) for row in rows]
    return rows[np.cumsum(lengths) <= _SAMPLE_CHARACTERS]


def _side_cues(comments: CommentBatch, kinds: Mapping[str, str]) -> Iterator[Cue]:
    for name, column in () if comments.side is None else comments.side.items():
        if kinds[name] == "name":
            commonest = column.value_counts().index[:_SIDE_VALUES]
            yield from (Cue("equals", name, value) for value in commonest)
        else:
            yield Cue("date" if kinds[name] == "date" else "number", name)
        yield Cue("missing", name)
