"""Standard output and error, which may be a terminal, a full disk or a pipe that nobody reads."""

import codecs
import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

from baobian.cli import windows
from baobian.errors import OutputError

_NOWHERE = Path(os.devnull)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    r"""Spell out the characters that a terminal would obey, as JSON does, so JSON stays valid.

    >>> print(inert("差评\x1b[2J"))
    差评\u001b[2J
    """
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def discard(stream: TextIO) -> None:
    """Drop what a failed stream still holds, on which Python would fail again as it exits."""
    with suppress(OSError), _NOWHERE.open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class GuardedStdout:
    """Stands in for stdout. Its text is `inert`, and a failure to write is a refusal at once."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self.buffer = SimpleNamespace(write=self._write_bytes, flush=self.flush)
        self.is_ascii = True  # so far

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._send(self._stream, inert(text))
        return len(text)

    def _write_bytes(self, data: bytes) -> int:
        """A table is data, so it is changed only for a terminal."""
        if self._stream.isatty():
            self.write(self._decoder.decode(data))
        else:
            self._send(self._stream.buffer, data)
        return len(data)

    def _send(self, stream: Any, content: str | bytes) -> None:
        self.is_ascii &= content.isascii()
        try:
            stream.write(content)
            stream.flush()
        except OSError as error:
            discard(self._stream)
            if error.errno == errno.EPIPE or (windows.IS_WINDOWS and error.errno == errno.EINVAL):
                sys.exit(1)  # the reader has gone, as `head` does
            raise OutputError.of("unwritable_output", cause=error.strerror or str(error)) from error


@contextmanager
def guarded() -> Iterator[GuardedStdout]:
    """Make the standard streams safe to use while the block runs, and yield stdout."""
    with ExitStack() as stack:
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            stream = getattr(sys, name)
            stack.callback(setattr, sys, name, stream)
            if stream is None:  # it was closed, or this is pythonw.exe
                setattr(sys, name, stack.enter_context(_NOWHERE.open(mode, encoding="utf-8")))
            elif mode == "w" and isinstance(stream, io.TextIOWrapper):
                # Python writes to a Windows console in Unicode, but to a pipe in the code page.
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
        sys.stdout = results = GuardedStdout(sys.stdout)
        yield results
