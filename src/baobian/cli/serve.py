"""`baobian serve`."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Option

from baobian.cli import options


def serve(
    model: options.Model = None,
    port: Annotated[
        int, Option("--port", min=0, max=65535, metavar="N", help="The port, or 0 for a free one.")
    ] = 8000,
    host: Annotated[
        str,
        Option(
            "--host", metavar="ADDRESS", help="Where to listen. Any but loopback needs a token."
        ),
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        Option("--token", envvar="BAOBIAN_TOKEN", metavar="TOKEN", help="What clients must send."),
    ] = None,
    keep: Annotated[
        int,
        Option("--keep", min=1, max=10_080, metavar="MINUTES", help="How long to keep an upload."),
    ] = 60,
    watch: Annotated[
        bool, Option("--watch", help="Take the new model whenever its file is replaced.")
    ] = False,
    llm: options.LlmModel = None,
    llm_url: options.LlmUrl = None,
    llm_limit: options.LlmLimit = None,
) -> None:
    """Serve a model over HTTP, with a page for analysts.

    Programs POST to /v1/classify. On the page, analysts upload an export, read its report,
    correct doubtful rows and retrain.

    \b
    Examples:
      baobian serve
      baobian serve -m shop.baobian --port 8080
    """
    from baobian import server

    reader = options.llm(llm, llm_url, llm_limit, None)
    limits = server.Limits(keep_seconds=60 * keep)
    # Once it has wound down, uvicorn raises the signal again. Being asked to stop is no failure.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            source = "builtin" if model is None else model
            server.serve(
                source, host=host, port=port, token=token, limits=limits, watch=watch, llm=reader
            )
    finally:
        signal.signal(signal.SIGTERM, previous)
