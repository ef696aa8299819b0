"""What a worker does with an upload: preview it, analyse it, or retrain on its labelled rows.

The models are imported by the steps that use them, so that a preview comes quickly.
"""

from contextlib import suppress
from dataclasses import replace

import baobian
from baobian._utils import progress
from baobian.errors import InputError
from baobian.server.jobs import JobRequest
from baobian.server.schemas import shown
from baobian.server.upload_schemas import (
    Accuracy,
    AnalysisResult,
    ChangedRow,
    ColumnPreview,
    Preview,
    RetrainingResult,
    ReviewRow,
)
from baobian.tables import Comments, open_table, read_comments
from baobian.tables.comments import find_roles
from baobian.tables.detect.side_by_side import profile_by_comment

_PREVIEW_ROWS, _PREVIEW_CHARACTERS, _REVIEW_CHARACTERS = 6, 80, 2000
_ROLES = {"date": "date", "rating": "rating", "by": "group"}  # as asked for: as recognised


def preview(request: JobRequest) -> Preview:
    with open_table(request.file, name=request.name, sheet=request.sheet) as table:
        profile = profile_by_comment(table.read(), request.name)
    rows = profile.rows
    top = rows.take(range(min(len(rows), _PREVIEW_ROWS)))
    columns = [
        ColumnPreview(
            name=name, cells=[shown(cell, _PREVIEW_CHARACTERS) for cell in top.texts(name)]
        )
        for name in profile.samples
    ]
    found = Preview(
        rows=len(rows), sheets=table.selection.sheets, sheet=request.sheet, columns=columns
    )
    with suppress(InputError):  # no column is clearly the comments, so the user will say
        roles = find_roles(profile)
        recognised = {key: getattr(roles, role) for key, role in _ROLES.items()}
        recognised |= {"text": list(roles.own_words), "title": next(iter(roles.before), None)}
        found = found.model_copy(update=recognised)
    return found


def analyse(request: JobRequest) -> AnalysisResult:
    from baobian.analysis import analyze
    from baobian.report.analysis import write_analysis
    from baobian.report.findings import Narrator
    from baobian.review.retraining import rows_to_review

    asked, served = request.analysis, baobian.load(request.model)
    model = baobian.load(request.retrained_model) if asked.retrained else served
    analysis = analyze(
        _read(request),
        model,
        date=asked.date,
        rating=asked.rating,
        by=asked.by,
        complaint=asked.complaint,
        lang=asked.lang,
    )
    write_analysis(analysis, request.folder)
    with progress.task("Picking rows to label"):
        X = analysis.export.for_model(served)
        picked = rows_to_review(served, X)
    answers = served.decide(X.take(list(picked))).rows(served.classes_)
    review = [
        ReviewRow(row=row, text=shown(X.texts[row], _REVIEW_CHARACTERS), held_back=held, **answer)
        for (row, held), answer in zip(picked.items(), answers, strict=True)
    ]
    overview = Narrator(analysis.summary).overview()
    return AnalysisResult(overview=overview, retrained=asked.retrained, review=review)


def retrain(request: JobRequest) -> RetrainingResult:
    from baobian.analysis.export import Export
    from baobian.review.retraining import adapt, before_and_after

    served = baobian.load(request.model)
    X = Export([_read(request)]).for_model(served)
    tested = {row: label for row, label in request.labels.items() if row in request.held_back}
    taught = {row: label for row, label in request.labels.items() if row not in tested}
    with progress.task("Training"):
        model = adapt(served, X, taught)
        model.card_["model_labelled_rows"] = 0  # programs may read it from a downloaded model
        model.save(request.retrained_model)
        trial = before_and_after(served, model, X, tested)
    return RetrainingResult(
        trained_on=len(taught),
        held_back=len(tested),
        before=_accuracy(int(sum(trial.before == trial.truth)), len(tested)),
        after=_accuracy(int(sum(trial.after == trial.truth)), len(tested)),
        verdict=trial.verdict,
        changed=[
            ChangedRow(
                text=shown(X.texts[row], _REVIEW_CHARACTERS), label=label, before=old, after=new
            )
            for row, label, old, new in zip(tested, *trial, strict=True)
            if old != new
        ],
    )


def _accuracy(right: int, rows: int) -> Accuracy:
    from baobian.evaluation.intervals import proportion

    low, high = proportion(right, rows)
    return Accuracy(right=right, low=low, high=high)


def _read(request: JobRequest) -> Comments:
    asked = request.analysis
    comments = read_comments(request.file, name=request.name, text=asked.text, sheet=request.sheet)
    # `analyze` falls back on the recognised column, which must not overrule a choice of none.
    decided: dict = {role: None for key, role in _ROLES.items() if key in asked.model_fields_set}
    return replace(comments, roles=replace(comments.roles, **decided))
