"""Writing CSV and JSON Lines."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import IO, Any

from baobian.parsing.cells import NUMBER, WRAPPED_DIGITS, as_texts
from baobian.tables.batch import Batch, is_arrow
from baobian.tables.formats import structs

_SIGNS = "=+-@＝＋－＠"
_FORMULA_START = rf"(?:[\t\r]|\s*[{re.escape(_SIGNS)}])"
_FORMULA = re.compile(_FORMULA_START)
_ANY_FORMULA = re.compile("\0" + _FORMULA_START)


def write_csv(
    file: IO[bytes], columns: Sequence[str], batches: Iterable[Batch], *, raw: bool, newline: str
) -> None:
    """Write UTF-8 CSV a column at a time, which takes half as long as the csv module's rows."""
    file.write((",".join(_fields(columns, raw)) + newline).encode())
    for batch in batches:
        if any(map(is_arrow, batch.columns.values())):
            from baobian.tables.formats import bulk

            cells = [batch.columns[name] for name in columns]
            file.write(bulk.join(cells, partial(_fields, raw=raw), newline))
            continue
        fields = [_fields(batch.cells(name), raw) for name in columns]
        file.write(newline.join([*map(",".join, zip(*fields, strict=True)), ""]).encode())


def write_json_lines(file: IO[bytes], columns: Sequence[str], batches: Iterable[Batch]) -> None:
    for batch in batches:
        file.write(structs.encode_lines({name: batch.cells(name) for name in columns}))


def _fields(cells: Sequence[Any], raw: bool) -> Sequence[str]:
    """Defuse and quote a column. One look at all of it shows that most columns need neither."""
    try:
        texts, whole = cells, "\0".join(cells)
    except TypeError:  # not every cell is text
        texts = as_texts(cells)
        whole = "\0".join(texts)
    has_sign = not raw and any(sign in whole for sign in _SIGNS + "\t\r")
    if has_sign and _ANY_FORMULA.search("\0" + whole):
        texts = [text if text[:1].isalnum() else _defused(text) for text in texts]
    if any(mark in whole for mark in ',"\r\n'):
        return [
            '"' + text.replace('"', '""') + '"'
            if "," in text or '"' in text or "\n" in text or "\r" in text
            else text
            for text in texts
        ]
    return texts


def _defused(text: str) -> str:
    if not _FORMULA.match(text):
        return text
    harmless = text == "-" or NUMBER.fullmatch(text.strip()) or WRAPPED_DIGITS.fullmatch(text)
    return text if harmless else "'" + text
