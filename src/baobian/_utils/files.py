"""Writing a file whole or not at all."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from baobian.errors import BaobianError, OutputError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise `OutputError` if `path` is a read-only file, or no file could be made there."""
    with _refusing(path):
        try:
            mode = Path(path).stat().st_mode
        except FileNotFoundError:
            folders = Path(path).absolute().parents
            if not os.access(next(filter(Path.exists, folders), path), os.W_OK):
                raise OutputError.of("writing_not_permitted", path=str(path)) from None
            return
    # Renaming over a file asks nothing of its mode, and `access` lets root write anything.
    if stat.S_ISREG(mode) and not (mode & 0o222 and os.access(path, os.W_OK)):
        raise OutputError.of("read_only", path=str(path))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block succeeds."""
    check_writable(path)
    with _refusing(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise OutputError.of("not_a_file_to_write", path=str(path))
        draft = target.with_name(f".baobian-{secrets.token_hex(6)}.part")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(exist_ok=False)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def _refusing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BaobianError:
        raise
    except PermissionError as error:
        raise OutputError.of("writing_not_permitted", path=str(path)) from error
    except OSError as error:
        raise OutputError.of(
            "unwritable", path=str(path), cause=error.strerror or str(error)
        ) from error
