"""How much a file may hold. Each limit is far above real use, and is stated in docs/files.md."""

from collections.abc import Iterable
from typing import Any

from baobian.errors import InputError

CELL_CHARACTERS = 4_000_000
LINE_CHARACTERS = 16_000_000
COLUMNS = 2_000
JSON_DEPTH = 64
DOCUMENT_BYTES = 256 * 2**20  # JSON and HTML, which are parsed whole
WORKBOOK_BYTES = 2**30  # unpacked
SHEET_CELLS = 25_000_000  # the rectangle around a sheet's values, which is held in memory
SPARSE_SHEET_CELLS = 4_000_000  # the same, if under one cell in fifty holds a value


def check_cells(rows: Iterable[Iterable[Any]], numbers: Iterable[int], name: str) -> None:
    for number, row in zip(numbers, rows, strict=True):
        for cell in row:
            if isinstance(cell, str) and len(cell) > CELL_CHARACTERS:
                raise cell_too_long(name, row=number)


def cell_too_long(file: str, **place: int) -> InputError:
    return InputError.of("cell_too_long", file=file, limit=CELL_CHARACTERS, **place)


def too_many_columns(file: str, **place: int) -> InputError:
    return InputError.of("too_many_columns", file=file, limit=COLUMNS, **place)


def nested_too_deep(file: str, **place: int) -> InputError:
    return InputError.of("nested_too_deep", file=file, limit=JSON_DEPTH, **place)
