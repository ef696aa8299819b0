"""Weka's ARFF files.

SciPy's reader takes no string attributes or sparse rows, and liac-arff no dates.
"""

import datetime as dt
import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch, free_name
from baobian.tables.formats.source import Source

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_OPENING = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*@relation\s.*?@attribute\s", re.I | re.DOTALL)
# A quoted value, a comment, a brace, a bare value, or a quote that is never closed.
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}]|[^\s,{}%'"][^\s,{}%]*|['"]""", re.ASCII
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = dict.fromkeys(["numeric", "real", "integer"], "numeric") | {
    "string": "string",
    "date": "date",
    "{": "nominal",
}
_BATCH_CELLS = 1_000_000

# Dates are described as for Java's SimpleDateFormat.
_DATE_FIELD = re.compile(r"'([^']*)'|([a-zA-Z])\2*|%")
_DIRECTIVES = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "%": "%%"} | {
    letter: f"%{directive}"
    for letter, directive in zip("yMdDHhmsSaEZXz", "YmdjHIMSfpazzZ", strict=True)
}


class _Line(NamedTuple):
    number: int
    tokens: list[str]
    done: float


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    values: dict[str, None]  # of a nominal one, in order
    date_format: str | None  # for `strptime`, or None for ISO 8601

    def read(self, token: str) -> Any:
        """Return a cell's value, or raise `ValueError`."""
        if token == "?":
            return None
        text = _unquoted(token)
        if self.kind == "numeric":
            is_whole = text.lstrip("+-").isdecimal() and math.isfinite(float(text))
            return int(text) if is_whole else float(text)
        if self.kind == "date":
            if self.date_format is None:
                return dt.datetime.fromisoformat(text)
            return dt.datetime.strptime(text, self.date_format)
        if self.kind == "nominal" and text not in self.values:
            raise ValueError(text)
        return text

    @property
    def zero(self) -> Any:
        """What a sparse row means by leaving it out."""
        return 0 if self.kind == "numeric" else next(iter(self.values), None)


def is_arff(source: Source) -> bool:
    return bool(_OPENING.match(source.head))


def batches(source: Source) -> Iterator[Batch]:
    lines = _lines(source)
    return _batches(lines, _header(lines, source.name), source.name)


def frame(source: Source) -> "pd.DataFrame":
    """Return all the rows, in columns of the types that the header declares."""
    import pandas as pd

    lines = _lines(source)
    attributes = _header(lines, source.name)
    parts = list(_batches(lines, attributes, source.name))
    if not parts:
        raise InputError.of("empty_file", file=source.name)

    def column(attribute: _Attribute) -> pd.Series:
        cells = [cell for part in parts for cell in part.cells(attribute.name)]
        if attribute.kind == "nominal":
            return pd.Series(pd.Categorical(cells, list(attribute.values)))
        if attribute.kind == "date":
            is_zoned = any(cell and cell.tzinfo for cell in cells)
            return pd.Series(pd.to_datetime(cells, utc=is_zoned))
        return pd.Series(cells, dtype=float if attribute.kind == "numeric" else None)

    return pd.DataFrame({attribute.name: column(attribute) for attribute in attributes})


def _lines(source: Source) -> Iterator[_Line]:
    for block in source.blocks():
        for number, line in enumerate(block.lines, block.first_line):
            tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
            if "'" in tokens or '"' in tokens:
                raise InputError.of("arff_quote", file=source.name, line=number)
            if tokens:
                yield _Line(number, tokens, block.done)


def _header(lines: Iterator[_Line], file: str) -> list[_Attribute]:
    attributes: dict[str, _Attribute] = {}
    for line in lines:
        keyword = line.tokens[0].lower()
        if keyword == "@data" and attributes and len(line.tokens) == 1:
            break
        if keyword == "@relation":
            continue
        try:
            attribute = _attribute(line.tokens, attributes)
        except (ValueError, KeyError):
            said = " ".join(line.tokens)[:80]
            raise InputError.of("arff_header", file=file, line=line.number, said=said) from None
        attributes[attribute.name] = attribute
        if len(attributes) > limits.COLUMNS:
            raise limits.too_many_columns(file)
    if not attributes:
        raise InputError.of("not_arff", file=file)
    return list(attributes.values())


def _attribute(tokens: list[str], earlier: dict[str, _Attribute]) -> _Attribute:
    keyword, name, written_kind, *rest = tokens
    kind = _KINDS[written_kind.lower()]
    if keyword.lower() != "@attribute" or (kind == "nominal" and rest[-1:] != ["}"]):
        raise ValueError(keyword)
    details = list(map(_unquoted, rest))
    return _Attribute(
        free_name(_unquoted(name), earlier),
        kind,
        dict.fromkeys(details[:-1] if kind == "nominal" else ()),
        _DATE_FIELD.sub(_directive, " ".join(details)) if kind == "date" and details else None,
    )


def _directive(field: re.Match[str]) -> str:
    if field[1] is not None:
        return field[1].replace("%", "%%") or "'"
    return _DIRECTIVES.get(field[0]) or _DIRECTIVES[field[2]]


def _batches(lines: Iterator[_Line], attributes: list[_Attribute], file: str) -> Iterator[Batch]:
    names, zeros = [each.name for each in attributes], [each.zero for each in attributes]
    has_weights = False
    while chunk := list(islice(lines, min(BATCH_ROWS, _BATCH_CELLS // len(names)))):
        rows, numbers = [], [line.number for line in chunk]
        for number, tokens, _ in chunk:
            if len(tokens) > 3 and tokens[-3::2] == ["{", "}"]:
                tokens, has_weights = tokens[:-3], True
            rows.append(row := zeros.copy())
            for index, token in _placed(tokens, len(names), file, number):
                try:
                    row[index] = attributes[index].read(token)
                except (ValueError, re.error):  # the second, if a date's format repeats a field
                    raise InputError.of(
                        "arff_value", file=file, line=number, value=token[:40], column=names[index]
                    ) from None
        limits.check_cells(rows, numbers, file)
        columns = dict(zip(names, zip(*rows, strict=True), strict=True))
        yield Batch(columns, numbers, chunk[-1].done)
    if has_weights:
        log.warning("%s gives its rows weights, which were not read.", file)


def _placed(tokens: list[str], n_columns: int, file: str, line: int) -> Iterator[tuple[int, str]]:
    """Return the values of a dense or a sparse row, each with the index of its column."""
    if tokens[0] != "{":
        if len(tokens) != n_columns:
            raise InputError.of(
                "arff_row_length", file=file, line=line, found=len(tokens), expected=n_columns
            )
        return enumerate(tokens)
    indices, values = tokens[1:-1:2], tokens[2:-1:2]
    columns = [int(index) for index in indices if index.isdecimal() and len(index) < 10]
    is_paired = tokens[-1] == "}" and len(indices) == len(values) == len(set(columns))
    if not is_paired or max(columns, default=0) >= n_columns:
        raise InputError.of("arff_sparse_row", file=file, line=line, last=n_columns - 1)
    return zip(columns, values, strict=True)


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    text = _ESCAPE.sub(_unescaped, token[1:-1])
    # Java escapes an emoji as two halves.
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if escape[1][1:] else _ESCAPED.get(escape[1], escape[1])
