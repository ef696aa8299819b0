"""The columns of a table, and its cells coded as one float matrix for the estimators."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from baobian._utils.frames import as_pandas
from baobian.errors import InputError

logger = logging.getLogger(__name__)

# (rows, columns) of float64: a number as it is, a nominal value as its index, NaN in a gap.
# What sparse cells leave out is 0, not a gap: the number zero, or a column's first value.
Cells: TypeAlias = np.ndarray | sparse.csr_array

_NOMINAL_KINDS = {"string", "categorical", "boolean", "mixed", "mixed-integer", "empty"}
_MOST_CODES = 20  # a text column of more different numbers is likelier to hold amounts


@dataclass
class Schema:
    """Which columns are nominal, and the values that each of those can take.

    Text, boolean and categorical columns are nominal. A categorical declares its values and their
    order, unused ones included; otherwise they are the values seen, sorted. But text that
    holds only numbers and Weka's `?` for a gap is numeric.

    >>> table = pd.DataFrame({"店铺": ["乙", "甲", None], "价格": [9.5, None, 30]})
    >>> schema = Schema.of(table)
    >>> schema.encode(table).tolist()
    [[0.0, 9.5], [1.0, nan], [nan, 30.0]]
    >>> schema.name(0), schema.value(0, 1), schema.sizes.tolist()
    ('店铺', '甲', [2, 0])
    """

    n_columns: int
    values: dict[int, list[Any]]  # for the nominal columns only
    names: list[str] | None = None

    @classmethod
    def of(cls, X: Any) -> Schema:
        """Read the schema of an array, a sparse matrix or a data frame."""
        table = as_table(X := as_pandas(X))
        if not isinstance(table, pd.DataFrame):
            return cls(table.shape[1], {})
        table = with_numbers(table)
        values = {
            index: _values_of(column)
            for index, (_, column) in enumerate(table.items())
            if _is_nominal(column)
        }
        names = [str(name) for name in table.columns] if isinstance(X, pd.DataFrame) else None
        return cls(table.shape[1], values, names)

    @property
    def sizes(self) -> np.ndarray:
        """The number of values of each column, which is 0 for a numeric one."""
        sizes = np.zeros(self.n_columns, dtype=np.int64)
        sizes[list(self.values)] = [len(values) for values in self.values.values()]
        return sizes

    def name(self, column: int) -> str:
        return self.names[column] if self.names else f"x{column}"

    def value(self, column: int, code: float) -> Any:
        """Return what one cell stands for, or None for a gap."""
        if np.isnan(code):
            return None
        return self.values[column][int(code)] if column in self.values else float(code)

    def encode(self, X: Any) -> Cells:
        """Code a table of these columns. An unseen value is a gap. May share memory with `X`."""
        table = as_table(X)
        if table.shape[1] != self.n_columns:
            raise InputError(f"X has {table.shape[1]} columns, but {self.n_columns} are expected.")
        if not isinstance(table, pd.DataFrame) and not self.values:
            return table
        if sparse.issparse(table):
            raise InputError("A sparse matrix cannot hold nominal columns. Pass a data frame.")
        frame = pd.DataFrame(table)
        coded = (self._code(index, column) for index, (_, column) in enumerate(frame.items()))
        return join_columns(coded, any(isinstance(kind, pd.SparseDtype) for kind in frame.dtypes))

    def beside(self, other: Schema) -> Schema:
        """Return the schema of these columns followed by those of `other`."""
        values = {self.n_columns + index: values for index, values in other.values.items()}
        names = [part.name(index) for part in (self, other) for index in range(part.n_columns)]
        return Schema(len(names), self.values | values, names)

    def _code(self, index: int, column: pd.Series) -> np.ndarray:
        if index not in self.values:
            return _numbers_of(column, self.name(index))
        codes = pd.Index(self.values[index], dtype=object).get_indexer(column.astype(object))
        return np.where(codes < 0, np.nan, codes)


def as_table(X: Any) -> pd.DataFrame | Cells:
    """Check the shape of `X`. Return a frame if it is one or holds text, and else its cells."""
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise InputError(f"The table has {len(X)} rows and {X.shape[1]} columns: no cells.")
        return X
    if not sparse.issparse(X):
        array = np.asarray(X)
        if array.ndim == 2 and array.dtype.kind in "OU":
            objects = np.asarray(X, dtype=object)  # again, or a list's numbers would be text
            if any(isinstance(cell, str) for cell in objects.flat):
                return pd.DataFrame(objects)
        return check_array(array, dtype=np.float64, ensure_all_finite="allow-nan", input_name="X")
    checked = check_array(X, "csr", dtype=np.float64, ensure_all_finite=False, input_name="X")
    cells = sparse.csr_array(checked)
    if np.isinf(cells.data).any():
        raise InputError("X contains infinity. Use NaN for a missing cell.")
    if not cells.has_canonical_format:
        cells = cells.copy()
        cells.sum_duplicates()
    return cells


def with_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Make numeric each column that is text only because it marks its gaps with `?`."""
    table = table.copy(deep=False)
    for index, (name, column) in enumerate(list(table.items())):
        if marked_gaps(column).any() and not isinstance(column.dtype, pd.CategoricalDtype):
            with suppress(InputError):
                if not np.isnan(numbers := _numbers_of(column, str(name))).all():
                    table.isetitem(index, numbers)
    return table


def as_nominal(table: pd.DataFrame) -> pd.DataFrame:
    """Declare each column of objects nominal, whatever its cells look like."""
    return table.astype({name: "category" for name in table if table[name].dtype == "O"})


def marked_gaps(column: pd.Series) -> np.ndarray:
    """Return which cells are `?`, as Weka and the UCI tables write a gap."""
    try:
        cells = column.dropna().unique() if column.dtype.kind == "O" else ()
    except TypeError as error:
        raise InputError(
            f"Column {column.name!r} holds lists or records. Give each part a column of its own."
        ) from error
    marks = [cell for cell in cells if isinstance(cell, str) and cell.strip() in ("?", "？")]
    return column.isin(marks).to_numpy() if marks else np.zeros(len(column), dtype=bool)


def each_column(cells: Cells) -> Iterator[np.ndarray]:
    """Yield the columns as plain vectors, so that only one of a sparse matrix is ever dense."""
    if isinstance(cells, np.ndarray):
        yield from cells.T
        return
    stored = cells.tocsc()
    for start, end in pairwise(stored.indptr):
        column = np.zeros(stored.shape[0])
        column[stored.indices[start:end]] = stored.data[start:end]
        yield column


def join_columns(columns: Iterable[np.ndarray], keep_sparse: bool) -> Cells:
    """Undo `each_column`."""
    if keep_sparse:
        return sparse.vstack([sparse.csr_array(column[None]) for column in columns]).T.tocsr()
    return np.column_stack(list(columns))


def fill_gaps(cells: Cells, choose: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Cells:
    """Return a copy whose gaps hold `choose(rows, columns)`."""
    filled = cells.copy()
    if isinstance(filled, np.ndarray):
        gaps = np.isnan(filled)
        filled[gaps] = choose(*np.nonzero(gaps))
    else:
        gaps = np.isnan(filled.data)
        rows = np.repeat(np.arange(filled.shape[0]), np.diff(filled.indptr))
        filled.data[gaps] = choose(rows[gaps], filled.indices[gaps])
        filled.eliminate_zeros()
    return filled


def _is_nominal(column: pd.Series) -> bool:
    if column.dtype.kind in "iuf":
        return False
    return pd.api.types.infer_dtype(column.dropna()) in _NOMINAL_KINDS


def _values_of(column: pd.Series) -> list[Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories.tolist()
    values = sorted(column.dropna().unique().tolist(), key=str)
    if len(values) > _MOST_CODES and pd.notna(pd.to_numeric(values, errors="coerce")).mean() > 0.9:
        logger.warning(
            "Column %r is text, so its numbers are taken as names. Convert it to numbers, "
            "or to a categorical if they are names.",
            column.name,
        )
    return values


def _numbers_of(column: pd.Series, name: str) -> np.ndarray:
    cells = column.to_numpy()
    gaps = pd.isna(cells) | marked_gaps(column)
    if column.dtype.kind in "mMc" and not gaps.all():
        raise InputError(f"Column {name!r} is of type {column.dtype}. Convert it to real numbers.")
    numbers = np.full(len(column), np.nan)
    try:
        numbers[~gaps] = cells[~gaps]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Column {name!r} should hold numbers ({error}). Correct the cell or leave it empty."
        ) from error
    if np.isinf(numbers).any():
        raise InputError(f"Column {name!r} contains infinity. Use NaN for a missing cell.")
    return numbers
