"""The labelled rows to measure on, and which of their classes matters most."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from baobian._utils.frames import as_pandas
from baobian.base.algorithm import JoinedComments
from baobian.classifier import arguments
from baobian.classifier.common import MAX_CLASSES, CommentModel
from baobian.errors import InputError
from baobian.tables.parsing.labels import NEGATIVE, clean_labels, find_class, match_labels
from baobian.text import fingerprints

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """The rows that have both a comment and a label."""

    texts: list[str]
    table: Any  # the same rows with their other columns, or None if they came as a list
    labels: list[Any]  # the model's classes, in its order, then any others
    truth: np.ndarray  # positions in `labels`
    kept: np.ndarray  # positions among the rows given
    n_given: int

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        text: str | Sequence[str] | None,
        classes: Sequence[Any] | None = None,
        label_map: Mapping[Any, Any] | None = None,
    ) -> LabelledRows:
        """Read comments as `CommentClassifier` does, and spell their labels as in `classes`."""
        X = as_pandas(X)
        texts = arguments.texts_of(X, text)
        cells = column(y, "labels", len(texts))
        cells = [cell if text.strip() else None for cell, text in zip(cells, texts, strict=True)]
        given = read_labels(cells, classes, label_map)
        kept = labelled_rows(given, "no comment or no label")
        labels, truth = code([given[row] for row in kept], classes or ())
        table = X.take(kept) if arguments.is_frame(X) or isinstance(X, JoinedComments) else None
        return cls([texts[row] for row in kept], table, labels, truth, kept, len(texts))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def duplicates(self) -> np.ndarray:
        """A number for each row, equal for comments that differ in no more than punctuation."""
        return fingerprints(self.texts)

    def take(self, rows: np.ndarray) -> LabelledRows:
        table = None if self.table is None else self.table.take(rows)
        texts = [self.texts[row] for row in rows]
        return replace(self, texts=texts, table=table, truth=self.truth[rows], kept=self.kept[rows])

    def comments_for(self, model: CommentModel[Any], rows: np.ndarray) -> JoinedComments:
        """Return some rows as `model` is to read them, whether it is trained or tested on them."""
        names = [] if self.table is None else model.side_names
        side = arguments.side_cells(self.table.take(rows), names) if names else {}
        return JoinedComments([self.texts[row] for row in rows], side)

    def labels_of(self, rows: np.ndarray) -> list[Any]:
        return [self.labels[index] for index in self.truth[rows]]


def labelled_rows(labels: list[Any], fault: str = "no label") -> np.ndarray:
    """Return the positions of the labels that are not None, and say how many were."""
    kept = np.flatnonzero([label is not None for label in labels])
    if not len(kept):
        raise InputError.of("nothing_to_measure")
    if left_out := len(labels) - len(kept):
        logger.warning("Left out %d of %d rows: %s.", left_out, len(labels), fault)
    return kept


def column(cells: Any, name: str, n_rows: int | None = None) -> list[Any]:
    """Return a list, array or series as a list, having checked its length."""
    cells = as_pandas(cells)
    if isinstance(cells, str | bytes | Mapping) or not isinstance(cells, Iterable):
        raise InputError(f"Expected a list of {name}, one for each row, but got {cells!r:.40}.")
    values = np.array(cells if hasattr(cells, "__len__") else list(cells), dtype=object).ravel()
    if n_rows is not None and len(values) != n_rows:
        raise InputError(f"There are {n_rows} rows but {len(values)} {name}. Give one for each.")
    if not any(issubclass(kind, np.generic) for kind in set(map(type, values))):
        return list(values)
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def read_labels(
    cells: list[Any], classes: Sequence[Any] | None, label_map: Mapping[Any, Any] | None
) -> list[Any]:
    """Unify the spellings of labels, with None for a row to leave out. Numbers stay numbers."""
    if classes is not None and not label_map and set(cells) <= {None, *classes}:
        return cells
    cleaned = clean_labels(cells)
    matched = match_labels(cleaned, classes, label_map)
    pairs = zip(cleaned, cells, strict=True)
    numbers: dict[Any, Any] = {
        name: cell for name, cell in pairs if name and not isinstance(cell, str)
    }
    return matched if classes else [numbers.get(name, name) for name in matched]


def code(given: list[Any], classes: Sequence[Any] = ()) -> tuple[list[Any], np.ndarray]:
    """Return `classes` followed by any other labels, sorted, and each row's position in that."""
    others = sorted(set(given) - set(classes), key=lambda label: (isinstance(label, str), label))
    labels = [*classes, *others]
    if len(labels) > MAX_CLASSES:
        raise InputError.of("too_many_classes", classes=len(labels), limit=MAX_CLASSES)
    position = {label: index for index, label in enumerate(labels)}
    return labels, np.array([position[label] for label in given], dtype=np.int64)


def class_index(label: Any, labels: list[Any]) -> int:
    """Find a class that the user named, in any of its spellings."""
    if (found := find_class(label, labels)) is None:
        raise InputError.of("no_such_class", label=label, labels=_first(labels))
    return labels.index(found)


def _first(labels: list[Any]) -> list[Any]:
    return labels[:20] + ["…"] * (len(labels) > 20)


def choose_focus(focus: Any, labels: list[Any], truth: np.ndarray | None) -> int:
    """Return the class asked for, else complaints, the rarer of two or the commonest of many."""
    if focus is not None:
        return class_index(focus, labels)
    if (complaint := find_class(NEGATIVE, labels)) is not None:
        return labels.index(complaint)
    if truth is None:
        raise InputError.of("no_focus", labels=_first(labels))
    support = np.bincount(truth, minlength=len(labels))
    return int(support[1] <= support[0]) if len(labels) == 2 else int(support.argmax())
