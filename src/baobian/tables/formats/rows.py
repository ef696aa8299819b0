"""From the blocks of a CSV file to its rows, mending or naming each fault on the way."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS
from baobian.tables.detect.layout import Row
from baobian.tables.formats.grid import Chunk
from baobian.tables.formats.source import Block, Source

if TYPE_CHECKING:
    from baobian.tables.formats.bulk import Bulk

NO_SEPARATOR = "\uffff"  # not a character, so a line is one cell, which may still be quoted
_BULK_BYTES = 2**25  # a smaller file is read sooner than Arrow is imported


class RowReader:
    """Gives Arrow the regular blocks of a large file, and the csv module all the others."""

    def __init__(self, source: Source, separator: str, *, quoted: bool, padded: bool) -> None:
        self.source, self.separator, self.quoted, self.padded = source, separator, quoted, padded
        self._blocks = source.blocks()
        self._n_rows = self._width = 0

    def chunks(self, *, skip_line: bool) -> Iterator[Chunk]:
        for block in self._blocks:
            if bulk := self._in_bulk(block):
                self._n_rows += len(bulk)
                for start in range(0, len(bulk), BATCH_ROWS):
                    yield Chunk(bulk[start : start + BATCH_ROWS], block.done)
            else:
                yield from self._one_by_one(block, skip_line and block.first_line == 1)

    def _in_bulk(self, block: Block) -> "Bulk | None":
        # Arrow needs a separator, and where there is none a control character will do.
        separator = "\x1f" if self.separator == NO_SEPARATOR else self.separator
        is_simple = separator.isascii() and not self.padded
        is_sized = self.source.size > _BULK_BYTES and len(block.data) <= limits.CELL_CHARACTERS
        if not (self._width and is_simple and is_sized):
            return None
        from baobian.tables.formats import bulk

        return bulk.parse(block.data, separator, self.quoted, self._width)

    def _one_by_one(self, first: Block, skip_line: bool) -> Iterator[Chunk]:
        """Read from the start of `first` until a row ends where a block does."""
        lines = _Lines(first, self._blocks)
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quotechar='"' if self.quoted else None,
            skipinitialspace=self.padded,
            strict=True,
        )
        if skip_line:
            next(reader)
        rows: list[Row] = []
        block = first
        while (before := reader.line_num) < lines.count:
            try:
                row = next(reader)
            except csv.Error as error:
                line, one_line = first.first_line + before, reader.line_num == before + 1
                if not (one_line and "expected after" in str(error)):
                    raise self._fault(error, line, one_line) from error
                row = _split_loosely(lines.latest[line - lines.block.first_line], self.separator)
            rows.append(row)
            self._n_rows += 1
            if len(row) > limits.COLUMNS:
                raise limits.too_many_columns(f"Row {self._n_rows:,} of {self.source.name}")
            if lines.block is not block or len(rows) >= BATCH_ROWS:
                yield self._chunk(rows, block)
                rows, block = [], lines.block
        if rows:
            yield self._chunk(rows, block)

    def _chunk(self, rows: list[Row], block: Block) -> Chunk:
        self._width = len(rows[-1])
        return Chunk(rows, block.done)

    def _fault(self, error: csv.Error, line: int, one_line: bool) -> InputError:
        where = f"Row {self._n_rows + 1:,} (line {line:,}) of {self.source.name}"
        if "field limit" in str(error):
            suspect = "" if one_line else ", perhaps because of an unclosed quote,"
            return limits.cell_too_long(where + suspect)
        return InputError(
            f'{where} has an unclosed quote ("), which would swallow the rows after it. '
            'Close or remove it; inside a quoted cell, a quote is written twice ("").'
        )


class _Lines:
    """The lines of a block, and of as many later ones as a quoted cell runs on into."""

    def __init__(self, first: Block, later: Iterator[Block]) -> None:
        self.later, self.count = later, 0
        self._open(first)

    def __iter__(self) -> Iterator[str]:
        return chain(self.latest, chain.from_iterable(map(self._open, self.later)))

    def _open(self, block: Block) -> list[str]:
        self.block, self.latest = block, split_lines(block.text)
        self.count += len(self.latest)
        return self.latest


def split_lines(text: str) -> list[str]:
    """Split at LF, CR and CRLF, and keep them."""
    lines = text.splitlines(keepends=True)
    if len(lines) == text.count("\n") + (not text.endswith("\n")):
        return lines
    # That is quick, but it also breaks at form feeds and Unicode's separators.
    return io.StringIO(text, newline="").readlines()


def _split_loosely(line: str, separator: str) -> list[str]:
    """Split a line whose writer did not double its quotes, as in "好吃"是假的."""
    mark = re.escape(separator)
    cell = re.compile(f'{mark}(?:"(.*?)"(?={mark}|$)|([^{mark}]*))')
    cells = cell.findall(separator + line.rstrip("\r\n"))
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]
