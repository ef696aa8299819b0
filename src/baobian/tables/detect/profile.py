"""A sample of each column of a table, from which the columns are recognised."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from baobian.errors import InputError
from baobian.tables.batch import Batch
from baobian.tables.detect import names
from baobian.tables.parsing.cells import as_object, excerpt, filled

_SAMPLE_CELLS, _COMPARED_ROWS = 300, 2000


class Profile:
    """A sample of each column's values.

    Args:
        rows: The table, or its first rows.
        file_name: What messages call it.
        inherited: Columns that describe a thread, and were repeated for each of its comments.
    """

    def __init__(self, rows: Batch, file_name: str, inherited: Collection[str] = ()) -> None:
        self.rows, self.file_name, self.inherited = rows, file_name, inherited
        self.samples: dict[str, list[str]] = {}
        self.filled_share: dict[str, float] = {}
        self.columns = list(rows.columns)
        for name in _paths(rows, self.columns):
            cells = [cell for cell in rows.cells(name) if cell is not None and cell != ""]
            cells = [as_object(cell) or cell for cell in cells[:: len(cells) // _SAMPLE_CELLS + 1]]
            scalars = (cell for cell in cells if not isinstance(cell, dict | list))
            self.samples[name] = [text[:200] for text in filled(scalars)]
            self.filled_share[name] = 1.0 if len(rows) > _SAMPLE_CELLS else len(cells) / len(rows)
            if cells and isinstance(cells[0], dict | list):
                self.filled_share[name] = 0.0

    def find(self, name: str) -> str | None:
        """Return the column that a user means by a name or by a number from 1, if any."""
        if name in self.samples:
            return name
        alike = [other for other in self.samples if names.plain(other) == names.plain(name)]
        if len(alike) == 1:
            return alike[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        return None

    def require(self, name: str, flag: str) -> str:
        if (found := self.find(name)) is None:
            raise InputError.of(
                "no_column", file=self.file_name, column=name, columns=list(self.columns), flag=flag
            )
        return found

    def describe(self, columns: Sequence[str]) -> str:
        """List columns, each with a sample, for a message."""
        return "".join(
            f"\n  {name}: {excerpt(self.samples[name][0]) if self.samples[name] else '(empty)'}"
            for name in columns[:30]
        )

    def named(
        self, columns: Iterable[str], role: str, test: Callable[[list[str]], object] | None = None
    ) -> list[str]:
        """Return the columns with the surest name for a role, of those whose values fit it."""
        ranks = {
            name: tier
            for name in columns
            if (tier := rank(name, role)) is not None and (not test or test(self.samples[name]))
        }
        return [name for name, tier in ranks.items() if tier == min(ranks.values())]

    def is_scalar(self, name: str) -> bool:
        return not any(other.startswith(f"{name}.") for other in self.samples)

    def is_fixed_by(self, name: str, key: str) -> bool:
        """Whether the values of `key` recur, and each always goes with one value of `name`."""
        columns = (map(str, self.rows.cells(each)[:_COMPARED_ROWS]) for each in (key, name))
        pairs = [pair for pair in zip(*columns, strict=True) if not {"", "None"} & set(pair)]
        return len(set(pairs)) == len(dict(pairs)) <= len(pairs) - 2


def _paths(rows: Batch, columns: list[str], depth: int = 3) -> Iterator[str]:
    """Yield the columns, and dotted names for what nested objects hold."""
    for name in columns:
        yield name
        objects = map(as_object, rows.cells(name)[:20])
        keys = list(dict.fromkeys(key for cell in objects for key in cell))[:50]
        if depth:
            yield from _paths(rows, [f"{name}.{key}" for key in keys], depth - 1)


def rank(name: str, role: str) -> int | None:
    """Rank a name. The App Store's feed keeps each value under "label", which says nothing."""
    name = re.sub(r"(?<=.)\.(?:label|value)$", "", name)
    tier = names.rank(name, role)
    if tier is None and role == "rating" and "." in name:  # as in moment.review.score
        return names.rank(".".join(name.split(".")[-2:]), role)
    return tier


def has(name: str, *roles: str) -> bool:
    return any(rank(name, role) is not None for role in roles)
