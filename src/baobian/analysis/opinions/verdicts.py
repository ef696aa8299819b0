"""What a comment model says of whole comments: which count, which complain, and the rate."""

import logging
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import compress
from typing import Any

import numpy as np

from baobian.analysis.ingest.export import Export
from baobian.analysis.statistics.rates import Rate, audited_rate, unaudited_rate
from baobian.base.decision import OperatingPoint
from baobian.classifier import CommentClassifier
from baobian.classifier.update.preparing import added_classes
from baobian.errors import InputError
from baobian.tables.parsing.labels import NEGATIVE, NEUTRAL, find_class, match_labels, polarity

log = logging.getLogger(__name__)

SET_ASIDE = ("empty", "placeholder", "unknown", "duplicate", "advert", "shop")
OUTSIDE = "outside"  # the status of a row that is not in the period reported on
_FEW_LABELS = 30


class Verdicts:
    """The model's word on each row of an export.

    Attributes:
        predicted, confidence: As `classify` gives them, with None and NaN for no label.
        status: As `classify` gives it, or else "duplicate", "advert" or "shop".
        counted: Whether the row is analysed.
        complains, is_neutral: Whether its label is a complaint, or the model's neutral one.
        probability: That it is a complaint.
        labels, by_hand: The analyst's label, which overrules the model, and whether there is one.
        is_builtin: Whether the model is ours as shipped, rather than the user's own choice.
    """

    def __init__(
        self,
        export: Export,
        model: CommentClassifier,
        complaint: Sequence[Any],
        labels: Mapping[int, Any],
    ) -> None:
        self._card, self._classes = model.card_, model.classes_.tolist()
        self._complaining = _complaint_classes(self._classes, complaint)
        if not complaint and (added := added_classes(model.card_, self._classes)):
            raise InputError.of("added_classes", added=added[:30], complaint=self._complaining[0])
        decisions = model.decide(export.for_model(model))
        answered, reasons = decisions.answered, export.set_aside
        self.status = np.where(reasons == "", decisions.status, reasons)
        self.status[self.status == "pasted"] = "duplicate"
        self.counted = answered & (reasons == "")
        if not self.counted.any():
            raise InputError.of("nothing_to_analyse", rows=len(reasons))
        names = np.array([*self._classes, None], object)
        self.predicted = names[np.where(answered, decisions.best, -1)]
        self.confidence = np.where(answered, decisions.confidence, np.nan)
        is_complaint = np.array([label in self._complaining for label in self._classes])
        self.complains = is_complaint[decisions.best]
        self.probability = decisions.probabilities[:, is_complaint].sum(axis=1)
        self.is_neutral = np.array([polarity(x) == NEUTRAL for x in self._classes])[decisions.best]
        self.is_builtin = (
            self._card.get("name") == "builtin"
            and self._complaining == [NEGATIVE]
            and model.operating_point_ == OperatingPoint()
        )
        self.labels, self.by_hand = np.full(len(reasons), None), np.zeros(len(reasons), bool)
        for row, label in labels.items():
            self._overrule(row, label)

    def within(self, rows: np.ndarray) -> "Verdicts":
        """Return the same verdicts, with only the marked rows counted."""
        part = copy(self)
        part.counted, part.status = self.counted & rows, np.where(rows, self.status, OUTSIDE)
        return part

    def _overrule(self, row: int, written: Any) -> None:
        """`probability` stays the model's, or an audit would take the model to be always right."""
        if (label := find_class(written, self._classes)) is None:
            label = find_class(written, [NEUTRAL])
        if label is None:
            raise InputError.of("no_label", label=str(written), classes=self._classes[:30])
        if not 0 <= row < len(self.status):
            raise InputError.of("no_row", position=row, rows=len(self.status))
        self.labels[row], self.by_hand[row] = label, True
        self.complains[row] = label in self._complaining
        self.is_neutral[row] = polarity(label) == NEUTRAL
        if self.status[row] in ("unsure", "unknown"):
            self.status[row], self.counted[row] = "ok", True

    def rate(
        self,
        complaints: np.ndarray,
        probability: np.ndarray,
        audit: Sequence[str | None] | None,
        label_map: Mapping[str, str] | None,
        is_measured: bool,
    ) -> Rate:
        """Return the share of `complaints`, with a range that an `audit` of some rows narrows."""
        flagged, probability = complaints[self.counted], probability[self.counted]
        if audit and any(audit) and not any(compress(audit, self.status != OUTSIDE)):
            log.warning("No audited comment is in this period, so its rate is not corrected.")
            audit = None
        if audit is None:
            return unaudited_rate(flagged, probability, is_measured)
        truth = self.read_audit(audit, label_map)
        if (labelled := np.isfinite(truth).sum()) < min(_FEW_LABELS, len(truth)):
            log.warning(
                "Only %d comments are labelled; about 200 give a useful interval.", labelled
            )
        return audited_rate(flagged, probability, truth)

    def read_audit(
        self, audit: Sequence[str | None], label_map: Mapping[str, str] | None
    ) -> np.ndarray:
        """Return what the labels of the counted rows mean, or refuse them."""
        labels = match_labels(list(compress(audit, self.counted)), mapping=label_map)
        return _truth(labels, self._classes, self._complaining)


def _complaint_classes(classes: list[Any], named: Sequence[Any]) -> list[Any]:
    usual = "complaint" if "complaint" in classes else NEGATIVE
    found = [find_class(label, classes) for label in named or [usual]]
    if None not in found:
        return found
    if named:
        raise InputError.of(
            "unknown_complaint", label=str(named[found.index(None)]), classes=classes[:30]
        )
    raise InputError.of("no_complaint_label", classes=classes[:30])


def _truth(labels: list[Any], classes: list[Any], complaining: list[Any]) -> np.ndarray:
    """Return 1 for a complaint, 0 for anything else (a neutral too), and NaN for no label."""
    meanings = {None: np.nan}
    for label in dict.fromkeys(label for label in labels if label is not None):
        if (found := find_class(label, classes)) is not None:
            meanings[label] = found in complaining
        elif polarity(label):
            meanings[label] = polarity(label) == NEGATIVE
        else:
            raise InputError.of(
                "unknown_audit_label",
                label=str(label),
                classes=classes[:30],
                example=str(classes[0]),
            )
    if labels.count(None) == len(labels):
        raise InputError.of("empty_audit")
    return np.array([meanings[label] for label in labels], float)
