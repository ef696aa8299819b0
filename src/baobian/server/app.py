"""Putting the routes, the page and the guard together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import lru_cache
from typing import Any, get_args

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse

from baobian import __version__
from baobian.analysis.llm.endpoint import LLM
from baobian.errors import InputError
from baobian.explanation import Language
from baobian.server import analysing, classifying, uploading
from baobian.server.deployment import Deployment, ModelSource
from baobian.server.guard import Access, Guard
from baobian.server.limits import Limits
from baobian.server.metrics import MEDIA_TYPE, Metering, ServerMetrics
from baobian.server.page import render_page
from baobian.server.refusals import (
    RefusedError,
    answer_input,
    answer_invalid,
    answer_refused,
    answer_unstored,
    described,
)
from baobian.server.workspace import Workspace


def create_app(
    model: ModelSource,
    *,
    host: str = "127.0.0.1",
    token: str | None = None,
    limits: Limits | None = None,
    watch: bool = False,
    llm: LLM | None = None,
) -> FastAPI:
    """Return the ASGI application. Run it with one worker: a process holds its own uploads.

    Args:
        model: A fitted model, or a path as for `baobian.load`, which can then be reloaded.
        host: Where it will listen, which decides who may ask.
        token: What callers must send as a bearer token. Only a loopback `host` may have none.
        limits: By default, `Limits()`.
        watch: Whether to reload the file whenever it changes.
        llm: A language model to read every analysis's comments. No request can name another.
    """
    access, limits = Access(host, token), limits or Limits()
    deployment = Deployment(model, classifying.warm_up)
    if watch and deployment.file is None:
        raise InputError.of("no_file_to_reload")
    workspace, metrics = Workspace(deployment, limits, llm), ServerMetrics(deployment)
    rendered = lru_cache(len(get_args(Language)))(render_page)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with workspace.opened(), deployment.watched() if watch else nullcontext():
            yield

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
        lifespan=lifespan,
        responses=described(401, 403, 422),
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            RequestValidationError: answer_invalid,
            InputError: answer_input,
            OSError: answer_unstored,
            RefusedError: answer_refused,
            400: answer_refused,
        },
    )
    app.add_middleware(Guard, access=access, limits=limits)
    app.add_middleware(Metering, metrics=metrics)  # outermost, to count the guard's refusals

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Say that the server is up, with its model loaded."""
        return {"status": "ok", "version": __version__}

    @app.get("/metrics", response_class=PlainTextResponse)
    async def give_metrics() -> PlainTextResponse:
        """Give counts of requests, labels and statuses, for Prometheus."""
        return PlainTextResponse(metrics.exposition(), media_type=MEDIA_TYPE)

    classifying.add_routes(app.router, deployment, limits, metrics)
    app.include_router(analysing.routes(workspace))
    app.include_router(uploading.routes(workspace))

    @app.get("/", include_in_schema=False)
    async def page(lang: Language = "zh") -> HTMLResponse:
        return HTMLResponse(
            rendered(lang, deployment.current.model, limits, token is not None, llm)
        )

    if token is not None:
        _describe_token(app.openapi())
    return app


def _describe_token(description: dict[str, Any]) -> None:
    """FastAPI cannot see what the guard asks for. It keeps the description that is amended here."""
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}]
    description["paths"]["/health"]["get"]["security"] = []
