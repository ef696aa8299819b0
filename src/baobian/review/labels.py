"""An analyst's labels for some rows of an export: what they may be, and a file to keep them in."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from baobian.errors import InputError
from baobian.review.sheets import ReviewSheet
from baobian.tables import Batch, Comments, free_name
from baobian.tables.parsing.labels import find_class
from baobian.text import fingerprints

SAMPLE_SIZE = 200


def draw_sample(counted: np.ndarray) -> list[int]:
    """Return some of the `counted` rows at random. Any first few of them are a fair sample too.

    Every row draws its lot, so the sample hardly changes when a few more or fewer rows count.
    """
    order = np.random.default_rng(1).permutation(len(counted))
    return order[counted[order]][:SAMPLE_SIZE].tolist()


def as_audit(comments: Comments, labels: Mapping[int, Any]) -> tuple[Comments, str]:
    """Return labelled rows as a sample that `analyze` can audit with, and their column's name."""
    column = free_name("audit", comments.rows.columns)
    cells = {"text": [comments.texts[row] for row in labels], column: list(labels.values())}
    return Comments.of(Batch(cells, range(len(labels))), text=["text"]), column


def write_labels(path: Path, comments: Comments, labels: Mapping[int, Any]) -> None:
    """Write the labelled rows, for `read_labels` or `baobian train`."""
    added = {free_name("label", comments.rows.columns): list(labels.values())}
    ReviewSheet(comments, np.array(list(labels)), added, [], {"en": "Labels"}).write(path, "en")


def read_labels(
    labelled: Comments, comments: Comments, choices: Sequence[Any]
) -> tuple[dict[int, Any], int]:
    """Return the labels that a file gives to rows of `comments`, and how many it has besides.

    A label goes by its comment's words, so that it never lands on another comment. Among copies
    of a comment, it goes by the number of its row.
    """
    own = comments.rows.columns
    column = labelled.profile.find(free_name("label", own)) or labelled.roles.label
    if column is None:
        raise InputError.of("no_labels_to_import", file=labelled.name)
    copies: dict[int, dict[str, int]] = defaultdict(dict)
    for row, mark in enumerate(fingerprints(comments.texts).tolist()):
        copies[mark][str(comments.rows.numbers[row])] = row

    cells, numbers = labelled.rows.texts(column), labelled.rows.texts(free_name("row", own))
    labels = {}
    for mark, cell, number in zip(fingerprints(labelled.texts), cells, numbers, strict=True):
        if (label := find_class(cell, choices)) is not None and (rows := copies[int(mark)]):
            labels[rows.pop(number if number in rows else next(iter(rows)))] = label
    if not labels:
        raise InputError.of("foreign_labels", file=labelled.name, choices=list(choices))
    return labels, sum(bool(cell.strip()) for cell in cells) - len(labels)
