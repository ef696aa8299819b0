"""The HTML tables and Excel 2003 XML that many back offices export under the name .xls."""

import re
from collections.abc import Collection, Iterator
from html.parser import HTMLParser

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import Batch
from baobian.tables.formats import grid
from baobian.tables.formats.merged import Covered, filled_down
from baobian.tables.formats.source import Source

_OPENING = re.compile(r"\s*<(?:!doctype|\?xml|html|head|meta|body|style|table)\b", re.IGNORECASE)


def is_markup(source: Source) -> bool:
    return bool(_OPENING.match(source.head))


def batches(source: Source, expected: Collection[str]) -> Iterator[Batch]:
    parser = _Tables(source.name)
    parser.feed(source.text())
    parser.close()
    parser.handle_endtag("table")  # which an export may leave out
    if not any(parser.tables):
        raise InputError.of("page_without_table", file=source.name)
    rows = max(parser.tables, key=len)
    return filled_down(grid.batches(grid.chunked(rows), source.name, expected))


class _Tables(HTMLParser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.tables: list[list[list[str]]] = [[]]
        self.pieces: list[str] | None = None  # of the cell that is open
        self.width = self.height = 1  # of that cell
        self.covering: dict[int, tuple[int, Covered]] = {}  # by column: its last row, its value

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.handle_data("\n")
        elif tag == "table":
            self._close_cell()
            self.tables.append([])
            self.covering.clear()
        elif tag in ("tr", "row"):
            self._close_cell()
            self.tables[-1].append([])
            self._cover()
        elif tag in ("td", "th", "cell") and self.tables[-1]:
            self._close_cell()
            counts = {key: int(value[:6]) for key, value in attrs if value and value.isdecimal()}
            row = self.tables[-1][-1]
            while len(row) < min(counts.get("ss:index", 0) - 1, limits.COLUMNS):
                row.append("")
                self._cover()
            self.pieces = []
            self.width = counts.get("colspan", 1 + counts.get("ss:mergeacross", 0))
            self.height = counts.get("rowspan", 1 + counts.get("ss:mergedown", 0))

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "cell", "tr", "table"):
            self._close_cell()

    def handle_data(self, data: str) -> None:
        if self.pieces is not None:
            self.pieces.append(data)

    def _cover(self) -> None:
        """Add the cells that come next in the row, if a merged cell above takes their place."""
        rows = self.tables[-1]
        while (above := self.covering.get(len(rows[-1]))) and above[0] >= len(rows):
            rows[-1].append(above[1])

    def _close_cell(self) -> None:
        if self.pieces is None:
            return
        text, rows = "".join(self.pieces).strip(), self.tables[-1]
        for cell in [text] + [""] * (min(self.width, limits.COLUMNS + 1) - 1):
            self.covering[len(rows[-1])] = len(rows) + self.height - 1, Covered.by(cell)
            rows[-1].append(cell)
        self._cover()
        self.pieces = None
        if len(text) > limits.CELL_CHARACTERS:
            raise limits.cell_too_long(self.name, row=len(rows))
        if len(rows[-1]) > limits.COLUMNS:
            raise limits.too_many_columns(self.name, row=len(rows))
