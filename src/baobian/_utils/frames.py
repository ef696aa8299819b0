"""polars and Arrow data, turned into pandas where it comes in, so that the rest knows one kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from baobian.errors import InputError

if TYPE_CHECKING:
    import narwhals.stable.v2 as nw
    import pandas as pd

_LIBRARIES = ("polars", "pyarrow", "narwhals")
_STORED_INDEX = "__index_level_"  # how Arrow names what was a pandas frame's index


def as_pandas(data: Any) -> Any:
    """Return a polars or Arrow frame or column as pandas holds it, and anything else as it is.

    >>> import pyarrow as pa
    >>> as_pandas(pa.table({"星级": [5, None]}))["星级"].tolist()
    [5, <NA>]
    """
    if not is_foreign(data):
        return data
    import narwhals.stable.v2 as nw
    import pandas as pd

    wrapped = _wrap(data)
    if isinstance(wrapped, nw.Series):
        return _column(wrapped)
    names = [name for name in wrapped.columns if not name.startswith(_STORED_INDEX)]
    return pd.DataFrame({name: _column(wrapped[name]) for name in names})


def with_columns(data: Any, columns: pd.DataFrame) -> Any:
    """Return the polars or Arrow frame `data`, with `columns` in place of those so named."""
    import narwhals.stable.v2 as nw
    import pyarrow as pa

    frame = _wrap(data)
    for name, column in columns.items():
        new = nw.from_arrow(pa.table({name: column}), backend=frame.implementation)[name]
        if frame.schema[name] == nw.Enum:
            new = new.cast(nw.Enum(column.cat.categories))
        frame = frame.with_columns(new)
    return frame.to_native()


def is_foreign(data: Any) -> bool:
    """Whether `data` is polars' or Arrow's."""
    return type(data).__module__.partition(".")[0] in _LIBRARIES  # without importing any


def _wrap(data: Any) -> Any:
    import narwhals.stable.v2 as nw
    import pyarrow as pa
    from narwhals.exceptions import DuplicateError

    if isinstance(data, pa.Array):
        data = pa.chunked_array([data])
    elif isinstance(data, pa.RecordBatch):
        data = pa.table(data)
    try:
        wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    except DuplicateError as error:
        raise InputError(f"The table repeats a column's name. Rename one. {error}") from error
    if isinstance(wrapped, nw.DataFrame | nw.Series):
        return wrapped
    # A query run once for the comments and again for the labels may order its rows differently.
    raise InputError(
        f"Expected a frame or a column whose rows are in memory, but got a {type(data).__name__}. "
        "Call collect() on a lazy frame first, or read_all() on a stream."
    )


def _column(series: nw.Series[Any]) -> pd.Series:
    import narwhals.stable.v2 as nw
    import pandas as pd

    if series.dtype.is_integer() and series.null_count():  # as floats, long ids would lose digits
        return pd.Series(pd.array(series.to_list()), name=series.name)
    if series.dtype == nw.Categorical and series.implementation.is_polars():
        # Unlike an Enum it declares no values: their order is that of first use, in any column.
        return series.cast(nw.String).to_pandas().astype("category")
    if series.dtype == nw.Date:
        series = series.cast(nw.Datetime("ms"))
    return series.to_frame().to_pandas().squeeze(axis=1)  # a lone Arrow series loses its type
