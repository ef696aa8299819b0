"""The routes behind the page: upload an export, analyse it, retrain, and fetch the files."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from baobian.errors import InputError
from baobian.review.sheets import label_choices
from baobian.server.limits import FEWEST_HELD_BACK, FEWEST_TO_TRAIN_ON
from baobian.server.refusals import described, refuse
from baobian.server.schemas import Label
from baobian.server.upload_schemas import (
    AnalysisRequest,
    AnalysisResult,
    EditingRequest,
    FileName,
    ImportKind,
    LabelledRow,
    PreviewRequest,
    RetrainingRequest,
    UploadState,
)
from baobian.server.workspace import Upload, Workspace

GivenName = Annotated[str, Query(min_length=1, max_length=255)]

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_MEDIA_TYPES = {
    "report.html": "text/html",
    "comments.xlsx": _WORKBOOK,
    "slides.pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "summary.json": "application/json",
    "labels.csv": "text/csv",
    "codebook.xlsx": _WORKBOOK,
    "model.baobian": "application/octet-stream",
}


def routes(workspace: Workspace) -> APIRouter:
    router = APIRouter(prefix="/v1/uploads", responses=described(404))
    starts_a_job: dict = {"status_code": 202, "responses": described(400, 408, 409, 413, 429, 507)}
    takes_a_file: dict = {"openapi_extra": {"requestBody": {"content": _BYTES}}, **starts_a_job}

    @router.post("", **takes_a_file)
    async def upload(request: Request, name: GivenName = "upload") -> UploadState:
        """Take a file, sent as the whole body, and start on its preview."""
        return (await workspace.add(name, _chunks(request))).state

    @router.get("/{id}")
    async def describe_upload(id: str) -> UploadState:
        """Give the progress of the latest job, and the results so far."""
        return workspace.find(id).state

    @router.delete("/{id}", status_code=204)
    async def delete_upload(id: str) -> None:
        """Stop any job, and delete the file with all that was made from it."""
        await workspace.delete(workspace.find(id))

    @router.post("/{id}/keep", status_code=204)
    async def keep_upload(id: str) -> None:
        """Put off its deletion, as the end of a job does."""
        workspace.find(id).touch()

    @router.post("/{id}/preview", **starts_a_job)
    async def preview(id: str, request: PreviewRequest) -> UploadState:
        """Start again, on another sheet."""
        upload = workspace.find(id)
        if request.as_copy:
            return (await workspace.copy(upload, request.sheet)).state
        return workspace.start(upload, "preview", sheet=request.sheet)

    @router.post("/{id}/analysis", **starts_a_job)
    async def analyse(id: str, request: AnalysisRequest) -> UploadState:
        """Write the report and the workbook, and pick the rows to label."""
        upload = workspace.find(id)
        if request.retrained and not upload.state.retraining:
            raise refuse(409, "not_retrained")
        _spell_as(label_choices(upload.model), request.labels)
        return workspace.start(upload, "analysis", analysis=request)

    @router.post("/{id}/editing", **starts_a_job)
    async def edit(id: str, request: EditingRequest) -> UploadState:
        """Edit a codebook and count again. The files change only with the next analysis."""
        upload = workspace.find(id)
        _analysis_of(upload)
        return workspace.start(upload, "editing", editing=request)

    @router.post("/{id}/retraining", **starts_a_job)
    async def retrain(id: str, request: RetrainingRequest) -> UploadState:
        """Train a new model from the server's, which stays as it is, and compare the two."""
        upload = workspace.find(id)
        review = _analysis_of(upload).review
        _spell_as(label_choices(upload.model), request.labels)
        labels = {each.row: each.label for each in request.labels}
        if unoffered := labels.keys() - {each.row for each in review}:
            raise InputError.of("row_not_offered", position=min(unoffered))
        held_back = [each.row for each in review if each.held_back]
        _check_enough(labels, held_back)
        return workspace.start(upload, "retraining", labels=labels, held_back=held_back)

    @router.post("/{id}/importing", **takes_a_file)
    async def import_work(
        id: str, request: Request, kind: ImportKind, name: GivenName = "import"
    ) -> UploadState:
        """Read labels, a codebook or a topic file, sent as the whole body, for an analysis."""
        content = b"".join([chunk async for chunk in _chunks(request)])
        upload = workspace.find(id)
        if kind == "labels":
            _analysis_of(upload)
        workspace.check_ready(upload)
        upload.request.imported_file.write_bytes(content)
        return workspace.start(upload, "importing", imported_kind=kind, imported_name=name)

    @router.get("/{id}/files/{name}", response_class=FileResponse)
    async def download(id: str, name: FileName) -> FileResponse:
        """Give one of the files of the analysis, or the retrained model."""
        upload = workspace.find(id)
        analysis = upload.state.analysis
        is_made = {
            "model.baobian": upload.state.retraining,
            "labels.csv": analysis and analysis.request.labels,
        }
        if not is_made.get(name, analysis):
            raise refuse(404, "not_made_yet", name=name)
        return FileResponse(
            upload.request.folder / name, media_type=_MEDIA_TYPES[name], filename=name
        )

    return router


async def _chunks(request: Request) -> AsyncIterator[bytes]:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError.of("form_upload")
    try:
        async for chunk in request.stream():
            yield chunk
    except ClientDisconnect:
        raise refuse(400, "body_cut_short") from None


def _analysis_of(upload: Upload) -> AnalysisResult:
    if not upload.state.analysis:
        raise refuse(409, "not_analysed")
    return upload.state.analysis


def _spell_as(classes: list[Label], labels: list[LabelledRow]) -> None:
    """Refuse a label that is none of `classes`. JSON's 1.0 becomes the model's 1."""
    for each in labels:
        if each.label not in classes:
            raise InputError.of("no_label", label=str(each.label)[:40], classes=classes[:30])
        each.label = classes[classes.index(each.label)]


def _check_enough(labels: dict[int, Label], held_back: list[int]) -> None:
    held = len(labels.keys() & held_back)
    if held < FEWEST_HELD_BACK or len(labels) - held < FEWEST_TO_TRAIN_ON:
        raise InputError.of(
            "too_few_labels",
            doubtful=len(labels) - held,
            held=held,
            fewest_doubtful=FEWEST_TO_TRAIN_ON,
            fewest_held=FEWEST_HELD_BACK,
        )
