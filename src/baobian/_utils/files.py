"""Writing a file, or several together, whole or not at all."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from baobian.errors import BaobianError, OutputError

# For each draft in the block of `together` that is running, the file that it will become.
_targets: ContextVar[dict[Path, Path]] = ContextVar("targets")


def cache_folder() -> Path:
    """Return this user's folder for what can be made again. It is relative if they have no home."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(home, "baobian")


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
    with together(), _refusing(path):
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
            _targets.get()[draft] = target
        except BaseException:
            _discard(draft)
            raise


@contextmanager
def together() -> Iterator[None]:
    """Hold back every `replacing` in the block, so that all its files appear at its end, or none.

    A block inside another is part of the outer one.
    """
    if _targets.get(None) is not None:
        yield
        return
    targets: dict[Path, Path] = {}
    token = _targets.set(targets)
    try:
        yield
        _put_in_place(targets)
    finally:
        _targets.reset(token)
        _discard(*targets)


def _put_in_place(targets: dict[Path, Path]) -> None:
    """All old files leave before a new one comes, so not even SIGKILL leaves some of each."""
    is_several = len(targets) > 1  # one alone is replaced in a single step
    aside = {draft.with_suffix(".old"): target for draft, target in targets.items() if is_several}
    try:
        for old, target in aside.items():
            with _refusing(target), suppress(FileNotFoundError):
                target.replace(old)
        for draft, target in targets.items():
            with _refusing(target):
                draft.replace(target)
    except BaseException:
        _discard(*(target for draft, target in targets.items() if aside and not draft.exists()))
        for old in filter(Path.exists, aside):
            old.replace(aside[old])
        raise
    _discard(*aside)


def _discard(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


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
