"""Excel 2003 XML (SpreadsheetML), which many back offices export under the name .xls."""

import html
import re
from collections.abc import Collection, Iterator
from xml.parsers import expat

from baobian.errors import InputError
from baobian.tables.batch import Batch, free_name
from baobian.tables.detect.layout import Row
from baobian.tables.formats import error_cells, grid, sheets
from baobian.tables.formats.merged import SpanningRows, filled_down, whole_numbers
from baobian.tables.formats.source import Source

_OPENING = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->)*+<(?:\w+:)?Workbook\b", re.S)
# Exports are written from templates, which leave a customer's & and < as they were typed.
_UNESCAPED = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?:#?\w{1,8};)?|<(?![/!?A-Za-z_])", re.S)
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_excel_xml(source: Source) -> bool:
    return bool(_OPENING.match(source.head))


def batches(source: Source, expected: Collection[str], sheet: str | None) -> Iterator[Batch]:
    book = _Workbook(source)
    rows = list(book.rows(sheets.choose(book, source, sheet, expected)))
    return filled_down(grid.batches(grid.chunked(rows), source.name, expected))


class _Workbook:
    def __init__(self, source: Source) -> None:
        self.titles: list[str] = []
        self.offered: list[str] = []
        self._name, self._title = source.name, ""
        self._tables: dict[str, SpanningRows] = {}
        self._open: list[str] = []  # the elements around the parser's position
        self._cell: dict[str, str] = {}  # the attributes of the open cell
        self._pieces: list[str] = []

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        try:
            parser.Parse(_CONTROL.sub("", _UNESCAPED.sub(_escaped, source.text().lstrip())))
        except expat.ExpatError as error:
            # What a server printed after the workbook does not harm it.
            if self._open or not self.titles:
                cause = expat.ErrorString(error.code)
                raise InputError.of(
                    "invalid_xml", file=source.name, line=error.lineno, cause=cause
                ) from error
        if self._open:
            raise InputError.of("cut_off", file=source.name)

    def height(self, title: str) -> int:
        return len(self._tables[title].rows)

    def rows(self, title: str) -> Iterator[Row]:
        return iter(self._tables[title].rows)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        given = {key.rpartition(":")[2]: value for key, value in attributes.items()}
        self._open.append(tag.rpartition(":")[2])
        match self._open[-3:]:
            case [*_, "Worksheet"]:
                self._title = given.get("Name", "")
            case [*_, "Table"]:
                self.titles.append(free_name(self._title or "Sheet", self.titles))
                self.offered.append(self.titles[-1])
                self._tables[self.titles[-1]] = SpanningRows(self._name)
            case [*_, "Table", "Row"]:
                self._tables[self.titles[-1]].add_row(whole_numbers(given).get("Index", 0))
            case ["Table", "Row", "Cell"]:
                self._cell, self._pieces = given, []

    def _text(self, text: str) -> None:
        if "Data" in self._open and "Comment" not in self._open:  # a cell's note has data too
            self._pieces.append(text)
        elif self._open[-2:] == ["WorksheetOptions", "Visible"] and "Hidden" in text:
            self.offered = [title for title in self.offered if title != self._title]

    def _end(self, tag: str) -> None:
        if self._open[-3:] == ["Table", "Row", "Cell"]:
            text, counts = "".join(self._pieces).strip(), whole_numbers(self._cell)
            if text == error_cells.UNKNOWN_NAME:
                text = error_cells.as_typed(self._cell.get("Formula", ""))
            self._tables[self.titles[-1]].add_cell(
                text,
                width=1 + counts.get("MergeAcross", 0),
                height=1 + counts.get("MergeDown", 0),
                number=counts.get("Index", 0),
            )
        self._open.pop()


def _escaped(found: re.Match[str]) -> str:
    return found[1] or html.escape(html.unescape(found[0]))
