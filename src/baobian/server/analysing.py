"""`POST /v1/analyze`: the command `analyze` as one call, which leaves nothing on the server."""

import asyncio
import shutil

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from baobian.errors import InputError
from baobian.server.analyze_schemas import AnalyzeForm, AnalyzeResult
from baobian.server.jobs import JobRequest
from baobian.server.refusals import RefusedError, described, refuse
from baobian.server.workspace import Workspace

_POLL_SECONDS = 0.05
_FORM = AnalyzeForm.model_json_schema()


def routes(workspace: Workspace) -> APIRouter:
    router = APIRouter()

    @router.post(
        "/v1/analyze",
        response_model=AnalyzeResult,
        responses=described(400, 408, 413, 429, 500, 507),
        openapi_extra={"requestBody": {"content": {"multipart/form-data": {"schema": _FORM}}}},
    )
    async def analyze(request: Request) -> Response:
        """Analyse a file as the command does, and give the summary and the rows."""
        # FastAPI would read a declared form before the queue could refuse it.
        async with workspace.borrowed() as upload:
            workspace.start(upload, "answering", form=await _receive(request, upload.request))
            while upload.is_busy:
                if await request.is_disconnected():
                    raise refuse(400, "body_cut_short")
                await asyncio.sleep(_POLL_SECONDS)
            if refusal := upload.state.job.refusal:
                status = 500 if (refusal.code or "").startswith("job_") else 422
                return Response(refusal.model_dump_json(), status, media_type="application/json")
            answer = await asyncio.to_thread(upload.request.answer.read_bytes)
            return Response(answer, media_type="application/json")

    return router


async def _receive(request: Request, job: JobRequest) -> AnalyzeForm:
    """Save the form's files in the job's folder, and return it with their names in their place."""
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise InputError.of("not_a_form")
    try:
        async with request.form() as form:
            asked = _validated(form)
            for key in form:
                for at, part in enumerate(form.getlist(key)):
                    if isinstance(part, UploadFile):
                        with job.part(key, at).open("wb") as file:
                            await asyncio.to_thread(shutil.copyfileobj, part.file, file)
            return asked
    except RefusedError:
        raise
    except (HTTPException, ClientDisconnect):
        raise refuse(400, "unreadable_body") from None


def _validated(form: FormData) -> AnalyzeForm:
    fields: dict[str, object] = {}
    for key in form:
        parts = form.getlist(key)
        values = [{"name": x.filename or key} if isinstance(x, UploadFile) else x for x in parts]
        is_list = _FORM["properties"].get(key, {}).get("type") == "array"
        fields[key] = values if is_list or len(values) > 1 else values[0]
    try:
        return AnalyzeForm.model_validate(fields)
    except ValidationError as error:
        faults = [fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None
