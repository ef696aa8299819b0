"""What a worker does with an upload: preview, analyse, edit, retrain, import or answer.

The models are imported by the steps that use them, so that a preview comes quickly.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import baobian
from baobian._utils import progress
from baobian._utils.decoding import decode
from baobian._utils.files import together
from baobian._utils.pairs import values_by_name
from baobian.errors import InputError
from baobian.server.jobs import JobRequest
from baobian.server.limits import FEWEST_TO_AUDIT, LABELS
from baobian.server.schemas import Label, shown
from baobian.server.upload_schemas import (
    Accuracy,
    AnalysisResult,
    ChangedRow,
    ColumnPreview,
    ImportResult,
    Issues,
    JobResult,
    LabelledRow,
    Preview,
    RetrainingResult,
    ReviewRow,
    SampleRow,
    Step,
)
from baobian.tables import Comments, open_table, read_comments
from baobian.tables.comments import find_roles
from baobian.tables.detect.side_by_side import profile_by_comment
from baobian.tables.formats.threads import Threads

if TYPE_CHECKING:
    from baobian.analysis import Analysis
    from baobian.classifier import CommentClassifier

_PREVIEW_ROWS, _PREVIEW_CHARACTERS, _REVIEW_CHARACTERS = 6, 80, 2000
_ROLES = {"date": "date", "rating": "rating", "by": "group"}  # as asked for: as recognised


def preview(request: JobRequest) -> Preview:
    with open_table(request.file, name=request.name, sheet=request.sheet) as table:
        rows = Threads(request.name, table.selection.unread_replies).unfold_cells(table.read())
    profile = profile_by_comment(rows, request.name)
    columns = [_column(name, profile.rows.texts(name)) for name in profile.samples]
    found = Preview(
        rows=len(profile.rows), sheets=table.selection.sheets, sheet=request.sheet, columns=columns
    )
    with suppress(InputError):  # no column is clearly the comments, so the user will say
        roles = find_roles(profile)
        recognised = {key: getattr(roles, role) for key, role in _ROLES.items()}
        recognised |= {"text": list(roles.own_words), "title": next(iter(roles.before), None)}
        found = found.model_copy(update=recognised)
    return found


def analyse(request: JobRequest) -> AnalysisResult:
    from baobian.analysis import analyze
    from baobian.classifier import single_label
    from baobian.report.analysis import write_files
    from baobian.report.findings import Narrator
    from baobian.review.labels import as_audit, draw_sample, write_labels
    from baobian.server.editing import from_rows, list_issues
    from baobian.server.kept import Kept

    asked, served, comments = (
        request.analysis,
        single_label(baobian.load(request.model)),
        _read(request),
    )
    labels = {each.row: each.label for each in asked.labels}
    tables, audit, kept = [comments], None, Kept(request.folder)
    if len(asked.sample) >= FEWEST_TO_AUDIT:
        sample, audit = as_audit(comments, {row: labels[row] for row in asked.sample})
        tables.append(sample)
    analysis = analyze(
        tables,
        single_label(baobian.load(request.retrained_model)) if asked.retrained else served,
        date=asked.date,
        rating=asked.rating,
        by=asked.by,
        since=asked.since,
        audit=audit,
        complaint=asked.complaint,
        topics=asked.topics or None,
        labels=labels,
        lang=asked.lang,
        codebook=from_rows(asked.codebook),
        discover=asked.discover,
        llm=request.llm,
        pipeline=kept.pipeline,
    )
    with progress.task("Picking rows to label"):
        review = _review(analysis, served, labels.keys() - set(asked.sample))
    result = AnalysisResult(
        overview=Narrator(analysis.summary).overview(),
        retrained=asked.retrained,
        request=asked,
        review=review,
        sample=[
            SampleRow(row=row, text=shown(comments.texts[row], _REVIEW_CHARACTERS))
            for row in draw_sample(analysis.comments["stance"].notna().to_numpy())
        ],
        **dict(list_issues(analysis)),
    )
    with together():  # and last, so that a failure leaves all the earlier files
        write_files(analysis, request.folder, slides=True)
        kept.save(analysis.reading)
        if labels:
            write_labels(request.folder / "labels.csv", comments, labels)
    return result


def edit(request: JobRequest) -> Issues:
    from baobian.server.editing import edited, from_rows, list_issues
    from baobian.server.kept import Kept

    asked, reading = request.editing, Kept(request.folder).reading
    return list_issues(reading.count(edited(from_rows(asked.codebook), asked.edit, reading)))


def retrain(request: JobRequest) -> RetrainingResult:
    from baobian.analysis.ingest.export import Export
    from baobian.classifier import single_label
    from baobian.review.retraining import adapt, as_classes, before_and_after
    from baobian.review.vetting import check_labels

    served = single_label(baobian.load(request.model))
    X = Export([_read(request)]).for_model(served)
    labels = as_classes(served, request.labels)
    tested = {row: label for row, label in labels.items() if row in request.held_back}
    taught = {row: label for row, label in labels.items() if row not in tested}
    with progress.task("Training"):
        check_labels(served, X.take(list(tested)), list(tested.values()))  # the random rows
        model = adapt(served, X, taught)
        trial = before_and_after(served, model, X, tested)
        model.save(request.retrained_model)
    return RetrainingResult(
        labels=_listed(request.labels),
        trained_on=len(taught),
        held_back=len(tested),
        before=_accuracy(int(sum(trial.before == trial.truth)), len(tested)),
        after=_accuracy(int(sum(trial.after == trial.truth)), len(tested)),
        verdict=trial.verdict,
        changed=[
            ChangedRow(
                text=shown(X.texts[row], _REVIEW_CHARACTERS),
                label=request.labels[row],
                before=old,
                after=new,
            )
            for row, old, new in zip(tested, trial.before, trial.after, strict=True)
            if old != new
        ],
    )


def import_work(request: JobRequest) -> ImportResult:
    from baobian.analysis.issues.codebook_table import read_codebook, to_frame
    from baobian.analysis.issues.topic_file import parse_topic_file
    from baobian.classifier import single_label
    from baobian.review.labels import read_labels
    from baobian.review.sheets import label_choices
    from baobian.server.editing import to_rows

    name = request.imported_name
    if request.imported_kind == "codebook":
        return ImportResult(codebook=to_rows(to_frame(read_codebook(request.imported_file, name))))
    if request.imported_kind == "topics":
        topics = decode(request.imported_file.read_bytes(), name)
        parse_topic_file(topics)
        return ImportResult(topics=topics)
    comments = _read(request)
    labelled = read_comments(request.imported_file, name=name, text=comments.roles.own_words)
    choices = label_choices(single_label(baobian.load(request.model)))
    labels, unmatched = read_labels(labelled, comments, choices)
    if len(labels) > LABELS:
        raise InputError.of("too_many_labels", labels=len(labels), limit=LABELS)
    return ImportResult(labels=_listed(labels), unmatched=unmatched)


def answer(request: JobRequest) -> None:
    """Write the answer to `POST /v1/analyze`, which is too long for a worker's line."""
    from baobian.analysis import analyze
    from baobian.analysis.ingest.sources import read_rival
    from baobian.analysis.issues.codebook_table import read_codebook
    from baobian.report.analysis import summary_json
    from baobian.server.editing import to_rows
    from baobian.server.kept import stages

    form, part, where = request.form, request.part, values_by_name(request.form.where, "where")
    expected = [name for name in (form.rating, form.date, form.audit, *form.by, *where) if name]
    read = partial(read_comments, text=form.text, sheet=form.sheet, expected=expected)
    analysis = analyze(
        [read(part("file", at), name=file.name) for at, file in enumerate(form.file)],
        request.model,
        **form.model_dump(
            exclude={"file", "codebook", "topics", "against", "sheet", "map", "where"}
        ),
        label_map={old: new[-1] for old, new in values_by_name(form.map, "map").items()},
        topics=decode(part("topics").read_bytes(), form.topics.name) if form.topics else None,
        codebook=read_codebook(part("codebook"), form.codebook.name) if form.codebook else None,
        where=where,
        against=read_rival(
            partial(read_comments, part("against"), name=form.against.name, text=form.text)
        )
        if form.against
        else None,
        llm=request.llm,
        pipeline=stages(),
    )
    frames = {
        "comments": analysis.comments,
        "opinions": analysis.opinions,
        "codebook": analysis.codebook,
    }
    result: dict[str, object] = {"summary": summary_json(analysis.summary)}
    result |= {name: to_rows(frame) for name, frame in frames.items()}
    request.answer.write_bytes(json.dumps(result, ensure_ascii=False).encode(errors="replace"))


STEPS: dict[Step, Callable[[JobRequest], JobResult | None]] = {
    "preview": preview,
    "analysis": analyse,
    "editing": edit,
    "retraining": retrain,
    "importing": import_work,
    "answering": answer,
}


def _column(name: str, cells: list[str]) -> ColumnPreview:
    digest = hashlib.sha256("\0".join(cells).encode(errors="replace")).hexdigest()
    top = [shown(cell, _PREVIEW_CHARACTERS) for cell in cells[:_PREVIEW_ROWS]]
    return ColumnPreview(name=name, cells=top, digest=digest)


def _review(
    analysis: "Analysis", model: "CommentClassifier", labelled: set[int]
) -> list[ReviewRow]:
    from baobian.review.retraining import rows_to_review

    X = analysis.export.for_model(model)
    picked = rows_to_review(model, X, labelled)
    answers = model.decide(X.take(list(picked))).rows(model.classes_)
    return [
        ReviewRow(row=row, text=shown(X.texts[row], _REVIEW_CHARACTERS), held_back=held, **answer)
        for (row, held), answer in zip(picked.items(), answers, strict=True)
    ]


def _listed(labels: dict[int, Label]) -> list[LabelledRow]:
    return [LabelledRow(row=row, label=labels[row]) for row in sorted(labels)]


def _accuracy(right: int, rows: int) -> Accuracy:
    from baobian.evaluation.intervals import proportion

    low, high = proportion(right, rows)
    return Accuracy(right=right, low=low, high=high)


def _read(request: JobRequest) -> Comments:
    asked = request.analysis
    comments = read_comments(request.file, name=request.name, text=asked.text, sheet=request.sheet)
    if beyond := [each.row for each in asked.labels if not 0 <= each.row < len(comments.texts)]:
        raise InputError.of("no_row", position=beyond[0], rows=len(comments.texts))
    # `analyze` falls back on the recognised column, which must not overrule a choice of none.
    decided: dict = {role: None for key, role in _ROLES.items() if key in asked.model_fields_set}
    return replace(comments, roles=replace(comments.roles, **decided))
