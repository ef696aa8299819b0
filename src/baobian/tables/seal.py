"""Telling a workbook or a deck that is as baobian wrote it from one that may hold somebody's work.

The seal is a digest of the file's parts, kept as its archive's comment. Saving it in any program
breaks the seal, so a colour or a note is kept as safe as a label. A file that holds work
already is sealed with a key, and only who has that key may replace it.
"""

import hashlib
import os
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from baobian.errors import OutputError


def seal(file: IO[bytes], key: bytes = b"") -> None:
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = _digest(archive, key)


def refuse_losing_work(path: str | os.PathLike[str], keys: Iterable[bytes] = ()) -> None:
    """Raise `OutputError` if the file at `path` holds anything that lacks its seal."""
    if Path(path).is_file() and Path(path).stat().st_size and not is_sealed(path, keys):
        raise OutputError.of("would_lose_work", path=str(path))


def is_sealed(path: str | os.PathLike[str], keys: Iterable[bytes] = ()) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(archive.comment == _digest(archive, key) for key in (b"", *keys))
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def _digest(archive: zipfile.ZipFile, key: bytes) -> bytes:
    parts = [(part.filename, part.file_size, part.CRC) for part in archive.infolist()]
    return b"baobian " + hashlib.sha256(ascii(parts).encode() + key).hexdigest().encode()
