"""Several labels a row: as lists, as cells with separators, or as columns of yes and no."""

import ast
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from baobian.errors import InputError
from baobian.tables.parsing.cells import as_json, as_text, excerpt
from baobian.tables.parsing.labels import label_key

# From the surest to those that a label's own name is likeliest to hold, as 物流/配送 does.
_SURE, _LIKELY, _DOUBTFUL = (";；", "|｜", "\n"), (",，", "、"), ("/／", "+＋", " \t\u3000")
_YES = frozenset({"1", "true", "yes", "y", "是", "有", "√", "✓", "✔"})
_NO = frozenset({"", "0", "false", "no", "n", "否", "无", "×", "✗"})


class SpacedLabels(str):
    """A cell that its file's format says is several labels, with spaces between them."""


def labels_in(predicted: Any) -> Sequence[Any]:
    """Return the labels in a model's answer, which is None, a label, or a tagger's several."""
    if isinstance(predicted, list | tuple):
        return predicted
    return [] if predicted is None else [predicted]


def join_labels(labels: Sequence[Any] | None) -> str | None:
    """Return a cell that `split_cells` reads back.

    >>> join_labels(["退货", "发票"]), join_labels([]), join_labels(["a;b"])
    ('退货;发票', '', '["a;b"]')
    """
    if labels is None:
        return None
    names = list(map(str, labels))
    return as_json(labels) if any(";" in name for name in names) else ";".join(names)


def split_cells(
    cells: Sequence[Any], separator: str | None = None, known: Iterable[Any] = ()
) -> list[list[Any]]:
    """Return each cell's labels. A blank cell has none.

    Without a `separator`, a semicolon, bar or line break always separates, and a comma does if
    none of those occurs. Any other mark does only if the words around it are also labels alone,
    or in another order. A `known` label is never cut.

    >>> split_cells(["物流/配送;价格", '["价格"]', None])
    [['物流/配送', '价格'], ['价格'], []]
    >>> split_cells(["退货/发票", "退货", "发票"])[0]
    ['退货', '发票']
    """
    listed = list(map(_as_list, cells))
    texts = {cell for cell, own in zip(cells, listed, strict=True) if own is None}
    whole, pieces = set(map(label_key, known)), {text: [text.strip()] for text in texts}
    for marks in [separator] if separator else _separators(texts, whole):
        pattern = re.escape(marks) if separator else f"[{re.escape(marks)}]"
        pieces = {text: _cut(names, pattern, whole) for text, names in pieces.items()}
    rows = (pieces[cell] if own is None else own for cell, own in zip(cells, listed, strict=True))
    return [[name for name in names if label_key(name)] for names in rows]


def example_of_list(cells: Sequence[Any]) -> str | None:
    """Return a cell that seems to hold several labels, or None if each seems to name one class.

    >>> example_of_list(["退货;发票", "退货"]), example_of_list(["物流/配送", "物流/包装", "价格"])
    ('退货;发票', None)
    """
    for cell in cells:
        listed = _as_list(cell) if isinstance(cell, str) else cell
        if isinstance(listed, list) and len(listed) > 1:
            return as_text(cell)
    names = sorted({cell for cell in cells if isinstance(cell, str)})
    for marks in (*_SURE, *_LIKELY, *_DOUBTFUL):
        joined = _joined(names, marks)
        if joined and (marks in _SURE or _joins(names, marks)):
            return min(joined, key=len)
    return None


def are_indicators(columns: Iterable[Sequence[Any]]) -> bool:
    """Whether most of the columns that hold anything hold only ways to say yes and no."""
    marks = [keys for cells in columns if (keys := _keys(cells)) - {""}]
    return 2 * sum(keys <= _YES | _NO for keys in marks) >= len(marks) > 0


def read_indicators(columns: Mapping[Any, Sequence[Any]]) -> list[list[Any]]:
    """Return for each row the names of the columns that say yes.

    >>> read_indicators({"退货": [1, 0], "发票": ["是", ""]})
    [['退货', '发票'], []]
    """
    said = []
    for name, cells in columns.items():
        texts = list(map(as_text, cells))
        keys = {text: label_key(text) for text in dict.fromkeys(texts)}
        if others := [text for text, key in keys.items() if key not in _YES | _NO]:
            raise InputError.of("not_an_indicator", column=name, value=excerpt(others[0]))
        said.append([keys[text] in _YES for text in texts])
    return [
        [name for name, yes in zip(columns, row, strict=True) if yes]
        for row in zip(*said, strict=True)
    ]


def regroup(flat: Iterable[Any], lists: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """Put labels back in the rows of `lists` that they were taken from, less None and repeats.

    >>> regroup(["a", "a", None], [["A", "a"], ["b"]])
    [['a'], []]
    """
    labels = iter(flat)
    rows = ([next(labels) for _ in row] for row in lists)
    return [[label for label in dict.fromkeys(row) if label is not None] for row in rows]


def _as_list(cell: Any) -> list[Any] | None:
    """Return a cell's labels, or None if it is text that may still have to be cut."""
    if isinstance(cell, SpacedLabels):
        return cell.split()
    if isinstance(cell, str):
        return _written_list(cell) if cell.startswith("[") and cell.endswith("]") else None
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    labels = list(cell) if isinstance(cell, list | tuple | set | frozenset) else [cell]
    for label in labels:
        if isinstance(label, Collection) and not isinstance(label, str):
            raise InputError.of("not_a_label", value=excerpt(as_text(label)))
    return labels


def _written_list(cell: str) -> list[Any] | None:
    """Read a list as JSON writes it, or as pandas does in a CSV file."""
    # Python would join the strings of NumPy's ['a' 'b'], which has no commas.
    spelled = re.sub(r"'\s+'", "', '", cell)
    with suppress(ValueError, RecursionError):
        return _as_list(json.loads(cell))
    if "'" in cell:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return _as_list(ast.literal_eval(spelled))
    return None


def _separators(texts: Collection[str], whole: set[str]) -> list[str]:
    chosen = [marks for marks in _SURE if _joined(texts, marks)]
    has_sure, names = bool(chosen), list(texts)
    for marks in (*_SURE, *_LIKELY, *_DOUBTFUL):
        if marks not in chosen and (
            (marks in _LIKELY and not has_sure) or _joins([*names, *whole], marks)
        ):
            chosen.append(marks)
        if marks in chosen:
            names = _cut(names, f"[{re.escape(marks)}]", whole)
    return chosen


def _cut(names: Iterable[str], pattern: str, whole: Collection[str] = ()) -> list[str]:
    parts = ([name] if label_key(name) in whole else re.split(pattern, name) for name in names)
    return [piece for pieces in parts for part in pieces if (piece := part.strip())]


def _joined(names: Iterable[str], marks: str) -> dict[str, list[str]]:
    """Return the names that `marks` would cut, each with its parts."""
    cuts = {name: _cut([name], f"[{re.escape(marks)}]") for name in names}
    return {name: parts for name, parts in cuts.items() if len(parts) > 1}


def _joins(names: Collection[str], marks: str) -> bool:
    """Whether two of the words around `marks`, and half of all, stand alone or change places."""
    rows = [list(map(label_key, parts)) for parts in _joined(names, marks).values()]
    firsts, others = {row[0] for row in rows}, {part for row in rows for part in row[1:]}
    free = (firsts & others) | (firsts | others).intersection(map(label_key, names))
    return len(free) >= max(2, len(firsts | others) / 2)


def _keys(cells: Sequence[Any]) -> set[str]:
    return set(map(label_key, set(map(as_text, cells))))
