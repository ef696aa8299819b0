"""Choosing among the sheets of a workbook, or the tables of a database."""

import logging
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Protocol

from baobian.errors import InputError
from baobian.tables.detect import layout, names
from baobian.tables.formats.source import Source
from baobian.tables.parsing.cells import filled

log = logging.getLogger(__name__)


class Book(Protocol):
    """A file that holds several tables."""

    titles: list[str]  # all of them, in the order that --sheet counts
    offered: list[str]  # those that may be read unasked, the likeliest first

    def height(self, title: str) -> int: ...

    def rows(self, title: str) -> Iterator[layout.Row]: ...


def choose(book: Book, source: Source, sheet: str | None, expected: Collection[str]) -> str:
    """Return the title that `sheet` names, or the first with a comment column, or the longest."""
    name, selection = source.name, source.selection
    if not book.titles:
        raise InputError.of("empty_file", file=name)
    selection.sheets = book.offered
    if sheet is not None:
        chosen = _named(book.titles, name, sheet)
        selection.sheet = chosen if len(book.titles) > 1 else None
        return chosen
    titles = book.offered or book.titles
    likely = [title for title in titles if _has_comments(book.rows(title), expected)]
    chosen, *selection.unread_sheets = likely or [max(titles, key=book.height)]
    selection.sheet = chosen if selection.unread_sheets else None
    if others := ", ".join(title for title in book.offered if title != chosen):
        advice = {"advice": "change with --sheet"}
        log.info("Reading sheet %r of %s, which also has %s.", chosen, name, others, extra=advice)
    return chosen


def _named(titles: list[str], name: str, sheet: str) -> str:
    if sheet in titles:
        return sheet
    if sheet.isdecimal() and 1 <= int(sheet) <= len(titles):
        return titles[int(sheet) - 1]
    raise InputError.of("no_sheet", file=name, sheet=sheet, sheets=titles)


def _has_comments(sheet: Iterator[layout.Row], expected: Collection[str]) -> bool:
    rows = list(islice(filter(filled, sheet), layout.HEAD_ROWS))
    position = layout.find_header(rows, expected) if rows else None
    if position is None or position == len(rows) - 1:
        return False
    header = filled(rows[position])
    if expected:
        return any(cell in expected for cell in header)
    # A sheet of notes is often headed 项目 and 内容.
    return any(names.rank(cell, "text") in (0, 1) for cell in header) and header[1:] != ["内容"]
