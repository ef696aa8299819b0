"""Saying no. Every refusal is the JSON of a `Refusal`."""

from collections.abc import Mapping
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError

from baobian.errors import BaobianError, InputError
from baobian.server.schemas import Refusal

_FAULTS_SHOWN = 3
_MEANINGS = {
    400: "The body cannot be read.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin header names another site.",
    404: "There is no such upload or file, or it has been deleted.",
    408: "The body stopped arriving.",
    409: "The upload is not ready for this step, or the model cannot be reloaded.",
    413: "The body is too large.",
    422: "The request is not valid, or has too many comments.",
    429: "Too much work is waiting.",
    500: "The job ran out of time or memory, or met a fault.",
    507: "The server could not store the file.",
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}


class RefusedError(HTTPException):
    """FastAPI lets only an `HTTPException` through from the reading of a body."""

    def __init__(self, status: int, error: BaobianError) -> None:
        super().__init__(status)
        self.error = error

    def response(self) -> Response:
        body, headers = Refusal.of(self.error).model_dump_json(), _HEADERS.get(self.status_code)
        return Response(body, self.status_code, headers, "application/json")


def refuse(status: int, code: str, /, **values: Any) -> RefusedError:
    return RefusedError(status, InputError.of(code, **values))


def described(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Return the OpenAPI entries of the refusals that a route may give."""
    return {status: {"model": Refusal, "description": _MEANINGS[status]} for status in statuses}


async def answer_refused(request: Request, error: HTTPException) -> Response:
    """FastAPI gives no reason when its JSON reader fails with anything but a syntax error."""
    return (error if isinstance(error, RefusedError) else refuse(400, "unreadable_body")).response()


async def answer_input(request: Request, error: InputError) -> Response:
    return RefusedError(422, error).response()


async def answer_unstored(request: Request, error: OSError) -> Response:
    return refuse(507, "not_stored", cause=error.strerror or type(error).__name__).response()


async def answer_invalid(request: Request, error: RequestValidationError) -> Response:
    """Say where a request is wrong. FastAPI's own answer would send all of it back."""
    if isinstance(error.body, bytes):
        return refuse(422, "not_json").response()
    faults = " ".join(map(_sentence, error.errors()[:_FAULTS_SHOWN]))
    return refuse(422, "invalid_request", faults=faults).response()


def _sentence(fault: Mapping[str, Any]) -> str:
    source, *path = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']} at character {path[0]}."
    place = ".".join(f"{part!s:.40}" for part in path) or source
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}."
