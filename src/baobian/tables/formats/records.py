"""JSON Lines, and JSON documents with a list of comments somewhere inside."""

import json
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch
from baobian.tables.formats import documents, grid
from baobian.tables.formats.source import Source
from baobian.tables.formats.threads import Record, Threads, has_threads
from baobian.tables.parsing.cells import as_plain

log = logging.getLogger(__name__)

# A bracket alone is not enough, since comments open with [微笑] and {话题}.
_OPENING = re.compile(r'\s*(?:(?://|#).*\s+)?(?:\{\s*["}]|\[\s*(?:[{"\]]|\[\s*[\["\d]))')
# JD and Tmall answer with a call, as in fetchJSON_comment98({...});
_CALL = re.compile(r'\s*[A-Za-z_$][\w$.]*\((?=\s*\{\s*")', re.ASCII)
_BLANKS = " \t\r\n\ufeff"
_BETWEEN_VALUES = re.compile(f"[{_BLANKS},]+")
_DECODER = json.JSONDecoder(strict=False)
_LINES_SUFFIXES = (".jsonl", ".ndjson")


def is_json(source: Source) -> bool:
    named = source.suffix in (".json", *_LINES_SUFFIXES)
    opens = source.head.lstrip().startswith(("{", "[")) or _is_value(source.head.split("\n")[0])
    return bool(_OPENING.match(source.head) or _CALL.match(source.head)) or (named and opens)


def batches(source: Source, expected: Collection[str]) -> Iterator[Batch]:
    # The first line may be one long comment, so look as far as needed for its end.
    head = source.head if "\n" in source.head else source.start(limits.LINE_CHARACTERS)
    first, _, rest = head.strip().replace("\r", "\n").partition("\n")
    named = source.suffix in _LINES_SUFFIXES and first.startswith("{") and len(first) > 1
    if named or (rest and _is_value(first)):
        return _lines(source, expected)
    return _document(source, expected)


def _lines(source: Source, expected: Collection[str]) -> Iterator[Batch]:
    table, paged = _Records(source), None
    for block in source.blocks():
        lines = enumerate(block.lines, block.first_line)
        values = {at: _parse(line, source.name, at) for at, line in lines if line.strip()}
        numbers = [number for number, found in values.items() for _ in found]
        records = list(chain.from_iterable(values.values()))
        if paged is None and records:
            paged = documents.is_page(records[0], expected)
        if paged:  # a crawler saved each response as a line
            pages = [_rows_in(page, source.name, expected).rows for page in records]
            numbers = [number for number, rows in zip(numbers, pages, strict=True) for _ in rows]
            records = list(chain.from_iterable(pages))
        yield from table.batches(records, numbers, block.done)


def _document(source: Source, expected: Collection[str]) -> Iterator[Batch]:
    values = _parse(_without_call(source.text()), source.name, 1)
    if len(values) > 1 and not documents.is_page(values[0], expected):
        values = [values]  # each is a record, as jq and mongoexport --pretty print them
    pages = [_rows_in(value, source.name, expected) for value in values]
    path, records = pages[0].path, [record for page in pages for record in page.rows]
    if path:
        log.info("Reading the list under %r in %s.", path, source.name)
    if records and all(isinstance(record, list) for record in records):
        rows = [["" if cell is None else cell for cell in row] for row in records]
        return grid.batches(grid.chunked(rows), source.name, expected)
    return _Records(source).batches(records, range(1, len(records) + 1), 1.0)


def _without_call(text: str) -> str:
    call = _CALL.match(text)
    return text[call.end() :].rstrip("); \r\n") if call else text


def _rows_in(document: Any, name: str, expected: Collection[str]) -> documents.Candidate:
    if documents.is_too_deep([document]):
        raise limits.nested_too_deep(name)
    return documents.find_rows(document, expected)


class _Records:
    """Turns records into batches, with a column for each key that it has seen."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self.keys: dict[str, None] = {}
        self.threads = Threads(source.name, source.selection.unread_replies)

    def batches(self, values: list[Any], numbers: Sequence[int], done: float) -> Iterator[Batch]:
        records = [value if isinstance(value, dict) else {"text": value} for value in values]
        self._check_depth(records, numbers)
        if has_threads(records):
            threads = self.threads.unfold(records)
            numbers = [number for number, rows in zip(numbers, threads, strict=True) for _ in rows]
            records = list(chain.from_iterable(threads))
        limits.check_cells(map(dict.values, records), numbers, self.name)
        self.keys.update(dict.fromkeys(chain.from_iterable(records)))
        if len(self.keys) > limits.COLUMNS:
            raise limits.too_many_columns(self.name)
        for start in range(0, len(records), BATCH_ROWS):
            part = slice(start, start + BATCH_ROWS)
            columns = {key: [record.get(key) for record in records[part]] for key in self.keys}
            yield Batch(columns, numbers[part], done)

    def _check_depth(self, records: list[Record], numbers: Sequence[int]) -> None:
        if documents.is_too_deep(records):
            rows = zip(numbers, records, strict=True)
            number = next(number for number, record in rows if documents.is_too_deep([record]))
            raise limits.nested_too_deep(self.name, row=number)


def _parse(text: str, name: str, line: int) -> list[Any]:
    """Return the values in a text, since a crawler may append one after another."""
    values: list[Any] = []
    position = len(text) - len(text.lstrip(_BLANKS))
    try:
        while position < len(text) or not values:
            value, position = _DECODER.raw_decode(text, position)
            values.append(value)
            if gap := _BETWEEN_VALUES.match(text, position):
                position = gap.end()
        if "\\ud" in text or "\\uD" in text:
            values = as_plain(values)  # which mends half an emoji
    except RecursionError:
        raise limits.nested_too_deep(name, line=line) from None
    except ValueError as error:
        line += text.rstrip()[: getattr(error, "pos", 0)].count("\n")
        raise InputError.of(
            "invalid_json", file=name, line=line, cause=str(getattr(error, "msg", error))
        ) from error
    return values


def _is_value(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
