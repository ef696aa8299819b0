"""Reading xlsx and xls workbooks."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch
from baobian.tables.detect.layout import Row
from baobian.tables.formats import error_cells, grid, sheets
from baobian.tables.formats.error_cells import ErrorCell
from baobian.tables.formats.merged import Covered, filled_down
from baobian.tables.formats.source import Source

_CELL_WITH_VALUE = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>')


def batches(source: Source, expected: Collection[str], sheet: str | None) -> Iterator[Batch]:
    with _refusing_damage(source):
        book = _Workbook(source)
        title = sheets.choose(book, source, sheet, expected)
        is_merged = bool(book.sheet(title).merged_cell_ranges)
        errors = list(book.errors(title))
    error_cells.warn_of(errors, source.name)
    found = grid.batches(_chunks(book, title, errors), source.name, expected)
    for batch in filled_down(found) if is_merged else found:
        columns = {name: list(map(_value, cells)) for name, cells in batch.columns.items()}
        yield Batch(columns, batch.numbers, batch.done)


def grids(source: Source) -> dict[str, Iterable[Row]]:
    """Return the rows of each visible sheet from its cell A1, with merged cells filled down."""

    def rows(title: str) -> Iterator[Row]:
        with _refusing_damage(source):
            margin = [""] * (book.sheet(title).start or (0, 0))[1]
            for row in book.rows(title, list(book.errors(title))):
                yield margin + [cell.value if isinstance(cell, Covered) else cell for cell in row]

    with _refusing_damage(source):
        book = _Workbook(source)
    return {title: rows(title) for title in book.offered}


@contextmanager
def _refusing_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        # A password wraps a workbook in the container of xls, and calamine cannot tell the two.
        code = "damaged_workbook" if source.read(0, 2) == b"PK" else "locked_workbook"
        raise InputError.of(code, file=source.name, cause=str(error)) from error


def _value(cell: Any) -> Any:
    # Excel has one type of number, exact to 15 digits.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return None if cell == "" else cell


class _Workbook:
    def __init__(self, source: Source) -> None:
        if source.size > limits.WORKBOOK_BYTES:
            raise _too_large(source.name, source.size)
        self.is_zip = source.read(0, 2) == b"PK"
        self.may_have_errors = _check_archive(source) if self.is_zip else True
        source.file.seek(0)
        book = CalamineWorkbook.from_filelike(source.file)
        self.source = source
        self.sheet = lru_cache(maxsize=1)(partial(book.get_sheet_by_name, load_merged_cells=True))
        self.titles = book.sheet_names
        pages = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.worksheets = [sheet.name for sheet in pages]
        self.offered = [sheet.name for sheet in pages if sheet.visible == SheetVisibleEnum.Visible]

    def errors(self, title: str) -> Iterator[ErrorCell]:
        if not (self.may_have_errors and title in self.worksheets):
            return
        if self.is_zip:
            with zipfile.ZipFile(self.source.file) as archive:
                yield from error_cells.in_xlsx(archive, title)
        else:
            content = self.source.read(0, self.source.size)
            yield from error_cells.in_xls(content, self.worksheets.index(title))

    def height(self, title: str) -> int:
        return self.sheet(title).height

    def rows(self, title: str, errors: Iterable[ErrorCell] = ()) -> Iterator[Row]:
        """Yield the rows from the top of the sheet, and from the first column with a value."""
        sheet = self.sheet(title)
        if sheet.start is None or sheet.end is None:
            return
        if sheet.width > limits.COLUMNS:
            raise limits.too_many_columns(self.source.name)
        merges = defaultdict(list)
        for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
            if sheet.start[1] <= column <= sheet.end[1]:
                merges[top].append((column - sheet.start[1], bottom))
        typed = defaultdict(list)
        for error in errors:
            if error.text and sheet.start[1] <= error.column <= sheet.end[1]:
                typed[error.row].append((error.column - sheet.start[1], error.text))
        covering: dict[int, tuple[int, Covered]] = {}  # by column: its last row, its value
        rows, unformatted = sheet.iter_rows(), None
        for number in range(sheet.end[0] + 1):
            try:
                row = next(rows)
            except OverflowError:  # a phone number, say, in a column formatted as hours
                unformatted = unformatted or self._unformatted(title, number)
                row = unformatted[number]
            for column, text in typed.get(number, ()):
                row[column] = text
            for column, (bottom, cell) in covering.items():
                if number <= bottom:
                    row[column] = cell
            for column, bottom in merges.get(number, ()):
                covering[column] = bottom, Covered.by(row[column])
            yield row

    def _unformatted(self, title: str, number: int) -> list[list[Any]]:
        """Return a sheet's rows as a copy of the workbook without its styles gives them."""
        if not self.is_zip:
            raise InputError.of("too_many_hours", file=self.source.name, row=number + 1)
        file = io.BytesIO()
        with zipfile.ZipFile(self.source.file) as archive, zipfile.ZipFile(file, "w") as copy:
            for part in archive.namelist():
                if not part.endswith("styles.xml"):
                    copy.writestr(part, archive.read(part))
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        return list(book.get_sheet_by_name(title, load_merged_cells=False).iter_rows())


def _chunks(book: _Workbook, title: str, errors: list[ErrorCell]) -> Iterator[grid.Chunk]:
    rows, count = book.rows(title, errors), 0
    while chunk := list(islice(rows, BATCH_ROWS)):
        limits.check_cells(chunk, range(count + 1, count + len(chunk) + 1), book.source.name)
        count += len(chunk)
        yield grid.Chunk(chunk, min(count / book.height(title), 1))


def _check_archive(source: Source) -> bool:
    """Refuse what would exhaust memory, before the parser, which cannot be stopped, sees it.

    Return whether any cell seems to be an error, so that other workbooks are not searched again.
    """
    has_errors = False
    with zipfile.ZipFile(source.file) as archive:
        parts = archive.infolist()
        if any(part.flag_bits & 1 for part in parts):
            raise InputError.of("locked_archive", file=source.name)
        if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
            raise InputError.of("archive", file=source.name)
        if (size := sum(part.file_size for part in parts)) > limits.WORKBOOK_BYTES:
            raise _too_large(source.name, size)
        for part in parts:
            if part.filename.lower().endswith((".xml", ".rels")):
                with archive.open(part) as xml:
                    has_errors |= _check_part(xml, source.name)
    return has_errors


def _check_part(xml: IO[bytes], name: str) -> bool:
    height = width = values = untagged = 0
    tail, has_errors = b"", False
    while block := xml.read(2**20):
        untagged = 0 if b"<" in block else untagged + len(block)
        if untagged > 4 * limits.CELL_CHARACTERS:
            raise limits.cell_too_long(name)
        if cells := _CELL_WITH_VALUE.findall(tail + block):
            values += len(cells)
            letters, digits = zip(*cells, strict=True)
            width = max(width, *map(_column_number, set(letters)))
            height = max(height, *map(int, set(digits)))
        has_errors = has_errors or bool(error_cells.IN_XML.search(tail + block))
        tail = block[-200:]
        if width > limits.COLUMNS:
            raise limits.too_many_columns(name)
    limit = limits.SHEET_CELLS if width * height < 50 * values else limits.SPARSE_SHEET_CELLS
    if width * height > limit:
        raise InputError.of("sheet_too_large", file=name, height=height, width=width, limit=limit)
    return has_errors


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _too_large(name: str, size: int) -> InputError:
    return InputError.of(
        "workbook_too_large", file=name, megabytes=size >> 20, limit=limits.WORKBOOK_BYTES >> 20
    )
