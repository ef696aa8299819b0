"""What was true and what was predicted, row by row: all that a metric needs to know."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Classes are positions in `labels`. A system may give no more than its predictions."""

    labels: list[Any]
    truth: np.ndarray
    predicted: np.ndarray
    scores: dict[int, np.ndarray] = field(default_factory=dict)  # class: each row's score for it
    confidence: np.ndarray | None = None
    status: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def right(self) -> np.ndarray:
        return self.truth == self.predicted

    def right_otherwise(self, index: int) -> np.ndarray | None:
        """Return the rows that are right if refused the class `index`, if the scores tell."""
        if len(self.labels) == 2:
            return self.truth != index
        if not (others := [other for other in self.scores if other != index]):
            return None
        likeliest = np.argmax([self.scores[other] for other in others], axis=0)
        return self.truth == np.array(others)[likeliest]

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts of rows by true class (row) and predicted class (column)."""
        size = len(self.labels)
        cells = np.bincount(self.truth * size + self.predicted, minlength=size**2)
        return cells.reshape(size, size)

    @cached_property
    def support(self) -> np.ndarray:
        return self.confusion.sum(axis=1)
