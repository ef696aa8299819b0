"""What every request must get past: who may ask, and how much they may send."""

import asyncio
import ipaddress
import logging
import re
import secrets
import traceback
from dataclasses import dataclass

from fastapi import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from baobian.errors import InputError
from baobian.server.limits import MEGABYTE, Limits
from baobian.server.refusals import refuse

logger = logging.getLogger(__name__)

_OPEN_PATHS = ("/", "/health", "/openapi.json")  # they tell nothing of the model or the uploads
_FILE_PATHS = ("/v1/uploads", "/v1/analyze")
_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([a-z0-9.]+))(?::[0-9]+)?")
_TOKEN = re.compile("[!-~]{16,}")
_SAFETY_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


def is_loopback(host: str) -> bool:
    """Go by the text alone: what a name resolves to is up to whoever owns the name.

    >>> is_loopback("::1"), is_loopback("localhost"), is_loopback("127.0.0.1.example")
    (True, True, False)
    """
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    """The address that the server listens on, and the token that it asks for."""

    host: str
    token: str | None

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise InputError.of("needs_token", host=self.host)
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise InputError.of("weak_token")


class Guard:
    """Plain ASGI middleware: Starlette's `BaseHTTPMiddleware` costs more than classifying does."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self.app, self.limits = app, limits
        self.is_local = is_loopback(access.host)
        self.token = access.token.encode() if access.token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS]
            await send(message)

        headers, path = dict(scope["headers"]), scope["path"]
        answer = self._foreign(headers) or self._unauthorised(headers, path) or self.app
        try:
            await answer(scope, self._metered(receive, headers, path), send_safely)
        except Exception as error:
            # The error's own message may quote a comment, so only its place is logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logger.error("A request failed with %s:\n%s", type(error).__name__, place)
            failure = refuse(500, "server_failed").response()
            await failure(scope, receive, send_safely)

    def _foreign(self, headers: dict[bytes, bytes]) -> Response | None:
        """Keep out other sites' pages, even those that point their own name at this machine."""
        if not self.is_local:
            return None
        host = headers.get(b"host", b"").decode("latin-1").lower()
        name = _HOST.fullmatch(host)
        if not (name and is_loopback(name[1] or name[2])):
            return refuse(403, "foreign_host", host=host[:80]).response()
        origin = headers.get(b"origin", b"").decode("latin-1").lower()
        if origin and origin != f"http://{host}":
            return refuse(403, "foreign_origin", origin=origin[:80]).response()
        return None

    def _unauthorised(self, headers: dict[bytes, bytes], path: str) -> Response | None:
        if self.token is None or path in _OPEN_PATHS:
            return None
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer" and secrets.compare_digest(given.strip(), self.token):
            return None
        return refuse(401, "wrong_token").response()

    def _metered(self, receive: Receive, headers: dict[bytes, bytes], path: str) -> Receive:
        """Count a body as it arrives. Content-Length can only make the refusal come sooner."""
        limit = self.limits.upload_bytes if path in _FILE_PATHS else self.limits.json_bytes
        declared, received, ended = int(headers.get(b"content-length", 0)), 0, False

        async def receive_within_limits() -> Message:
            nonlocal received, ended
            if declared > limit:
                raise refuse(413, "body_too_large", megabytes=limit / MEGABYTE)
            try:
                async with asyncio.timeout(None if ended else self.limits.silence_seconds):
                    message = await receive()
            except TimeoutError:
                raise refuse(408, "body_stopped") from None
            received += len(message.get("body", b""))
            ended = not message.get("more_body")
            if received > limit:
                raise refuse(413, "body_too_large", megabytes=limit / MEGABYTE)
            return message

        return receive_within_limits
