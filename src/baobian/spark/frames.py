"""Reading the columns of a Spark DataFrame on its workers, an Arrow batch at a time."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from baobian.errors import InputError, MissingExtraError
from baobian.tables.batch import Batch

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import Column, DataFrame

Counts: TypeAlias = Counter[tuple[Any, ...]]

_PLAIN_TYPES = {"boolean", "byte", "short", "integer", "long", "float", "double"}
_NESTED_TYPES = {"array", "map", "struct"}


def check_frame(frame: object) -> None:
    try:
        from pyspark.sql import DataFrame
    except ImportError as error:
        raise MissingExtraError("spark") from error
    # Before Spark 4, a Connect frame is no subclass. Its module needs gRPC, so it is not imported.
    connect = sys.modules.get("pyspark.sql.connect.dataframe")
    if not isinstance(frame, (DataFrame, connect.DataFrame) if connect else DataFrame):
        raise InputError(
            f"Expected a Spark DataFrame, but got {type(frame).__module__}.{type(frame).__name__}. "
            "Convert it with spark.createDataFrame, or use CommentClassifier on this machine."
        )


def check_collations(frame: DataFrame) -> None:
    """Refuse a frame whose rows Spark would lose when they are collected (SPARK-52976)."""
    collated = [field.name for field in frame.schema if "__COLLATIONS" in field.json()]
    if collated and frame.sparkSession.version == "4.0.0" and context_of(frame):
        raise InputError(
            f"Column {collated[0]!r} has a collation, and Spark 4.0.0 collects no rows from such a "
            'frame. Drop the column, cast its text to "string", or use Spark 4.0.1 or later.'
        )


def context_of(frame: DataFrame) -> SparkContext | None:
    """Return the frame's context, or None under Spark Connect, which has none."""
    try:
        return frame.sparkSession.sparkContext
    except (AttributeError, NotImplementedError):
        return None


def select(frame: DataFrame, names: Sequence[str], *, keep: bool = False) -> DataFrame:
    """Return the columns `names` as numbers or text, after all the frame's own if `keep`.

    Columns are called by their position, since Spark reads a dot or a backtick in a name as syntax.
    """
    numbered = frame.toDF(*(f"column_{at}" for at in range(len(frame.columns))))
    inputs = [
        _readable(numbered[_position(frame, name)], frame.schema[name].dataType, name)
        for name in names
    ]
    named = [column.alias(f"input_{at}") for at, column in enumerate(inputs)]
    return numbered.select("*", *named) if keep else numbered.select(*named)


def rows_of(batch: pa.RecordBatch | pa.Table, names: Sequence[str]) -> Batch:
    """Return the columns that `select` was asked for, under their own names again."""
    columns = map(_valid, batch.columns[-len(names) :])
    return Batch(dict(zip(names, columns, strict=True)), range(len(batch)))


def count(
    frame: DataFrame,
    names: Sequence[str],
    counter: Callable[[Batch], Counts],
    keys: Mapping[str, pa.DataType],
) -> DataFrame:
    """Sum `counter` over the batches of the columns `names`, giving `keys` and "count"."""
    from pyspark.sql import functions
    from pyspark.sql.pandas.types import from_arrow_schema

    schema = pa.schema({**keys, "count": pa.int64()})

    def count_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            if counts := counter(rows_of(batch, names)):
                yield pa.record_batch([*zip(*counts, strict=True), [*counts.values()]], schema)

    parts = select(frame, names).mapInArrow(count_batches, from_arrow_schema(schema))
    return parts.groupBy(*keys).agg(functions.sum("count").alias("count"))


def collect(frame: DataFrame) -> pa.Table:
    """Bring a frame to the driver without a Python object for each row. 3.5 has no `toArrow`."""
    from pyspark.sql.pandas.types import to_arrow_schema

    schema = to_arrow_schema(frame.schema)

    def serialise(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield pa.record_batch({"batch": [batch.cast(schema).serialize().to_pybytes()]})

    rows = frame.mapInArrow(serialise, "batch binary").collect()
    batches = [pa.ipc.read_record_batch(pa.py_buffer(row.batch), schema) for row in rows]
    return pa.Table.from_batches(batches, schema)


def type_of(frame: DataFrame, name: str) -> pa.DataType:
    """Return the type in which a column reaches the workers."""
    from pyspark.sql.pandas.types import to_arrow_type

    return to_arrow_type(select(frame, [name]).schema[0].dataType)


def _position(frame: DataFrame, name: str) -> int:
    columns = frame.columns
    if columns.count(name) != 1:
        problem = "several columns called" if name in columns else "no column"
        raise InputError(
            f"The frame has {problem} {name!r}. Its columns are {columns}. Choose the comments "
            "with text= and the labels with label=. A side column needs its name in training."
        )
    return columns.index(name)


def _readable(column: Column, kind: Any, name: str) -> Column:
    if kind.typeName() in _NESTED_TYPES:
        raise InputError(
            f"Column {name!r} is of type {kind.simpleString()}, not text or numbers. "
            "Put the part you need in a column of its own with withColumn."
        )
    if kind.typeName() in _PLAIN_TYPES:
        return column
    return column.cast("string")  # a time is written in the session's zone, as toPandas has it


def _valid(column: pa.Array) -> pa.Array:
    """Spark lets a string hold any bytes, and one damaged comment should not end a job."""
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        cells = column.cast(pa.large_binary()).to_pylist()
        texts = [None if cell is None else cell.decode(errors="replace") for cell in cells]
        return pa.array(texts, column.type)
    return column
