"""A frozen algorithm under one correction, into which every update is merged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from baobian._utils.softmax import softmax
from baobian.base.algorithm import Algorithm, CommentBatch, Scores
from baobian.classifier.update.hashing import HashedWeights
from baobian.explanation import Evidence, Language, Rule
from baobian.fusion.phrases import phrases_of, spread
from baobian.text.normalising import Characters, Normaliser

_NEVER = 1e-5  # what a probability of 0 counts as, so that it can be corrected


@dataclass(frozen=True, eq=False)
class Corrected:
    """The logits are `scale` times the base's log-probabilities, plus `intercepts` and `weights`.

    Attributes:
        places: The number that each of the base's classes has here.
        scale: An inverse temperature.
        letters: The code points of the letters, digits and emoji in the updates' rows.
        rows, presence: How many rows the updates had, and in one column, how many held each bucket.
        class_counts: Those of the rows that were a fair sample, the base's included.
    """

    base: Algorithm
    normaliser: Normaliser
    places: np.ndarray
    scale: float
    intercepts: np.ndarray
    weights: HashedWeights
    letters: np.ndarray
    rows: int
    presence: HashedWeights
    class_counts: np.ndarray

    @classmethod
    def of(cls, base: Algorithm, normaliser: Normaliser, class_counts: np.ndarray) -> Self:
        """Return `base` with nothing corrected yet."""
        size, none = len(class_counts), np.empty(0, np.int64)
        weights, presence = (HashedWeights(none, np.empty((0, width))) for width in (size, 1))
        correction = np.arange(size), 1.0, np.zeros(size), weights
        return cls(base, normaliser, *correction, none, 0, presence, class_counts)

    def renumbered(self, places: np.ndarray, n_classes: int) -> Self:
        """Move each class to its number in `places`. The others are new, with a logit of 0."""
        move = np.eye(n_classes, dtype=np.float32)[places]
        return replace(
            self,
            places=places[self.places],
            intercepts=self.intercepts @ move,
            weights=HashedWeights(self.weights.buckets, self.weights.values @ move),
            class_counts=self.class_counts @ move,
        )

    def logits(self, comments: CommentBatch, characters: Characters) -> Scores:
        """Return `score`, with the probabilities not yet normalised and as logarithms."""
        probabilities, known = self.base.score(comments)
        logits = self.weights.score(characters) + self.intercepts
        logits[:, self.places] += self.scale * np.log(probabilities + _NEVER)
        if not known.all():
            learned = np.isin(characters.points, self.letters, kind="table")
            known = known | np.logical_or.reduceat(learned, characters.bounds[:-1])
        return Scores(logits, known)

    def score(self, comments: CommentBatch) -> Scores:
        logits, known = self.logits(comments, self.normaliser.encode(comments.texts))
        return Scores(softmax(logits), known)

    def explain(
        self, comments: CommentBatch, predicted: np.ndarray, labels: Sequence[Any], lang: Language
    ) -> list[Evidence]:
        is_place = predicted[:, None] == self.places
        found = self.base.explain(comments, is_place.argmax(axis=1), self._own(labels), lang)
        scales = self.scale * is_place.any(axis=1)  # the base has nothing to say of a new class
        return list(map(self._evidence, comments.texts, found, predicted, scales.tolist()))

    def rules(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        return self.base.rules(self._own(labels), lang)

    def match_rules(self, comments: CommentBatch) -> np.ndarray:
        return self.base.match_rules(comments)

    def _evidence(self, text: str, base: Evidence, towards: int, scale: float) -> Evidence:
        """Add to the base's attributions the correction's, against the other classes' mean."""
        comment, size = self.normaliser.encode([text]), len(self.intercepts)
        direction = np.where(np.arange(size) == towards, 1, -1 / (size - 1))
        weights = self.weights.attributions(comment, direction)
        weights += scale * spread(base.phrases, comment.origins)
        return replace(
            base,
            phrases=phrases_of(text, comment, [], weights),
            side_weights={name: scale * weight for name, weight in base.side_weights.items()},
            encoder_weight=base.encoder_weight and scale * base.encoder_weight,
        )

    def _own(self, labels: Sequence[Any]) -> list[Any]:
        return [labels[place] for place in self.places]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        shapes = {self.weights.values.shape[1:], self.intercepts.shape, self.class_counts.shape}
        if len(shapes) > 1 or not np.isin(self.places, np.arange(len(self.intercepts))).all():
            raise ValueError("its corrections do not fit its classes")
