"""Progress of long work. The library announces it; an edge decides whether to show it."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[float], None]
Watcher = Callable[[str, float | None], AbstractContextManager[Advance]]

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


def track(items: Iterable[Item], description: str) -> Iterator[Item]:
    """Iterate over `items` as a task with one step for each."""
    with task(description, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)
