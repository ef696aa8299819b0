"""Starting from an earlier model: by an update where that will do, or else by stacking on it."""

import logging
from typing import Any

import numpy as np

from baobian.base.algorithm import Algorithm, CommentBatch
from baobian.classifier.batches import score_in_batches
from baobian.classifier.common import CommentModel
from baobian.classifier.seen import SeenTexts
from baobian.classifier.update import preparing as updating
from baobian.classifier.update.sample_bias import Sampling, sampling_of
from baobian.fusion.base_model import BaseModelSource
from baobian.fusion.model import Fusion
from baobian.tables.parsing.labels import find_class

logger = logging.getLogger(__name__)

_TELLING_LENGTH = 10  # shorter comments, such as 很好, recur by chance and prove nothing
_TOLERATED_SHARE = 0.02
_ENOUGH_TO_STACK = 300


def names_if_update(
    earlier: CommentModel[Any],
    comments: CommentBatch,
    labels: np.ndarray,
    classes: np.ndarray,
    reads_more: bool,
) -> list[Any] | None:
    """Return the classes of `earlier` as `labels` spell them, or None if stacking suits better.

    It does for other labels, for a model that `reads_more` than `earlier` (side columns or an
    encoder), and where a general model meets enough fair rows to train a text model of their own.
    But stacking drops the classes that have no rows, so a model that reads more needs them all.
    """
    if not (names := updating.respelled(earlier.classes_.tolist(), labels.tolist())):
        return None
    if reads_more:
        present = updating.spell_as(names, labels.tolist())
        if absent := [name for name in names if name not in present]:
            logger.warning(
                "No row has the class %s. To keep every class, the model is updated without the "
                "new side columns or encoder, which need rows of all.",
                ", ".join(map(repr, absent[:10])),
            )
            return names
        if _sampling(earlier, comments, labels, classes) == Sampling.MISTAKES:
            logger.warning(
                "These rows look picked for being mistakes, so the model is updated without the "
                "new side columns or encoder, which need a fair sample."
            )
            return names
        return None
    stacks_better = (
        updating.is_blend(earlier.card_)
        and "tuning" not in earlier.card_
        and len(classes) >= _ENOUGH_TO_STACK
        and _sampling(earlier, comments, labels, classes) == Sampling.FAIR
    )
    return None if stacks_better else names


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


def _sampling(
    model: CommentModel[Any], comments: CommentBatch, labels: np.ndarray, classes: np.ndarray
) -> Sampling:
    """Say how those of the rows that have one of the model's classes seem to be picked."""
    own = model.classes_.tolist()
    names = updating.spell_as(own, labels.tolist())
    truth = np.array([own.index(name) if name in own else -1 for name in names])[classes]
    scores = score_in_batches(model.model_, comments, len(own), model.n_jobs)
    usual = updating.usual_counts(model.card_, own)
    return sampling_of(scores.probabilities[truth >= 0], truth[truth >= 0], usual)
