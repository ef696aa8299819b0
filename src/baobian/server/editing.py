"""A worker's part in the page's issues: editing a codebook, and listing what it then holds."""

import json
from dataclasses import replace

import pandas as pd

from baobian.analysis import Analysis
from baobian.analysis.issues.codebook import SIDES, Codebook, Entry
from baobian.analysis.issues.codebook_table import read_codebook, to_frame
from baobian.analysis.opinions.predictions import SPECIFIC
from baobian.analysis.result import ExportReading
from baobian.server import kept
from baobian.server.schemas import shown
from baobian.server.upload_schemas import (
    AddEdit,
    Edit,
    FoundIssue,
    HideEdit,
    Issues,
    Member,
    MergeEdit,
    MoveEdit,
    Rows,
    SplitEdit,
)

_MEMBERS, _CHARACTERS = 50, 120


def from_rows(rows: Rows) -> Codebook:
    """Unlike a file from an earlier run, rows keep their marks as new."""
    if not rows:
        return Codebook()
    codebook = read_codebook(pd.DataFrame(rows))
    new = {row.get("id") for row in rows if row.get("new") is True}
    return Codebook(tuple(replace(x, is_new=x.id in new) for x in codebook.entries))


def to_rows(frame: pd.DataFrame) -> Rows:
    """Return a frame as JSON holds it, with null for a blank and text for a date."""
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return json.loads(json.dumps(rows, ensure_ascii=False, default=str).encode(errors="replace"))


def edited(codebook: Codebook, edit: Edit | None, reading: ExportReading) -> Codebook:
    match edit:
        case MergeEdit():
            codebook = codebook.merge(edit.ids, edit.name)
        case HideEdit():
            codebook = codebook.hide(edit.id, edit.hidden)
        case SplitEdit():
            codebook = reading.split(codebook, edit.id, kept.stages().namer)
        case AddEdit():
            added = Entry(edit.name, None, edit.description, kind=edit.kind)
            *earlier, added = codebook.add([added]).entries
            codebook = Codebook((*earlier, replace(added, is_new=True)))  # yet the analyst's own
        case MoveEdit():
            codebook = codebook.move(edit.clause, edit.id)
    return from_rows(to_rows(to_frame(codebook)))  # count what a download would give


def list_issues(analysis: Analysis) -> Issues:
    """List each kind's issues in the codebook's order, and then its opinions that have none."""
    clauses = analysis.reading.predictions.clauses[["row", "start", "text"]].drop_duplicates()
    opinions = analysis.opinions.merge(clauses).sort_values("typicality", kind="stable")
    opinions = opinions[(opinions["specific"] >= SPECIFIC) | opinions["issue"].notna()]
    issues = []
    for kind, sides in SIDES.items():
        side = opinions[opinions["kind"].isin(sides)].fillna({"issue_id": ""})
        for entry in [*(x for x in analysis.book.issues if x.kind == kind), Entry(None)]:
            held = side[side["issue_id"] == entry.id]
            members = [
                Member(
                    clause=shown(clause, len(clause)),
                    text=shown(analysis.export.texts[row], _CHARACTERS),
                )
                for row, clause in held.drop_duplicates("text")[["row", "text"]].values[:_MEMBERS]
            ]
            issues.append(
                FoundIssue(
                    id=entry.id,
                    kind=kind,
                    name=entry.issue,
                    description=entry.description,
                    is_new=entry.is_new,
                    hidden=entry.hidden,
                    count=held["row"].nunique(),
                    members=members,
                )
            )
    return Issues(
        codebook=to_rows(analysis.codebook), issues=[x for x in issues if x.name or x.count]
    )
