"""The fusion with an encoder, which is asked only about the comments that the n-grams doubt.

Each stage has a stacker of its own, fitted to the same held-out rows, so a probability is
calibrated whichever stage gives it. The share to pass on is a threshold on those rows' margins,
so a comment's answer never depends on the others in its batch.
"""

from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Self, cast

import numpy as np

from baobian._utils.memo import embedding_once
from baobian.base.algorithm import CommentBatch, Scores
from baobian.errors import InputError
from baobian.explanation import Evidence
from baobian.fusion.encoder import EncoderSource
from baobian.fusion.model import Fusion, profiled_rows
from baobian.fusion.stacking import LogisticTree

_SHARES = np.linspace(0, 1, 101)


@dataclass(eq=False)
class Cascade(Fusion):
    """A `Fusion` whose last source is an encoder.

    Attributes:
        share: Of comments like the training rows, the share that the encoder is asked about,
            unless their batch says otherwise.
        first_stage_: Once fitted, the same fusion without the encoder.
        margins_: Once fitted, the percentiles of that one's margins on held-out rows.
    """

    share: float = 1.0

    def fit(self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray) -> Self:
        held_out, rows, weights = self._cross_fit(comments, classes, weights)
        n_first = self.layout_.spans[-1].start
        first = held_out._replace(scores=held_out.scores[..., :n_first].copy())
        self.stacker_, first_stacker = (
            LogisticTree.fit(attributes, classes[rows], weights, prior, self.max_leaves)
            for attributes, prior in [(held_out, self._prior), (first, self._prior[:n_first])]
        )
        self._set_first_stage(first_stacker)
        probabilities = first_stacker.predict_proba(first)
        self.margins_ = np.quantile(_margins(probabilities), _SHARES)
        doubted = self._doubted(probabilities, self.share)
        probabilities[doubted] = self.stacker_.predict_proba(held_out.take(doubted))
        self.held_out_ = probabilities[profiled_rows(len(rows))]
        return self

    @embedding_once()  # a base model may ask the same encoder, and is asked by both stages
    def score(self, comments: CommentBatch) -> Scores:
        probabilities, known = self.first_stage_.score(comments)
        if len(doubted := self._passed_on(comments, probabilities)):
            probabilities[doubted] = super().score(comments.take(doubted)).probabilities
        return Scores(probabilities, known)

    def _evidence(self, comment: CommentBatch, towards: int) -> Evidence:
        if len(self._passed_on(comment, self.first_stage_.score(comment).probabilities)):
            return super()._evidence(comment, towards)
        return self.first_stage_._evidence(comment, towards)

    def _passed_on(self, comments: CommentBatch, probabilities: np.ndarray) -> np.ndarray:
        share = self.share if comments.encoder_share is None else comments.encoder_share
        if share:  # a missing encoder is refused at once, not at the first doubtful comment
            cast(EncoderSource, self.encoder_source).encoder.find()
        return self._doubted(probabilities, share)

    def _doubted(self, probabilities: np.ndarray, share: float) -> np.ndarray:
        threshold = np.interp(share, _SHARES, [0, *self.margins_[1:-1], 1])
        return np.flatnonzero((_margins(probabilities) < threshold) | (share == 1))

    def _set_first_stage(self, stacker: LogisticTree) -> None:
        self.first_stage_ = Fusion()
        state = super().__getstate__() | {"encoder_source": None, "stacker_": stacker}
        self.first_stage_.__setstate__(state)

    @classmethod
    def around(cls, fusion: Fusion, source: EncoderSource, share: float) -> Self:
        """Return an unfitted cascade with the settings of `fusion`."""
        settings = {field.name: getattr(fusion, field.name) for field in fields(fusion)}
        cascade = cls(**settings, share=share)
        cascade.encoder_source = source
        return cascade

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if hasattr(self, "margins_"):
            state |= {"first_stacker_": self.first_stage_.stacker_, "margins_": self.margins_}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        check_share(self.share)
        if "stacker_" in state:
            self._set_first_stage(state["first_stacker_"])
            self.margins_ = state["margins_"]
            if self.margins_.shape != _SHARES.shape or not self.encoder_source:
                raise ValueError("its cascade does not fit together")


def check_share(share: Any) -> None:
    if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= float(share) <= 1:
        raise InputError.of("bad_encoder_share", value=share)


def _margins(probabilities: np.ndarray) -> np.ndarray:
    """Return how far each row's likeliest class leads the next."""
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return first - second
