"""Starting a model of other labels, or with side columns, from an earlier one."""

import logging

import numpy as np

from baobian.base.algorithm import Algorithm
from baobian.classifier.seen import SeenTexts
from baobian.fusion.base_model import BaseModelSource
from baobian.fusion.model import Fusion
from baobian.parsing.labels import find_class

logger = logging.getLogger(__name__)

_TELLING_LENGTH = 10  # shorter comments, such as 很好, recur by chance and prove nothing
_TOLERATED_SHARE = 0.02


def inherit(
    algorithm: Fusion,
    labels: np.ndarray,
    base: Algorithm,
    base_labels: np.ndarray,
    uses_side_columns: bool,
) -> None:
    """Give an unfitted algorithm the verdicts of `base` as one more score."""
    matches = [find_class(label, base_labels) for label in labels]
    same = np.array([[old == match for match in matches] for old in base_labels], float)
    certain = (same.sum(axis=0) == 1).all() and (same.sum(axis=1) == 1).all()
    if same.any() and (lost := base_labels[~same.any(axis=1)].tolist()):
        logger.warning("The new model has these labels alone, and drops the classes %s.", lost[:10])
    algorithm.base_model = BaseModelSource(base, uses_side_columns, same * certain)


def warn_of_overlap(trained_on: SeenTexts, texts: list[str]) -> None:
    """Warn if the base model was trained on the comments that the new one learns from."""
    seen = trained_on.contains([text for text in texts if len(text) >= _TELLING_LENGTH]).sum()
    if seen > _TOLERATED_SHARE * len(texts):
        logger.warning(
            "The model to start from was trained on %d of these %d comments, so the new model "
            "will trust it too much. Leave those out, or train without it.",
            seen,
            len(texts),
        )
