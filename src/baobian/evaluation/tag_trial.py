"""Getting a tagger's answers for labelled rows, as it stands or by cross-validation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from baobian._utils import folds, progress
from baobian._utils.frames import as_pandas
from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentTagger, arguments
from baobian.classifier.tag_arguments import label_lists, tag_matrix
from baobian.errors import InputError
from baobian.evaluation import cautions
from baobian.evaluation.sample import LabelledRows, code, labelled_rows, read_labels
from baobian.evaluation.trial import train
from baobian.fusion.tagging import rarest_labels
from baobian.tables.parsing.label_lists import regroup


class TaggedRows(LabelledRows):
    """The rows that have a comment. Here `truth` is (rows, labels) of bool."""

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        text: str | Sequence[str] | None,
        classes: Sequence[Any] | None = None,
        label_map: Mapping[Any, Any] | None = None,
    ) -> TaggedRows:
        X = as_pandas(X)
        texts = arguments.texts_of(X, text)
        lists = label_lists(y, len(texts), classes)
        kept = labelled_rows([text.strip() or None for text in texts], "no comment")
        lists = [lists[row] for row in kept]
        flat = read_labels([label for own in lists for label in own], classes, label_map)
        labels, _ = code([label for label in flat if label is not None], classes or ())
        if not labels:
            raise InputError.of("no_row_has_a_label")
        truth = tag_matrix(regroup(flat, lists), labels)
        table = X.take(kept) if arguments.is_frame(X) or isinstance(X, JoinedComments) else None
        return cls([texts[row] for row in kept], table, labels, truth, kept, len(texts))

    def labels_of(self, rows: np.ndarray) -> list[Any]:
        return [self.named(own) for own in self.truth[rows]]

    def named(self, tags: np.ndarray) -> list[Any]:
        """Return the labels that one row of bool marks."""
        return [self.labels[index] for index in np.flatnonzero(tags)]


class TagOutcomes(NamedTuple):
    """The arrays are (rows, labels), in the order of the sample's labels, but `seen` is (rows,)."""

    given: np.ndarray
    probabilities: np.ndarray
    seen: np.ndarray
    warnings: list[cautions.Caution]


def answer(
    tagger: CommentTagger, sample: TaggedRows, cv: int | None, random_state: int
) -> TagOutcomes:
    """Ask a fitted tagger, or with `cv` folds, a fresh one like it for each."""
    given, probabilities = np.zeros_like(sample.truth), np.zeros(sample.truth.shape)
    seen, learned = np.zeros(len(sample), bool), np.zeros(len(sample.labels), bool)

    def ask(fitted: CommentTagger, rows: np.ndarray) -> None:
        comments = sample.comments_for(fitted, rows)
        decisions = fitted.decide(comments)
        # A fold's tagger may lack a rare label.
        columns = np.array([sample.labels.index(label) for label in fitted.classes_.tolist()])
        given[np.ix_(rows, columns)] = decisions.given
        probabilities[np.ix_(rows, columns)] = decisions.probabilities * decisions.answered[:, None]
        seen[rows], learned[columns] = fitted.has_seen(comments), True

    if cv is None:
        ask(tagger, np.arange(len(sample)))
    else:
        splits = list(folds.split(rarest_labels(sample.truth), sample.duplicates, cv, random_state))
        for training, test in progress.track(splits, "Cross-validating"):
            ask(train(tagger, sample, training)[0], test)
    warnings = cautions.about_training(seen, sample.texts, can_fold=cv is None)
    warnings += cautions.about_classes("unknown_class", sample.labels, ~learned)
    return TagOutcomes(given, probabilities, seen, warnings)
