"""A run of rows, held by column: what readers yield and writers take."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from baobian._utils.frames import as_pandas
from baobian.tables.parsing.cells import as_object, as_texts, encodable

if TYPE_CHECKING:
    import pandas as pd

BATCH_ROWS = 8192

# A list or tuple of Python values, or an Arrow array, which keeps Parquet's exact types.
Column = Any


@dataclass(frozen=True)
class Batch:
    """Rows of a table, held by column.

    Args:
        columns: For each name, a list, tuple or Arrow array with a value for each row.
        numbers: Each row's number in its file, as a spreadsheet or an editor counts.
        done: The fraction of the file that has been read, for a progress bar.

    >>> batch = Batch({"id": [7], "review": [{"text": "太慢了"}]}, numbers=[1])
    >>> batch.texts("id"), batch.texts("review.text")
    (['7'], ['太慢了'])
    """

    columns: dict[str, Column]
    numbers: Sequence[int]
    done: float = 1.0

    def __len__(self) -> int:
        return len(self.numbers)

    def cells(self, name: str) -> Sequence[Any]:
        """Return a column's values. A dotted name reaches into nested objects."""
        if name in self.columns:
            column = self.columns[name]
            return _from_arrow(column) if is_arrow(column) else column
        parent, _, key = name.rpartition(".")
        if not parent:
            return [None] * len(self)
        return [as_object(cell).get(key) for cell in self.cells(parent)]

    def texts(self, name: str) -> list[str]:
        return as_texts(self.cells(name))

    def take(self, positions: Sequence[int]) -> "Batch":
        columns = {
            name: column.take(list(positions))
            if is_arrow(column) and positions
            else [column[position] for position in positions]
            for name, column in self.columns.items()
        }
        return Batch(columns, [self.numbers[position] for position in positions], self.done)

    def widened(self, names: Iterable[str]) -> "Batch":
        """Return these rows with exactly the columns `names`, blank where they had none."""
        blank = [None] * len(self)
        columns = {name: self.columns.get(name, blank) for name in names}
        return Batch(columns, self.numbers, self.done)

    def frame(self) -> "pd.DataFrame":
        """Return the cells as they are, in columns of objects, indexed from 0."""
        import pandas as pd

        return pd.DataFrame(
            {name: pd.Series(self.cells(name), dtype=object) for name in self.columns}
        )

    @classmethod
    def of(cls, frame: "pd.DataFrame") -> "Batch":
        columns: dict[str, Column] = {}
        for name, column in as_pandas(frame).items():
            cells = column.astype(object).where(column.notna(), None)
            columns[free_name(str(name), columns)] = list(map(_plain, cells))
        return cls(columns, range(2, len(frame) + 2))


def _plain(cell: Any) -> Any:
    if hasattr(cell, "dtype"):  # one of NumPy's
        cell = cell.tolist()
    return encodable(cell) if isinstance(cell, str) else cell


def _from_arrow(column: Column) -> list[Any]:
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):  # a date that Python cannot hold, such as the year 0
        if len(column) == 1:
            return [column.to_string(skip_new_lines=True).strip("[]")]
        return _from_arrow(column[: len(column) // 2]) + _from_arrow(column[len(column) // 2 :])


def is_arrow(column: Column) -> bool:
    return hasattr(column, "to_pylist")


def free_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, numbered if need be so that it is none of the names `taken`.

    >>> free_name("predicted", ["评论", "predicted"])
    'predicted_2'
    """
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def free_names(
    names: Iterable[str], taken: Iterable[str], fold: Callable[[str], str] = str
) -> list[str]:
    """Return a `free_name` for each of `names`. One that extends an earlier name follows it.

    Names clash if `fold` makes them equal.

    >>> free_names(["predicted", "status", "predicted_2", "predicted_3"], ["predicted"])
    ['predicted_2', 'status', 'predicted_2_2', 'predicted_2_3']
    """
    used, free = set(map(fold, taken)), dict[str, str]()
    for name in names:
        stem, underscore, rest = name.partition("_")
        wanted = free.get(stem, stem) + underscore + rest
        free[name] = wanted + free_name(fold(wanted), used).removeprefix(fold(wanted))
        used.add(fold(free[name]))
    return list(free.values())
