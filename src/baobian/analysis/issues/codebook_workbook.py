"""Writing `codebook.xlsx` without losing the work in the one that is there."""

import hashlib
import itertools
import zipfile
from pathlib import Path

from baobian.analysis.issues.codebook import Codebook, Entry, Original
from baobian.analysis.issues.codebook_layout import HEADINGS, role_of
from baobian.analysis.issues.codebook_table import (
    IN_CHINESE,
    cell_value,
    entries_of,
    own_columns,
    to_row,
)
from baobian.errors import OutputError
from baobian.explanation import Language
from baobian.tables import Sheet, refuse_losing_work, write_workbook
from baobian.tables.detect.layout import as_name
from baobian.tables.seal import is_sealed

_YES = {"zh": "是", "en": "yes"}


def write_codebook(codebook: Codebook, path: Path, lang: Language) -> None:
    """Write a workbook. The one that the codebook was read from is amended, and not replaced."""
    if original := _original_at(codebook, path):
        _write_back(codebook, original, lang)
        return
    own, headings = own_columns(codebook), _headings(lang)
    rows = [[*_cells(x, lang).values(), *map(x.notes.get, own)] for x in codebook.entries]
    kinds = [_cells(Entry("", kind=kind), lang)["kind"] for kind in ("problem", "strength")]
    sheet = Sheet(
        {"zh": "问题清单", "en": "Codebook"}[lang],
        [*headings.values(), *own],
        rows,
        coloured=[headings["new"]],
        choices={headings["kind"]: kinds, headings["hidden"]: [_YES[lang]]},
        formats={headings["words"]: "@"},
    )
    write_workbook(path, [sheet], key=codebook.versions[-1])


def refuse_losing_codebook(codebook: Codebook | None, path: Path) -> None:
    """Raise `OutputError` if `path` holds work that `codebook` was not made from."""
    try:
        if not (codebook and _original_at(codebook, path)):
            refuse_losing_work(path, codebook.versions if codebook else ())
    except OutputError:
        raise OutputError.of("would_lose_codebook", path=str(path)) from None


def _original_at(codebook: Codebook, path: Path) -> Original | None:
    """Return the workbook that was read, if it is at `path` as it was, or as we amended it."""
    original = codebook.original
    if not (original and original.path == path.resolve() and zipfile.is_zipfile(path)):
        return None
    is_ours = is_sealed(path, _amended_keys(codebook, original))
    return original if is_ours or original.content == path.read_bytes() else None


def _amended_keys(codebook: Codebook, original: Original) -> list[bytes]:
    """They cover the workbook's colours and other sheets, which the entries say nothing of."""
    digest = hashlib.sha256(original.content).digest()
    return [digest + version for version in codebook.versions]


def _write_back(codebook: Codebook, original: Original, lang: Language) -> None:
    """Touch only the cells whose meaning has changed, and add rows and columns at the ends."""
    from baobian.tables.formats.amending import amending

    layout, width = original.layout, len(original.layout.rows[0])
    missing = [role for role in HEADINGS if role not in layout.columns]
    columns = layout.columns | {role: width + at for at, role in enumerate(missing)}
    unwritten, free = set(layout.body), itertools.count(len(layout.rows))
    key = _amended_keys(codebook, original)[-1]
    with amending(original.content, original.path, original.sheet, key) as sheet:
        for entry in codebook.entries:
            at = entry.row if entry.row is not None and entry.row in unwritten else next(free)
            unwritten.discard(at)
            cells = _cells(entry, lang)
            for role, column in columns.items():
                old = layout.rows[at][column] if at == entry.row and column < width else ""
                is_same = cell_value(role, as_name(old)) == cell_value(role, cells[role])
                sheet.put(at, column, old if is_same and old != "" else cells[role])
        removed = unwritten & {entry.row for entry in entries_of(layout, original.path.name)}
        for at, column in itertools.product(removed, layout.columns.values()):
            sheet.put(at, column, None)
        header = sheet.insert_row(layout.body[0]) if layout.header is None else layout.header
        for role, column in columns.items():
            heading = layout.heading(column) if column < width else ""
            if role_of(heading) != role:  # it was guessed, and must hold whatever is added later
                ours = _headings(lang)[role]
                sheet.put(header, column, f"{heading}（{ours}）" if heading else ours)


def _cells(entry: Entry, lang: Language) -> dict[str, str]:
    row = to_row(entry) | {"origin": "" if entry.origin == "own" else entry.origin}
    if lang == "zh":
        row |= {role: IN_CHINESE.get(row[role]) for role in ("kind", "origin")}
    return {role: _YES[lang] if cell is True else cell or "" for role, cell in row.items()}


def _headings(lang: Language) -> dict[str, str]:
    return HEADINGS if lang == "zh" else {role: role for role in HEADINGS}
