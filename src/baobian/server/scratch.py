"""The folder that holds a server's uploads, and the clearing of those that killed servers left."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

_PREFIX, _SUFFIX = "baobian-uploads-", ".lock"


@contextmanager
def private_folder() -> Iterator[Path]:
    """Yield a temporary folder that only this user can read. A lock beside it says it is in use."""
    for left in filter(Path.is_file, Path(tempfile.gettempdir()).glob(f"{_PREFIX}*{_SUFFIX}")):
        with suppress(sqlite3.Error), _owning(left, patience=0):  # else it is still in use
            pass
    handle, lock = tempfile.mkstemp(_SUFFIX, _PREFIX)
    os.close(handle)
    with _owning(Path(lock), patience=5) as folder:
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _owning(lock: Path, patience: float) -> Iterator[Path]:
    """Hold `lock` while the block runs, and then delete it with its folder.

    SQLite has the standard library's only portable file lock, which ends with its process.
    """
    folder = lock.with_suffix("")
    with closing(sqlite3.connect(lock, timeout=patience)) as holder:
        holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            holder.close()  # Windows deletes no open file
            with suppress(OSError):
                if not folder.exists():
                    lock.unlink()
