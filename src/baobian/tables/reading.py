"""The one reader: any supported file, told by its contents, as batches of rows."""

import os
import re
import sys
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from baobian._utils import progress
from baobian.errors import InputError
from baobian.tables.batch import Batch
from baobian.tables.detect.layout import Row
from baobian.tables.formats import arff, danmaku, delimited, excel_xml, markup, records
from baobian.tables.formats.source import Source, seekable
from baobian.tables.parsing.cells import filled

if TYPE_CHECKING:
    import pandas as pd

File = str | os.PathLike[str] | IO[bytes]

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PYTHON_DICT = re.compile(r"\[?\{'\w+': ")


class Table:
    """An open table. `columns` grows if a later row brings a column that the first ones lacked."""

    def __init__(self, source: Source, sheet: str | None, expected: Collection[str]) -> None:
        self.name = source.name
        self.selection = source.selection
        self._read = lambda: filter(len, _batches(source, sheet, expected))
        self._rest: Iterator[Batch] | None = self._read()
        first = next(self._rest, None)
        if first is None:
            if sheet is not None:
                raise InputError.of("empty_sheet", file=self.name, sheet=sheet)
            raise InputError.of("empty_file", file=self.name)
        self.first = first
        self.columns = list(first.columns)

    def batches(self, description: str | None = None) -> Generator[Batch, None, None]:
        """Yield every data row, in order. Each call starts again from the top."""
        batches = chain([self.first], self._rest) if self._rest else self._read()
        self._rest = None
        with progress.task(description or f"Reading {self.name}", 100) as advance:
            done = 0.0
            for batch in batches:
                if len(batch.columns) > len(self.columns):
                    self.columns = list(batch.columns)
                yield batch.widened(self.columns)
                advance(100 * (batch.done - done))
                done = batch.done

    def read(self, check: Callable[[int], None] | None = None) -> Batch:
        """Return all the rows at once. `check` is told how many there are so far."""
        batches = []
        with closing(self.batches()) as remaining:
            for batch in remaining:
                batches.append(batch)
                if check:
                    check(sum(map(len, batches)))
        columns: dict[str, list[Any]] = {
            name: [cell for batch in batches for cell in batch.cells(name)] for name in self.columns
        }
        return Batch(columns, [number for batch in batches for number in batch.numbers])


@contextmanager
def open_table(
    file: File, *, name: str | None = None, sheet: str | None = None, expected: Collection[str] = ()
) -> Iterator[Table]:
    """Open a file of any supported format, and yield it as a `Table` that is read in batches.

    Args:
        file: A path, "-" for standard input, or a binary file object.
        name: What messages call the file. By default, the last part of its path.
        sheet: A workbook's sheet or a database's table, by name or by number from "1". By
            default, the first with comments.
        expected: Column names that the caller knows of, which help to find an unusual header.

    Raises:
        InputError: If the file is missing, empty, damaged or past a limit.

    >>> from io import BytesIO
    >>> with open_table(BytesIO("评分;评论\\n1;太慢了".encode("gbk"))) as table:
    ...     table.read().texts("评论")
    ['太慢了']
    """
    expected = [column for column in expected if not column.isdecimal()]  # those are positions
    with _source(file, name) as source:
        yield Table(source, sheet, expected)


def read_grids(file: File, name: str, expected: Collection[str], most: int) -> dict[str, list[Row]]:
    """Return each sheet of a small table, or its one grid under "", with no row left out.

    The rows are equally long, and each of some merged cells has their value. A sheet with more
    than `most` rows is passed over.
    """
    with _source(file, name) as source:
        sheets: dict[str, Iterable[Row]]
        if source.read(0, 4) in _WORKBOOK_SIGNATURES:
            from baobian.tables.formats import excel

            sheets = excel.grids(source)
        elif source.suffix in (".csv", ".tsv", ".txt"):
            sheets = {"": delimited.rows(source, expected)}
        else:
            table = Table(source, None, expected)
            cells = (zip(*x.columns.values(), strict=True) for x in table.batches())
            sheets = {"": chain([table.columns], chain.from_iterable(cells))}
        grids, is_long = dict[str, list[Row]](), False
        for title, rows in sheets.items():
            used = list(islice(((at, x) for at, x in enumerate(rows) if filled(x)), most + 1))
            is_long |= len(used) > most
            if 0 < len(used) <= most:
                width = max(len(row) for _, row in used)
                grids[title] = [[""] * width] * (used[-1][0] + 1)
                for at, row in used:
                    grids[title][at] = [*row, *[""] * (width - len(row))]
    if not grids:
        raise InputError.of("long_codebook" if is_long else "empty_file", file=name, limit=most)
    return grids


def read_arff(file: File) -> "pd.DataFrame":
    """Read one of Weka's files into a frame, with NaN for each `?`.

    A nominal attribute becomes a categorical of the values that it declares, in their order.

    Args:
        file: A path, "-" for standard input, or a binary file object.

    >>> from io import BytesIO
    >>> file = BytesIO("@relation 订单\\n@attribute 辣度 {微辣,中辣}\\n@data\\n中辣".encode())
    >>> read_arff(file)["辣度"].cat.categories.tolist()
    ['微辣', '中辣']
    """
    with _source(file, None) as source:
        if not arff.is_arff(source):
            raise InputError.of("not_arff", file=source.name)
        return arff.frame(source)


@contextmanager
def _source(file: File, name: str | None) -> Iterator[Source]:
    with ExitStack() as stack:
        path = None
        if not isinstance(file, str | os.PathLike):
            stream, default_name = file, "the file"
        elif os.fspath(file) == "-":
            stream, default_name = sys.stdin.buffer, "standard input"
        else:
            path = Path(file)
            stream, default_name = stack.enter_context(_open(path)), path.name
        name = name or default_name
        yield Source(stack.enter_context(seekable(stream, name)), name, path)


def _open(path: Path) -> IO[bytes]:
    try:
        if path.is_dir():
            raise InputError.of("folder_to_read", path=str(path))
        return path.open("rb")
    except FileNotFoundError:
        raise InputError.of("no_file", path=str(path)) from None
    except OSError as error:
        raise InputError.of("unreadable", path=str(path), cause=error.strerror) from error


def _batches(source: Source, sheet: str | None, expected: Collection[str]) -> Iterator[Batch]:
    signature = source.read(0, 4)
    if signature in _WORKBOOK_SIGNATURES:
        from baobian.tables.formats import excel

        return excel.batches(source, expected, sheet)
    if source.read(0, 16) == b"SQLite format 3\0":
        from baobian.tables.formats import database

        return database.batches(source, expected, sheet)
    if signature != b"PAR1" and excel_xml.is_excel_xml(source):
        return excel_xml.batches(source, expected, sheet)
    if sheet is not None:
        raise InputError.of("no_sheets", file=source.name)
    if signature == b"PAR1":
        from baobian.tables.formats import parquet

        return parquet.batches(source)
    if source.head.startswith("```"):
        raise InputError.of("code_fence", file=source.name)
    if _PYTHON_DICT.match(source.head):
        raise InputError.of("python_dictionaries", file=source.name)
    if arff.is_arff(source):
        return arff.batches(source)
    if records.is_json(source):
        return records.batches(source, expected)
    if danmaku.is_danmaku(source):
        return danmaku.batches(source)
    if markup.is_markup(source):
        return markup.batches(source, expected)
    return delimited.batches(source, expected)
