"""The HTML tables that many back offices export under the name .xls."""

import re
from collections.abc import Collection, Iterator
from html.parser import HTMLParser

from baobian.errors import InputError
from baobian.tables.batch import Batch
from baobian.tables.formats import grid
from baobian.tables.formats.merged import SpanningRows, filled_down, whole_numbers
from baobian.tables.formats.source import Source

_OPENING = re.compile(r"\s*<(?:!doctype|\?xml|html|head|meta|body|style|table)\b", re.IGNORECASE)


def is_markup(source: Source) -> bool:
    return bool(_OPENING.match(source.head))


def batches(source: Source, expected: Collection[str]) -> Iterator[Batch]:
    parser = _Tables(source.name)
    parser.feed(source.text())
    parser.close()
    if parser.closes_rows and parser.is_in_row:
        raise InputError.of("cut_off", file=source.name)
    parser.handle_endtag("table")  # which an export may leave out
    if not (rows := max((table.rows for table in parser.tables), key=len)):
        raise InputError.of("page_without_table", file=source.name)
    return filled_down(grid.batches(grid.chunked(rows), source.name, expected))


class _Tables(HTMLParser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.tables = [SpanningRows(name)]
        self.pieces: list[str] | None = None  # of the cell that is open
        self.spans: dict[str, int] = {}  # of that cell
        self.is_in_row = self.closes_rows = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.handle_data("\n")
        elif tag == "table":
            self._close_cell()
            self.tables.append(SpanningRows(self.name))
        elif tag == "tr":
            self._close_cell()
            self.tables[-1].add_row()
            self.is_in_row = True
        elif tag in ("td", "th") and self.tables[-1].rows:
            self._close_cell()
            self.pieces, self.spans = [], whole_numbers(dict(attrs))

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self._close_cell()
        self.closes_rows |= tag == "tr"
        self.is_in_row &= tag not in ("tr", "table", "html")

    def handle_data(self, data: str) -> None:
        if self.pieces is not None:
            self.pieces.append(data)

    def _close_cell(self) -> None:
        if self.pieces is not None:
            width, height = (self.spans.get(key, 1) for key in ("colspan", "rowspan"))
            self.tables[-1].add_cell("".join(self.pieces).strip(), width=width, height=height)
            self.pieces = None
