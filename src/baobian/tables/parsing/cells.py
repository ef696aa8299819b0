"""One cell: what it says as text, and what kind of value that is."""

import datetime as dt
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from baobian.tables.parsing.written_date import is_date

NUMBER = re.compile(r"[+-]?(?:\d+(?:,\d{3})*(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?%?")
# Exports wrap long order numbers in ="..." or in tabs, so that Excel keeps every digit.
WRAPPED_DIGITS = re.compile(r'="([0-9]+)"|\t([0-9]+)\t?|([0-9]+)\t')
_CODE = re.compile(r"(?:https?:)?//[!-~]+|[!-~]+@[!-~]+|(?=[!-~]*\d)[!-~]+")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
HAN = re.compile("[\u3400-\u9fff]")


def as_text(cell: Any) -> str:
    """Return what a spreadsheet would show for a cell.

    >>> [as_text(cell) for cell in (666.0, None, float("nan"), {"赞": [1, 2]})]
    ['666', '', '', '{"赞":[1,2]}']
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, dict | list | tuple):
        return as_json(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if cell is None or cell != cell:
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


# Printing a float is slow, and confidences, ratings and prices take few values.
_float_as_text = lru_cache(maxsize=2**14)(as_text)


def as_texts(cells: Sequence[Any]) -> list[str]:
    """Return `as_text` of each cell, without a call for each where one type fills the column."""
    types = set(map(type, cells))
    if types <= {str}:
        return list(cells)
    if types <= {str, int, type(None)}:
        return ["" if cell is None else str(cell) for cell in cells]
    return list(map(_float_as_text if types <= {float, type(None)} else as_text, cells))


def as_json(cell: Any) -> str:
    return json.dumps(as_plain(cell), ensure_ascii=False, separators=(",", ":"))


def as_plain(cell: Any) -> Any:
    """Return a cell in the types that JSON has, with no digit lost.

    >>> as_plain([float("nan"), Decimal("9.90"), dt.date(2026, 3, 1), "慢".encode()])
    [None, 9.9, '2026-03-01', '慢']
    """
    match cell:
        case str():
            return encodable(cell)
        case None | int():
            return cell
        case dict():
            return {encodable(as_text(key)): as_plain(value) for key, value in cell.items()}
        case list() | tuple():
            return list(map(as_plain, cell))
        case float():
            return cell if math.isfinite(cell) else None
        case Decimal() if cell.is_finite() and cell == int(cell):
            return int(cell)
        case Decimal() if cell == Decimal(str(float(cell))):
            return as_plain(float(cell))
        case dt.date() | dt.time():
            return cell.isoformat()
    return as_text(cell)


def as_object(cell: Any) -> dict[str, Any]:
    """Return a nested object, even one that a CSV file or a sheet holds as JSON, or else {}."""
    if isinstance(cell, str) and cell.startswith('{"'):
        with suppress(ValueError, RecursionError):
            cell = as_plain(json.loads(cell))
    return cell if isinstance(cell, dict) else {}


def as_list(cell: Any) -> list[Any]:
    """Return a nested list, even one of objects that a cell holds as JSON, or else []."""
    if isinstance(cell, str) and cell.startswith('[{"'):
        with suppress(ValueError, RecursionError):
            cell = as_plain(json.loads(cell))
    return cell if isinstance(cell, list) else []


def encodable(text: str) -> str:
    """Replace half an emoji, which a platform leaves when it shortens a comment."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def filled(cells: Iterable[Any]) -> list[str]:
    """Return the text of the cells that are not blank."""
    return [text for cell in cells if (text := as_text(cell).strip())]


def is_figure(text: str) -> bool:
    """Whether a text is a number or a date, which no column name and few comments are."""
    if len(text) > 40:
        return False
    return bool(NUMBER.fullmatch(text) or WRAPPED_DIGITS.fullmatch(text)) or is_date(text)


def is_wording(text: str) -> bool:
    """Whether a text is words, as opposed to a figure, an identifier or a link."""
    return not (is_figure(text) or _CODE.fullmatch(text[:200]))


def share(texts: Sequence[str], test: Callable[[str], object]) -> float:
    """Return the fraction of `texts` that pass `test`, or 0 if there are none."""
    return sum(bool(test(text)) for text in texts) / max(len(texts), 1)


def excerpt(text: str, length: int = 30) -> str:
    """Quote the start of a text in a message."""
    return repr(text if len(text) <= length else text[:length] + "…")
