"""Checking what a caller hands to `CommentClassifier`: texts, frames, labels and weights."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from numbers import Number
from typing import Any

import numpy as np

from baobian._utils.frames import as_pandas
from baobian.base.algorithm import JoinedComments
from baobian.errors import InputError
from baobian.text.joining import join_columns

Join = Callable[[list[list[str]]], list[str]]  # from columns of cells to a comment a row


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "iloc")  # without importing pandas


def names_of(names: str | Iterable[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def check_columns(frame: Any, names: Sequence[str], argument: str) -> None:
    columns = list(frame.columns)
    for name in names:
        if columns.count(name) != 1:
            problem = "several columns called" if name in columns else "no column"
            raise InputError(
                f"The table has {problem} {name!r}, which the model's {argument} names. "
                f"Its columns are {columns}. Rename a column, or change {argument}."
            )


def texts_of(
    X: Any, columns: str | Sequence[str] | None = None, join: Join = join_columns
) -> list[str]:
    """Return the comments in a list, or in `columns` of a frame, as `join` makes them of cells."""
    if isinstance(X, JoinedComments):
        return join([X.texts]) if X.is_raw else X.texts
    X = as_pandas(X)
    if is_frame(X):
        names = names_of(columns) or list(X.columns)
        if not columns and len(names) != 1:
            raise InputError(
                f"The table has the columns {names}. Pass the column of comments alone, "
                "or name it with text=."
            )
        check_columns(X, names, "text")
        return join([texts_of(X[name]) for name in names])
    if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable):
        raise InputError(
            f"Expected a list of comments, but got one {type(X).__name__}: {X!r:.40}. "
            "For a single comment, put it in a list: [comment]."
        )
    if isinstance(X, np.ndarray) and X.shape[1:] == (1,):
        X = X[:, 0]
    cells = X.tolist() if hasattr(X, "tolist") else list(X)
    return join([cells if set(map(type, cells)) <= {str} else list(map(_text_of, cells))])


def side_cells(X: Any, names: Sequence[str]) -> Mapping[str, Any]:
    """Return the side columns that came with the comments. A frame must have all of `names`."""
    X = as_pandas(X)
    if not is_frame(X):
        return X.side if isinstance(X, JoinedComments) else {}
    check_columns(X, names, "side_columns")
    return {name: X[name] for name in names}


def code_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct labels, and each row's index among them."""
    y = as_pandas(y)
    if y is None or isinstance(y, str | bytes) or not isinstance(y, Iterable):
        raise InputError(f"Expected a list with a label for each comment, but got {y!r:.40}.")
    cells = np.array(y if hasattr(y, "__len__") else list(y), dtype=object).ravel().tolist()
    are_rows = isinstance(y, Sized) and len(cells) > len(y) == n_rows
    if are_rows or not set(map(type, cells)).isdisjoint((list, tuple, set, np.ndarray)):
        raise InputError.of("lists_for_classifier")
    if len(cells) != n_rows:
        raise InputError(f"There are {n_rows} comments but {len(cells)} labels. Give one for each.")
    for label in Counter(cells):
        if not _text_of(label).strip():
            row = next(row for row, cell in enumerate(cells) if cell is label)
            raise InputError(f"Row {row} has no label ({label!r}). Leave unlabelled rows out.")
    try:
        distinct = sorted(set(cells))
    except TypeError as error:
        raise InputError(
            f"The labels mix text and numbers: {list(Counter(cells))[:10]}. Use one or the other."
        ) from error
    index = {label: code for code, label in enumerate(distinct)}
    labels = np.array(distinct)
    labels = labels.astype(object) if labels.dtype.kind == "U" else labels
    return labels, np.array([index[cell] for cell in cells], dtype=np.int64)


def weights_of(sample_weight: Any, n_rows: int) -> np.ndarray:
    weights = np.ones(n_rows) if sample_weight is None else np.asarray(sample_weight, np.float64)
    if weights.shape != (n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"sample_weight must be {n_rows} numbers, none of them below 0.")
    return weights


def _text_of(cell: Any) -> str:
    """A missing cell is an empty comment, and the number 666 is the comment "666"."""
    if isinstance(cell, str):
        return cell
    if cell is None or type(cell).__name__ in ("NAType", "NaTType") or _is_nan(cell):
        return ""
    if isinstance(cell, Number | np.bool_) or hasattr(cell, "isoformat"):
        return str(cell).removesuffix(".0")
    raise InputError(
        f"Expected text or a number, but got a {type(cell).__name__}: {cell!r:.40}. "
        "Convert it to a string first."
    )


def _is_nan(cell: Any) -> bool:
    return isinstance(cell, float | np.floating) and bool(np.isnan(cell))
