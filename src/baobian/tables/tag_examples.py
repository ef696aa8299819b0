"""The rows of a file that has any number of labels a row."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from baobian.errors import InputError
from baobian.tables.comments import Comments
from baobian.tables.detect.profile import has
from baobian.tables.detect.recognition import label_columns
from baobian.tables.examples import Examples, faults_of_texts
from baobian.tables.parsing.label_lists import are_indicators, read_indicators, regroup, split_cells
from baobian.tables.parsing.labels import clean_labels, find_class, match_labels

log = logging.getLogger(__name__)


@dataclass
class TagExamples(Examples):
    """The rows that have a comment. Each of `labels` is a sorted tuple, which may be empty."""

    all_label_columns: Sequence[str] = ()

    @property
    def label_columns(self) -> Sequence[str]:
        return self.all_label_columns

    def each_label(self) -> list[Any]:
        return [label for own in self.labels for label in own]

    def relabel(self, labels: Iterable[Any]) -> None:
        self.labels = [tuple(sorted(own, key=str)) for own in regroup(labels, self.labels)]

    def summary(self) -> str:
        sizes = list(map(len, self.labels))
        several, none = sum(size > 1 for size in sizes), sizes.count(0)
        counts = f"Rows with several labels: {several:,}. With none, as examples of that: {none:,}."
        return f"{super().summary()}\n  {counts}"


def select_tag_examples(
    comments: Comments,
    *,
    label: Sequence[str] = (),
    separator: str | None = None,
    classes: Iterable[Any] | None = None,
    mapping: Mapping[str, str] | None = None,
    keep_filler: bool = False,
) -> TagExamples:
    """Return the rows that have a comment, each with its labels. A blank means no label.

    Args:
        comments: What `read_comments` returns.
        label: Columns of lists or separated labels, or a column of yes and no for each label.
            By default they are recognised.
        separator: What stands between the labels in a cell. By default it is recognised.
        classes, mapping, keep_filler: As for `select_examples`.
    """
    classes = None if classes is None else list(classes)
    named = [comments.profile.require(name, "--label") for name in label]
    columns = list(dict.fromkeys(named)) or _choose_columns(comments, classes or [])
    if clashes := [column for column in columns if column in comments.roles.text]:
        raise InputError.of("comment_as_label", column=clashes[0])
    lists = _read(comments, columns, separator, classes or [])
    faults = faults_of_texts(comments.texts, keep_filler)
    examples = TagExamples.leaving_out(faults, comments, lists, columns[0])
    examples.all_label_columns = columns
    examples.relabel(match_labels(clean_labels(examples.each_label()), classes, mapping))
    if not any(examples.labels):
        raise InputError.of("no_row_has_a_label")
    return examples


def _read(
    comments: Comments, columns: list[str], separator: str | None, classes: list[Any]
) -> list[list[Any]]:
    cells = {name: comments.rows.cells(name) for name in columns}
    are_ids = len(columns) == 1 and find_class(1, classes) is not None
    if are_indicators(cells.values()) and not are_ids:
        return read_indicators(cells)
    # All at once, so that what one column shows of the separator holds for the others.
    lists = split_cells([cell for own in cells.values() for cell in own], separator, classes)
    n_rows = len(comments.texts)
    return [[label for own in lists[row::n_rows] for label in own] for row in range(n_rows)]


def _choose_columns(comments: Comments, classes: list[Any]) -> list[str]:
    profile = comments.profile
    others = [name for name in profile.columns if name not in comments.roles.own_words]
    candidates = label_columns(profile, comments.roles.text)
    indicators = [name for name in others if are_indicators([comments.rows.cells(name)])]
    if classes:
        indicators = [name for name in indicators if find_class(name, classes) is not None]
    listing = [name for name in candidates if name not in indicators and has(name, "label")]
    if not listing and len(indicators) > 1:
        candidates = indicators
    elif len(candidates) > 1:
        described = profile.describe(candidates)
        raise InputError.of("several_label_columns", file=comments.name, listing=described)
    elif not candidates:
        raise InputError.of("no_tag_columns", file=comments.name, listing=profile.describe(others))
    log.info(
        "Labels: %s.", ", ".join(map(repr, candidates)), extra={"advice": "change with --label"}
    )
    return candidates
