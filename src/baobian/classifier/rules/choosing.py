"""Which rules a model shows: those that summarise it if it has any, or else its own tree's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from baobian.base.algorithm import Algorithm, CommentBatch
from baobian.base.decision import OperatingPoint
from baobian.classifier.update.corrected import Corrected
from baobian.explanation import Evidence, Language, Rule
from baobian.text.normalising import Normaliser

if TYPE_CHECKING:
    from baobian.classifier.rules.rule_list import ModelSummary


@dataclass(frozen=True)
class Reasons:
    """A model without a `summary`, as one trained by 0.1 is, shows the rules of its own tree."""

    algorithm: Algorithm
    summary: ModelSummary | None
    point: OperatingPoint
    labels: Sequence[Any]
    lang: Language

    def rules(self) -> list[Rule]:
        if self.summary and self.summary.rules:
            rules = self.summary.rules.worded(self.labels, self.lang)
            blanks: dict[str, Any] = dict.fromkeys(self._stale_figures())
            return [replace(rule, **blanks) for rule in rules]
        return list(map(_in_whole_rows, self.algorithm.rules(self.labels, self.lang)))

    def _stale_figures(self) -> list[str]:
        """Name the figures that could be made true again only with the training rows."""
        is_updated = isinstance(self.algorithm, Corrected)
        if isinstance(self.algorithm, Corrected) and len(self.algorithm.places) < len(self.labels):
            return ["support", "accuracy", "coverage", "agreement"]  # new rules stand ahead
        return ["agreement"] if is_updated or self.point.moves_labels else []

    def match(self, comments: CommentBatch) -> np.ndarray:
        """Return the index in `rules()` of each comment's rule, or -1 if it has none."""
        if self.summary and self.summary.rules:
            return self.summary.rules.match(comments)
        return self.algorithm.match_rules(comments)

    def evidence(
        self, comments: CommentBatch, predicted: np.ndarray, normaliser: Normaliser
    ) -> list[Evidence]:
        """Return each comment's evidence, with its rule only if that gives the same class."""
        from baobian.classifier.rules.whole_words import (
            whole_words,  # predicting needs no segmenter
        )

        if not len(comments):
            return []
        rules = [*self.rules(), None]
        found = self.algorithm.explain(comments, predicted, self.labels, self.lang)
        shown = []
        for text, evidence, number, label in zip(
            comments.texts, found, self.match(comments), predicted, strict=True
        ):
            rule, phrases = rules[number], whole_words(text, evidence.phrases, normaliser)
            if rule and rule.label != self.labels[label]:
                rule = None
            shown.append(replace(evidence, rule=rule, phrases=phrases))
        return shown


def _in_whole_rows(rule: Rule) -> Rule:
    """A tree counts weights, and shares out a row with a gap, which a reader cannot do."""
    return replace(rule, support=max(round(rule.support or 0), 1))
