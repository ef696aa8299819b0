"""Side columns as users type them, turned into numbers and names."""

import logging
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from baobian.tables.parsing.dates import china_now, parse_dates

logger = logging.getLogger(__name__)

_GAPS = {"", "-", "--", "na", "n/a", "nan", "nat", "none", "null", "<na>", "#n/a"}
# No leading zero and at most 14 digits: 007 and an order number are names, not amounts.
_NUMBER = re.compile(
    r"[¥$]? ?([+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,13}|0|(?=\.\d))(?:\.\d*)?(?:e[+-]?\d\d?)?)"
    r" ?([万千kw]?)[+元%]?"
)
_MULTIPLES = {"": 1, "千": 1e3, "k": 1e3, "万": 1e4, "w": 1e4}
_READABLE_SHARE = 0.9
_SECONDS_A_DAY = 86_400


@dataclass
class SideColumns:
    """Whether each column holds numbers, dates or names. Decided once, from the training rows."""

    kinds: dict[str, str]

    @classmethod
    def of(cls, side: Mapping[str, Any], names: Sequence[str]) -> Self:
        return cls({name: _kind_of(side[name]) for name in names})

    def read(self, side: Mapping[str, Any], n_rows: int) -> pd.DataFrame:
        """Return floats (dates as days since 1970) and strings, with NaN or None in the gaps."""
        columns = {}
        for name, kind in self.kinds.items():
            codes, cells = _distinct(side.get(name, [None] * n_rows))
            values = _READERS[kind](cells)
            unread = [
                cell for cell, gap in zip(cells, pd.isna(values), strict=True) if cell and gap
            ]
            if unread:
                logger.warning(
                    "%r in %s is not a %s, so it counts as missing.", unread[0], name, kind
                )
            columns[name] = pd.Series(values[codes], dtype=values.dtype)
        return pd.DataFrame(columns)

    def show(self, values: dict[str, Any]) -> dict[str, Any]:
        """Return values that were read, by column, as a user would write them."""
        return {name: _WRITERS[self.kinds[name]](value) for name, value in values.items()}


def _distinct(column: Any) -> tuple[np.ndarray, list[str]]:
    """Return each row's index into the tidied cells. The last cell is the gap."""
    codes, cells = pd.factorize(pd.Series(column, dtype=getattr(column, "dtype", object)))
    return codes, [*map(_tidy, cells), ""]


def _tidy(cell: Any) -> str:
    whole = isinstance(cell, float | np.floating) and float(cell).is_integer()
    text = unicodedata.normalize("NFKC", str(int(cell) if whole else cell)).strip()
    return "" if text.lower() in _GAPS else text


def _kind_of(column: Any) -> str:
    if isinstance(getattr(column, "dtype", None), pd.CategoricalDtype):
        return "name"
    codes, cells = _distinct(column)
    present = np.array([cell not in ("", "?", "？") for cell in cells])[codes].sum()
    for kind in ("number", "date"):
        if np.isfinite(_READERS[kind](cells))[codes].sum() >= _READABLE_SHARE * present:
            return kind
    return "name"


def _numbers(cells: list[str]) -> np.ndarray:
    matches = (_NUMBER.fullmatch(cell.lower()) for cell in cells)
    return np.array(
        [float(m[1].replace(",", "")) * _MULTIPLES[m[2]] if m else np.nan for m in matches]
    )


def _days(cells: list[str]) -> np.ndarray:
    dates = parse_dates(cells, now=china_now())
    if dates.ambiguous:
        logger.warning("%s is ambiguous, and was read as %s.", *dates.ambiguous)
    return (dates.values - np.datetime64(0, "s")) / np.timedelta64(_SECONDS_A_DAY, "s")


def _names(cells: list[str]) -> np.ndarray:
    return np.array([cell.casefold() or None for cell in cells], dtype=object)


_READERS = {"number": _numbers, "date": _days, "name": _names}
_WRITERS: dict[str, Callable[[Any], Any]] = {
    "number": lambda number: float(f"{number:.6g}"),
    "date": lambda days: str(np.datetime64(int(days), "D")),
    "name": str,
}
