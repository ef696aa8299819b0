"""Scoring any number of comments in batches that fit the cache, on one thread or several."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import pairwise

import numpy as np

from baobian.base.algorithm import Algorithm, CommentBatch, Scores
from baobian.errors import InputError

_CHARACTERS = 1 << 18
_FEW_ROWS = 32


def score_in_batches(
    algorithm: Algorithm, comments: CommentBatch, n_classes: int, n_jobs: int | None
) -> Scores:
    if len(comments) == 0:
        return Scores(np.empty((0, n_classes)), np.empty(0, bool))
    if len(comments) <= _FEW_ROWS:
        return algorithm.score(comments)
    # A row's scores take about as much memory as eight characters for each class.
    costs = np.cumsum(np.fromiter(map(len, comments.texts), np.int64) + 8 * n_classes)
    ends = np.searchsorted(costs, np.arange(_CHARACTERS, costs[-1], _CHARACTERS))
    bounds = pairwise(np.unique([0, *ends, len(comments)]).tolist())
    batches = (comments.take(slice(begin, end)) for begin, end in bounds)
    if (threads := _threads(n_jobs)) == 1:
        parts = list(map(algorithm.score, batches))
    else:
        context = copy_context()  # which holds the vectors that an encoder has already given
        with ThreadPoolExecutor(threads) as pool:
            parts = list(pool.map(lambda each: context.copy().run(algorithm.score, each), batches))
    return Scores(*map(np.concatenate, zip(*parts, strict=True)))


def _threads(n_jobs: int | None) -> int:
    if n_jobs == -1:
        return os.cpu_count() or 1
    if n_jobs is not None and n_jobs < 1:
        raise InputError(f"n_jobs must be at least 1, or -1 for every core, not {n_jobs}.")
    return n_jobs or 1
