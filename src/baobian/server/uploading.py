"""The routes behind the page: upload an export, analyse it, retrain, and fetch the files."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from baobian.errors import InputError
from baobian.server.refusals import described
from baobian.server.schemas import Label
from baobian.server.upload_schemas import (
    AnalysisRequest,
    AnalysisResult,
    FileName,
    PreviewRequest,
    RetrainingRequest,
    UploadState,
)
from baobian.server.workspace import Workspace

FEWEST_TO_TRAIN_ON, FEWEST_HELD_BACK = 10, 5

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_MEDIA_TYPES = {
    "report.html": "text/html",
    "comments.xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "summary.json": "application/json",
    "model.baobian": "application/octet-stream",
}


def routes(workspace: Workspace) -> APIRouter:
    router = APIRouter(prefix="/v1/uploads", responses=described(404))
    starts_a_job: dict = {"status_code": 202, "responses": described(400, 408, 409, 413, 429)}

    @router.post("", openapi_extra={"requestBody": {"content": _BYTES}}, **starts_a_job)
    async def upload(
        request: Request, name: Annotated[str, Query(min_length=1, max_length=255)] = "upload"
    ) -> UploadState:
        """Take a file, sent as the whole body, and start on its preview."""
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise InputError.of("form_upload")
        try:
            return (await workspace.add(name, request.stream())).state
        except ClientDisconnect:
            raise HTTPException(400, "The upload was cut short. Send it again.") from None

    @router.get("/{id}")
    async def describe_upload(id: str) -> UploadState:
        """Give the progress of the latest job, and the results so far."""
        return workspace.find(id).state

    @router.delete("/{id}", status_code=204)
    async def delete_upload(id: str) -> None:
        """Stop any job, and delete the file with all that was made from it."""
        await workspace.delete(workspace.find(id))

    @router.post("/{id}/preview", **starts_a_job)
    async def preview(id: str, request: PreviewRequest) -> UploadState:
        """Start again, on another sheet."""
        upload = workspace.find(id)
        workspace.start(upload, "preview", sheet=request.sheet)
        upload.state.preview = upload.state.analysis = upload.state.retraining = None
        return upload.state

    @router.post("/{id}/analysis", **starts_a_job)
    async def analyse(id: str, request: AnalysisRequest) -> UploadState:
        """Write the report and the workbook, and pick the rows to label."""
        upload = workspace.find(id)
        if request.retrained and not upload.state.retraining:
            raise HTTPException(409, "This upload has no retrained model. Retrain first.")
        workspace.start(upload, "analysis", analysis=request)
        upload.state.analysis = None
        if not request.retrained:
            upload.state.retraining = None
        return upload.state

    @router.post("/{id}/retraining", **starts_a_job)
    async def retrain(id: str, request: RetrainingRequest) -> UploadState:
        """Train a new model from the server's, which stays as it is, and compare the two."""
        upload = workspace.find(id)
        if not upload.state.analysis:
            raise HTTPException(409, "This upload has no rows to label yet. Analyse it first.")
        labels = _labels_by_row(request, upload.state.analysis, workspace.model.classes_.tolist())
        held_back = [each.row for each in upload.state.analysis.review if each.held_back]
        _check_enough(labels, held_back)
        workspace.start(upload, "retraining", labels=labels, held_back=held_back)
        upload.state.retraining = None
        return upload.state

    @router.get("/{id}/files/{name}", response_class=FileResponse)
    async def download(id: str, name: FileName) -> FileResponse:
        """Give one of the files of the analysis, or the retrained model."""
        upload = workspace.find(id)
        step = "retraining" if name == "model.baobian" else "analysis"
        if getattr(upload.state, step) is None:
            raise HTTPException(404, f"There is no {name} until the {step} is done.")
        return FileResponse(
            upload.request.folder / name, media_type=_MEDIA_TYPES[name], filename=name
        )

    return router


def _labels_by_row(
    request: RetrainingRequest, analysis: AnalysisResult, classes: list[Label]
) -> dict[int, Label]:
    offered = {each.row for each in analysis.review}
    for each in request.labels:
        if each.row not in offered:
            raise InputError(f"Row {each.row} is not one of the analysis's review rows.")
        if each.label not in classes:
            raise InputError(f"The model has no label {each.label!r:.40}. It has {classes[:30]}.")
    return {each.row: classes[classes.index(each.label)] for each in request.labels}


def _check_enough(labels: dict[int, Label], held_back: list[int]) -> None:
    held = len(labels.keys() & held_back)
    if held < FEWEST_HELD_BACK or len(labels) - held < FEWEST_TO_TRAIN_ON:
        raise InputError(
            f"Label at least {FEWEST_TO_TRAIN_ON} doubtful rows and {FEWEST_HELD_BACK} held-back "
            f"ones. There are {len(labels) - held} and {held}."
        )
