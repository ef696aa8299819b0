"""Running the application on a port until it is told to stop."""

import asyncio
import logging
import socket
from typing import Any

import uvicorn
from uvicorn.protocols.http.auto import AutoHTTPProtocol

from baobian._utils.logs import silenced
from baobian.analysis.llm.endpoint import LLM
from baobian.errors import InputError
from baobian.server.app import create_app
from baobian.server.deployment import ModelSource
from baobian.server.limits import Limits

logger = logging.getLogger(__name__)

_SECONDS_TO_FINISH = 30


def serve(
    model: ModelSource,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    limits: Limits | None = None,
    watch: bool = False,
    llm: LLM | None = None,
) -> None:
    """Serve until SIGTERM or Ctrl+C, then let running requests finish and delete the uploads.

    `port` is the TCP port, or 0 for any free one. The other arguments are those of `create_app`.
    """
    limits = limits or Limits()
    config = uvicorn.Config(
        create_app(model, host=host, token=token, limits=limits, watch=watch, llm=llm),
        access_log=False,  # a path holds an upload's id, which is the key to its comments
        log_level="warning",
        lifespan="on",
        http=_impatient(limits.silence_seconds),
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    # Its warnings quote the cells that it cannot read.
    with silenced("baobian.classifier.side_columns"), _listen(host, port) as listener:
        name, port = f"[{host}]" if ":" in host else host, listener.getsockname()[1]
        logger.info("Open http://%s:%d in a browser. Stop the server with Ctrl+C.", name, port)
        uvicorn.Server(config).run([listener])


def _impatient(seconds: float) -> type[asyncio.Protocol]:
    """Return uvicorn's protocol with a deadline for headers, for which it would wait for ever."""
    base: Any = AutoHTTPProtocol

    class _Protocol(base):
        deadline_for_headers: asyncio.TimerHandle | None = None

        def connection_made(self, transport: asyncio.Transport) -> None:
            super().connection_made(transport)
            self.set_deadline(True)

        def data_received(self, data: bytes) -> None:
            super().data_received(data)
            self.set_deadline(self.cycle is None or self.cycle.response_complete)

        def connection_lost(self, error: Exception | None) -> None:
            self.set_deadline(False)
            super().connection_lost(error)

        def set_deadline(self, is_waiting: bool) -> None:
            """One that is already set stands, so a byte now and then gains no time."""
            if is_waiting and not self.deadline_for_headers:
                self.deadline_for_headers = self.loop.call_later(seconds, self.transport.close)
            elif self.deadline_for_headers and not is_waiting:
                self.deadline_for_headers.cancel()
                self.deadline_for_headers = None

    return _Protocol


def _listen(host: str, port: int) -> socket.socket:
    """Open the port here, because uvicorn would exit without saying what to do about a busy one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError.of("cannot_listen", host=host, port=port, cause=error.strerror) from error
    # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
