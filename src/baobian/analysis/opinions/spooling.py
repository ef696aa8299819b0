"""Embeddings in a temporary file: those of a million comments would take half the memory."""

import tempfile
import threading
import weakref
from typing import Any

import numpy as np

_IN_MEMORY, _BLOCK = 2**24, 2**14  # bytes, and rows


class SpooledRows:
    """Rows of 8-bit numbers, which are appended, and then chosen as those of an array are.

    >>> rows = SpooledRows(width=2)
    >>> rows.append(np.array([[1, 2], [3, 4], [5, 6]], np.int8))
    >>> rows[np.array([True, False, True])].tolist()
    [[1, 2], [5, 6]]
    """

    def __init__(self, width: int) -> None:
        self._width, self._length, self._lock = width, 0, threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._length

    def append(self, rows: np.ndarray) -> None:
        self._file.seek(self._length * self._width)
        self._file.write(rows.tobytes())
        self._length += len(rows)

    def __getitem__(self, chosen: Any) -> np.ndarray:
        blocks, places = np.divmod(np.arange(len(self))[chosen], _BLOCK)
        found = np.empty((len(places), self._width), np.int8)
        for block in np.unique(blocks).tolist():
            with self._lock:
                self._file.seek(block * _BLOCK * self._width)
                rows = np.frombuffer(self._file.read(_BLOCK * self._width), np.int8)
            found[blocks == block] = rows.reshape(-1, self._width)[places[blocks == block]]
        return found

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self[:],)  # a file cannot be pickled
