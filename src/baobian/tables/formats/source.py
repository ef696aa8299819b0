"""An open file, and its bytes as text."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import IO

import chardet
import numpy as np

from baobian.errors import InputError
from baobian.tables import limits

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "big5hkscs")
_BLOCK_BYTES = 2**20
_SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class Block:
    """Whole lines of a file. Parsers that check UTF-8 themselves take them undecoded."""

    source: "Source"
    data: bytes
    first_line: int
    n_lines: int
    done: float  # the fraction of the file that has been read

    @property
    def text(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError as error:
            line = self.first_line + _count_line_ends(self.data[: error.start])
            raise self.source.invalid_at(line) from error


class Source:
    """A seekable binary file, with the name that messages call it by."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.file = file
        self.name = name
        self.suffix = PurePath(name).suffix.lower()
        self.size = file.seek(0, os.SEEK_END)

    def read(self, start: int, size: int) -> bytes:
        self.file.seek(start)
        return self.file.read(size)

    @cached_property
    def encoding(self) -> str:
        found = chardet.detect(
            self.read(self._sample_start(), _SAMPLE_BYTES),
            include_encodings=_ENCODINGS,
            no_match_encoding="utf-8",
            compat_names=False,
        )
        if found["encoding"] is None:
            kind = found["mime_type"] or ""
            what = "a picture" if kind.startswith("image/") else "binary data or full of NUL bytes"
            raise InputError(
                f"{self.name} is {what} ({kind}), so it cannot be read as a table. "
                "Export the comments as CSV UTF-8 or xlsx; if it is an archive, unpack it first."
            )
        return found["encoding"]

    @cached_property
    def head(self) -> str:
        """The start of the text, from which its format is told."""
        return self.start(4 * _SAMPLE_BYTES)

    def start(self, size: int) -> str:
        return self.read(0, size).decode(self.encoding, errors="ignore")

    def blocks(self) -> Iterator[Block]:
        unfinished, line = b"", 1
        for data, done in self._as_utf8():
            data = unfinished + data
            # A carriage return at the very end may be half of a Windows line end.
            end = len(data) if done == 1 else data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
            data, unfinished = data[:end], data[end:]
            most = limits.LINE_CHARACTERS
            if len(unfinished) > most and len(unfinished.decode(errors="ignore")) > most:
                raise InputError(
                    f"Line {line:,} of {self.name} is longer than {most:,} characters, which is "
                    "the limit. Put each comment on a line of its own."
                )
            if data:
                count = _count_line_ends(data) + (not data.endswith((b"\n", b"\r")))
                yield Block(self, data, line, count, done)
                line += count

    def text(self) -> str:
        """Return all the text, for the formats that cannot be read in pieces."""
        if self.size > limits.DOCUMENT_BYTES:
            raise InputError(
                f"{self.name} is one document of {self.size >> 20:,} MB, and the limit is "
                f"{limits.DOCUMENT_BYTES >> 20} MB. JSON Lines and CSV files may be any size."
            )
        return "".join(text for text, _ in self._decoded())

    def _sample_start(self) -> int:
        """Find where the text stops being ASCII, as nothing before tells encodings apart."""
        for start in range(0, self.size, _BLOCK_BYTES):
            block = self.read(start, _BLOCK_BYTES)
            if not block.isascii() and (first := re.search(rb"[\x80-\xff]", block)):
                return max(0, start + first.start() // 2 * 2 - 1024)  # UTF-16 comes in pairs
        return 0

    def invalid_at(self, line: int) -> InputError:
        return InputError(
            f"Line {line:,} of {self.name} is not valid {self.encoding}, the encoding the file "
            "seems to have. It may be cut short or mix encodings. Export it again, or save it as "
            "CSV UTF-8."
        )

    def _as_utf8(self) -> Iterator[tuple[bytes, float]]:
        if not self.encoding.startswith("utf-8"):
            yield from ((text.encode(), done) for text, done in self._decoded())
            return
        mark = len("".encode(self.encoding))
        for start in range(mark, self.size, _BLOCK_BYTES):
            yield self.read(start, _BLOCK_BYTES), min((start + _BLOCK_BYTES) / self.size, 1)

    def _decoded(self) -> Iterator[tuple[str, float]]:
        decoder = codecs.getincrementaldecoder(self.encoding)()
        for start in range(0, self.size, _BLOCK_BYTES):
            end = min(start + _BLOCK_BYTES, self.size)
            try:
                text = decoder.decode(self.read(start, end - start), final=end == self.size)
            except UnicodeError as error:
                position = end - len(getattr(error, "object", b"")) + getattr(error, "start", 0)
                raise self.invalid_at(self._line_at(position)) from error
            yield text, end / self.size

    def _line_at(self, position: int) -> int:
        return 1 + sum(
            self.read(start, min(_BLOCK_BYTES, position - start)).count(b"\n")
            for start in range(0, position, _BLOCK_BYTES)
        )


def _count_line_ends(data: bytes) -> int:
    """Count LF, CR and CRLF, several times faster than `bytes.count` would."""
    codes = np.frombuffer(data, np.uint8)
    feeds, returns = codes == ord("\n"), codes == ord("\r")
    return int(np.count_nonzero(feeds | returns) - np.count_nonzero(returns[:-1] & feeds[1:]))
