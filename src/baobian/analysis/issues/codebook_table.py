"""A codebook as a table: read from a file or a frame, and given back as a frame."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from baobian.analysis.issues.codebook import Codebook, Entry, Original
from baobian.analysis.issues.codebook_layout import HEADINGS, KINDS, Layout, role_of
from baobian.analysis.issues.words import parse_words
from baobian.errors import InputError
from baobian.tables import Batch, free_name
from baobian.tables.detect.layout import as_name
from baobian.tables.reading import File, read_grids
from baobian.text.masking import mask

log = logging.getLogger(__name__)

MOST_ROWS, LONGEST_NAME = 5000, 100
IN_CHINESE = {"problem": "问题", "strength": "亮点", "drafted": "自动发现", "unlisted": "清单之外"}
_TICKS = {
    **dict.fromkeys(["是", "yes", "y", "true", "1", "√", "✓", "✔", "隐藏", "hidden"], True),
    **dict.fromkeys(["否", "no", "n", "false", "0", "显示", ""], False),
}
_CHOICES: dict[str, dict[str, Any]] = {"kind": KINDS | {"": "problem"}, "hidden": _TICKS}
_ORIGINS = {name: x for x in ("drafted", "unlisted") for name in (x, IN_CHINESE[x])}
_FORMULA_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|N/A)")


def read_codebook(source: File | pd.DataFrame | Codebook, name: str | None = None) -> Codebook:
    """Read `codebook.xlsx`, or a company's own list, from a path, a binary file or a frame.

    Raises:
        InputError: If a row cannot be used. The message calls the file `name`, and gives the row.

    >>> listed = pd.DataFrame({"一级": ["物流", None], "二级": ["发货慢", "丢件"]})
    >>> [(issue.topic, issue.issue) for issue in read_codebook(listed).issues]
    [('物流', '发货慢'), ('物流', '丢件')]
    """
    if isinstance(source, Codebook):
        return source
    if isinstance(source, pd.DataFrame):
        columns = Batch.of(source).columns
        layout = Layout.of([list(columns), *zip(*columns.values(), strict=True)], header=0)
        return _read(layout, name or "codebook")
    is_path = isinstance(source, str | os.PathLike)
    name = name or (Path(source).name if isinstance(source, str | os.PathLike) else "codebook")
    grids = read_grids(source, name, [*HEADINGS, *HEADINGS.values()], MOST_ROWS)
    layouts = {title: Layout.of(rows) for title, rows in grids.items()}
    sheet = max(layouts, key=lambda title: layouts[title].familiarity)
    codebook = _read(layouts[sheet], name)
    if not (is_path and sheet):
        return codebook
    path = Path(str(source)).resolve()
    return replace(codebook, original=Original(path, path.read_bytes(), sheet, layouts[sheet]))


def _read(layout: Layout, file: str) -> Codebook:
    if "issue" not in layout.columns and not {"topic", "words"} <= layout.columns.keys():
        raise InputError.of("no_issue_column", file=file)
    if (at := layout.columns.get("issue")) is not None and role_of(layout.heading(at)) != "issue":
        log.info("The issues of %s are in its column %s.", file, layout.heading(at) or at + 1)
    return Codebook().add(entries_of(layout, file))


def entries_of(layout: Layout, file: str) -> Iterator[Entry]:
    own: dict[str, int] = {}
    for column in sorted(set(range(len(layout.rows[0]))) - set(layout.columns.values())):
        if layout.heading(column) or any(as_name(layout.rows[at][column]) for at in layout.body):
            taken = [*own, *HEADINGS, *HEADINGS.values()]
            own[free_name(layout.heading(column) or f"column_{column + 1}", taken)] = column
    rows = [
        {role: as_name(layout.rows[at][column]) for role, column in layout.columns.items()}
        for at in layout.body
    ]
    # Merged cells that were saved as CSV leave each topic in its first row alone.
    topics = [row["topic"] for row in rows if row.get("topic")]
    is_ours = bool({"kind", "hidden", "origin"} & layout.columns.keys())
    fills_down, above, ids = len(set(topics)) == len(topics) and not is_ours, None, set()
    for at, row, following in zip(layout.body, rows, [*rows[1:], {}], strict=False):
        _check(row, file, at + 1)
        values = {role: cell_value(role, row.get(role, "")) for role in HEADINGS if role != "new"}
        notes = {name: layout.rows[at][column] for name, column in own.items()}
        entry = Entry(**values, row=at, notes=notes)
        above = entry.topic or above
        if entry.issue or (entry.topic and (entry.words or (entry.examples and not entry.id))):
            entry = replace(entry, id="") if entry.id in ids else entry  # the row was copied
            ids.add(entry.id)
            yield replace(entry, topic=above) if fills_down else entry
        elif fills_down and entry.topic and following and not following["topic"]:
            continue  # a topic on a row of its own, above its issues
        elif entry.description or entry.words or entry.examples or entry.topic:
            raise InputError.of("row_without_issue", file=file, row=at + 1)


def _check(cells: dict[str, str], file: str, row: int) -> None:
    if error := next(filter(_FORMULA_ERROR.fullmatch, cells.values()), None):
        raise InputError.of("formula_error", file=file, row=row, value=error)
    if cells.get("kind", "").lower() not in _CHOICES["kind"]:
        raise InputError.of("unknown_kind", file=file, row=row, value=cells["kind"])
    if cells.get("hidden", "").lower() not in _TICKS:
        raise InputError.of("unknown_hidden", file=file, row=row, value=cells["hidden"])
    if len(cells.get("issue", "")) > LONGEST_NAME:
        raise InputError.of("long_issue_name", file=file, row=row, limit=LONGEST_NAME)
    parse_words(cell_value("words", cells.get("words", "")), file=file, row=row)


def cell_value(role: str, text: str) -> Any:
    """Return what a cell means, as an `Entry` holds it."""
    lines = [line.strip() for line in re.split("[\r\n]", text) if line.strip()]
    match role:
        case "kind" | "hidden":
            return _CHOICES[role][text.lower()]
        case "new":
            return _TICKS.get(text.lower())
        case "origin":
            return _ORIGINS.get(text.lower(), "own")
        case "topic" | "issue":
            return " ".join(lines) or None
        case "examples":
            return tuple(map(mask, lines))
        case "words":  # Excel takes -词 for a formula, unless it has an apostrophe
            return re.sub("^[='](?=[-+])", "", "\n".join(lines))
    return "\n".join(lines)


def to_frame(codebook: Codebook) -> pd.DataFrame:
    rows = [to_row(entry) | dict(entry.notes) for entry in codebook.entries]
    return pd.DataFrame(rows, columns=[*HEADINGS, *own_columns(codebook)])


def to_row(entry: Entry) -> dict[str, Any]:
    row = {role: getattr(entry, role) for role in HEADINGS if role != "new"}
    return row | {"examples": "\n".join(map(mask, entry.examples)), "new": entry.is_new}


def own_columns(codebook: Codebook) -> list[str]:
    return list(dict.fromkeys(name for entry in codebook.entries for name in entry.notes))
