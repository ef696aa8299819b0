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
        raise OutputError.of("not_a_file_to_write", path=str(path))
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
        raise OutputError.of("writing_not_permitted", path=str(path)) from error
    except OSError as error:
        raise OutputError.of(
            "unwritable", path=str(path), cause=error.strerror or str(error)
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
