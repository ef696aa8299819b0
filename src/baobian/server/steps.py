"""What a worker does with an upload: preview it, analyse it, or retrain on its labelled rows.

The models are imported by the steps that use them, so that a preview comes quickly.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

import baobian
from baobian._utils import progress
from baobian.errors import InputError
from baobian.server.jobs import Order
from baobian.server.schemas import shown
from baobian.server.upload_schemas import AnalysisResult, ColumnPreview, Preview, RetrainingResult
from baobian.tables import Comments, open_table, read_comments
from baobian.tables.detect.recognition import Profile

_PREVIEW_ROWS, _PREVIEW_CHARACTERS = 6, 80
_ROLES = {"date": "date", "rating": "rating", "by": "group"}  # as asked for: as recognised


def preview(order: Order) -> Preview:
    with open_table(order.file, name=order.name, sheet=order.sheet) as table:
        rows = table.read()
    profile, top = Profile(rows, order.name), rows.take(range(min(len(rows), _PREVIEW_ROWS)))
    columns = [
        ColumnPreview(
            name=name, cells=[shown(cell, _PREVIEW_CHARACTERS) for cell in top.texts(name)]
        )
        for name in profile.samples
    ]
    found = Preview(rows=len(rows), sheets=_sheets(order.file), sheet=order.sheet, columns=columns)
    with suppress(InputError):  # no column is clearly the comments, so the user will say
        roles = profile.roles()
        recognised = {key: getattr(roles, role) for key, role in _ROLES.items()}
        found = found.model_copy(update={"text": list(roles.text), **recognised})
    return found


def analyse(order: Order) -> AnalysisResult:
    from baobian.analysis import analyze
    from baobian.report.analysis import write_analysis
    from baobian.report.findings import Narrator
    from baobian.server.retraining import rows_to_review

    asked, served = order.analysis, baobian.load(order.model)
    model = baobian.load(order.retrained_model) if asked.retrained else served
    analysis = analyze(
        _read(order),
        model,
        date=asked.date,
        rating=asked.rating,
        by=asked.by,
        complaint=asked.complaint,
        lang=asked.lang,
    )
    write_analysis(analysis, order.folder)
    with progress.task("Picking rows to label"):
        review = rows_to_review(served, analysis.export.for_model(served))
    overview = Narrator(analysis.summary).overview()
    return AnalysisResult(overview=overview, retrained=asked.retrained, review=review)


def retrain(order: Order) -> RetrainingResult:
    from baobian.analysis.export import Export
    from baobian.server.retraining import adapt, before_and_after

    served = baobian.load(order.model)
    X = Export([_read(order)]).for_model(served)
    with progress.task("Training"):
        model = adapt(served, X, order.labels, order.held_back)
        model.save(order.retrained_model)
        return before_and_after(served, model, X, order.labels, order.held_back)


def _read(order: Order) -> Comments:
    asked = order.analysis
    comments = read_comments(order.file, name=order.name, text=asked.text, sheet=order.sheet)
    # `analyze` falls back on the recognised column, which must not overrule a choice of none.
    decided: dict = {role: None for key, role in _ROLES.items() if key in asked.model_fields_set}
    return replace(comments, roles=replace(comments.roles, **decided))


def _sheets(path: Path) -> list[str]:
    """Return the visible sheets, or none if the file is not a workbook."""
    with suppress(CalamineError), path.open("rb") as file:
        sheets = CalamineWorkbook.from_filelike(file).sheets_metadata
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    return []
