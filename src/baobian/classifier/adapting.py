"""Starting a new model from an earlier one."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

import numpy as np

from baobian.base.algorithm import Algorithm
from baobian.errors import InputError
from baobian.fusion.base_model import BaseModelSource
from baobian.fusion.model import Fusion
from baobian.parsing.labels import find_class

if TYPE_CHECKING:
    from baobian.classifier.model import CommentClassifier

logger = logging.getLogger(__name__)

_TELLING_LENGTH = 10  # shorter comments, such as 很好, recur by chance and prove nothing
_TOLERATED_SHARE = 0.02


def inherit(
    algorithm: Algorithm, earlier: CommentClassifier, texts: list[str], labels: np.ndarray
) -> None:
    """Give an unfitted algorithm the verdicts of `earlier` as one more score."""
    if not isinstance(algorithm, Fusion):
        raise InputError("Only the fusion algorithm can start from a model. Drop one of the two.")
    matches = [find_class(label, earlier.classes_) for label in labels]
    same = np.array([[old == match for match in matches] for old in earlier.classes_], float)
    certain = (same.sum(axis=0) == 1).all() and (same.sum(axis=1) == 1).all()
    algorithm.base_model = BaseModelSource(
        earlier.model_, earlier.side_ is not None, same * certain
    )

    seen = earlier.has_seen([text for text in texts if len(text) >= _TELLING_LENGTH]).sum()
    if seen > _TOLERATED_SHARE * len(texts):
        logger.warning(
            "The model to start from was trained on %d of these %d comments, so the new model "
            "will trust it too much. Leave those out, or train without it.",
            seen,
            len(texts),
        )
