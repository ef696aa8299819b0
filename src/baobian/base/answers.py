"""How a classifier's or a tagger's answers are laid out for users: as columns, or as rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

Columns = dict[str, np.ndarray]


def is_answered(status: np.ndarray) -> np.ndarray:
    return (status == "ok") | (status == "unsure")


def probability_columns(classes: np.ndarray, probabilities: np.ndarray) -> Columns:
    return {f"probability_{name}": own for name, own in zip(classes, probabilities.T, strict=True)}


def blank_unanswered(columns: Columns, blank: float | None, decimals: int | None) -> Columns:
    """Round the numbers. Where `status` says there is no answer, put `blank`, or None for a label.

    >>> status, shares = np.array(["ok", "empty"], object), np.array([0.875, 0.5])
    >>> blank_unanswered({"confidence": shares, "status": status}, None, 1)["confidence"].tolist()
    [0.9, None]
    """
    answered = is_answered(columns["status"])

    def shown(values: np.ndarray) -> np.ndarray:
        if values.dtype == object:
            return np.where(answered, values, np.array(None))
        values = values.astype(np.float64)
        values = values if decimals is None else values.round(decimals)
        return np.where(answered, values, np.array(blank))

    return {name: own if name == "status" else shown(own) for name, own in columns.items()}


def as_rows(
    columns: Mapping[str, np.ndarray], classes: np.ndarray, probabilities: np.ndarray | None
) -> list[dict[str, Any]]:
    """Return a dictionary for each comment, in which any `probabilities` are one more."""
    cells = {name: column.tolist() for name, column in columns.items()}
    if probabilities is not None:
        labels = classes.tolist()
        cells["probabilities"] = [
            dict(zip(labels, own, strict=True)) for own in probabilities.tolist()
        ]
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
