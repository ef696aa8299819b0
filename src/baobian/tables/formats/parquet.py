"""Reading and writing Parquet."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch, Column, free_name, is_arrow
from baobian.tables.formats.source import Source
from baobian.tables.parsing.cells import as_text

_ROW_GROUP_BYTES = 16 * 2**20
_BATCH_BYTES = 8 * 2**20


def batches(source: Source) -> Iterator[Batch]:
    try:
        # With a buffer, a huge row group is read piece by piece.
        file = pq.ParquetFile(
            source.file, buffer_size=2**20, pre_buffer=False, coerce_int96_timestamp_unit="us"
        )
        if len(file.schema_arrow) > limits.COLUMNS:
            raise limits.too_many_columns(source.name)
        start, instants = 1, _instants(file)
        for group in range(file.num_row_groups):
            about = file.metadata.row_group(group)
            fitting = _BATCH_BYTES * about.num_rows // max(about.total_byte_size, 1)
            size = min(max(fitting, 1), BATCH_ROWS)
            for rows in file.iter_batches(size, row_groups=[group], use_threads=False):
                rows.validate(full=True)  # that text is UTF-8
                columns: dict[str, Column] = {}
                for name, column in zip(rows.schema.names, rows.columns, strict=True):
                    _check_lengths(column, start, source.name)
                    if name in instants:
                        column = column.cast(pa.timestamp("us", "UTC"))
                    columns[free_name(name, columns)] = column
                end = start + len(rows)
                yield Batch(columns, range(start, end), (end - 1) / file.metadata.num_rows)
                start = end
    except (pa.ArrowException, OSError) as error:
        raise InputError.of("damaged_parquet", file=source.name, cause=str(error)) from error


def _instants(file: pq.ParquetFile) -> set[str]:
    """Return the INT96 columns, which Spark and Hive write in UTC with no word of it."""
    if b"ARROW:schema" in (file.metadata.metadata or {}):  # Arrow notes the zone, if there is one
        return set()
    return {column.path for column in file.schema if column.physical_type == "INT96"}


def _check_lengths(column: pa.Array, start: int, name: str) -> None:
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    if is_text and column.nbytes > limits.CELL_CHARACTERS:
        too_long = pc.greater(pc.utf8_length(column), limits.CELL_CHARACTERS)
        if (position := pc.index(too_long, True).as_py()) >= 0:
            raise limits.cell_too_long(name, row=start + position)


def types(batch: Batch, known: dict[str, Any]) -> dict[str, Any]:
    """Return for each column the narrowest type that holds it and the rows seen before."""
    return {
        name: _type_after(known.get(name, pa.null()), column)
        for name, column in batch.columns.items()
    }


def write(path: Path, batches: Iterable[Batch], types: dict[str, Any]) -> None:
    schema = pa.schema(types)
    waiting: list[pa.RecordBatch] = []
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for batch in batches:
            arrays = [_array(batch.columns[field.name], field.type) for field in schema]
            waiting.append(pa.record_batch(arrays, schema=schema))
            if sum(rows.nbytes for rows in waiting) > _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting.clear()
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))


def _type(column: Column) -> pa.DataType:
    if is_arrow(column):
        return column.type
    kinds = set(map(type, column)) - {type(None)}
    # A Parquet column has one type. Text loses nothing from a mixed one, or from nested objects.
    if kinds & {str, dict, list} or (len(kinds) > 1 and kinds != {int, float}):
        return pa.string()
    try:
        return pa.array(column).type
    except (pa.ArrowException, OverflowError):
        return pa.string()


def _type_after(known: pa.DataType, column: Column) -> pa.DataType:
    own = known if known == pa.string() else _type(column)
    if own == known or pa.types.is_null(own):
        return known
    if pa.types.is_null(known):
        return own
    if (known, own) == (pa.float64(), pa.int64()):
        return _type([*column, 0.5])  # text, if a float would lose digits
    return pa.string()


def _array(column: Column, kind: pa.DataType) -> pa.Array:
    if is_arrow(column):
        return column if column.type == kind else _array(column.to_pylist(), kind)
    if kind == pa.string() and not set(map(type, column)) <= {str, type(None)}:
        column = [None if cell is None else as_text(cell) for cell in column]
    return pa.array(column, kind)
