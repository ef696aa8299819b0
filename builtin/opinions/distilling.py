"""From examples to weights: the teacher learns the labels, and the student learns from both."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from baobian.analysis.opinions.network import Outputs
from builtin.opinions.example import UNKNOWN, Example
from builtin.opinions.student import train_student
from builtin.opinions.teacher import train_teacher

_UNLABELLED = 80_000  # examples for the teacher to label
_LABEL_BONUS = 4.0  # added to the teacher's logit for a label that is known


def distil(labelled: Sequence[Example], unlabelled: Sequence[Example]) -> dict[str, np.ndarray]:
    """Return the arrays of a `Network`. Examples that validate are never learned from."""
    training = [example for example in labelled if not example.validates]
    lessons = lessons_from(training, unlabelled)
    comments = [example.clauses for example in lessons]
    targets = train_teacher(training).label(comments)
    return train_student(comments, with_labels(targets, lessons)).arrays()


def lessons_from(training: Sequence[Example], unlabelled: Sequence[Example]) -> list[Example]:
    """Return the student's examples, the shortest first so that batches need no padding."""
    # Each source counts as the root of its size, so that none drowns the rest.
    sizes = Counter(example.source for example in unlabelled)
    weights = np.array([sizes[example.source] ** -0.5 for example in unlabelled])
    drawn = np.random.default_rng(0).choice(
        len(weights), _UNLABELLED, False, weights / weights.sum()
    )
    gists = sorted({gist for example in training for gist in example.gists if gist})
    lessons = [*training, *(unlabelled[at] for at in drawn), *(Example("", [x]) for x in gists)]
    return sorted(lessons, key=lambda example: sum(map(len, example.clauses)))


def with_labels(targets: Outputs, lessons: Sequence[Example]) -> Outputs:
    """Lean the teacher's logits towards the labels, which it read only once or twice."""
    known = {"stances": [example.stance for example in lessons]}
    for name in ("kinds", "polarities", "topics"):
        known[name] = [label for example in lessons for label in example.labels(name)]
    for name, labels in known.items():
        rows = np.flatnonzero(np.not_equal(labels, UNKNOWN))
        getattr(targets, name)[rows, np.take(labels, rows)] += _LABEL_BONUS
    return targets
