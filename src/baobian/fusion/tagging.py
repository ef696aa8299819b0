"""The fusion for several labels a comment: the same sources, under a logistic model a label.

Each (comment, label) pair is one yes-or-no row to the stacker, and the labels stand where the
leaves of the tree do: one model is fitted to all pairs, and each label's own is shrunk towards it.
So a label with three rows is calibrated by the common ones. A pair is also told how the comment's
other labels score, which is how the stacker learns whether labels crowd each other out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from baobian.base.algorithm import CommentBatch
from baobian.explanation import Language, Rule
from baobian.fusion.model import Fusion
from baobian.fusion.sources import Attributes, Target
from baobian.fusion.stacking import fit_leaves, predict_leaves

_LOG_ODDS_AT_MARGIN = 3.0  # what the prior weights make of an SVM score of 1
_NO_RIVAL = -1.0
_N_STANDINGS = 5
_DEVIATIONS, _LEAST_SPREAD = 3.0, 0.1  # about what parts a label's own rows from the others


@dataclass(eq=False)
class LabelStacker:
    """Node 0 is the model of all pairs, and node `1 + label` that of one label."""

    prior: np.ndarray  # (scores,)
    centres: np.ndarray  # (labels,) of the margins on held-out rows
    spreads: np.ndarray  # (labels,)
    score_weights: np.ndarray = field(init=False)  # (nodes, facts, scores and standings)
    context_weights: np.ndarray = field(init=False)  # (nodes, facts, 1)
    noise: np.ndarray = field(init=False)  # (nodes, 1)

    @classmethod
    def fit(
        cls, attributes: Attributes, tags: np.ndarray, weights: np.ndarray, prior: np.ndarray
    ) -> Self:
        """`tags` is (comments, labels) of bool, and the rest as for `LogisticTree.fit`."""
        margins = _margins(attributes, prior)
        spreads = (_DEVIATIONS * margins.std(axis=0)).clip(min=_LEAST_SPREAD)
        stacker = cls(prior, np.median(margins, axis=0), spreads)
        pairs, nodes = stacker._pairs(attributes)
        truth, weights = tags.ravel().astype(np.int64), weights.repeat(tags.shape[1])
        start = np.append(prior, np.zeros(_N_STANDINGS))
        models = fit_leaves(pairs, truth, weights, start, nodes, 1 + tags.shape[1])
        stacker.score_weights, stacker.context_weights, stacker.noise = models
        return stacker

    def predict_proba(self, attributes: Attributes) -> np.ndarray:
        pairs, nodes = self._pairs(attributes)
        models = self.score_weights, self.context_weights, self.noise
        both = predict_leaves(pairs.scores, pairs.context, nodes, *models)
        return both[:, 1].reshape(attributes.scores.shape[:2])

    def slopes(self, comment: Attributes, label: int) -> np.ndarray:
        """Return how one comment's log-odds for a label move with each of that label's scores."""
        weights = comment.context[0] @ self.score_weights[1 + label]
        own, (lead, standardised, *_) = np.split(weights, [len(self.prior)])
        is_ahead = _margins(comment, self.prior)[0, label] > 0
        by_margin = lead * is_ahead + standardised / self.spreads[label]
        return own + by_margin * self.prior / _LOG_ODDS_AT_MARGIN

    def takes(self, n_outputs: int, n_scores: int, n_facts: int) -> bool:
        """Whether the kernel, which checks no index, can be given attributes of this shape."""
        parts = self.prior, self.score_weights, self.context_weights, self.noise
        nodes, n_weights = 1 + n_outputs, n_scores + _N_STANDINGS
        expected = [(n_scores,), (nodes, n_facts, n_weights), (nodes, n_facts, 1), (nodes, 1)]
        has_labels = self.centres.shape == self.spreads.shape == (n_outputs,)
        return has_labels and [part.shape for part in parts] == expected

    def _pairs(self, attributes: Attributes) -> tuple[Attributes, np.ndarray]:
        """Return a row for each comment and label, and the node that judges it."""
        n_comments, n_labels, n_scores = attributes.scores.shape
        standings = self._standings(_margins(attributes, self.prior))
        pairs = Attributes(
            np.dstack([attributes.scores, *standings]).reshape(-1, 1, n_scores + _N_STANDINGS),
            attributes.context.repeat(n_labels, axis=0),
            np.empty((n_comments * n_labels, 0)),
        )
        return pairs, np.tile(1 + np.arange(n_labels), n_comments)

    def _standings(self, margins: np.ndarray) -> list[np.ndarray]:
        """Return how each label stands against 0, against its usual margin, and among the others.

        A rare label's margins all lie close to -1, so only the second tells when it stands out.
        """
        padded = np.pad(margins, [(0, 0), (0, 2)], constant_values=_NO_RIVAL)
        second, first = np.split(np.partition(padded, -2, axis=1)[:, -2:], 2, axis=1)
        rival, lead = np.where(margins == first, second, first), margins.clip(min=0)
        others = lead.sum(axis=1, keepdims=True) - lead
        return [lead, (margins - self.centres) / self.spreads, rival, rival.clip(min=0), others]


def _margins(attributes: Attributes, prior: np.ndarray) -> np.ndarray:
    """Return all sources' verdict as (comments, labels), on the scale of an SVM's score."""
    return (attributes.scores * (prior / _LOG_ODDS_AT_MARGIN).astype(np.float32)).sum(axis=2)


@dataclass(eq=False)
class TagFusion(Fusion):
    """A `Fusion` whose classes are (comments, labels) of bool. It has no tree, and so no rules.

    Attributes:
        held_out_tags_: Once fitted, the true labels of the rows of `held_out_`. They are not saved.
    """

    ngram_range: tuple[int, int] = (1, 2)  # a subject is named in a word, and trigrams add noise

    def fit(self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray) -> Self:
        strata, n_labels = rarest_labels(classes), classes.shape[1]
        held_out, rows, weights = self._fit_sources(comments, classes, weights, strata, n_labels)
        self.stacker_: Any = LabelStacker.fit(held_out, classes[rows], weights, self._prior)
        self.held_out_, self.held_out_tags_ = self.stacker_.predict_proba(held_out), classes[rows]
        return self

    def rules(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        return []

    def match_rules(self, comments: CommentBatch) -> np.ndarray:
        return np.full(len(comments), -1)

    def _weigh(self, attributes: Attributes, towards: int) -> tuple[Target, np.ndarray]:
        return Target(towards, towards, 1), self.stacker_.slopes(attributes, towards)


def rarest_labels(tags: np.ndarray) -> np.ndarray:
    """Return a stratum for each row: its rarest label, or one past the last if it has none.

    >>> rarest_labels(np.array([[1, 0], [1, 1], [0, 0]], bool)).tolist()
    [0, 1, 2]
    """
    order = np.argsort(tags.sum(axis=0), kind="stable")
    return np.where(tags.any(axis=1), order[tags[:, order].argmax(axis=1)], tags.shape[1])
