"""CSV and its relatives: any separator, a comment on each line, and fastText's lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch
from baobian.tables.detect import layout, names
from baobian.tables.formats import grid
from baobian.tables.formats.source import Source, split_lines
from baobian.tables.parsing.cells import filled, is_wording, share
from baobian.tables.parsing.label_lists import SpacedLabels

_NO_SEPARATOR = "\uffff"  # not a character, so a line is one cell, which may still be quoted
_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]?")
_DIGIT_LABEL = re.compile(r"^(-?[0-9]) +")


def batches(source: Source, expected: Collection[str]) -> Iterator[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    lines = _first_lines(source)
    if share(lines, _FASTTEXT_LABEL.search) > 0.5:
        return _labelled(source, _FASTTEXT_LABEL)
    if declared := _SEPARATOR_LINE.match(source.head):
        separator = declared[1]
    elif found := _find_separator(lines, source.suffix, expected):
        separator = found
    elif len(lines) >= 10 and all(map(_DIGIT_LABEL.match, lines)):
        return _labelled(source, _DIGIT_LABEL)
    else:
        return _plain(source)
    return grid.batches(_chunks(source, separator, lines), source.name, expected, separator)


def rows(source: Source, expected: Collection[str]) -> Iterator[layout.Row]:
    """Yield every row as it is, but a remark after "# " as a blank one."""
    if source.head.startswith("```"):
        raise InputError.of("code_fence", file=source.name)
    lines = [line for line in _first_lines(source) if not line.startswith("# ")]
    declared = _SEPARATOR_LINE.match(source.head)
    separator = declared[1] if declared else _find_separator(lines, ".csv", expected)
    for chunk in _chunks(source, separator or _NO_SEPARATOR, lines):
        yield from ([] if "".join(row[:1]).startswith("# ") else row for row in chunk.rows)


def _first_lines(source: Source) -> list[str]:
    return [line for line in split_lines(source.head)[: 2 * layout.HEAD_ROWS] if line.strip()]


def _find_separator(lines: list[str], suffix: str, expected: Collection[str]) -> str | None:
    """Choose the separator that makes the best table, or None for a comment on each line."""
    evidence = {mark: _evidence(lines, mark, suffix, expected) for mark in _SEPARATORS}
    best = max(evidence, key=evidence.__getitem__)
    if any(evidence[best]):
        return best
    single = [filled(row) for row in csv.reader(lines, delimiter=_NO_SEPARATOR) if filled(row)]
    has_header = bool(single) and layout.find_header(single, expected) is not None
    return _NO_SEPARATOR if has_header or suffix in (".csv", ".tsv") else None


def _evidence(
    lines: list[str], separator: str, suffix: str, expected: Collection[str]
) -> tuple[int, float]:
    """Return how many familiar names a separator reveals, and how regular a table it makes."""
    parsed = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [row for row in parsed if filled(row)]
    split = [row[: limits.COLUMNS] for row in rows if len(row) > 1]
    if not split:
        return 0, float(bool(lines) and not rows)  # nothing but separators is an empty table
    position = layout.find_header([row[: limits.COLUMNS] for row in rows], expected)
    if position is not None and len(header := rows[position]) == 1:
        return 0, 0.0
    if position is not None:
        familiar = sum(cell in expected or names.is_familiar(cell) for cell in filled(header))
        if familiar:
            return familiar, len(split) / len(rows)
    width, n_rows = Counter(map(len, split)).most_common(1)[0]
    regular = n_rows / len(rows)
    # Commas in prose also split lines, but never into a column of figures or of labels.
    columns = [filled(row[at] for row in split if at < len(row)) for at in range(width)]
    kinds = {layout.is_categorical(cells) for cells in columns}
    figures = any(share(cells, is_wording) < 0.25 for cells in columns)
    typed = position is not None or figures or kinds == {True, False}
    declared = separator == "\t" or (suffix == ".csv" and len(rows) > 2 and regular == 1)
    is_table = (typed and len(split) >= 0.7 * len(rows)) or (declared and regular >= 0.9)
    return 0, regular if is_table else 0.0


class _Lines:
    """Feeds a csv reader, and keeps the lines of the row that it is reading."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.of_row: list[str] = []
        self.done = 0.0
        self.exhausted = False

    def __iter__(self) -> Iterator[str]:
        for block in self.source.blocks():
            for line in block.lines:
                self.of_row.append(line)
                yield line
            self.done = block.done
        self.exhausted = True


def _chunks(source: Source, separator: str, head: list[str]) -> Iterator[grid.Chunk]:
    after = [line.split(separator)[1] for line in head if separator in line]
    lines = _Lines(source)
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=None if separator == "\t" and _has_literal_quotes(source.head) else '"',
        skipinitialspace=share(after, lambda cell: cell.startswith(" ")) > 0.75,
        strict=True,
    )
    if _SEPARATOR_LINE.match(source.head):
        next(reader)
    rows: list[layout.Row] = []
    done = 0.0
    for number in count(1):
        lines.of_row.clear()
        try:
            row = next(reader, None)
        except csv.Error:
            line = reader.line_num - len(lines.of_row) + 1
            row = _mended(lines, separator, source.name, number, line)
        if row is None:
            break
        if len(row) > limits.COLUMNS:
            raise limits.too_many_columns(source.name, row=number)
        if lines.done > done or len(rows) == BATCH_ROWS:
            yield grid.Chunk(rows, done := lines.done)
            rows = []
        rows.append(row)
    yield grid.Chunk(rows)


def _mended(lines: _Lines, separator: str, file: str, row: int, start: int) -> list[str]:
    """Split a line whose writer did not double its quotes, as in "好吃"是假的, or else refuse."""
    line, *later = lines.of_row
    if sum(map(len, lines.of_row)) > limits.CELL_CHARACTERS:
        raise limits.cell_too_long(file, row=row, line=start)
    if later or lines.exhausted:
        raise InputError.of("unclosed_quote", file=file, row=row, line=start)
    mark = re.escape(separator)
    cell = re.compile(f'{mark}(?:"(.*?)"(?={mark}|$)|([^{mark}]*))')
    cells = cell.findall(separator + line.rstrip("\r\n"))
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]


def _has_literal_quotes(head: str) -> bool:
    """Whether each line is a whole row though a quote is left open, as in corpora saved as TSV."""
    rows = [line.rstrip("\r\n").split("\t") for line in split_lines(head)[:-1] if line.strip()]
    opened = (cell.startswith('"') and cell.count('"') % 2 for row in rows for cell in row)
    return len(set(map(len, rows))) == 1 and len(rows) > 2 and any(opened)


def _plain(source: Source) -> Iterator[Batch]:
    for block in source.blocks():
        texts = {
            number: line.rstrip("\r\n")
            for number, line in enumerate(block.lines, block.first_line)
            if not line.isspace()
        }
        for number, text in texts.items():
            if len(text) > limits.CELL_CHARACTERS:
                raise limits.cell_too_long(source.name, line=number)
        yield Batch({"text": list(texts.values())}, list(texts), block.done)


def _label_cell(labels: list[str]) -> str:
    return SpacedLabels(" ".join(labels)) if len(labels) > 1 else "".join(labels)


def _labelled(source: Source, label: re.Pattern[str]) -> Iterator[Batch]:
    for batch in _plain(source):
        lines = batch.columns["text"]
        columns = {
            "label": [_label_cell(label.findall(line)) for line in lines],
            "text": [label.sub("", line).strip() for line in lines],
        }
        yield Batch(columns, batch.numbers, batch.done)
