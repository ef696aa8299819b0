"""Narrowing a run to some rows: those with a value in a column, or those from a day on."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from baobian.analysis.ingest.sources import Tables
from baobian.errors import InputError
from baobian.tables import Comments
from baobian.tables.parsing.cells import as_text
from baobian.tables.parsing.dates import china_now, parse_dates
from baobian.text.masking import mask_names

_MOST_LISTED = 20
_HALF_A_YEAR = np.timedelta64(182, "D")


def conditions(where: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return the values that each column may have, given one or several.

    >>> conditions({"店铺": ["甲", "乙"], "评分": 1.0})
    {'店铺': ['甲', '乙'], '评分': ['1']}
    """
    listed = {k: v if isinstance(v, list | tuple | set) else [v] for k, v in where.items()}
    return {str(name): list(map(as_text, values)) for name, values in listed.items()}


def rows_where(source: Tables, where: Mapping[str, list[str]]) -> Tables:
    """Keep the rows that meet every condition, whatever their case, width or outer spaces."""
    if not where:
        return source
    kept = np.ones(sum(len(table.texts) for table in source.tables), bool)
    for name, values in where.items():
        columns = (x.rows.texts(x.profile.require(name, "--where")) for x in source.tables)
        cells = [cell for column in columns for cell in column]
        keys = np.array(list(map(_key, cells)), object)
        for value in values:
            if _key(value) not in keys:
                commonest = Counter(filter(None, cells)).most_common(_MOST_LISTED)
                known = mask_names([cell[:30] for cell, _ in commonest])
                raise InputError.of("no_value", column=name, value=value, values=known)
        kept &= np.isin(keys, list(map(_key, values)))
    if not kept.any():
        raise InputError.of("no_row_fits", columns=list(where))
    parts = np.split(kept, np.cumsum([len(table.texts) for table in source.tables])[:-1])
    return Tables(
        [_take(x, marks) for x, marks in zip(source.tables, parts, strict=True) if marks.any()],
        source.texts and list(compress(source.texts, kept)),
        None if source.row_labels is None else source.row_labels[kept],
    )


def first_day(written: Any, dates: np.ndarray, file: str) -> np.datetime64:
    """Read the day from which to report on `dates`. Without a year, it is the nearest their end."""
    if np.isnat(dates).all():
        raise InputError.of("no_dates_to_cut", file=file)
    last = dates[~np.isnat(dates)].max()
    read = parse_dates([written], now=china_now())
    if read.year_inferred[0]:
        read = parse_dates([written], saved_at=np.array([last + _HALF_A_YEAR]))
    day = read.values[0].astype("M8[D]")
    if np.isnat(day) or read.ambiguous:
        raise InputError.of("not_a_day", value=str(written))
    if day > last:
        raise InputError.of("nothing_since", file=file, day=str(day), last=str(last)[:10])
    return day


def _key(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().casefold()


def _take(table: Comments, marks: np.ndarray) -> Comments:
    profile = copy(table.profile)  # its samples stay those of the whole file
    profile.rows = table.rows.take(np.flatnonzero(marks).tolist())
    texts = list(compress(table.texts, marks))
    return replace(table, rows=profile.rows, profile=profile, texts=texts)
