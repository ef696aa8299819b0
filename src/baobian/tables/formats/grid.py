"""From rows of cells, as CSV files and sheets hold them, to batches with named columns."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile, zip_longest
from typing import NamedTuple

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch, free_name
from baobian.tables.detect import layout
from baobian.tables.detect.layout import Row
from baobian.tables.parsing.cells import excerpt, filled

log = logging.getLogger(__name__)

_FOOTER_ROWS = 10


class Chunk(NamedTuple):
    """Consecutive rows, with "" for an empty cell, and the fraction of the file read."""

    rows: list[Row]
    done: float = 1.0


def chunked(rows: Sequence[Row]) -> Iterator[Chunk]:
    for start in range(0, len(rows), BATCH_ROWS):
        end = min(start + BATCH_ROWS, len(rows))
        yield Chunk(list(rows[start:end]), end / len(rows))


def batches(
    chunks: Iterable[Chunk], name: str, expected: Collection[str], separator: str = ""
) -> Iterator[Batch]:
    """Yield the data rows of a grid, leaving out titles, blank rows and footers."""
    runs = _without_blank_rows(chunks, name)
    rows: list[Row] = []
    numbers: Sequence[int] = []
    done = 0.0
    while len(rows) < layout.HEAD_ROWS and (more := next(runs, None)):
        rows, numbers, done = [*rows, *more[0]], [*numbers, *more[1]], more[2]
    if not rows:
        return

    position = layout.find_header(rows, expected)
    if position is None:
        header: Row = []
        start = titles = len(list(takewhile(layout.is_export_note, rows)))
        log.info("%s has no header, so its first row is read as data.", name)
    else:
        header, titles, start = rows[position], position, position + 1
    _report(name, "above the table", rows[:titles], numbers[:titles])
    below = rows[start : start + layout.HEAD_ROWS]
    if len(below) > 1 and layout.is_subheader(below[0], header, below[1:]):
        log.info("Row %s of %s is the second line of its header.", numbers[start], name)
        header = [part or whole for whole, part in zip_longest(header, below[0], fillvalue="")]
        start += 1
    if start < len(rows) and layout.is_units(rows[start], header):
        _report(name, "under the header", [rows[start]], [numbers[start]])
        start += 1
    rows, numbers = rows[start:], numbers[start:]
    if not rows:
        raise InputError.of("only_a_header", file=name, header=list(filled(header)))

    body = rows[: layout.HEAD_ROWS]
    columns = _Columns(header, name, separator)
    # The last rows wait for the next run, which shows that they were not the footer.
    for more_rows, more_numbers, more_done in runs:
        ready = max(len(rows) - (0 if len(more_rows) > _FOOTER_ROWS else _FOOTER_ROWS), 0)
        yield columns.batch(rows[:ready], numbers[:ready], done)
        rows, numbers = rows[ready:] + more_rows, [*numbers[ready:], *more_numbers]
        done = more_done
    end = len(rows)
    typical = [row for row in body if len(filled(row)) > 1]
    while end > max(1, len(rows) - _FOOTER_ROWS) and layout.is_footer(
        rows[end - 1], header, [row for row in typical if row is not rows[end - 1]]
    ):
        end -= 1
    _report(name, "below the table", rows[end:], numbers[end:])
    yield columns.batch(rows[:end], numbers[:end], 1.0)


class _Columns:
    """Names the columns. One without a name is kept from its first value on."""

    def __init__(self, header: Row, file_name: str, separator: str) -> None:
        self.header = header
        self.file_name = file_name
        self.separator = separator
        self.names: dict[int, str] = {}
        given = list(map(layout.as_name, header))
        # Exports pasted one after another repeat the header, and with it the byte-order mark.
        self.repeats = [header, [f"\ufeff{header[0]}", *header[1:]]] if len(header) > 1 else []
        self.taken = set(given)
        for position, name in enumerate(given):
            if name:
                self._add(position, name, is_free=name not in given[:position])

    def batch(self, rows: list[Row], numbers: Sequence[int], done: float) -> Batch:
        if any(repeat in rows for repeat in self.repeats):
            kept = [position for position, row in enumerate(rows) if row not in self.repeats]
            rows, numbers = [rows[at] for at in kept], [numbers[at] for at in kept]
        cells = list(zip_longest(*rows, fillvalue=""))
        if self.separator and len(cells) > len(self.header):
            rows = layout.rejoin_comments(rows, self.header, self.separator)
            cells = list(zip_longest(*rows, fillvalue=""))
        for position, column in enumerate(cells):
            if position not in self.names and any(cell != "" for cell in column):
                self._add(position, f"column_{position + 1}", is_free=False)
                if self.header and position >= len(self.header):
                    log.warning(
                        "Row %s of %s has more cells than the header, perhaps from a separator in "
                        "an unquoted comment. The extra ones are kept in %s.",
                        next(
                            number
                            for number, cell in zip(numbers, column, strict=True)
                            if cell != ""
                        ),
                        self.file_name,
                        self.names[position],
                    )
        blank = ("",) * len(numbers)
        columns = {
            name: cells[position] if position < len(cells) else blank
            for position, name in sorted(self.names.items())
        }
        return Batch(columns, numbers, done)

    def _add(self, position: int, name: str, *, is_free: bool) -> None:
        self.names[position] = name if is_free else free_name(name, self.taken)
        self.taken.add(self.names[position])


def _without_blank_rows(
    chunks: Iterable[Chunk], name: str
) -> Iterator[tuple[list[Row], Sequence[int], float]]:
    start = 1
    for rows, done in chunks:
        numbers: Sequence[int] = range(start, start + len(rows))
        start += len(rows)
        if max(map(len, rows), default=0) > limits.COLUMNS:
            raise limits.too_many_columns(name)
        # A row that opens with a value is not blank, and that is nearly every row.
        if not all(row and str(row[0]).strip() for row in rows):
            kept = [at for at, row in enumerate(rows) if any(str(cell).strip() for cell in row)]
            rows, numbers = [rows[at] for at in kept], [numbers[at] for at in kept]
        if rows:
            yield rows, numbers, done


def _report(name: str, place: str, rows: list[Row], numbers: Sequence[int]) -> None:
    for number, row in zip(numbers, rows, strict=True):
        log.info(
            "Left out row %s of %s, %s: %s", number, name, place, excerpt(" ".join(filled(row)))
        )
