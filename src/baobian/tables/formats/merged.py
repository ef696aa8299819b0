"""Cells that are merged down over several rows."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Self

from baobian.errors import InputError
from baobian.tables.batch import Batch
from baobian.tables.detect import names
from baobian.tables.detect.comment_column import find_comments
from baobian.tables.detect.profile import Profile


class Covered(str):
    """A cell under a merged one. It passes for blank until the header has been found."""

    value: Any

    @classmethod
    def by(cls, value: Any) -> Self:
        cell = cls()
        cell.value = value
        return cell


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
