"""Reading xlsx and xls workbooks."""

import logging
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from baobian.errors import InputError
from baobian.parsing.cells import filled
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch
from baobian.tables.detect import layout, names
from baobian.tables.formats import grid
from baobian.tables.formats.source import Source

log = logging.getLogger(__name__)

_CELL_WITH_VALUE = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>')


def batches(source: Source, expected: Collection[str], sheet: str | None) -> Iterator[Batch]:
    try:
        if source.size > limits.WORKBOOK_BYTES:
            raise _too_large(source.name, source.size)
        if source.read(0, 2) == b"PK":
            _check_archive(source)
        source.file.seek(0)
        workbook = CalamineWorkbook.from_filelike(source.file)
        if sheet is None:
            chosen = _likeliest_sheet(workbook, source.name, expected)
        else:
            chosen = _named_sheet(workbook, source.name, sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        # A password wraps a workbook in the container of xls, and calamine cannot tell the two.
        locked = "" if source.read(0, 2) == b"PK" else "password-protected, "
        raise InputError(
            f"{source.name} is {locked}damaged or not a workbook ({error}). "
            "Open it in Excel and save a copy as xlsx with no password, or download it again."
        ) from error
    for batch in grid.batches(_chunks(chosen, source.name), source.name, expected):
        columns = {name: list(map(_value, cells)) for name, cells in batch.columns.items()}
        yield Batch(columns, batch.numbers, batch.done)


def _value(cell: Any) -> Any:
    # Excel has one type of number, exact to 15 digits.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return None if cell == "" else cell


def _chunks(sheet: CalamineSheet, name: str) -> Iterator[grid.Chunk]:
    if sheet.end is None:
        return
    if sheet.width > limits.COLUMNS:
        raise limits.too_many_columns(name)
    rows, count = sheet.iter_rows(), 0
    while chunk := list(islice(rows, BATCH_ROWS)):
        for count, row in enumerate(chunk, count + 1):  # noqa: B020
            if any(isinstance(cell, str) and len(cell) > limits.CELL_CHARACTERS for cell in row):
                raise limits.cell_too_long(f"Row {count:,} of {name}")
        yield grid.Chunk(list(chunk), count / (sheet.end[0] + 1))


def _named_sheet(workbook: CalamineWorkbook, name: str, sheet: str) -> CalamineSheet:
    titles = workbook.sheet_names
    if sheet in titles:
        return workbook.get_sheet_by_name(sheet)
    if sheet.isdecimal() and 1 <= int(sheet) <= len(titles):
        return workbook.get_sheet_by_index(int(sheet) - 1)
    raise InputError(
        f"{name} has no sheet {sheet!r}. Its sheets are {', '.join(titles)}. "
        "Choose one with --sheet."
    )


def _likeliest_sheet(
    workbook: CalamineWorkbook, name: str, expected: Collection[str]
) -> CalamineSheet:
    """Choose the first visible sheet that has a comment column, or else the longest."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    chosen = None
    for title in titles or workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(title)
        if _has_comments(sheet, expected):
            chosen = sheet
            break
        if chosen is None or sheet.height > chosen.height:
            chosen = sheet
    if chosen is None:
        raise InputError(f"{name} is empty: it has no sheets. Export it again.")
    if others := [title for title in titles if title != chosen.name]:
        log.info(
            "Reading sheet %r of %s. Choose another with --sheet: %s.",
            chosen.name,
            name,
            ", ".join(others),
        )
    return chosen


def _has_comments(sheet: CalamineSheet, expected: Collection[str]) -> bool:
    rows = [row for row in sheet.to_python(nrows=layout.HEAD_ROWS) if filled(row)]
    position = layout.find_header(rows, expected) if rows else None
    if position is None or position == len(rows) - 1:
        return False
    header = filled(rows[position])
    if expected:
        return any(cell in expected for cell in header)
    # A sheet of notes is often headed 项目 and 内容.
    return any(names.rank(cell, "text") in (0, 1) for cell in header) and header[1:] != ["内容"]


def _check_archive(source: Source) -> None:
    """Refuse what would exhaust memory, before the parser, which cannot be stopped, sees it."""
    with zipfile.ZipFile(source.file) as archive:
        parts = archive.infolist()
        if any(part.flag_bits & 1 for part in parts):
            raise InputError(f"{source.name} is a password-protected zip archive. Unpack it.")
        if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
            raise InputError(
                f"{source.name} is a zip archive or a document, not an xlsx workbook. "
                "Unpack it, or save the table as xlsx or CSV."
            )
        if (size := sum(part.file_size for part in parts)) > limits.WORKBOOK_BYTES:
            raise _too_large(source.name, size)
        for part in parts:
            if part.filename.lower().endswith((".xml", ".rels")):
                with archive.open(part) as xml:
                    _check_part(xml, source.name)


def _check_part(xml: IO[bytes], name: str) -> None:
    height = width = untagged = 0
    tail = b""
    while block := xml.read(2**20):
        untagged = 0 if b"<" in block else untagged + len(block)
        if untagged > 4 * limits.CELL_CHARACTERS:
            raise limits.cell_too_long(name)
        if cells := _CELL_WITH_VALUE.findall(tail + block):
            letters, digits = zip(*cells, strict=True)
            width = max(width, *map(_column_number, set(letters)))
            height = max(height, *map(int, set(digits)))
        tail = block[-200:]
        if width > limits.COLUMNS:
            raise limits.too_many_columns(name)
        if width * height > limits.SHEET_CELLS:
            raise InputError(
                f"A sheet of {name} reaches row {height:,} and column {width:,}, and the limit is "
                f"{limits.SHEET_CELLS:,} cells. Delete stray cells far from the table, or save it "
                "as CSV, which may be any size."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _too_large(name: str, size: int) -> InputError:
    return InputError(
        f"{name} unpacks to {size >> 20:,} MB, and the limit is "
        f"{limits.WORKBOOK_BYTES >> 20:,} MB. Save it as CSV, which may be any size."
    )
