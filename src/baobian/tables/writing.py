"""Writing a table in the format that its extension names, whole or not at all."""

import codecs
import csv
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any

from baobian._utils.files import check_writable, replacing
from baobian.errors import BaobianError, InputError, OutputError
from baobian.tables.batch import Batch
from baobian.tables.parsing.cells import NUMBER, WRAPPED_DIGITS, as_json

if TYPE_CHECKING:
    import pandas as pd

FORMATS = (".csv", ".xlsx", ".jsonl", ".parquet")
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")

Target = str | os.PathLike[str] | IO[bytes]
Schema = dict[str, Any]  # each column's type, where the format has types


class _OutgrownError(Exception):
    """A late batch brought a new column, or a value that its column's type cannot hold."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema


def refuse_overwriting(out: str | os.PathLike[str], *inputs: str | os.PathLike[str] | None) -> None:
    """Raise `InputError` if the path `out` is one of the paths `inputs`, under any name.

    An input that is None, or that cannot be found, is passed over. If `out` is read-only or
    out of reach, the `OutputError` is raised now, before any long work.
    """
    for path in filter(None, inputs):
        with suppress(OSError):
            if Path(out).samefile(path):
                raise InputError.of("would_overwrite", path=str(out))
    check_writable(out)


def refuse_replacing_table(out: Path) -> None:
    """Raise `InputError` if a model or a page would take the place of a table, by a slip."""
    if out.suffix.lower() in (*FORMATS, ".xls", ".tsv") and out.is_file():
        raise InputError.of("would_replace_table", path=str(out))


def output_format(out: str | os.PathLike[str]) -> str:
    """Return a path's extension in lower case, or raise `InputError` if it names no format."""
    suffix = Path(out).suffix.lower()
    if suffix not in FORMATS:
        raise InputError.of(
            "unknown_format", file=Path(out).name, endings=list(FORMATS[:-1]), last=FORMATS[-1]
        )
    return suffix


def write_frame(out: Target, frame: "pd.DataFrame", *, raw: bool = False, **look: Any) -> None:
    """Write a pandas frame without its index. The other arguments are those of `write_table`."""
    write_table(out, lambda: [Batch.of(frame)], raw=raw, **look)


def write_table(
    out: Target, batches: Callable[[], Iterable[Batch]], *, raw: bool = False, **look: Any
) -> None:
    """Write a table, whole or not at all.

    Args:
        out: A path that ends in .csv, .xlsx, .jsonl or .parquet, or a binary stream for CSV.
        batches: A function that returns one `Batch` or more. It is called a second time in the
            rare case that a late batch brings a new column, or a wider type for Parquet.
        raw: Whether CSV keeps text that a spreadsheet would run as a formula. By default such
            text gets a leading apostrophe.
        look: For a workbook, the `name`, `coloured`, `choices` and `formats` of its `Sheet`.
    """
    describe: Callable[[Batch, Schema], Schema] = _untyped
    if isinstance(out, str | os.PathLike) and output_format(out) == ".parquet":
        from baobian.tables.formats import parquet

        describe = parquet.types
    remaining = iter(batches())
    first = next(remaining)
    schema = describe(first, {})
    try:
        _write(out, schema, chain([first], _fitting(remaining, schema, describe)), raw, look)
    except _OutgrownError as outgrown:
        _write(out, outgrown.schema, batches(), raw, look)


def _untyped(batch: Batch, known: Schema) -> Schema:
    return dict.fromkeys(batch.columns)


def _fitting(
    batches: Iterator[Batch], schema: Schema, describe: Callable[[Batch, Schema], Schema]
) -> Iterator[Batch]:
    for batch in batches:
        if (wider := describe(batch, schema)) != schema:
            for later in batches:
                wider = describe(later, wider)
            raise _OutgrownError(wider)
        yield batch


def _write(
    out: Target, schema: Schema, batches: Iterable[Batch], raw: bool, look: dict[str, Any]
) -> None:
    columns = list(schema)
    batches = (batch.widened(columns) for batch in batches)
    if not isinstance(out, str | os.PathLike):
        _write_stream(out, columns, batches, raw)
        return
    suffix = output_format(out)
    rows = (row for batch in batches for row in zip(*map(batch.cells, columns), strict=True))
    if suffix == ".xlsx":
        from baobian.tables.formats.workbook import Sheet, write_workbook

        look = {"name": "评论", **look}
        write_workbook(out, [Sheet(columns=columns, rows=rows, **look)])
        return
    with replacing(out) as draft:
        if suffix == ".parquet":
            from baobian.tables.formats import parquet

            parquet.write(draft, batches, schema)
            return
        with draft.open("wb") as file:
            if suffix == ".jsonl":
                records = (dict(zip(columns, row, strict=True)) for row in rows)
                file.writelines(f"{as_json(record)}\n".encode() for record in records)
            else:
                file.write(codecs.BOM_UTF8)  # without it, Chinese Excel reads the file as GBK
                _write_csv(file, columns, batches, raw=raw, newline="\r\n")


def _write_stream(out: IO[bytes], columns: list[str], batches: Iterable[Batch], raw: bool) -> None:
    """Hold the rows back until the last is ready, so that a pipe never gets half a table."""
    try:
        with tempfile.SpooledTemporaryFile(max_size=2**24) as held:
            _write_csv(held, columns, batches, raw=raw, newline="\n")
            held.seek(0)
            shutil.copyfileobj(held, out)
            out.flush()
    except (BrokenPipeError, BaobianError):
        raise
    except OSError as error:
        raise OutputError.of("unwritable_output", cause=error.strerror or str(error)) from error


def _write_csv(
    file: IO[bytes], columns: list[str], batches: Iterable[Batch], *, raw: bool, newline: str
) -> None:
    def write(line: str) -> None:
        # The csv module quotes a lone CR only if its own line end holds one.
        file.write((line.removesuffix("\r\n") + newline).encode())

    writer = csv.writer(SimpleNamespace(write=write))
    writer.writerow(columns if raw else map(_escape_formula, columns))
    for batch in batches:
        rows = zip(*map(batch.texts, columns), strict=True)
        writer.writerows(rows if raw else (map(_escape_formula, row) for row in rows))


def _escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    if not _FORMULA.match(text):
        return text
    harmless = text == "-" or NUMBER.fullmatch(text.strip()) or WRAPPED_DIGITS.fullmatch(text)
    return text if harmless else "'" + text
