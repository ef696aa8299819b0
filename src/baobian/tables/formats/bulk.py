"""The regular stretches of a large CSV file, held as Arrow arrays so that no cell is an object.

Arrow forgives faults that the csv module lets us name or mend, so it gets only the blocks that
both read alike.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from baobian.tables.batch import Column, is_arrow

_QUOTE, _LINE_ENDS = ord('"'), b"\r\n"
# The first byte, in UTF-8, of an ASCII letter or digit or of a common Chinese character.
_OPENS_A_WORD = np.array([bytes([code]).isalnum() or 0xE4 <= code <= 0xE9 for code in range(256)])

Escape = Callable[[Sequence[Any]], Sequence[str]]


class Bulk:
    """Rows of one length, none of them blank. It slices and iterates as a list of them would."""

    def __init__(self, columns: list[pa.StringArray]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, rows: slice) -> "Bulk":
        return Bulk([column[rows] for column in self.columns])

    def __iter__(self) -> Iterator[list[str]]:
        return map(list, zip(*(column.to_pylist() for column in self.columns), strict=True))

    def __contains__(self, row: Any) -> bool:
        return pc.index(self.columns[0], row[0]).as_py() >= 0 and row in list(self)

    def is_empty(self, position: int) -> bool:
        return not pc.max(pc.binary_length(self.columns[position])).as_py()


def parse(data: bytes, separator: str, quoted: bool, width: int) -> Bulk | None:
    """Return the rows of a block of UTF-8, or None unless each has `width` well-formed cells."""
    if data.startswith("\ufeff".encode()) or (quoted and not _quotes_pair_up(data, separator)):
        return None
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            csv.ParseOptions(
                delimiter=separator,
                quote_char=quoted and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    columns = table.combine_chunks().to_batches()[0].columns
    return None if _has_blank_row(columns) else Bulk(columns)


def join(columns: Sequence[Column], escape: Escape, newline: str) -> memoryview:
    """Return lines of CSV. Of a column of Arrow text, `escape` sees only the doubtful cells."""
    *fields, last = (_escaped(column, escape) for column in columns)
    lines = pc.binary_join_element_wise(
        *fields, pc.binary_join_element_wise(last, newline, ""), ","
    )
    offsets, codes = _buffers(lines)
    return codes[offsets[0] : offsets[-1]].data


def _escaped(column: Column, escape: Escape) -> pa.StringArray:
    if is_arrow(column) and column.type in (pa.string(), pa.large_string()):
        column = column.cast(pa.string()).fill_null("")
        if not (doubtful := _doubtful(column)).any():
            return column
        escaped = escape(column.filter(doubtful).to_pylist())
        return pc.replace_with_mask(column, doubtful, pa.array(escaped, pa.string()))
    return pa.array(escape(column.to_pylist() if is_arrow(column) else column), pa.string())


def _doubtful(column: pa.StringArray) -> np.ndarray:
    """Mark the cells that hold a comma, quote or line end, or that do not open with a word."""
    offsets, codes = _buffers(column)
    doubtful = np.diff(offsets) > 0
    doubtful[doubtful] = ~_OPENS_A_WORD[codes[offsets[:-1][doubtful]]]
    codes = codes[offsets[0] : offsets[-1]]
    marks = np.flatnonzero((codes == ord(",")) | (codes == _QUOTE) | (codes <= max(_LINE_ENDS)))
    doubtful[np.searchsorted(offsets - offsets[0], marks, side="right") - 1] = True
    return doubtful


def _buffers(column: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each cell begins, and the bytes."""
    _, offsets, data = column.buffers()
    cells = slice(column.offset, column.offset + len(column) + 1)
    return np.frombuffer(offsets, np.int32)[cells], np.frombuffer(data or b"", np.uint8)


def _quotes_pair_up(data: bytes, separator: str) -> bool:
    """Whether every quote opens a cell, closes one, or is doubled inside one."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    outside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1]).clip(0, len(codes) - 1)
    edges = [_QUOTE, ord(separator), *_LINE_ENDS]
    return len(quotes) % 2 == 0 and bool(np.isin(codes[outside], edges).all())


def _has_blank_row(columns: list[pa.StringArray]) -> bool:
    blank = None
    for column in columns:
        empty = pc.equal(pc.utf8_trim_whitespace(column), "")
        blank = empty if blank is None else pc.and_(blank, empty)
        if not blank.true_count:
            return False
    return True
