"""Checking the labels that a caller hands to `CommentTagger`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from baobian._utils.frames import as_pandas
from baobian.classifier.arguments import is_frame
from baobian.errors import InputError
from baobian.tables.parsing.label_lists import read_indicators, split_cells


def label_lists(y: Any, n_rows: int, classes: Sequence[Any] | None = None) -> list[list[Any]]:
    """Return each row's labels. The columns of a bare matrix are `classes`, or else 0, 1, ..."""
    y = y.toarray() if hasattr(y, "toarray") else as_pandas(y)
    if isinstance(y, str | bytes | Mapping) or not isinstance(y, Iterable):
        raise InputError(f"Expected a list of labels for each comment, but got {y!r:.40}.")
    if is_frame(y):
        lists = read_indicators({name: list(column) for name, column in y.items()})  # type: ignore[attr-defined]
    elif _is_matrix(rows := list(y), getattr(y, "ndim", 1) == 2):
        columns = np.transpose(rows).tolist()
        if classes and len(classes) != len(columns):
            raise InputError(f"The matrix has {len(columns)} columns for {len(classes)} labels.")
        lists = read_indicators(dict(zip(classes or range(len(columns)), columns, strict=True)))
    else:
        lists = split_cells(rows, known=classes or ())
    if len(lists) != n_rows:
        raise InputError(
            f"There are {n_rows} comments but {len(lists)} lists of labels. Give one for each."
        )
    return lists


def tag_matrix(lists: Sequence[Iterable[Any]], labels: Sequence[Any]) -> np.ndarray:
    """Return (rows, labels) of bool.

    >>> tag_matrix([["b"], []], ["a", "b"]).tolist()
    [[False, True], [False, False]]
    """
    places = {label: place for place, label in enumerate(labels)}
    tags = np.zeros((len(lists), len(labels)), bool)
    for row, own in enumerate(lists):
        tags[row, [places[label] for label in own]] = True
    return tags


def _is_matrix(rows: list[Any], is_array: bool) -> bool:
    """Rows of 0 and 1 that are all as long, and longer than one, are not numbered labels."""
    if not rows or not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        return False
    if len(set(map(len, rows))) > 1 or not all(cell in (0, 1) for row in rows for cell in row):
        return False
    return is_array or len(rows[0]) > 1
