"""One or several files read as one export, with the columns that an analysis uses."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.errors import InputError
from baobian.parsing.dates import read_dates
from baobian.parsing.labels import clean_labels
from baobian.tables import Batch, Comments, parse_ratings
from baobian.tables.comments import choose_roles, join_texts
from baobian.tables.detect.recognition import Profile

log = logging.getLogger(__name__)

MOST_ROWS = 500_000


@dataclass(frozen=True)
class Column:
    """A column by its role. Each file may call it something else, or not have it."""

    name: str
    cells: list[str]


class Export:
    """The rows of `files`, end to end."""

    def __init__(self, files: Sequence[Comments], audit: str | None = None) -> None:
        self.files, sample = _set_sample_apart(files, audit)
        self.names = [PurePath(file.name).name for file in self.files]
        self.texts = [text for file in self.files for text in file.texts]
        if len(self.texts) > MOST_ROWS:
            raise InputError(
                f"There are {len(self.texts):,} rows, and an analysis takes at most {MOST_ROWS:,}, "
                "since it holds them all in memory. Analyse a shorter period or a random sample."
            )
        self.numbers = [number for file in self.files for number in file.rows.numbers]
        self.file_codes = np.repeat(range(len(self.files)), [len(f.texts) for f in self.files])
        self.audit: list[str | None] | None = None
        if audit and sample:
            self.audit = _carry_over(sample, audit, self.texts)
        elif audit:
            self.audit = clean_labels(self.named(audit, "--audit").cells)

    def named(self, name: str, flag: str) -> Column:
        return self._join([file.profile.require(name, flag) for file in self.files])

    def recognised(self, role: str, flag: str) -> Column | None:
        """Return the column that looks like the "date", "rating" or "group", and log it."""
        names = [getattr(file.roles, role) for file in self.files]
        if not any(names):
            return None
        column = self._join(names)
        log.info("%ss: column %r (change with %s).", role.title(), column.name, flag)
        return column

    def dates(self, column: Column | None) -> np.ndarray:
        return read_dates(column.cells) if column else np.full(len(self.texts), "NaT", "M8[s]")

    def stars(self, column: Column | None) -> np.ndarray:
        """Return ratings out of five, or NaN. Each file may have a scale of its own."""
        stars = np.full(len(self.texts), np.nan)
        if column:
            cells = np.array(column.cells, object)
            for rows in (self.file_codes == code for code in range(len(self.files))):
                stars[rows] = np.array(parse_ratings(cells[rows]).stars, float)
            if np.isnan(stars).all():
                log.warning("Column %r holds no ratings that could be read.", column.name)
        return stars

    def for_model(self, model: CommentClassifier) -> JoinedComments:
        """Return the comments, beside any side columns that the model learned from."""
        return JoinedComments.concatenate(file.joined(model.side_names) for file in self.files)

    def columns(self) -> dict[str, list[Any]]:
        """Return every column of every file, blank where a file does not have it."""
        names = dict.fromkeys(name for file in self.files for name in file.rows.columns)
        widened = [file.rows.widened(names) for file in self.files]
        return {name: [cell for rows in widened for cell in rows.cells(name)] for name in names}

    def _join(self, names: Sequence[str | None]) -> Column:
        cells: list[str] = []
        for file, name in zip(self.files, names, strict=True):
            cells += map(str.strip, file.rows.texts(name)) if name else [""] * len(file.texts)
        return Column(next(filter(None, names)), cells)


def comments_in(frame: pd.DataFrame, text: Sequence[str] | None) -> Comments:
    """Treat a data frame as a file that has been read."""
    if frame.empty:
        raise InputError("The table has no rows. Give one with a column of comments.")
    rows = Batch.of(frame)
    profile = Profile(rows, "the table")
    roles = choose_roles(profile, text)
    return Comments("", rows, roles, profile, join_texts(rows, roles.text))


def _set_sample_apart(
    files: Sequence[Comments], audit: str | None
) -> tuple[list[Comments], Comments | None]:
    """Tell a labelled sample of the other files, as `review --random` writes, from more rows."""
    labelled = [file for file in files if audit and file.profile.find(audit)]
    others = [file for file in files if not (audit and file.profile.find(audit))]
    if len(labelled) != 1 or not others:
        return list(files), None
    sample = labelled[0]
    known = {text.strip() for file in others for text in file.texts}
    if np.mean([text.strip() in known for text in sample.texts]) < 0.9:
        raise InputError(
            f"Only {sample.name} has the column {audit!r}, and its comments are not drawn from the "
            "other files, so it cannot stand for them. Label a random sample of all the files."
        )
    log.info("Labels: column %r of %s, a sample of the other files.", audit, sample.name)
    return others, sample


def _carry_over(sample: Comments, audit: str, texts: list[str]) -> list[str | None]:
    rows = defaultdict(list)
    for row, text in enumerate(texts):
        rows[text.strip()].append(row)
    labels: list[str | None] = [None] * len(texts)
    for text, label in zip(
        sample.texts, clean_labels(sample.column(audit, "--audit")), strict=True
    ):
        if rows[text.strip()]:
            labels[rows[text.strip()].pop(0)] = label
    return labels
