"""Summarising a model in words, from nothing but its answers to some labelled comments."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from baobian.base.algorithm import CommentBatch
from baobian.classifier.rules.cues import Cue, read_cues
from baobian.classifier.rules.growing import grow_rules
from baobian.classifier.rules.phrases import distinct, rank_phrases
from baobian.classifier.rules.rule_list import ModelSummary, RuleList
from baobian.text.normalising import Normaliser

MOST_COUNTED_ROWS = 100_000

_RULES, _MOST_RULES = 40, 150  # between these, two for each class
_PHRASES, _PHRASES_A_CLASS, _LISTED_PHRASES = 400, 8, 10
_SAMPLE_ROWS, _SAMPLE_CHARACTERS, _LONGEST_COMMENT = 8000, 500_000, 5000
_SIDE_VALUES = 30


def summarise(
    comments: CommentBatch,
    truth: np.ndarray,
    predict: Callable[[CommentBatch], np.ndarray],
    side_kinds: Mapping[str, str],
    *,
    with_rules: bool = True,
) -> ModelSummary:
    """Grow rules on a bounded sample of `comments`, and count how they fare on a far larger one.

    Args:
        comments: At least one comment, with the model's side columns.
        truth: The true class of each comment.
        predict: Gives the model's probabilities, before any tuning.
        side_kinds: Whether each side column holds a "number", a "date" or a "name".
        with_rules: False gives only the strongest phrases.
    """
    counted = np.sort(_shuffled(len(comments))[:MOST_COUNTED_ROWS])
    comments, truth = comments.take(counted), truth[counted]
    normaliser, probabilities = Normaliser(), predict(comments)
    rows, n_classes = _sample(comments), probabilities.shape[1]
    sample, answers = comments.take(rows), probabilities[rows].argmax(axis=1)
    sample = replace(sample, texts=[text[:_LONGEST_COMMENT] for text in sample.texts])

    def predict_alone(texts: list[str]) -> np.ndarray:
        gaps = None if sample.side is None else sample.side[:0].reindex(range(len(texts)))
        return predict(CommentBatch(texts, gaps, encoder_share=0))  # thousands of new texts

    ranked = rank_phrases(sample.texts, probabilities[rows], predict_alone, normaliser)
    listed = [distinct(own, _LISTED_PHRASES) for own in ranked]
    if not with_rules:
        return ModelSummary(listed, None)

    each = max(_PHRASES // n_classes, _PHRASES_A_CLASS)
    strongest = [own[:each] for own in ranked]
    phrases = dict.fromkeys(phrase for own in strongest for phrase in own)
    cues = [*(Cue("contains", phrase) for phrase in phrases), *_side_cues(sample, side_kinds)]
    most_rules = min(max(_RULES, 2 * n_classes), _MOST_RULES)
    rules = grow_rules(cues, read_cues(cues, sample, normaliser), answers, strongest, most_rules)

    used = sorted({test.column for premise, _ in rules for test in premise})
    rules = [
        (tuple(replace(test, column=used.index(test.column)) for test in premise), label)
        for premise, label in rules
    ]
    cues = [cues[column] for column in used]
    return ModelSummary(
        listed, RuleList.counted(cues, rules, normaliser, comments, probabilities, truth)
    )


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
