"""What a source of scores must offer, and how the scores of all sources are laid side by side."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from baobian._utils.compiled import kernel
from baobian.base.algorithm import CommentBatch
from baobian.fusion.streams import Streams

Fold = tuple[np.ndarray, np.ndarray]  # the rows to learn from, and the rows held out

N_FACTS = 2
_SHORT = 30  # characters


class CrossFitting(NamedTuple):
    classes: np.ndarray  # each row's class, or for a tagger (rows, labels) of bool
    weights: np.ndarray
    folds: list[Fold]
    random: np.random.Generator

    @property
    def tasks(self) -> np.ndarray:
        """The classes, as (tasks, rows). A tagger has a task of two classes for each label.

        A source learns each task by itself, and lays their outputs end to end.
        """
        return np.atleast_2d(self.classes.T).astype(np.int64)


class Feature(NamedTuple):
    """What the tree may test of a source: the mean of two of its scores, or of one with itself."""

    subject: str  # a key of the wording in rules.py
    scores: tuple[int, int]
    side_column: str | None = None
    needs_two_classes: bool = False


class Target(NamedTuple):
    """The class that an explanation is weighed towards. Its log-odds are `sign` times `output`."""

    label: int
    output: int
    sign: int


class Attribution(NamedTuple):
    """A source's part of one comment's log-odds."""

    characters: np.ndarray | float = 0.0
    side_columns: Mapping[str, float] = {}
    filled: Mapping[str, Any] = {}
    encoder: float | None = None


class ScoreSource(Protocol):
    """Scores are (comments, outputs, scores).

    Two classes have one output, the log-odds of the second. More have one each, as the labels of
    a tagger do.
    """

    @property
    def prior(self) -> np.ndarray:
        """The weight that each score keeps while there are too few rows to say otherwise."""

    @property
    def features(self) -> list[Feature]: ...

    def fit(self, comments: CommentBatch, streams: Streams, training: CrossFitting) -> np.ndarray:
        """Learn from all rows, and return the scores of the held-out rows of each fold in turn."""

    def score(self, comments: CommentBatch, streams: Streams) -> tuple[np.ndarray, Any]:
        """Return the scores, and whether it knows anything of each text (or False for all)."""

    def attribute(
        self, comment: CommentBatch, streams: Streams, target: Target, weights: np.ndarray
    ) -> Attribution:
        """Split the weighted sum of one comment's scores over its characters and side columns."""


class Attributes(NamedTuple):
    """What the tree and its leaves are told about each comment."""

    scores: np.ndarray  # (comments, outputs, scores), whose weights all outputs share
    context: np.ndarray  # (comments, facts): 1, and how short it is. Weights vary with these.
    columns: np.ndarray  # (comments, columns) that the tree may test

    def take(self, rows: np.ndarray) -> "Attributes":
        return Attributes(*(part[rows] for part in self))


class ScoreLayout:
    """Where each source's scores and features stand. Stored trees depend on this order.

    The tree's column 0 is the comment's length. `columns` names the others, as (output, feature).
    """

    def __init__(self, sources: Iterable[ScoreSource], n_outputs: int) -> None:
        self.n_scores = 0
        self.spans: list[slice] = []
        features: list[tuple[Feature, int]] = []
        for source in sources:
            start, self.n_scores = self.n_scores, self.n_scores + len(source.prior)
            self.spans.append(slice(start, self.n_scores))
            features += [(feature, start) for feature in source.features]
        features.sort(key=lambda placed: placed[0].needs_two_classes)
        self.columns, picks = [], []
        for output in range(n_outputs):
            for feature, start in features:
                if n_outputs == 1 or not feature.needs_two_classes:
                    self.columns.append((output, feature))
                    picks.append([output, *(start + score for score in feature.scores)])
        self._picks = np.array(picks)

    def attributes(self, scores: Iterable[np.ndarray], lengths: np.ndarray) -> Attributes:
        joined = np.concatenate(list(scores), axis=2)
        context = np.empty((len(joined), N_FACTS), np.float32)
        columns = np.empty((len(joined), 1 + len(self._picks)))
        _describe(joined, lengths, self._picks, context, columns)
        return Attributes(joined, context, columns)


@kernel
def _describe(
    scores: np.ndarray,
    lengths: np.ndarray,
    picks: np.ndarray,
    context: np.ndarray,
    columns: np.ndarray,
) -> None:
    for row in range(len(scores)):
        context[row, 0], context[row, 1] = 1, 1 / (1 + (lengths[row] / _SHORT) ** 2)
        columns[row, 0] = lengths[row]
        for at in range(len(picks)):
            output, first, second = picks[at, 0], picks[at, 1], picks[at, 2]
            columns[row, 1 + at] = (scores[row, output, first] + scores[row, output, second]) / 2
