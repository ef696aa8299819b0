"""Embedding each text once in a job that reads it several times, such as a cross-validation."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Memo:
    """Under (encoder, text), a vector and the processor time that it took."""

    vectors: dict[tuple[str, str], tuple[Any, float]] = field(default_factory=dict)
    seconds_saved: float = 0.0


_memo: ContextVar[Memo | None] = ContextVar("memo", default=None)


def current_memo() -> Memo:
    """Return the running job's memo, or outside any, a new one."""
    return _memo.get() or Memo()


@contextmanager
def embedding_once() -> Iterator[None]:
    """Keep vectors until the outermost such block, or function so decorated, ends."""
    token = _memo.set(current_memo())
    try:
        yield
    finally:
        _memo.reset(token)


def time_without_memo() -> float:
    """Return what `time.process_time` would if nothing had been remembered."""
    return time.process_time() + current_memo().seconds_saved
