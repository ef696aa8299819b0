"""Classifying a file of any size, a batch at a time."""

import logging
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any

from baobian.base.algorithm import JoinedComments
from baobian.classifier.common import CommentModel
from baobian.classifier.drift.checks import wording_drift
from baobian.classifier.sampling import EvenSample
from baobian.tables.batch import Batch, free_name, free_names
from baobian.tables.comments import choose_roles, find_side_columns, join_texts
from baobian.tables.detect.profile import Profile
from baobian.tables.parsing.label_lists import join_labels
from baobian.tables.reading import File, open_table
from baobian.tables.seal import refuse_losing_work
from baobian.tables.writing import Target, output_format, refuse_overwriting, write_table

logger = logging.getLogger(__name__)

_DRIFTS = {
    "wording": "{0.found:.0%} have unfamiliar wording, where {0.expected:.0%} is usual",
    "phrases": "{0.found:.0%} hold a phrase that was rare in training",
}

# Reading and writing hold the interpreter's lock, and cannot keep more threads than this busy.
_USEFUL_THREADS = 4
_SAMPLED_ROWS = 2000

_Classified = tuple[Batch, list[str], dict[str, list[Any]]]


def classify_file(
    model: CommentModel[Any],
    file: File,
    out: Target,
    *,
    text: Sequence[str] | None = None,
    sheet: str | None = None,
    raw: bool = False,
    jobs: int | None = None,
    top: int = 1,
    probabilities: bool = False,
    force: bool = False,
) -> Counter[tuple[Any, str]]:
    """Copy a table to `out` with the columns of `classify`, and count each (predicted, status).

    A tagger's labels are written as one cell, "a;b", and counted as a tuple. A workbook that
    somebody has saved is replaced only by `force`.
    """
    if isinstance(out, str | os.PathLike):
        is_workbook = output_format(out) == ".xlsx"
        refuse_overwriting(out, file if isinstance(file, str | os.PathLike) else None)
        if is_workbook and not force:
            refuse_losing_work(out)
    threads = jobs or min(os.cpu_count() or 1, _USEFUL_THREADS)
    tally: Counter[tuple[Any, str]] = Counter()
    sample = EvenSample(_SAMPLED_ROWS)

    with open_table(file, sheet=sheet, expected=text or ()) as table:
        profile = Profile(table.first, table.name)
        roles = choose_roles(profile, text)
        side = find_side_columns(profile, model.side_names)

        def classify(batch: Batch) -> _Classified:
            cells = {name: batch.cells(column) for name, column in side.items()}
            texts = join_texts(batch, roles.own_words)
            results = model.decide(JoinedComments(texts, cells)).columns(
                model.classes_, None, top=top, probabilities=probabilities, decimals=4
            )
            return batch, texts, {name: column.tolist() for name, column in results.items()}

        def classified() -> Iterator[Batch]:
            tally.clear()
            with closing(table.batches("Classifying")) as batches:
                for batch, texts, results in _map_in_order(classify, batches, threads):
                    sample.add(texts)
                    predicted = results["predicted"]
                    if model.is_multi_label:
                        predicted = [None if own is None else tuple(own) for own in predicted]
                        results["predicted"] = list(map(join_labels, predicted))
                    tally.update(zip(predicted, results["status"], strict=True))
                    added = zip(free_names(results, batch.columns), results.values(), strict=True)
                    yield Batch(batch.columns | dict(added), batch.numbers, batch.done)

        write_table(out, classified, raw=raw, coloured=[free_name("predicted", table.columns)])
    _warn_of_drift(model, sample.texts)
    return tally


def _warn_of_drift(model: CommentModel[Any], texts: list[str]) -> None:
    if failed := wording_drift(model, texts):
        name, check = next(iter(failed.items()))
        logger.warning(
            "These comments are unlike the model's training rows: %s. Even confident labels may "
            "be wrong. Run drift to see more.",
            _DRIFTS[name].format(check),
        )


def _map_in_order(
    work: Callable[[Batch], _Classified], batches: Iterable[Batch], threads: int
) -> Iterator[_Classified]:
    """Map on threads, reading only a little ahead. Executor.map would read the whole file."""
    if threads == 1:
        yield from map(work, batches)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[_Classified]] = deque()
        for batch in batches:
            pending.append(pool.submit(work, batch))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
