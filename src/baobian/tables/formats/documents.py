"""Finding the list of comments inside a JSON value."""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any, NamedTuple

from baobian.tables import limits
from baobian.tables.detect import names
from baobian.tables.formats.threads import is_product, text_keys
from baobian.tables.parsing.cells import as_text


class Candidate(NamedTuple):
    """A part of a document that could be its rows."""

    has_comments: bool
    has_objects: bool
    size: int  # 0 for an object that would be a row by itself
    path: str
    rows: list[Any]


def find_rows(document: Any, expected: Collection[str]) -> Candidate:
    """Return the most promising list.

    >>> find_rows({"tags": [1, 2, 3], "data": {"list": [{"content": "太慢了"}]}}, ()).path
    'data.list'
    """
    return max(_candidates(document, "", expected), key=lambda candidate: candidate[:3])


def is_page(record: Any, expected: Collection[str]) -> bool:
    """Whether a line holds a list of comments, rather than a comment of its own."""
    if not isinstance(record, dict) or is_too_deep([record]) or _is_comment(record, expected):
        return False
    best = find_rows(record, expected)
    return best.has_comments and best.has_objects and best.size > 1 and not is_product(record)


def is_too_deep(values: list[Any]) -> bool:
    for _ in range(limits.JSON_DEPTH + 1):
        nested = [value for value in values if isinstance(value, dict | list)]
        if not nested:
            return False
        values = [
            item for part in nested for item in (part.values() if isinstance(part, dict) else part)
        ]
    return True


def _candidates(value: Any, path: str, expected: Collection[str]) -> Iterator[Candidate]:
    if isinstance(value, dict) and (rows := _rows_under_columns(value) or _table_in(value)):
        value = rows
    if isinstance(value, list):
        objects = [item for item in value[:100] if isinstance(item, dict)]
        keys = chain.from_iterable(objects) if objects else [path.rpartition(".")[2]]
        has_comments = bool(value) and any(_is_text(key, expected) for key in keys)
        has_fields = any(isinstance(item, dict | list) for item in value[:100])
        yield Candidate(has_comments, has_fields, len(value), path, value)
    elif isinstance(value, dict):
        alone = _is_comment(value, expected)
        yield Candidate(alone, alone, 0, path, [value])
        for key, item in value.items():
            if isinstance(item, dict | list):
                yield from _candidates(item, f"{path}.{key}" if path else key, expected)
    else:
        yield Candidate(False, False, 0, path, [value])


def _rows_under_columns(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Return the rows of an object that lists its column names once, and its rows as lists."""
    match value:
        case {"columns": [*header], "data": [*rows]} | {"columns": [*header], "rows": [*rows]}:
            keys = list(map(as_text, header))
            if all(
                isinstance(row, list) and len(row) == len(set(keys)) == len(keys) for row in rows
            ):
                return [dict(zip(keys, row, strict=True)) for row in rows]
    return None


def _table_in(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Return the rows of an object that holds records by id, or columns as pandas writes them."""
    numbered = (re.search(r"\d", key) and isinstance(item, dict) for key, item in value.items())
    if len(value) > 1 and all(numbered):
        return list(value.values())
    columns = {}
    for name, cells in value.items():
        if isinstance(cells, dict) and all(map(str.isdigit, cells)):
            cells = list(cells.values())
        if not isinstance(cells, list) or not cells or isinstance(cells[0], dict | list):
            return None
        columns[name] = cells
    if len(set(map(len, columns.values()))) != 1:
        return None
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _is_comment(record: dict[str, Any], expected: Collection[str]) -> bool:
    worded = text_keys(record)
    return any(
        (isinstance(item, str) or key in worded) and _is_text(key, expected)
        for key, item in record.items()
    )


def _is_text(key: str, expected: Collection[str]) -> bool:
    return key in expected or names.rank(key, "text") in (0, 1)
