"""Rules in words as a model stores them: a decision list (Rivest 1987), and how each rule fared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from baobian.base.algorithm import CommentBatch
from baobian.classifier.rules.cues import Cue, read_cues
from baobian.explanation import Language, Rule
from baobian.text.normalising import Normaliser
from baobian.trees.conditions import Premise


@dataclass(eq=False)
class RuleList:
    """The first rule that fits a comment speaks for it. The last has no conditions.

    Attributes:
        cues: What the columns of the conditions stand for.
        premises: The conditions of each rule.
        classes: The class that each rule gives.
        normaliser: Reads a comment before phrases are looked for.
        counts: (rules, 3): the rows for which a rule is the first to fit, those of them that
            truly have its class, and those that the model gives its class.
    """

    cues: list[Cue]
    premises: list[Premise]
    classes: list[int]
    normaliser: Normaliser
    counts: np.ndarray

    @classmethod
    def counted(
        cls,
        cues: list[Cue],
        rules: Sequence[tuple[Premise, int]],
        normaliser: Normaliser,
        comments: CommentBatch,
        probabilities: np.ndarray,
        truth: np.ndarray,
    ) -> Self:
        """Apply `rules` in order to `comments`, and keep those that speak for any."""
        first = _first_to_fit([rule[0] for rule in rules], cues, comments, normaliser)
        kept = []
        for number, (premise, label) in enumerate(rules):
            if len(rows := np.flatnonzero(first == number)):
                own = probabilities[rows]
                counts = len(rows), np.sum(truth[rows] == label), np.sum(own.argmax(1) == label)
                kept.append((premise, label, counts))
        premises, classes, tallies = map(list, zip(*kept, strict=True))
        return cls(cues, premises, classes, normaliser, np.array(tallies))

    def match(self, comments: CommentBatch) -> np.ndarray:
        """Return the index of the first rule that fits each comment, or -1 if none does."""
        return _first_to_fit(self.premises, self.cues, comments, self.normaliser)

    def worded(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        """Return the rules, with their figures as they were counted."""
        support, right, agreeing = self.counts.T
        return [
            Rule(
                conditions=tuple(self.cues[test.column].describe(test, lang) for test in premise),
                label=labels[self.classes[number]],
                support=int(support[number]),
                accuracy=float(right[number] / support[number]),
                lang=lang,
                agreement=float(agreeing[number] / support[number]),
                coverage=float(support[number] / support.sum()),
            )
            for number, premise in enumerate(self.premises)
        ]


@dataclass(eq=False)
class ModelSummary:
    """Made by `summarising.summarise`. It changes no prediction.

    Attributes:
        phrases: The strongest phrases of each class.
        rules: Rules that imitate the model, or None if it is a tree with rules of its own.
    """

    phrases: list[list[str]]
    rules: RuleList | None


def meets(premise: Premise, columns: Sequence[np.ndarray], n_rows: int) -> np.ndarray:
    """Return which rows meet every condition. A gap meets none."""
    met = np.ones(n_rows, bool)
    for condition in premise:
        column = columns[condition.column]
        met &= column if column.dtype == bool else condition.holds(column, tolerance=0)
    return met


def _first_to_fit(
    premises: list[Premise], cues: list[Cue], comments: CommentBatch, normaliser: Normaliser
) -> np.ndarray:
    columns = read_cues(cues, comments, normaliser)
    first = np.full(len(comments), -1)
    for number, premise in reversed(list(enumerate(premises))):
        first[meets(premise, columns, len(comments))] = number
    return first
