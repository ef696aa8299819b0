"""Putting the routes, the page and the guard together."""

from typing import Any, get_args

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse

from baobian import __version__
from baobian.classifier import CommentClassifier
from baobian.errors import InputError
from baobian.explanation import Language
from baobian.server import classifying, uploading
from baobian.server.guard import Access, Guard
from baobian.server.limits import Limits
from baobian.server.page import render_page
from baobian.server.refusals import (
    RefusedError,
    answer_input,
    answer_invalid,
    answer_refused,
    described,
)
from baobian.server.workspace import Workspace


def create_app(
    model: CommentClassifier,
    *,
    host: str = "127.0.0.1",
    token: str | None = None,
    limits: Limits | None = None,
) -> FastAPI:
    """Return the ASGI application. Run it with one worker: a process holds its own uploads.

    Args:
        model: A fitted model.
        host: Where it will listen, which decides who may ask.
        token: What callers must send as a bearer token. Only a loopback `host` may have none.
        limits: By default, `Limits()`.
    """
    access, limits = Access(host, token), limits or Limits()
    classifying.warm_up(model)
    workspace = Workspace(model, limits)
    pages = {
        lang: render_page(lang, model, limits, token is not None) for lang in get_args(Language)
    }
    app = FastAPI(
        title="baobian",
        version=__version__,
        summary="Turn Chinese user comments into decisions.",
        docs_url=None,  # FastAPI's two viewers load their scripts from outside
        redoc_url=None,
        telemetry={
            "tracing": False,
            "metrics": False,
            "logs": False,
        },  # it would record uploads' ids
        lifespan=lambda app: workspace.opened(),
        responses=described(401, 403, 422),
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            RequestValidationError: answer_invalid,
            InputError: answer_input,
            RefusedError: answer_refused,
            400: answer_refused,
        },
    )
    app.add_middleware(Guard, access=access, limits=limits)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Say that the server is up, with its model loaded."""
        return {"status": "ok", "version": __version__}

    classifying.add_routes(app.router, model, limits)
    app.include_router(uploading.routes(workspace))

    @app.get("/", include_in_schema=False)
    async def page(lang: Language = "zh") -> HTMLResponse:
        return HTMLResponse(pages[lang])

    if token is not None:
        _describe_token(app.openapi())
    return app


def _describe_token(description: dict[str, Any]) -> None:
    """FastAPI cannot see what the guard asks for. It keeps the description that is amended here."""
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}]
    description["paths"]["/health"]["get"]["security"] = []
