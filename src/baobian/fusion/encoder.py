"""A frozen sentence encoder as a source of scores: one from each head over its vectors."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from baobian._utils.progress import long_task, track
from baobian.base.algorithm import CommentBatch
from baobian.fusion.embedding import SentenceEncoder
from baobian.fusion.heads import affine, fit_lda, fit_perceptron
from baobian.fusion.sources import Attribution, CrossFitting, Feature, Target
from baobian.fusion.streams import Streams


@dataclass(eq=False)
class EncoderSource:
    """`layers` are the perceptron's two, and then that of LDA."""

    prior: ClassVar = np.array([0.3, 0.3])
    features: ClassVar[list[Feature]] = []  # so that the tree is the same with and without it

    encoder: SentenceEncoder
    layers: list[np.ndarray] = field(default_factory=list)

    def fit(self, comments: CommentBatch, streams: Streams, training: CrossFitting) -> np.ndarray:
        vectors, tasks = self.encoder.embed(comments.texts, long_task), training.tasks
        n_classes = max(int(tasks.max()) + 1, 2)

        def learn(rows: Any) -> list[np.ndarray]:
            given = vectors[rows], tasks[:, rows], n_classes, training.weights[rows]
            return [*fit_perceptron(*given, training.random), fit_lda(*given)]

        folds = track(training.folds, "Training on the vectors")
        held_out = [_scores(learn(seen), vectors[held]) for seen, held in folds]
        self.layers = learn(slice(None))
        return np.concatenate(held_out)

    def score(self, comments: CommentBatch, streams: Streams) -> tuple[np.ndarray, bool]:
        return _scores(self.layers, self.encoder.embed(comments.texts)), False

    def attribute(
        self, comment: CommentBatch, streams: Streams, target: Target, weights: np.ndarray
    ) -> Attribution:
        """A vector stands for the whole comment, so its weight is not split."""
        scores = self.score(comment, streams)[0][0, target.output]
        return Attribution(encoder=float(target.sign * weights @ scores))

    def takes(self, n_outputs: int) -> bool:
        """Whether its layers fit the encoder, each other, and a model with this many outputs."""
        n_inputs, n_units = len(self.encoder.probe), self.layers[0].shape[-1]
        expected = [(n_inputs + 1, n_units), (n_units + 1, n_outputs), (n_inputs + 1, n_outputs)]
        return [layer.shape for layer in self.layers] == expected


def _scores(layers: list[np.ndarray], vectors: np.ndarray) -> np.ndarray:
    hidden, output, lda = layers
    return np.dstack([affine(output, affine(hidden, vectors).clip(min=0)), affine(lda, vectors)])
