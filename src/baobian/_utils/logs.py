"""Holding back warnings that folds would repeat, or that would quote a comment in a log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def silenced(package: str) -> Iterator[None]:
    """Drop what `package` and its modules log while the block runs."""
    logger = logging.getLogger(package)
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
