"""What the clause model read of an upload, kept in its folder so that no job reads it again.

It is pickled: only a worker writes it, in a folder that only the server's user can open.
"""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from baobian._utils.files import replacing
from baobian.analysis.opinions.predictions import Predictions
from baobian.analysis.pipeline import Pipeline
from baobian.analysis.result import ExportReading

stages = cache(Pipeline)  # loaded only by a job that has something new to read


class CachingModel:
    """A `ClauseModel` that reuses the `earlier` predictions for the same comments."""

    def __init__(self, earlier: dict[tuple[str, ...], Predictions]) -> None:
        self.earlier = earlier
        self.predictions: dict[tuple[str, ...], Predictions] = {}

    def read(self, comments: Sequence[str]) -> Predictions:
        key = tuple(comments)
        self.predictions[key] = self.earlier.get(key) or stages().clause_model.read(comments)
        return self.predictions[key]

    def embed(self, phrases: Sequence[str]) -> np.ndarray:
        return stages().clause_model.embed(phrases)


class Kept:
    """The latest reading of the upload in a folder."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "reading.pickle"
        self.reading: ExportReading
        earlier = {}
        if self._path.exists():
            self.reading, earlier = pickle.loads(self._path.read_bytes())
        self._model = CachingModel(earlier)

    @property
    def pipeline(self) -> Pipeline:
        return replace(stages(), clause_model=self._model)

    def save(self, reading: ExportReading) -> None:
        self._model.earlier = {}
        with replacing(self._path) as draft:
            draft.write_bytes(pickle.dumps((reading, self._model.predictions)))
