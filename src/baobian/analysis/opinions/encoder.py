"""The built-in clause model's network: layers of BERT in 8 bits, under ONNX Runtime.

`builtin/clauses` trains it. It gives each token a row of `OUTPUTS`.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import onnxruntime

from baobian.analysis.opinions.classes import OUTPUTS, WINDOW
from baobian.analysis.opinions.wordpiece import WordPiece

WEIGHTS = Path(__file__).parents[1] / "data" / "clauses.onnx"

_BATCH_TOKENS = 384  # more would not stay in the processor's cache

Window = tuple[int, ...]


class Encoder:
    """Reads tokens on `threads` threads: by default one for each core."""

    def __init__(self, path: Path = WEIGHTS, threads: int | None = None) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # its own pool would not survive a fork
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._threads = threads or os.cpu_count()
        tokens = self._session.get_modelmeta().custom_metadata_map["tokens"]
        self.wordpiece = WordPiece(tokens.split("\n"))

    def encode(self, windows: Sequence[Window]) -> np.ndarray:
        """Return the outputs of all tokens, end to end. No window is longer than `WINDOW`.

        Windows of one length are read together, so there is no padding, and what one gives does
        not depend on the others.
        """
        outputs: dict[Window, np.ndarray] = {}

        def read(batch: list[Window]) -> None:
            lines = [[self.wordpiece.first, *window, self.wordpiece.last] for window in batch]
            (scores,) = self._session.run(None, {"tokens": np.array(lines, np.int32)})
            outputs.update(zip(batch, scores[:, 1:-1], strict=True))

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(read, _batches(set(windows))))
        none = np.empty((0, sum(OUTPUTS.values())), np.float32)
        return np.concatenate([none, *map(outputs.__getitem__, windows)])


def window_bounds(clause_ends: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Cut one comment's tokens into windows, between clauses unless a clause is too long.

    >>> list(window_bounds([100, 150, 200, 500]))
    [(0, 150), (150, 200), (200, 390), (390, 500)]
    """
    start = last = 0
    for end in clause_ends:
        while end - start > WINDOW:
            stop = last if last > start else start + WINDOW
            yield start, stop
            start = stop
        last = end
    if last > start:
        yield start, last


def _batches(windows: Iterable[Window]) -> Iterator[list[Window]]:
    for length, alike in groupby(sorted(windows, key=len, reverse=True), len):
        while batch := list(islice(alike, _BATCH_TOKENS // (length + 2))):
            yield batch
