"""Files, a frame or a list of texts as one export: what is known of each row before any model."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from baobian.analysis.ingest.dating import Dating, date_rows
from baobian.analysis.ingest.duplicates import Repeats
from baobian.analysis.ingest.narrowing import conditions, rows_where
from baobian.analysis.ingest.set_aside import SetAside, set_aside
from baobian.analysis.ingest.sources import Source, check_size, read_source
from baobian.analysis.ingest.stars import find_by_values, rate_rows, warn_of_unreadable
from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.errors import InputError
from baobian.explanation import Language
from baobian.tables import Comments, free_name
from baobian.tables.comments import unread_columns
from baobian.tables.detect.companions import Companions, read_authors, read_likes
from baobian.tables.detect.recognition import unreadable_rating
from baobian.tables.detect.speakers import shop_rows
from baobian.tables.own_words import blank_foreign
from baobian.tables.parsing.labels import clean_labels
from baobian.text.masking import mask, mask_names
from baobian.text.masking.labelled import heads_accounts
from baobian.text.masking.spans import fold

log = logging.getLogger(__name__)

_FILE = {"zh": "文件", "en": "file"}  # what `by` calls the file that a row came from


@dataclass(frozen=True)
class Column:
    """A column by its role. Each file may call it something else, or not have it."""

    name: str
    cells: list[str]


@dataclass(frozen=True)
class Columns:
    """The names of the columns that were read."""

    text: list[str]
    date: str | None
    rating: str | None
    group: str | None


class Export:
    """The rows of `source`, end to end.

    Args:
        source: A path; what `read_comments` returns; a list of either; a frame; or a list of texts.
        text, date, rating, by: Columns, recognised if left out.
        audit: A column of labels, in the export or in one file that is a sample of the others.
        where: The value, or values, that a row must have in some columns. The rest are dropped.
        lang: The language of `warnings`.
        templates: For a part of a larger export, as in `Repeats`.

    Attributes:
        texts: Each customer's own words, with a line each for a title and a follow-up.
        comments: The text that positions count in: `texts`, but a list of texts unchanged.
        dates, stars: When each row was written, or NaT; its rating out of five, or NaN.
            If too many dates are missing, all are NaT.
        dating: The dates as they were read, and which are rough or unreadable.
        groups, where: The columns to compare by, and the conditions, fit to be shown.
        numbers, file_codes: Each row's number in its own table, and that table's position.
        index: Each row's label in the frame or series that it came from, or else its position.
        names: What to call each file, with its sheet if it has several. Empty without files.
        warnings: Sentences on what changes the meaning of the figures. Add one with `warn`.

    >>> export = Export(["太慢了<br>商家回复：亲，抱歉", "无", ""])
    >>> export.texts, export.set_aside.tolist()
    (['太慢了', '', ''], ['', 'placeholder', 'empty'])
    """

    def __init__(
        self,
        source: Source,
        *,
        text: Sequence[str] = (),
        date: str | None = None,
        rating: str | None = None,
        by: Sequence[str] = (),
        audit: str | None = None,
        where: Mapping[str, Any] | None = None,
        lang: Language = "zh",
        templates: np.ndarray | None = None,
    ) -> None:
        self.lang, wanted = lang, conditions(where or {})
        self.warnings: list[str] = []
        expected = [name for name in (date, rating, audit, *by, *wanted) if name]
        tables, listed, index = rows_where(read_source(source, text, expected), wanted)
        self.tables, sample = _set_sample_apart(tables, audit)
        self.names = _names(self.tables)
        self.texts = [text for table in self.tables for text in table.texts]
        check_size(len(self.texts))
        self.comments = listed or self.texts
        self.index = pd.RangeIndex(len(self.texts)) if index is None else index
        self._templates = None if templates is None else templates[self.index]
        self.numbers = [number for table in self.tables for number in table.rows.numbers]
        self.file_codes = np.repeat(range(len(self.tables)), [len(t.texts) for t in self.tables])

        self.date_column = self._column(date, "date", "--date")
        self.dating = self._read_dates()
        self.dates = np.where(self.dating.are_usable, self.dating.times, np.datetime64("NaT", "s"))
        self.rating_column, self.stars = self._read_stars(rating)
        groups = [self._group(name) for name in dict.fromkeys(by or [""])]
        self.groups = [
            Column(x.name, self._mask_cells(x.name, _one_spelling(x.cells))) for x in groups if x
        ]
        self.where = {name: self._mask_cells(name, values) for name, values in wanted.items()}
        self.audit = self._read_audit(audit, sample) if audit else None
        self._warn_of_unread()

    def warn(self, *, zh: str, en: str) -> None:
        """Put a sentence at the top of the report and the workbook, and on standard error."""
        if (sentence := mask(zh if self.lang == "zh" else en)) not in self.warnings:
            self.warnings.append(sentence)
            log.warning(en)

    @property
    def columns(self) -> Columns:
        return Columns(
            text=list(dict.fromkeys(name for t in self.tables for name in t.roles.own_words)),
            date=self.date_column.name if self.date_column else None,
            rating=self.rating_column.name if self.rating_column else None,
            group=self.groups[0].name if self.groups else None,
        )

    @cached_property
    def blanked(self) -> list[str]:
        """`comments`, with spaces in place of whatever the customer did not write."""
        if self.comments is self.texts:
            return self.texts
        return list(map(blank_foreign, self.comments))

    @cached_property
    def masked(self) -> list[str]:
        """`blanked`, as it may be shown."""
        return list(map(mask, self.blanked))

    @property
    def set_aside(self) -> np.ndarray:
        """For each row, "" if it counts, or else one of `set_aside.REASONS`."""
        return self._set_aside.reasons

    @property
    def pasted(self) -> dict[int, int]:
        """The first row of each pasted text, and how often it appears; the commonest first."""
        return self._set_aside.pasted

    @cached_property
    def answered(self) -> pd.arrays.BooleanArray:
        """Whether the shop or developer has replied, or NA where the export does not show it."""
        pairs = zip(self.tables, self._companions, strict=True)
        marks = [mark for table, found in pairs for mark in found.answered(table.rows, table.roles)]
        return pd.array(marks, "boolean")

    @cached_property
    def likes(self) -> np.ndarray:
        """How many readers liked each comment, or NaN where the export does not show it."""
        shown = np.array([found.likes is not None for found in self._companions])
        return np.where(shown[self.file_codes], read_likes(self._companion("likes")), np.nan)

    @cached_property
    def versions(self) -> list[str]:
        """The version of the app that each comment is about, or ""."""
        return mask_names(self._companion("version"))

    @cached_property
    def occasions(self) -> np.ndarray:
        """A code that the rows share which one customer wrote on one day, as under ten items."""
        orders = _codes(self._companion("order"))
        # The three ranges do not meet: authors, then orders, then the rows that show neither.
        rows = np.arange(len(orders))
        known = [self._authors >= 0, orders >= 0]
        writers = np.select(known, [self._authors, len(rows) + orders], 2 * len(rows) + rows)
        days = pd.factorize(self.dating.times.astype("M8[D]").astype(np.int64))[0]
        return pd.factorize(writers * len(rows) + days)[0]

    def source_of(self, row: int) -> str | None:
        """Return the file and sheet to name beside a row's number, if it could be in several."""
        several = len(self.tables) > 1 or self.tables[0].selection.sheet
        return self.names[self.file_codes[row]] if several else None

    def for_model(self, model: CommentClassifier) -> JoinedComments:
        """Return the comments, beside any side columns that the model learned from."""
        return JoinedComments.concatenate(table.joined(model.side_names) for table in self.tables)

    def cells(self) -> dict[str, list[Any]]:
        """Return every column of every table as it was read, blank where a table lacks it."""
        names = dict.fromkeys(name for table in self.tables for name in table.rows.columns)
        widened = [table.rows.widened(names) for table in self.tables]
        return {name: [cell for rows in widened for cell in rows.cells(name)] for name in names}

    def _column(self, name: str | None, role: str, flag: str) -> Column | None:
        """Return the column that the user named, or else the one that looks like the `role`."""
        if name:
            names = [table.profile.require(name, flag) for table in self.tables]
            return Column(names[0], self._end_to_end(names))
        names = [getattr(table.roles, role) for table in self.tables]
        if not (first := next(filter(None, names), None)):
            return None
        log.info("%ss: column %r.", role.title(), first, extra={"advice": f"change with {flag}"})
        return Column(first, self._end_to_end(names))

    def _group(self, name: str) -> Column | None:
        is_file = name.lower() in _FILE.values() and self.names
        if is_file and not all(table.profile.find(name) for table in self.tables):
            return Column(_FILE[self.lang], [self.names[code] for code in self.file_codes])
        return self._column(name, "group", "--by")

    def _mask_cells(self, name: str, cells: list[str]) -> list[str]:
        """Judge cells by their whole column, of which `where` may have left only one value."""
        others, heading = [], ""
        for table, known in zip(self.tables, self._companions, strict=True):
            if column := table.profile.find(name):
                others += table.profile.samples.get(column, [])
                if column in (known.author, known.order) or heads_accounts(fold(column)):
                    heading = column
        return mask_names([*cells, *others], heading)[: len(cells)]

    def _read_dates(self) -> Dating:
        if (column := self.date_column) is None:
            return Dating.without_dates(len(self.texts))
        saved_at = self._end_to_end([table.roles.saved_at for table in self.tables])
        has_text = np.array([bool(text.strip()) for text in self.texts])
        return date_rows(column.name, column.cells, saved_at, self.file_codes, has_text, self.warn)

    def _read_stars(self, name: str | None) -> tuple[Column | None, np.ndarray]:
        for table in self.tables:
            if not (name or table.roles.rating):
                table.roles = replace(table.roles, rating=find_by_values(table))
        if column := self._column(name, "rating", "--rating"):
            stars = rate_rows(column.name, column.cells, self.file_codes, self.warn)
            return None if np.isnan(stars).all() else column, stars
        for table in self.tables:
            if unreadable := unreadable_rating(table.profile, table.roles):
                warn_of_unreadable(unreadable, self.warn)
        return None, np.full(len(self.texts), np.nan)

    def _read_audit(self, audit: str, sample: Comments | None) -> list[str | None]:
        if sample:
            return _carry_over(sample, audit, self.texts)
        names = [table.profile.require(audit, "--audit") for table in self.tables]
        return clean_labels(self._end_to_end(names))

    def _warn_of_unread(self) -> None:
        for table in self.tables:
            if unread := unread_columns(table.profile, table.roles):
                shown = "".join(f"“{name}”" for name in unread[:5]) + "…" * (len(unread) > 5)
                self.warn(
                    zh=f"{shown}列里也有用户写的内容，本报告没有计入。",
                    en=f"What customers wrote in {shown.replace('”“', '”, “')} was not read.",
                )
            if lost := table.lost():
                self.warn(
                    zh=f"有 {lost:,} 条评论被 Excel 变成了 #NAME? 等错误值，原文已丢失。",
                    en=f"Excel turned {lost:,} comments into errors such as #NAME?, and their "
                    "words are lost.",
                )
            if sheets := table.selection.unread_sheets:
                self.warn(
                    zh=f"{table.name} 只分析了工作表“{table.selection.sheet}”，"
                    f"“{'”“'.join(sheets)}”里的内容没有计入。",
                    en=f"Only sheet “{table.selection.sheet}” of {table.name} was read, and not "
                    f"“{'”, “'.join(sheets)}”.",
                )
            for key in table.selection.unread_replies:
                self.warn(
                    zh=f"“{key}”下的回复可能是商家写的，没有计入。",
                    en=f"The replies under “{key}” may be the shop's, and were not read.",
                )

    @cached_property
    def _companions(self) -> list[Companions]:
        return [Companions.of(table.profile, table.roles) for table in self.tables]

    @cached_property
    def _authors(self) -> np.ndarray:
        return _codes(read_authors(self._companion("author")))

    def _companion(self, kind: str) -> list[str]:
        return self._end_to_end([getattr(found, kind) for found in self._companions])

    def _end_to_end(self, names: Sequence[str | None]) -> list[str]:
        """Return the cells of one column from each table, blank for a table that has none."""
        cells: list[str] = []
        for table, name in zip(self.tables, names, strict=True):
            cells += map(str.strip, table.rows.texts(name)) if name else [""] * len(table.texts)
        return cells

    @cached_property
    def _set_aside(self) -> SetAside:
        repeats = Repeats(
            texts=self.texts,
            authors=self._authors,
            identifiers=_codes(self._companion("identifier")),
            times=self.dating.times,
            files=self.file_codes,
            templates=self._templates,
        )
        blank = np.concatenate([table.blank() for table in self.tables])
        by_shop = np.concatenate([shop_rows(table.profile, table.roles) for table in self.tables])
        return set_aside(repeats, blank, by_shop, self.stars)


def _names(tables: Sequence[Comments]) -> list[str]:
    names: list[str] = []
    for table in tables:
        if table.name:
            sheet = table.selection.sheet
            names.append(free_name(f"{table.name} [{sheet}]" if sheet else table.name, names))
    return mask_names(names)


def _one_spelling(cells: list[str]) -> list[str]:
    """Spell names that differ only in width, invisible marks or how accents are stored alike."""
    firsts: dict[str, str] = {}
    spellings = {}
    for cell in dict.fromkeys(cells):
        visible = "".join(each for each in cell if unicodedata.category(each) != "Cf")
        key = unicodedata.normalize("NFKC", visible)
        spellings[cell] = firsts.setdefault(key, unicodedata.normalize("NFC", cell))
    return [spellings[cell] for cell in cells]


def _codes(cells: list[str]) -> np.ndarray:
    """Number the different cells, giving -1 to a blank one."""
    return pd.factorize(np.array([cell or None for cell in cells], object))[0]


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
        raise InputError.of("foreign_audit", file=sample.name, column=audit)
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
