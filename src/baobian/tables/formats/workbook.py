"""Writing workbooks that are safe to open and pleasant to read."""

import datetime as dt
import io
import math
import numbers
import os
import re
import tempfile
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from baobian._utils.files import replacing
from baobian.errors import OutputError
from baobian.tables.batch import Batch
from baobian.tables.parsing.cells import WRAPPED_DIGITS, as_text, encodable
from baobian.tables.parsing.labels import NEGATIVE, NEUTRAL, POSITIVE, polarity
from baobian.tables.seal import seal

if TYPE_CHECKING:
    import pandas as pd

EXCEL_ROWS = 1_048_576
EXCEL_CELL_CHARACTERS = 32_767

_POLARITY_COLOURS = {POSITIVE: "#C6EFCE", NEUTRAL: "#EDEDED", NEGATIVE: "#FFC7CE"}
_COLOURS = ("#DDEBF7", "#FFF2CC", "#E4DFEC", "#FCE4D6", "#DAEEF3", "#EBF1DE", "#F2DCDB", "#DDD9C4")
_TIME_FORMATS = {
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


@dataclass
class Sheet:
    """A table to write, and how to show it.

    Args:
        name: The sheet's title. It is cut to the 31 characters that Excel allows.
        columns: The column names.
        rows: For each row a value in each column: text, a number, a date or None.
        coloured: The names of columns of labels, whose cells get a colour for each label.
        choices: For a column's name, the values of its drop-down list.
        formats: For a column's name, an Excel number format such as "0.0%".
    """

    name: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    coloured: Collection[str] = ()
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    formats: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, frame: "pd.DataFrame", **options: Any) -> "Sheet":
        columns = Batch.of(frame).columns
        return cls(name, list(columns), zip(*columns.values(), strict=True), **options)


def write_workbook(
    path: str | os.PathLike[str], sheets: Iterable[Sheet], *, key: bytes = b""
) -> None:
    """Write each `Sheet` to an xlsx file at `path`, whole or not at all. Text stays text.

    It is sealed with `key`, so that `refuse_losing_work` can tell whether anybody has changed it.

    Raises:
        OutputError: If there are more rows, or a longer cell, than Excel holds.
    """
    with (
        replacing(path) as draft,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        # After a failure XlsxWriter leaves its archive open, and Windows deletes no open file.
        archive = io.BytesIO()
        book = xlsxwriter.Workbook(
            archive, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        )
        writer = _Writer(book)
        try:
            for sheet in sheets:
                writer.add(sheet)
            writer.add_choices()
            book.close()
            seal(archive, key)
            draft.write_bytes(archive.getbuffer())
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for page in book.worksheets():
                with suppress(OSError):
                    page.row_data_fh.close()


class _Writer:
    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self.book = book
        self.header = book.add_format({"bold": True, "bg_color": "#D9E1F2", "bottom": 1})
        self.times = {
            kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()
        }
        self.colours: dict[Any, Any] = {}
        self.choices: list[tuple[Any, int, int, Sequence[Any]]] = []

    def add(self, sheet: Sheet) -> None:
        page = self.book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", sheet.name)[:31])
        rows = iter(sheet.rows)
        head = list(islice(rows, 200))
        styles = [
            self.book.add_format({"num_format": sheet.formats[name]})
            if name in sheet.formats
            else None
            for name in sheet.columns
        ]
        for column, name in enumerate(sheet.columns):
            width = _width(name, [row[column] for row in head])
            page.set_column(column, column, width, styles[column])
            self._write(page, 0, column, name, self.header)
        coloured = [name in sheet.coloured for name in sheet.columns]
        number = 0
        for number, row in enumerate(chain(head, rows), 1):
            if number >= EXCEL_ROWS:
                raise OutputError.of("too_many_for_excel", limit=EXCEL_ROWS - 1)
            for column, cell in enumerate(row):
                if cell is not None and cell != "":
                    style = self._colour(cell) if coloured[column] else styles[column]
                    self._write(page, number, column, cell, style)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, number, max(len(sheet.columns) - 1, 0))
        page.ignore_errors({"number_stored_as_text": f"A1:XFD{EXCEL_ROWS}"})
        for name, values in sheet.choices.items():
            self.choices.append((page, list(sheet.columns).index(name), max(number, 1), values))

    def add_choices(self) -> None:
        """Keep the drop-down lists on a hidden sheet: inline, Excel allows only 255 characters."""
        if not self.choices:
            return
        lists = self.book.add_worksheet("_choices")
        lists.hide()
        row = 0
        for page, column, last_row, values in self.choices:
            source = f"=_choices!$A${row + 1}:$A${row + len(values)}"
            rule = {"validate": "list", "source": source, "error_type": "warning"}
            page.data_validation(1, column, last_row, column, rule)
            for value in values:
                self._write(lists, row, 0, as_text(value), None)
                row += 1

    def _colour(self, label: Any) -> Any:
        if label not in self.colours:
            other = _COLOURS[len(self.colours) % len(_COLOURS)]
            colour = _POLARITY_COLOURS.get(polarity(label) or "", other)
            self.colours[label] = self.book.add_format({"bg_color": colour})
        return self.colours[label]

    def _write(self, page: Any, row: int, column: int, cell: Any, style: Any) -> None:
        if isinstance(cell, str):
            _write_text(page, row, column, cell, style)
        elif isinstance(cell, bool):
            page.write_boolean(row, column, cell, style)
        elif _is_excel_number(cell):
            page.write_number(row, column, cell, style)
        elif _is_excel_time(cell):
            kind = next(kind for kind in self.times if isinstance(cell, kind))
            page.write_datetime(row, column, cell, style or self.times[kind])
        elif text := as_text(cell):
            _write_text(page, row, column, text, style)


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    text = encodable(text)
    # Excel counts UTF-16 units, so an emoji is two.
    if (
        2 * len(text) > EXCEL_CELL_CHARACTERS
        and len(text.encode("utf-16-le")) > 2 * EXCEL_CELL_CHARACTERS
    ):
        raise OutputError.of(
            "too_long_for_excel",
            row=row + 1,
            column=column + 1,
            characters=len(text),
            limit=EXCEL_CELL_CHARACTERS,
        )
    if wrapped := WRAPPED_DIGITS.fullmatch(text):
        text = "".join(wrapped.groups(""))  # a text cell does the wrapper's job
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich-text markup, and write it unescaped.
        page.write_rich_string(row, column, "<", "r", text[2:], *([style] if style else []))
    else:
        page.write_string(row, column, text, style)


def _is_excel_number(cell: Any) -> bool:
    """Whether Excel, which keeps 15 digits, can hold a number."""
    if isinstance(cell, numbers.Integral):
        return abs(int(cell)) < 10**15
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.normalize().as_tuple().digits) <= 15
    return isinstance(cell, numbers.Real) and math.isfinite(cell)


def _is_excel_time(cell: Any) -> bool:
    """Whether Excel, which has no time zones and starts in 1900, can hold a date or time."""
    is_time = isinstance(cell, dt.date | dt.time | dt.timedelta)
    return is_time and not getattr(cell, "tzinfo", None) and getattr(cell, "year", 1901) > 1900


def _width(name: str, cells: list[Any]) -> int:
    def columns(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text[:60])

    widths = sorted(
        min(columns(as_text(cell)), 10) if isinstance(cell, float) else columns(as_text(cell))
        for cell in cells
    )
    typical = widths[len(widths) * 9 // 10] if widths else 0
    return min(max(typical + 2, columns(name) + 4, 10), 70)  # 4 leaves room for the filter button
