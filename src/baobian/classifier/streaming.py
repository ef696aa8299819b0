"""Classifying a file of any size, a batch at a time."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any

from baobian.base.algorithm import JoinedComments
from baobian.classifier.model import CommentClassifier
from baobian.tables.batch import Batch, free_name
from baobian.tables.comments import choose_roles, find_side_columns, join_texts
from baobian.tables.detect.profile import Profile
from baobian.tables.reading import File, open_table
from baobian.tables.writing import Target, output_format, refuse_overwriting, write_table

# Reading and writing hold the interpreter's lock, and cannot keep more threads than this busy.
_USEFUL_THREADS = 4


def classify_file(
    model: CommentClassifier,
    file: File,
    out: Target,
    *,
    text: Sequence[str] | None = None,
    sheet: str | None = None,
    raw: bool = False,
    jobs: int | None = None,
) -> Counter[tuple[Any, str]]:
    """Copy a table to `out` with the three added columns, and count each (label, status)."""
    if isinstance(out, str | os.PathLike):
        output_format(out)
        refuse_overwriting(out, file if isinstance(file, str | os.PathLike) else None)
    threads = jobs or min(os.cpu_count() or 1, _USEFUL_THREADS)
    tally: Counter[tuple[Any, str]] = Counter()

    with open_table(file, sheet=sheet, expected=text or ()) as table:
        profile = Profile(table.first, table.name)
        roles = choose_roles(profile, text)
        side = find_side_columns(profile, model.side_names)

        def classify(batch: Batch) -> Batch:
            cells = {name: batch.cells(column) for name, column in side.items()}
            texts = join_texts(batch, roles.own_words)
            return _with_results(batch, model, JoinedComments(texts, cells))

        def classified() -> Iterator[Batch]:
            tally.clear()
            with closing(table.batches("Classifying")) as batches:
                for batch in _map_in_order(classify, batches, threads):
                    *_, predicted, _, status = batch.columns.values()
                    tally.update(zip(predicted, status, strict=True))
                    yield batch

        write_table(out, classified, raw=raw, coloured=[free_name("predicted", table.columns)])
    return tally


def _with_results(batch: Batch, model: CommentClassifier, comments: JoinedComments) -> Batch:
    decisions = model.decide(comments)
    rounded = decisions._replace(confidence=decisions.confidence.astype(float).round(4))
    added = {
        free_name(name, batch.columns): cells.tolist()
        for name, cells in rounded.columns(model.classes_, None).items()
    }
    return Batch(batch.columns | added, batch.numbers, batch.done)


def _map_in_order(
    work: Callable[[Batch], Batch], batches: Iterable[Batch], threads: int
) -> Iterator[Batch]:
    """Map on threads, reading only a little ahead. Executor.map would read the whole file."""
    if threads == 1:
        yield from map(work, batches)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Batch]] = deque()
        for batch in batches:
            pending.append(pool.submit(work, batch))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
