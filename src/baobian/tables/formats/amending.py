"""Changing some cells of somebody's workbook, and keeping its other sheets, colours and notes."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell

from baobian._utils.files import replacing
from baobian.tables.parsing.cells import as_text, encodable
from baobian.tables.seal import seal


class AmendedSheet:
    """Rows and columns count from 0."""

    def __init__(self, page: Any) -> None:
        self.page, self.is_changed = page, False

    def put(self, row: int, column: int, value: Any) -> None:
        """Give a cell a value, unless it has that one or is under a merged cell."""
        cell = self.page.cell(row + 1, column + 1)
        if isinstance(cell, MergedCell) or as_text(cell.value) == as_text(value):
            return
        # A formula's result is lost in saving, so the result takes its place. That is no change.
        self.is_changed |= cell.data_type != "f"
        if isinstance(value, str):
            cell.value = ILLEGAL_CHARACTERS_RE.sub(
                lambda x: f"_x{ord(x[0]):04X}_", encodable(value)
            )
            cell.data_type = "s"  # even if it starts with =
        else:
            cell.value = value

    def insert_row(self, row: int) -> int:
        self.page.insert_rows(row + 1)
        for merged in self.page.merged_cells.ranges:
            merged.shift(row_shift=int(merged.min_row > row))
        return row


@contextmanager
def amending(content: bytes, path: Path, title: str, key: bytes) -> Iterator[AmendedSheet]:
    """Yield a sheet of an xlsx file, to be saved at `path`: if it is changed, sealed with `key`."""
    with warnings.catch_warnings(action="ignore"):  # of WPS's styles, and Excel's extensions
        book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    sheet = AmendedSheet(book[title])
    yield sheet
    if sheet.is_changed:
        book.save(archive := io.BytesIO())
        seal(archive, key)
        content = archive.getvalue()
    if content != path.read_bytes():
        with replacing(path) as draft:
            draft.write_bytes(content)
