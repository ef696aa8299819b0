"""From examples to weights: the teacher learns the labels, and the student learns the teacher."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from builtin.opinions.example import Example
from builtin.opinions.student import train_student
from builtin.opinions.teacher import ENCODER, train_teacher

_UNLABELLED = 110_000  # examples for the teacher to label


def distil(
    labelled: Sequence[Example], unlabelled: Sequence[Example], encoder: str = ENCODER
) -> dict[str, np.ndarray]:
    """Return the arrays of a `Network`. Examples that validate are never learned from."""
    training = [example for example in labelled if not example.validates]
    teacher = train_teacher(training, encoder)
    gists = sorted({gist for example in training for gist in example.gists if gist})
    comments = [example.clauses for example in (*training, *_sample(unlabelled))]
    comments += [[gist] for gist in gists]
    comments.sort(key=lambda clauses: sum(map(len, clauses)))  # so that batches need no padding
    return train_student(comments, teacher.label(comments)).arrays()


def _sample(examples: Sequence[Example]) -> list[Example]:
    """Draw from each source in proportion to the root of its size, so that none drowns the rest."""
    sizes = Counter(example.source for example in examples)
    weights = np.array([sizes[example.source] ** -0.5 for example in examples])
    drawn = np.random.default_rng(0).choice(
        len(examples), _UNLABELLED, False, weights / weights.sum()
    )
    return [examples[at] for at in drawn]
