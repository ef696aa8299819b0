"""Which rows count, which of those are complaints, and how many complaints there really are."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from baobian.analysis.export import Export
from baobian.analysis.rates import Rate, audited_rate, unaudited_rate
from baobian.classifier import CommentClassifier
from baobian.errors import InputError
from baobian.parsing.labels import NEGATIVE, find_class, match_labels, polarity
from baobian.text import fingerprints

log = logging.getLogger(__name__)

SET_ASIDE = ("empty", "placeholder", "unknown", "duplicate")
# Many people write 味道不错，送得也快 by themselves, but not the same twenty characters.
_PASTED_LENGTH = 20
_PASTED_COPIES = 3
_FEW_LABELS = 30


@dataclass(frozen=True)
class Verdicts:
    """The model's word on each row."""

    predicted: np.ndarray  # None where it gives no label
    confidence: np.ndarray
    status: np.ndarray  # as `classify` gives it, or "duplicate" for a further pasted copy
    counted: np.ndarray
    complaints: np.ndarray  # never true of a row that is not counted
    copies: dict[int, int]  # the first row of each pasted comment: how often it appears
    rate: Rate


def judge(
    export: Export,
    model: CommentClassifier,
    complaint: Sequence[Any],
    mapping: Mapping[str, str] | None,
) -> Verdicts:
    classes = model.classes_.tolist()
    complaining = _complaint_classes(classes, complaint)
    is_complaint = np.array([label in complaining for label in classes])
    decisions = model.decide(export.for_model(model))
    answered, status = decisions.answered, decisions.status.astype(object)
    pasted = _pasted(export.texts, answered)
    for rows in pasted:
        status[rows[1:]] = "duplicate"
    counted = answered & (status != "duplicate")
    if not counted.any():
        raise InputError(
            f"None of the {len(status):,} rows has a comment to analyse: they are empty, filler "
            "or unreadable to the model. Name the right column with --text."
        )
    complaints = counted & is_complaint[decisions.best]

    if export.audit is None:
        domains = model.card_.get("unseen_domains") if complaining == [NEGATIVE] else None
        rate = unaudited_rate(complaints[counted], domains)
    else:
        labels = [export.audit[row] for row in np.flatnonzero(counted)]
        truth = _truth(match_labels(labels, mapping=mapping), classes, complaining)
        probability = decisions.probabilities[counted][:, is_complaint].sum(axis=1)
        rate = audited_rate(complaints[counted], probability, truth)
    return Verdicts(
        predicted=np.array([*classes, None], object)[np.where(answered, decisions.best, -1)],
        confidence=np.where(answered, decisions.confidence, np.nan),
        status=status,
        counted=counted,
        complaints=complaints,
        copies={rows[0]: len(rows) for rows in sorted(pasted, key=len, reverse=True)},
        rate=rate,
    )


def _complaint_classes(classes: list[Any], named: Sequence[Any]) -> list[Any]:
    listed = ", ".join(map(str, classes[:30]))
    found = [find_class(label, classes) for label in named or [NEGATIVE]]
    if None not in found:
        return found
    if named:
        raise InputError(
            f"--complaint names {named[found.index(None)]!r}, but the model's labels are {listed}."
        )
    raise InputError(
        f"The model's labels are {listed}. Say which are complaints with --complaint LABEL, "
        "once for each."
    )


def _pasted(texts: list[str], answered: np.ndarray) -> list[list[int]]:
    """Return the rows of each long comment that appears many times."""
    long = [row for row in np.flatnonzero(answered).tolist() if len(texts[row]) >= _PASTED_LENGTH]
    copies: dict[int, list[int]] = {}
    for row, key in zip(long, fingerprints([texts[row] for row in long]).tolist(), strict=True):
        copies.setdefault(key, []).append(row)
    return [
        rows
        for rows in copies.values()
        if len(rows) >= _PASTED_COPIES and sum(map(str.isalnum, texts[rows[0]])) >= _PASTED_LENGTH
    ]


def _truth(labels: list[Any], classes: list[Any], complaining: list[Any]) -> np.ndarray:
    """Return 1 for a complaint, 0 for anything else (a neutral too), and NaN for no label."""
    meanings = {None: np.nan}
    for label in dict.fromkeys(label for label in labels if label is not None):
        if (found := find_class(label, classes)) is not None:
            meanings[label] = found in complaining
        elif polarity(label):
            meanings[label] = polarity(label) == NEGATIVE
        else:
            raise InputError(
                f"The --audit column has the label {label!r}, but the model's labels are "
                f"{', '.join(map(str, classes[:30]))}. Say which it means, such as "
                f"--map {label}={classes[0]}."
            )
    labelled = len(labels) - labels.count(None)
    if not labelled:
        raise InputError(
            "The --audit column has no labels. Fill it in for a random sample of the comments "
            "(baobian review --random), or leave --audit out."
        )
    if labelled < min(_FEW_LABELS, len(labels)):
        log.warning("Only %d comments are labelled; about 200 give a useful interval.", labelled)
    return np.array([meanings[label] for label in labels], float)
