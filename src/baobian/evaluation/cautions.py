"""Plain warnings, for where a figure would mislead."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from baobian.evaluation.intervals import wilson
from baobian.evaluation.outcomes import Outcomes

Caution = dict[str, Any]  # a `code`, a `message` in English, and the fields it was made from

FEWEST_TO_JUDGE = 30  # rows; with fewer, the interval of a recall spans up to 35 points or more
_LONG_COMMENT = 10  # characters
LABELS_NAMED = 5

_MESSAGES = {
    "no_better_than_majority": (
        "Accuracy ({accuracy:.1%}) is not clearly better than always guessing {label} "
        "({baseline:.1%}). Judge by each class's recall and precision."
    ),
    "never_predicted": (
        "Never predicted: {labels}. None of those rows is found, and precision is undefined "
        "(counted as 0)."
    ),
    "small_class": "Too few rows to judge (under {fewest} each): {labels}.",
    "absent_class": (
        "No row is labelled {labels}. Recall there is undefined (counted as 0), and lowers the "
        "macro means if the class was predicted."
    ),
    "unknown_class": "The model never learned {labels}, so those rows all count as mistakes.",
    "one_class": "Every row has the same label, so MCC and ROC AUC are undefined.",
    "one_prediction": "Every row got the same prediction, so MCC is undefined (counted as 0).",
    "seen_in_training": (
        "The model was trained on {count:,} of these {rows:,} rows ({share:.1%}), which flatters "
        "it. Use rows it has not seen."
    ),
    "other_prevalence": (
        "The model is tuned for {label} at {tuned_for:.1%} of rows, and here it is {share:.1%}. "
        "Precision and calibration will be different in use."
    ),
    "short_on_new_rows": (
        "The {score} reaches {goal:.1%} on these rows, but expect only {expected:.1%} on new ones. "
        "Tune on more rows."
    ),
    "threshold_kept": "Under two rows have {labels}, so the threshold there stays as it was.",
    "unanswered": "Rows with no prediction count as mistakes: {count:,} of {rows:,}.",
}


def caution(code: str, **fields: Any) -> Caution:
    shown = dict(fields)
    if labels := fields.get("labels"):
        more = f" and {len(labels) - LABELS_NAMED} more" if len(labels) > LABELS_NAMED else ""
        shown["labels"] = ", ".join(map(str, labels[:LABELS_NAMED])) + more
    return {"code": code, "message": _MESSAGES[code].format(**shown), **fields}


def about_classes(code: str, labels: list[Any], chosen: np.ndarray, **fields: Any) -> list[Caution]:
    """Return one warning that names the `chosen` classes, or none if there are none."""
    named = [labels[index] for index in np.flatnonzero(chosen)]
    return [caution(code, labels=named, **fields)] if named else []


def about_training(seen: np.ndarray, texts: list[str], can_fold: bool = False) -> list[Caution]:
    """Warn of rows seen in training, unless they are the few short ones that recur by chance."""
    long_ones = sum(len(texts[row]) >= _LONG_COMMENT for row in np.flatnonzero(seen))
    if long_ones <= 0.001 * len(seen) and seen.mean() <= 0.05:
        return []
    fields = {"count": int(seen.sum()), "rows": len(seen), "share": float(seen.mean())}
    return [caution("seen_in_training", can_fold=can_fold, **fields)]


def about_prevalence(outcomes: Outcomes, prevalence: dict[Any, float]) -> Iterator[Caution]:
    for label, tuned_for in prevalence.items():
        share = float(outcomes.support[outcomes.labels.index(label)] / len(outcomes))
        if not 2 / 3 < share / tuned_for < 3 / 2:
            yield caution("other_prevalence", label=label, tuned_for=tuned_for, share=share)


def about_scores(outcomes: Outcomes) -> Iterator[Caution]:
    support, predicted = outcomes.support, outcomes.confusion.sum(axis=0)
    accuracy, baseline = float(outcomes.right.mean()), float(support.max() / len(outcomes))
    if wilson(outcomes.right.sum(), len(outcomes))[0] <= baseline:
        commonest = outcomes.labels[support.argmax()]
        yield caution(
            "no_better_than_majority", accuracy=accuracy, baseline=baseline, label=commonest
        )
    if np.count_nonzero(support) == 1:
        yield caution("one_class")
    elif np.count_nonzero(predicted) == 1:
        yield caution("one_prediction")
    small = (support > 0) & (support < FEWEST_TO_JUDGE)
    yield from about_classes("never_predicted", outcomes.labels, (support > 0) & (predicted == 0))
    yield from about_classes("small_class", outcomes.labels, small, fewest=FEWEST_TO_JUDGE)
    yield from about_classes("absent_class", outcomes.labels, support == 0)
