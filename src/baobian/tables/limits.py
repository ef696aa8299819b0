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
                raise cell_too_long(f"Row {number:,} of {name}")


def cell_too_long(where: str) -> InputError:
    return InputError(
        f"{where} has a cell of more than {CELL_CHARACTERS:,} characters, which is the limit. "
        "Shorten or remove it."
    )


def too_many_columns(where: str) -> InputError:
    return InputError(
        f"{where} has more than {COLUMNS:,} columns, which is the limit. "
        "Save a copy with only the columns you need."
    )


def nested_too_deep(where: str) -> InputError:
    return InputError(
        f"{where} has JSON nested more than {JSON_DEPTH} levels deep, which is the limit. "
        "Export one flat object for each comment."
    )
