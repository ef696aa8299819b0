"""Reading the predictions and scores of another system, such as an LLM or a cloud service."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from baobian.errors import InputError
from baobian.evaluation import cautions
from baobian.evaluation.outcomes import Outcomes
from baobian.evaluation.ranking import Ranking
from baobian.evaluation.sample import class_index, code, column, read_labels
from baobian.tables.parsing.labels import find_class

logger = logging.getLogger(__name__)

NO_ANSWER = "(none)"
_CLEAR_SEPARATION = 0.9  # ROC AUC of the scores against the system's own labels


def read(
    predicted: Any,
    labels: list[Any],
    scores: Any,
    score_for: Any,
    label_map: Mapping[Any, Any] | None,
) -> tuple[Outcomes, np.ndarray, list[cautions.Caution]]:
    """Return the outcomes of the labelled rows, their positions, and any warnings."""
    both = read_labels(labels + column(predicted, "predictions", len(labels)), None, label_map)
    kept = np.flatnonzero([label is not None for label in both[: len(labels)]])
    if not len(kept):
        raise InputError.of("no_labels_to_measure")
    classes, truth = code([both[row] for row in kept])
    answers = [both[len(labels) + row] for row in kept]
    names, guesses = code(_spelled_as(answers, classes), classes)
    outcomes = Outcomes(names, truth, guesses)

    answered = np.array([answer is not None for answer in answers])
    blanks = {"count": int((~answered).sum()), "rows": len(kept)}
    warnings = [cautions.caution("unanswered", **blanks)] if blanks["count"] else []
    if scores is not None:
        cells = column(scores, "scores", len(labels))
        values = np.full(len(kept), np.nan)
        values[answered] = [_number(cells[row]) for row in kept[answered]]
        outcomes = _with_scores(outcomes, values, score_for)
    elif score_for is not None:
        raise InputError.of("class_without_scores")
    return outcomes, kept, warnings


def _spelled_as(answers: list[Any], classes: list[Any]) -> list[Any]:
    given, _ = code([answer for answer in answers if answer is not None])
    found = {answer: find_class(answer, classes) for answer in given}
    if all(label is None for label in found.values()):
        raise InputError.of(
            "unmatched_predictions",
            predictions=list(given[:10]) or "all are blank",
            labels=list(classes[:10]),
        )
    names = {answer: answer if label is None else label for answer, label in found.items()}
    return [names.get(answer, NO_ANSWER) for answer in answers]


def _number(cell: Any) -> float:
    written = str(cell).strip()
    try:
        value = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise InputError.of("score_not_a_number", cell=f"{cell!r:.40}")
    return value


def _with_scores(outcomes: Outcomes, values: np.ndarray, score_for: Any) -> Outcomes:
    """Add what follows from one score a row, which is NaN where there was no answer."""
    answered = ~np.isnan(values)
    classes = [index for index, label in enumerate(outcomes.labels) if label != NO_ANSWER]
    scored: int | None
    if score_for is not None:
        scored = class_index(score_for, outcomes.labels)
    else:
        scored = _class_scored(values[answered], outcomes.predicted[answered], classes)
        meaning = "confidence" if scored is None else f"the score for {outcomes.labels[scored]}"
        advice = {"advice": "change with --score-for LABEL"}
        logger.info("Reading the scores as %s.", meaning, extra=advice)

    is_probability = ((values[answered] >= 0) & (values[answered] <= 1)).all()
    if scored is None and not is_probability:
        raise InputError.of(
            "scores_out_of_range", low=float(np.nanmin(values)), high=float(np.nanmax(values))
        )
    scores, confidence = {}, values if scored is None else None
    if len(classes) == 2:
        opposite = 1 - values if is_probability else -values
        named = outcomes.predicted if scored is None else scored
        scores = {index: np.where(named == index, values, opposite) for index in classes}
        if scored is not None and is_probability:
            confidence = np.where(outcomes.predicted == scored, values, opposite)
    elif scored is not None:
        scores = {scored: values}
    # A row with no answer is the last to be flagged as anything.
    scores = {
        index: np.nan_to_num(own, nan=min(np.nanmin(own), 0)) for index, own in scores.items()
    }
    confidence = None if confidence is None else np.where(answered, confidence, 0)
    return replace(outcomes, scores=scores, confidence=confidence)


def _class_scored(values: np.ndarray, predicted: np.ndarray, classes: list[int]) -> int | None:
    """Return the class whose predictions have the high scores, or None if these are confidences."""
    if len(classes) > 2 or ((values >= 0.5) & (values <= 1)).all():
        return None
    for index in classes:
        separation = Ranking(values, predicted == index).summary()["roc_auc"]
        if separation is not None and separation >= _CLEAR_SEPARATION:
            return index
    return None
