"""The labelled rows of a file, and an account of the rows that were left out."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from baobian.errors import InputError
from baobian.tables.comments import Comments
from baobian.tables.detect.recognition import is_vague, label_columns
from baobian.tables.parsing.cells import excerpt
from baobian.tables.parsing.label_lists import example_of_list
from baobian.tables.parsing.labels import (
    NEUTRAL,
    clean_labels,
    has_three_classes,
    match_labels,
    renames_middle,
)
from baobian.tables.parsing.ratings import parse_ratings
from baobian.text.placeholders import is_placeholder

log = logging.getLogger(__name__)


@dataclass
class Examples(Comments):
    """The rows that have both a comment and a label."""

    labels: list[Any]
    label_column: str
    skipped: dict[str, list[int]]  # the row numbers left out, by reason

    @classmethod
    def leaving_out(
        cls, reasons: Sequence[str | None], comments: Comments, labels: Sequence[Any], column: str
    ) -> Self:
        """Return the rows that have no reason to be left out."""
        kept = [position for position, reason in enumerate(reasons) if not reason]
        skipped: dict[str, list[int]] = {}
        for reason, number in zip(reasons, comments.rows.numbers, strict=True):
            if reason:
                skipped.setdefault(reason, []).append(number)
        return cls(
            comments.name,
            comments.rows.take(kept),
            comments.roles,
            comments.profile,
            texts=[comments.texts[position] for position in kept],
            labels=[labels[position] for position in kept],
            label_column=column,
            skipped=skipped,
        )

    @property
    def label_columns(self) -> Sequence[str]:
        return [self.label_column]

    def each_label(self) -> list[Any]:
        """Return the labels of all rows, end to end."""
        return self.labels

    def relabel(self, labels: Iterable[Any]) -> None:
        """Take a label from `labels` in place of each of `each_label()`."""
        self.labels = list(islice(labels, len(self.labels)))

    def summary(self) -> str:
        """Say how many rows are used, and why the others are not."""
        total = len(self.texts) + sum(map(len, self.skipped.values()))
        lines = [f"Using {len(self.texts):,} of {total:,} rows of {self.name}."]
        for reason, numbers in self.skipped.items():
            shown = ", ".join(map(str, numbers[:3])) + (", …" if len(numbers) > 3 else "")
            rows = "rows" if len(numbers) > 1 else "row"
            lines.append(f"  Skipped {len(numbers):,}: {reason} ({rows} {shown})")
        return "\n".join(lines)


def select_examples(
    comments: Comments,
    *,
    label: str | None = None,
    rating: str | None = None,
    classes: Iterable[Any] | None = None,
    mapping: Mapping[str, str] | None = None,
    keep_filler: bool = False,
    three_classes: bool = False,
) -> Examples:
    """Return the rows that have a comment and a label, and say why the others are left out.

    Args:
        comments: What `read_comments` returns.
        label: The column of labels, by name or by number from 1. By default it is recognised.
        rating: A column of ratings to take the labels from instead. Middle ones are left out,
            unless `classes`, `mapping` or `three_classes` has a place for them.
        classes: A model's classes. Labels are spelled as these are, or else left out.
        mapping: Labels to rename first, such as `{"1": "positive"}`. A rating goes by its
            value or by its sentiment.
        keep_filler: Keep the rows that hold only a platform's filler, such as 系统默认好评.
        three_classes: Keep the middle ratings, as "neutral".
    """
    column, is_rating = _choose_column(comments, label, rating)
    if column in comments.roles.text:
        raise InputError.of("comment_as_label", column=column)
    cells = comments.rows.texts(column)
    classes = None if classes is None else list(classes)
    if not is_rating and not set(cells) <= set(map(str, classes or ())):
        _warn_of_lists(comments.rows.cells(column), column)
    keeps_middle = (
        three_classes or has_three_classes(classes or ()) or renames_middle(mapping or ())
    )
    given = (
        _from_ratings(cells, column, mapping or (), keeps_middle)
        if is_rating
        else clean_labels(cells)
    )
    unlabelled = "no rating" if is_rating else "no label"
    faults = faults_of_texts(comments.texts, keep_filler)

    reasons: list[str | None] = []
    for fault, cell, name in zip(faults, cells, given, strict=True):
        if fault:
            reasons.append(fault)
        elif name is None:
            reasons.append("unreadable rating" if is_rating and cell.strip() else unlabelled)
        elif is_rating and name == NEUTRAL and not keeps_middle:
            reasons.append("middle rating")
        else:
            reasons.append(None)
    usable = [None if reason else name for name, reason in zip(given, reasons, strict=True)]
    labels = match_labels(usable, classes, mapping)
    _report_renames(usable, labels)

    for position, name in enumerate(labels):
        if name is None and not reasons[position]:
            reasons[position] = f"label {given[position]!r} matches no class"
    examples = Examples.leaving_out(reasons, comments, labels, column)
    if not examples.texts:
        raise InputError.of("nothing_labelled", column=column, listing=f"\n{examples.summary()}")
    return examples


def faults_of_texts(texts: list[str], keep_filler: bool) -> list[str | None]:
    """Return why each comment is of no use, whatever its label, or None."""
    filler = None if keep_filler else "placeholder, the platform's filler"
    return [
        "empty comment" if not text.strip() else filler if is_filler else None
        for text, is_filler in zip(texts, is_placeholder(texts).tolist(), strict=True)
    ]


def _warn_of_lists(cells: Sequence[Any], column: str) -> None:
    if example := example_of_list(cells):
        log.warning(
            "Column %r seems to hold several labels a row, as in %s. "
            "Each combination is read as one class.",
            column,
            excerpt(example),
            extra={"advice": "to keep them apart, train with --multi-label"},
        )


def _choose_column(comments: Comments, label: str | None, rating: str | None) -> tuple[str, bool]:
    """Return the column to take labels from, and whether it holds ratings."""
    profile, roles = comments.profile, comments.roles
    if label and rating:
        raise InputError.of("label_and_rating")
    if label:
        return profile.require(label, "--label"), False
    if rating:
        return profile.require(rating, "--rating"), True
    candidates = label_columns(profile, roles.text)
    in_doubt = len(candidates) > 1 or any(is_vague(profile, name) for name in candidates)
    if in_doubt and roles.rating and roles.rating not in candidates:
        candidates.append(roles.rating)
    if len(candidates) > 1:
        raise InputError.of(
            "several_label_columns", file=comments.name, listing=profile.describe(candidates)
        )
    advice = {"advice": "change with --label or --rating"}
    if candidates:
        log.info("Labels: column %r.", candidates[0], extra=advice)
        return candidates[0], False
    if roles.rating:
        log.info("Labels: the ratings in column %r.", roles.rating, extra=advice)
        return roles.rating, True
    raise InputError.of(
        "no_label_column", file=comments.name, listing=profile.describe(profile.columns)
    )


def _from_ratings(
    cells: list[str], column: str, renamed: Iterable[str], keeps_middle: bool
) -> list[str | None]:
    ratings = parse_ratings(cells)
    written = [cell for cell in cells if cell.strip()]
    if written and set(clean_labels(written)) <= {"0", "1", "-1"} and len(set(written)) > 1:
        raise InputError.of("labels_as_ratings", column=column, labels=sorted(set(written)))
    if written and not any(stars is not None for stars in ratings.stars):
        raise InputError.of("no_ratings", column=column, first=excerpt(written[0]))
    labels = ratings.labels_naming(cells, renamed)
    drops_middle = NEUTRAL in labels and not keeps_middle
    log.info(
        "Ratings are out of %s: %g and up is positive, %g and below is negative.",
        ratings.scale,
        0.8 * ratings.scale,
        0.4 * ratings.scale,
        extra={"advice": "--three-classes keeps the middle"} if drops_middle else None,
    )
    return labels


def _report_renames(before: list[str | None], after: list[Any]) -> None:
    pairs = Counter(zip(before, after, strict=True))
    renames = [f"{old} as {new}" for old, new in pairs if new is not None and old != str(new)]
    if renames:
        log.info("Reading %s.", ", ".join(renames))
