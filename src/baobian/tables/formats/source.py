"""An open file, and its text a block of lines at a time."""

import codecs
import io
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from baobian._utils.decoding import detect_encoding, undecodable
from baobian.errors import InputError
from baobian.tables import limits

_BLOCK_BYTES = 2**20
_SAMPLE_BYTES = 2**16


class Block(NamedTuple):
    """Whole lines of a file, with their line ends."""

    lines: list[str]
    first_line: int
    done: float  # the fraction of the file that has been read


@dataclass
class Selection:
    """Which part of a file was read, and which other parts hold comments. Readers fill it in."""

    sheets: list[str] = field(default_factory=list)  # all that are on offer
    sheet: str | None = None  # the one that was read, if it could be taken for another
    unread_sheets: list[str] = field(default_factory=list)
    unread_replies: list[str] = field(default_factory=list)  # the keys that they are nested under


class Source:
    """A seekable binary file, with the name that messages call it by."""

    def __init__(self, file: IO[bytes], name: str, path: Path | None = None) -> None:
        self.file = file
        self.path = path
        self.name = name
        self.suffix = PurePath(name).suffix.lower()
        self.size = file.seek(0, os.SEEK_END)
        self.selection = Selection()

    def read(self, start: int, size: int) -> bytes:
        try:
            self.file.seek(start)
            return self.file.read(size)
        except OSError as error:  # a network drive has gone, or Windows has locked these bytes
            cause = error.strerror or str(error)
            raise InputError.of("unreadable", path=self.name, cause=cause) from error

    @cached_property
    def encoding(self) -> str:
        return detect_encoding(self.read(self._sample_start(), _SAMPLE_BYTES), self.name)

    @cached_property
    def head(self) -> str:
        """The start of the text, from which its format is told."""
        return self.start(4 * _SAMPLE_BYTES)

    def start(self, size: int) -> str:
        return self.read(0, size).decode(self.encoding, errors="ignore")

    def blocks(self) -> Iterator[Block]:
        unfinished, line = "", 1
        for text, done in self._decoded():
            lines = split_lines(unfinished + text)
            unfinished = lines.pop() if lines and done < 1 else ""
            if len(unfinished) > limits.LINE_CHARACTERS:
                raise InputError.of(
                    "line_too_long", file=self.name, line=line, limit=limits.LINE_CHARACTERS
                )
            yield Block(lines, line, done)
            line += len(lines)

    def text(self) -> str:
        """Return all the text, for the formats that cannot be read in pieces."""
        if self.size > limits.DOCUMENT_BYTES:
            raise InputError.of(
                "document_too_large",
                file=self.name,
                megabytes=self.size >> 20,
                limit=limits.DOCUMENT_BYTES >> 20,
            )
        return "".join(text for text, _ in self._decoded())

    def _sample_start(self) -> int:
        """Find where the text stops being ASCII, as nothing before tells encodings apart."""
        for start in range(0, self.size, _BLOCK_BYTES):
            block = self.read(start, _BLOCK_BYTES)
            if not block.isascii() and (first := re.search(rb"[\x80-\xff]", block)):
                return max(0, start + first.start() // 2 * 2 - 1024)  # UTF-16 comes in pairs
        return 0

    def _decoded(self) -> Iterator[tuple[str, float]]:
        decoder, line = codecs.getincrementaldecoder(self.encoding)(), 1
        for start in range(0, self.size, _BLOCK_BYTES):
            done = min((start + _BLOCK_BYTES) / self.size, 1)
            try:
                text = decoder.decode(self.read(start, _BLOCK_BYTES), final=done == 1)
            except UnicodeDecodeError as error:
                raise undecodable(error, self.name, self.encoding, line) from error
            line += text.count("\n")
            yield text, done


@contextmanager
def seekable(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """Yield `stream`, or a temporary copy if it can be read only once."""
    with ExitStack() as stack:
        if not stream.seekable() or _is_pipe_or_terminal(stream):
            try:
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stream, copy)
                copy.flush()
            except OSError as error:
                with suppress(OSError):  # closing would try the same bytes again
                    stack.close()
                cause = error.strerror or str(error)
                raise InputError.of("not_copied", file=name, cause=cause) from error
            stream = copy
        yield stream


def _is_pipe_or_terminal(stream: IO[bytes]) -> bool:
    """On Windows these say that they are seekable, and then seem empty or cut short."""
    try:
        return stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode) or stream.isatty()
    except (OSError, AttributeError):  # it is in memory
        return False


def split_lines(text: str) -> list[str]:
    """Split at LF, CR and CRLF, and keep them. `str.splitlines` splits at much else."""
    return io.StringIO(text, newline="").readlines()
