"""Whatever `analyze` is given, as tables: files, a frame, a series or a list of texts."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import pandas as pd

from baobian._utils.frames import as_pandas
from baobian.classifier.arguments import texts_of
from baobian.errors import InputError
from baobian.tables import Batch, Comments, free_name, read_comments
from baobian.tables.parsing.cells import as_text, share
from baobian.tables.parsing.written_date import is_date

Source: TypeAlias = str | os.PathLike[str] | Comments | pd.DataFrame | Iterable[Any]
Read = TypeVar("Read")

MOST_ROWS = 1_500_000

_FILE_NAME = re.compile(
    r".{1,4096}\.(?:[ct]sv|txt|xls[xm]?|json|jsonl|ndjson|parquet|xml|html?|arff|db|sqlite3?)",
    re.IGNORECASE,
)


class Tables(NamedTuple):
    tables: list[Comments]
    texts: list[str] | None = None  # as they were given, if the source was only texts
    row_labels: pd.Index | None = None  # the label of each row in a frame or a series


def read_source(source: Source, text: Sequence[str], expected: Sequence[str]) -> Tables:
    """Read `source`. The strings of a list are comments, unless all are the names of files."""
    source = as_pandas(source)
    if isinstance(source, pd.DataFrame):
        if source.empty:
            raise InputError("The table has no rows. Give one with a column of comments.")
        check_size(len(source))
        return _indexed(Batch.of(source), source.index, text)
    is_one = isinstance(source, str | os.PathLike | Comments)
    items: list[Any] = [source] if is_one else list(source) if isinstance(source, Iterable) else []
    if not items:
        raise InputError(
            f"There are no comments in {source!r:.40}. Give a path, a frame or a list of texts."
        )
    if is_one or all(map(_is_file, items)):
        return Tables(
            [
                replace(item)  # a copy, whose roles the export may add to
                if isinstance(item, Comments)
                else read_comments(item, text=text, expected=expected, check=check_size)
                for item in items
            ]
        )
    check_size(len(items))
    texts = texts_of(items if isinstance(source, Iterator) else source)
    rows = Batch({"text": texts}, range(1, len(texts) + 1))
    index = source.index if isinstance(source, pd.Series) else pd.RangeIndex(len(texts))
    return _indexed(rows, index, ["text"])._replace(texts=texts)


def read_rival(read: partial[Read]) -> Read:
    """Read a rival's export by the columns that were named for ours, unless it has others."""
    try:
        return read()
    except InputError as error:
        if error.code != "no_column":
            raise
        unnamed: dict[str, Any] = {"text": (), "date": None, "rating": None}
        return read(**{role: unnamed[role] for role in unnamed.keys() & read.keywords})


def check_size(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError.of("too_many_rows", limit=MOST_ROWS)


def _is_file(item: Any) -> bool:
    if isinstance(item, str):
        return bool(_FILE_NAME.fullmatch(item))
    return isinstance(item, os.PathLike | Comments)


def _indexed(rows: Batch, index: pd.Index, text: Sequence[str]) -> Tables:
    """Find the comments in `rows`, which are dated by their `index` unless a column dates them."""
    date = None
    levels = map(index.get_level_values, range(index.nlevels))
    if (dates := next(filter(_holds_dates, levels), None)) is not None:
        date = free_name(str(dates.name or "index"), rows.columns)
        column = Batch.of(pd.DataFrame({date: dates})).columns
        rows = replace(rows, columns=rows.columns | column)
    table = Comments.of(rows, text=text)
    table.roles = replace(table.roles, date=table.roles.date or date)
    positions = pd.Index(rows.numbers).get_indexer(table.rows.numbers)
    return Tables([table], row_labels=index[positions])


def _holds_dates(level: pd.Index) -> bool:
    return share(list(map(as_text, level.dropna()[:100])), is_date) > 0.8
