"""Cells that are merged down over several rows."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import Batch
from baobian.tables.detect import names
from baobian.tables.detect.comment_column import find_comments
from baobian.tables.detect.profile import Profile

_EXCEL_ROWS = 2**20


class Covered(str):
    """A cell under a merged one. It passes for blank until the header has been found."""

    value: Any

    @classmethod
    def by(cls, value: Any) -> Self:
        cell = cls()
        cell.value = value
        return cell


class SpanningRows:
    """A table that markup gives cell by cell, leaving out those that a merged cell covers."""

    def __init__(self, file_name: str) -> None:
        self.rows: list[list[str]] = []
        self._name = file_name
        self._covering: dict[int, tuple[int, Covered]] = {}  # by column: its last row, its value

    def add_row(self, number: int = 0) -> None:
        """Start the next row, or skip to the one with this `number`, which counts from 1."""
        for _ in range(max(min(number, _EXCEL_ROWS) - len(self.rows), 1)):
            self.rows.append([])
            self._cover()

    def add_cell(self, text: str, *, width: int, height: int, number: int = 0) -> None:
        """Fill the next free place in the row, or skip to the column with this `number`."""
        row = self.rows[-1]
        while len(row) < min(number - 1, limits.COLUMNS):
            row.append("")
            self._cover()
        for cell in [text] + [""] * (min(width, limits.COLUMNS + 1) - 1):
            self._covering[len(row)] = len(self.rows) + height - 1, Covered.by(cell)
            row.append(cell)
        self._cover()
        if len(text) > limits.CELL_CHARACTERS:
            raise limits.cell_too_long(self._name, row=len(self.rows))
        if len(row) > limits.COLUMNS:
            raise limits.too_many_columns(self._name, row=len(self.rows))

    def _cover(self) -> None:
        """Add the cells that come next in the row, if a merged cell above takes their place."""
        row = self.rows[-1]
        while (above := self._covering.get(len(row))) and above[0] >= len(self.rows):
            row.append(above[1])


def whole_numbers(attributes: Mapping[str, str | None]) -> dict[str, int]:
    """Return those attributes of a row or a cell that are counts, such as its span."""
    return {key: int(text[:7]) for key, text in attributes.items() if text and text.isdecimal()}


def filled_down(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Give each covered cell its value, unless that is a comment, which must count once."""
    comments = None
    for batch in filter(len, batches):
        if comments is None:
            comments = _comment_columns(batch)
        columns = {
            name: [
                ("" if name in comments else cell.value) if isinstance(cell, Covered) else cell
                for cell in cells
            ]
            for name, cells in batch.columns.items()
        }
        yield Batch(columns, batch.numbers, batch.done)


def _comment_columns(rows: Batch) -> set[str]:
    found = {
        name
        for name in rows.columns
        if names.rank(name, "text") in (0, 1) or names.rank(name, "follow_up") is not None
    }
    with suppress(InputError):
        found.add(find_comments(Profile(rows, "")))
    return found
