"""Which comments a model was trained on, remembered without their text."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from baobian.text.normalising import Normaliser


class SeenTexts:
    """32 bits a comment. After a million, one new comment in 4,000 is taken for a seen one."""

    def __init__(self, texts: Sequence[str], earlier: SeenTexts | None = None) -> None:
        self.normaliser: Normaliser = earlier.normaliser if earlier else Normaliser()
        self.gaps: np.ndarray = earlier.gaps if earlier else np.empty(0, np.uint32)
        self.add(self.marks(texts))

    def add(self, marks: np.ndarray) -> None:
        marks = np.union1d(marks, np.cumsum(self.gaps, dtype=np.uint32))
        self.gaps = np.diff(marks, prepend=np.uint32(0))  # small, so they compress

    def contains(self, texts: Sequence[str]) -> np.ndarray:
        return np.isin(self.marks(texts), np.cumsum(self.gaps, dtype=np.uint32))

    def marks(self, texts: Sequence[str]) -> np.ndarray:
        fingerprints = self.normaliser.fingerprints(texts)
        return (fingerprints ^ fingerprints >> 32).astype(np.uint32)
