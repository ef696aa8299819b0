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

log = logging.getLogger(__name__)

SET_ASIDE = ("empty", "placeholder", "unknown", "duplicate", "advert")
_FEW_LABELS = 30


@dataclass(frozen=True)
class Verdicts:
    """The model's word on each row."""

    predicted: np.ndarray  # None where it gives no label
    confidence: np.ndarray
    status: np.ndarray  # as `classify` gives it, or else "duplicate" or "advert"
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
    answered, reasons = decisions.answered, export.set_aside
    status = np.where(reasons == "", decisions.status, reasons)
    status[status == "pasted"] = "duplicate"
    counted = answered & (reasons == "")
    if not counted.any():
        raise InputError(
            f"None of the {len(status):,} rows has a comment to analyse: they are empty, filler "
            "or unreadable to the model. Name the right column with --text."
        )
    complaints = counted & is_complaint[decisions.best]

    probability = decisions.probabilities[counted][:, is_complaint].sum(axis=1)
    if export.audit is None:
        domains = model.card_.get("unseen_domains") if complaining == [NEGATIVE] else None
        rate = unaudited_rate(complaints[counted], probability, domains)
    else:
        labels = [export.audit[row] for row in np.flatnonzero(counted)]
        truth = _truth(match_labels(labels, mapping=mapping), classes, complaining)
        rate = audited_rate(complaints[counted], probability, truth)
    return Verdicts(
        predicted=np.array([*classes, None], object)[np.where(answered, decisions.best, -1)],
        confidence=np.where(answered, decisions.confidence, np.nan),
        status=status,
        counted=counted,
        complaints=complaints,
        copies=export.pasted,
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
