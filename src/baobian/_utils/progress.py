"""Progress of long work. The library announces it; an edge decides whether to show it."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[float], None]
Watcher = Callable[[str, float | None], AbstractContextManager[Advance]]

logger = logging.getLogger(__name__)

_QUIET_SECONDS = 30.0

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    """Send the tasks that start inside this block to `watcher`, or to nobody."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Open a task of `total` steps, and yield the function that advances it."""
    watcher = _watcher.get()
    return watcher(description, total) if watcher else nullcontext(lambda steps: None)


def long_task(description: str, total: float | None) -> AbstractContextManager[Advance]:
    """Open a task that may take many minutes. If nobody watches, it is logged now and then."""
    if _watcher.get() or not total:
        return task(description, total)
    done, started = 0.0, time.monotonic()
    last_said = started

    def advance(steps: float) -> None:
        nonlocal done, last_said
        done += steps
        if 0 < done < total and (done == steps or time.monotonic() - last_said >= _QUIET_SECONDS):
            left = math.ceil((time.monotonic() - started) * (total / done - 1) / 60)
            logger.info("%s: %d%% done, about %d min left.", description, 100 * done / total, left)
            last_said = time.monotonic()

    return nullcontext(advance)


def track(items: Iterable[Item], description: str) -> Iterator[Item]:
    """Iterate over `items` as a task with one step for each."""
    with task(description, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)
