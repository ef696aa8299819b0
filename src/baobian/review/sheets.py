"""The sheets that a person fills in: rows to label, and labels to check."""

import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from baobian._utils.logs import silenced
from baobian.classifier import CommentClassifier
from baobian.classifier.common import CommentModel
from baobian.errors import InputError
from baobian.explanation import Language
from baobian.review.picking import pick_rows, suspect_labels
from baobian.tables import (
    Comments,
    Examples,
    free_name,
    open_table,
    refuse_losing_work,
    write_frame,
)
from baobian.tables.detect import names
from baobian.tables.parsing.labels import NEUTRAL, find_class, polarity
from baobian.tables.writing import output_format

log = logging.getLogger(__name__)

_TO_LABEL, _TO_CHECK = {"zh": "待标注", "en": "To label"}, {"zh": "待核对", "en": "To check"}
_TOLERATED_SHARE = 0.02  # of the rows, that a model which checks them was trained on


@dataclass(frozen=True)
class ReviewSheet:
    """Some rows of a file, with a drop-down of labels in `column`."""

    comments: Comments
    rows: np.ndarray
    added: dict[str, Any]  # the cells of the new columns, of which `column` is the first
    choices: list[Any]
    title: dict[str, str]
    coloured: tuple[str, ...] = ()

    @property
    def column(self) -> str:
        return next(iter(self.added))

    def write(self, path: Path, lang: Language) -> None:
        """Lead with the row's number in its file, its comment, and the added columns."""
        frame = self.comments.frame.iloc[self.rows].copy()
        number = free_name("row", frame.columns)
        frame[number] = [self.comments.rows.numbers[row] for row in self.rows]
        for name, cells in self.added.items():
            frame[name] = cells
        order = dict.fromkeys([number, *self.comments.roles.own_words, *self.added, *frame.columns])
        choices, name = {self.column: self.choices}, self.title[lang]
        write_frame(path, frame[list(order)], name=name, choices=choices, coloured=self.coloured)


def refuse_losing_labels(path: Path) -> None:
    """Raise `OutputError` if a new sheet at `path` could cost somebody's work."""
    if output_format(path) == ".xlsx" or not _is_unfilled(path):
        refuse_losing_work(path)


def _is_unfilled(path: Path) -> bool:
    """Whether a file in a format that has no room for a seal is a sheet with no label yet."""
    try:
        with silenced("baobian"), open_table(path) as table:
            rows = table.read()
    except InputError:
        return False
    labels = [name for name in rows.columns if re.fullmatch(r"label(_\d+)?", name)]
    is_sheet = "row" in rows.columns and bool(labels)
    return is_sheet and not any(cell for name in labels for cell in rows.texts(name))


def find_labels(comments: Comments, model: CommentClassifier) -> str | None:
    """Return the column of labels. The file may have none, so a weak guess is not enough."""
    if (column := comments.roles.label) is None:
        return None
    values, classes = set(comments.profile.samples[column]), model.classes_.tolist()
    known = sum(bool(polarity(value)) or find_class(value, classes) is not None for value in values)
    if names.rank(column, "label") in (0, 1) or known > len(values) / 2:
        log.info("Labels: column %r.", column, extra={"advice": "change with --label"})
        return column
    advice = {"advice": "if it holds labels to check, name it with --label"}
    log.info("Column %r is not read as labels.", column, extra=advice)
    return None


def label_choices(model: CommentModel) -> list[Any]:
    """Return the labels to offer. A sample is fair only if every row can be given one."""
    classes = model.classes_.tolist()
    is_two_sided = {polarity(name) for name in classes} == {"positive", "negative"}
    return [*classes, NEUTRAL] if is_two_sided else classes


def labelled_rows(comments: Comments, column: str | None) -> np.ndarray:
    """Return which rows have something in `column`. If that is None, no row has."""
    cells = comments.rows.texts(column) if column else [""] * len(comments.texts)
    return np.array([bool(cell.strip()) for cell in cells], dtype=bool)


def is_ready_to_check(comments: Comments, column: str) -> bool:
    """Whether most rows have a label, as do all that `label` marked as doubtful."""
    is_labelled = labelled_rows(comments, column)
    marks = [name for name in comments.rows.columns if name.startswith("status")]
    statuses = (np.array(comments.rows.texts(name))[~is_labelled] for name in marks)
    return is_labelled.mean() > 0.5 and not any("doubtful" in each for each in statuses)


def sheet_to_label(
    comments: Comments,
    model: CommentClassifier,
    column: str | None,
    count: int,
    *,
    random: bool,
    random_state: int,
) -> ReviewSheet:
    """Pick among the rows that have no label in `column`, as `pick_rows` does.

    The model's guess is not shown, because people tend to agree with what they are shown.
    """
    X = comments.joined(model.side_names)
    pairs = zip(X.texts, labelled_rows(comments, column), strict=True)
    X = replace(X, texts=["" if done else text for text, done in pairs])
    rows = pick_rows(model, X, count, random=random, random_state=random_state)
    if len(rows) == 0:
        raise InputError.of("nothing_to_label", file=comments.name)
    choices = label_choices(model) if random else model.classes_.tolist()
    column = column or free_name("label", comments.rows.columns)
    return ReviewSheet(comments, rows, {column: None}, choices, _TO_LABEL)


def sheet_to_check(
    examples: Examples, start_from: CommentClassifier | None, count: int | None, random_state: int
) -> tuple[ReviewSheet, int]:
    """Return the `count` labels likeliest to be wrong, and how many look wrong in all."""
    texts, labels, column = examples.texts, examples.labels, examples.label_column
    if start_from and (start_from.side_ or start_from.has_seen(texts).mean() > _TOLERATED_SHARE):
        log.info("The model has seen these rows or needs side columns, so it is not used.")
        start_from = None
    found = suspect_labels(texts, labels, start_from=start_from, random_state=random_state)
    rows, suggested = found.rows[:count], free_name("predicted", examples.rows.columns)
    added = {
        column: [labels[row] for row in rows],
        suggested: found.suggested[:count],
        free_name("confidence", examples.rows.columns): found.confidence[:count].round(4),
    }
    sheet = ReviewSheet(examples, rows, added, sorted(set(labels)), _TO_CHECK, (column, suggested))
    return sheet, len(found.rows)
