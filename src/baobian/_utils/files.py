"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from baobian.errors import BaobianError, OutputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise OutputError(f"{path} is not a regular file. Give the name of a file to write.")
    draft = target.with_name(f".baobian-{secrets.token_hex(6)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except BaobianError:
        raise
    except PermissionError as error:
        raise OutputError(
            f"Cannot write {path}: permission denied. "
            "If it is open in Excel, close it; otherwise choose another place."
        ) from error
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed. "
            "Check the folder and its free space, or choose another place."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
