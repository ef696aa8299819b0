"""`CommentTagger`: any number of labels for each comment."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from baobian._utils.memo import embedding_once
from baobian.base.algorithm import CommentBatch
from baobian.base.answers import TagDecisions
from baobian.base.tagging import LabelThresholds
from baobian.classifier import arguments, catalog, encoders
from baobian.classifier.common import (
    MAX_CLASSES,
    CommentModel,
    as_written,
    comments_of,
    statuses,
    usable_rows,
)
from baobian.classifier.drift.profile import TrainingProfile
from baobian.classifier.privacy import anonymised
from baobian.classifier.seen import SeenTexts
from baobian.classifier.tag_arguments import label_lists, tag_matrix
from baobian.errors import InputError
from baobian.explanation import Evidence, Explanations, Language, Phrase, TagExplanation

if TYPE_CHECKING:
    from baobian.fusion.embedding import SentenceEncoder

logger = logging.getLogger(__name__)

_FEW_ROWS = 3


class CommentTagger(CommentModel[TagDecisions]):
    """Gives each Chinese comment all the labels that fit it, which may be none.

    Args:
        text: In a frame, the column of comments, or several to join.
        side_columns: In a frame, other columns to learn from. Bayes fills their gaps.
        encoder: A sentence encoder, as for `CommentClassifier`. It is asked about every comment.
        settings: Those of the fusion algorithm but `max_leaves`, such as `{"C": 1}`.
        random_state: The same seed and rows give the same model.
        n_jobs: Threads to predict with; -1 is one for each core.

    >>> texts = ["我要退货", "怎么退货", "发票没开", "请开发票", "退货，发票也错了", "谢谢", "你好"]
    >>> labels = [["退货"], ["退货"], ["发票"], ["发票"], ["退货", "发票"], [], []]
    >>> tagger = CommentTagger().fit(texts, labels)
    >>> [sorted(own) for own in tagger.predict(["我要退货，另外发票也没开", "你好，谢谢"])]
    [['发票', '退货'], []]
    """

    is_multi_label: ClassVar[bool] = True
    algorithm = "fusion"

    def __init__(
        self,
        *,
        text: str | Sequence[str] | None = None,
        side_columns: Sequence[str] | None = None,
        encoder: str | os.PathLike[str] | SentenceEncoder | None = None,
        settings: dict[str, Any] | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = 1,
    ) -> None:
        self.text = text
        self.side_columns = side_columns
        self.encoder = encoder
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def thresholds_(self) -> dict[Any, float]:
        """The probability from which each label is given. `baobian.tune` moves them."""
        self._check_fitted()
        return dict(zip(self.classes_.tolist(), self.operating_point_.thresholds, strict=True))

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled comments. Empty ones and platform filler are left out.

        Args:
            X: Comments, as for `CommentClassifier.fit`.
            y: For each comment a list of labels, which may be empty, or a string such as
                "退货;发票". Or a data frame of 0 and 1 with a column for each label, or such a
                matrix, whose labels are then 0, 1, ...
            sample_weight: How much each row counts, from 0 up. By default, 1 each.
        """
        algorithm = catalog.build_tagger(self.settings, self.random_state or 0)
        side = self._learn_side_columns(X)
        comments = comments_of(X, self.text, side)
        lists = label_lists(y, len(comments))
        weights = arguments.weights_of(sample_weight, len(comments))
        rows = usable_rows(comments.texts, weights)
        comments, (labels, tags) = comments.take(rows), _coded([lists[row] for row in rows])
        seen, comments = SeenTexts(comments.texts), anonymised(comments)

        if self.encoder is not None:
            algorithm.encoder_source = encoders.source_of(self.encoder)
        self.model_ = algorithm.fit(comments, tags, weights[rows])
        self.classes_, self.seen_, self.side_ = labels, seen, side
        self.operating_point_: LabelThresholds = LabelThresholds.for_f1(
            algorithm.held_out_, algorithm.held_out_tags_, at_least_one=bool(tags.any(axis=1).all())
        )
        del algorithm.held_out_, algorithm.held_out_tags_  # large, and needed no more
        self.profile_ = TrainingProfile(comments.texts, labels)
        self.card_ = self._new_card(len(rows), tags.sum(axis=0)) | {"multi_label": True}
        return self

    def predict(self, X: Any) -> list[list[Any]]:
        """Return a list of labels for each comment, the likeliest first.

        Args:
            X: Comments, as for `fit`. One that `classify` leaves blank gets an empty list.
        """
        return self._decide(self._comments(X)).lists(self.classes_)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each label, in the order of `classes_`. They need not sum to 1.

        Args:
            X: Comments, as for `fit`.
        """
        return self._score(self._comments(X)).probabilities

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the micro-averaged F1. `baobian.evaluate` says much more.

        Args:
            X: Comments, as for `fit`.
            y: Their true labels, as for `fit`, spelled as in `classes_`.
            sample_weight: How much each row counts. By default, 1 each.
        """
        predicted = self.predict(X)
        truth = map(set, label_lists(y, len(predicted), self.classes_.tolist()))
        pairs = zip(map(set, predicted), truth, strict=True)
        counts = [(2 * len(ours & true), len(ours) + len(true)) for ours, true in pairs]
        hits, total = arguments.weights_of(sample_weight, len(counts)) @ np.reshape(counts, (-1, 2))
        return float(hits / total) if total else 0.0

    @embedding_once()
    def explain(self, X: Any, lang: Language = "en") -> Explanations:
        """Return a `TagExplanation` of each comment: the phrases behind each of its labels.

        Args:
            X: Comments, as for `fit`.
            lang: Changes nothing: a tagger has no rules to word.
        """
        texts, comments, decisions = self._to_explain(X)
        labels = self.classes_.tolist()
        explanations = Explanations()
        for row, result in enumerate(decisions.rows(self.classes_, probabilities=True)):
            given, evidence = result["predicted"], {}
            if given is not None:
                comment = comments.take(slice(row, row + 1))
                for label in given or [labels[decisions.probabilities[row].argmax()]]:
                    evidence[label] = self._evidence(texts[row], comment, labels.index(label))
            explanation = TagExplanation(
                text=texts[row],
                **result,
                phrases=_supporting(evidence[label] for label in given or ()),
                filled=next(iter(evidence.values()), Evidence()).filled,
                evidence=evidence,
            )
            explanations.append(explanation)
        return explanations

    def _evidence(self, text: str, comment: CommentBatch, label: int) -> Evidence:
        from baobian.classifier.rules.whole_words import (
            whole_words,  # predicting needs no segmenter
        )

        (found,) = self.model_.explain(comment, np.array([label]), self.classes_.tolist(), "en")
        phrases = whole_words(comment.texts[0], found.phrases, self.seen_.normaliser)
        return replace(
            found,
            phrases=as_written(phrases, text),
            filled=self.side_.show(found.filled) if self.side_ else {},
        )

    def _decide(self, comments: CommentBatch) -> TagDecisions:
        probabilities, known = self._score(comments)
        given, confidence, unsure = self.operating_point_.decide(probabilities)
        status = statuses(comments.texts, known, unsure)
        decisions = TagDecisions(given, confidence, status, probabilities)
        given[~decisions.answered] = False
        return decisions

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # As a classifier, it would have scikit-learn stratify folds by labels that are lists.
        tags.estimator_type, tags.classifier_tags, tags.target_tags.multi_output = None, None, True
        return tags


def _coded(lists: list[list[Any]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted labels, and (rows, labels) of bool."""
    flat = [label for own in lists for label in own]
    labels, _ = arguments.code_labels(flat, len(flat))
    if len(labels) > MAX_CLASSES:
        raise InputError.of("too_many_classes", classes=len(labels), limit=MAX_CLASSES)
    if not flat:
        raise InputError.of("no_row_has_a_label")
    tags = tag_matrix(lists, labels.tolist())
    if tags.all():
        raise InputError.of("same_labels_everywhere", labels=labels[:10].tolist())
    if rare := labels[tags.sum(axis=0) < _FEW_ROWS].tolist():
        logger.warning("Only one or two rows have %s: add more, or expect few hits.", rare[:10])
    if (tags.sum(axis=1) == 1).all():
        logger.warning(
            "Every row has exactly one label, so the tagger will seldom give two. "
            "Add rows that have several."
        )
    return labels, tags


def _supporting(evidence: Iterable[Evidence]) -> tuple[Phrase, ...]:
    """Return the phrases that speak for any of the labels. Of two that overlap, the stronger."""
    kept: list[Phrase] = []
    found = (phrase for each in evidence for phrase in each.phrases if phrase.weight > 0)
    for phrase in sorted(found, key=lambda phrase: -phrase.weight):
        if all(phrase.end <= other.start or other.end <= phrase.start for other in kept):
            kept.append(phrase)
    return tuple(kept)
