"""Finding groups of opinions that are one issue in other words."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from baobian.analysis.issues.grouping import Embeddings
from baobian.analysis.opinions.reading import ClauseReading

_SAME_ISSUE, _NEARLY_THE_SAME = 0.74, 0.67
_SAME_GIST, _SAME_WORDING = 0.8, 0.45
_SPLINTER = 15  # clauses; a larger group that clustering kept apart usually has its own point
# Too general to make two groups one: 电梯很慢 is not 结账很慢, nor 怪味道 the same as 味道淡.
_NOT_SUBJECTS = frozenset("的了是不没有很太都也还就一点个我人好差多少大小快慢高低冷热味道")
_TERM = re.compile("[a-z]+|.")


def duplicate_scores(
    names: Sequence[str], texts: Sequence[Sequence[str]], centroids: Embeddings
) -> np.ndarray:
    """Return how alike each pair of groups is, or 0 if they are not one issue.

    Each group has a name, the `texts` of its clauses and a centroid. Two are one issue if their
    names and gists are close. A small one need be less close if it has the other's wording and
    subject.
    """
    reading = ClauseReading.of(names)
    alone = centroids.embed(reading)[np.unique(reading.clauses.rows, return_index=True)[1]]
    gists = centroids.gists / np.linalg.norm(centroids.gists, axis=1, keepdims=True)
    of_gists = gists @ gists.T
    likeness = (alone.likeness(alone) + of_gists) / 2

    sizes = np.array(list(map(len, texts)))
    within = centroids.cohesion(sizes)
    between = (centroids.wording @ centroids.wording.T).toarray()
    is_close = (
        (likeness >= _NEARLY_THE_SAME)
        & (of_gists >= _SAME_GIST)
        & (between >= _SAME_WORDING * np.sqrt(np.outer(within, within)))
        & (np.minimum.outer(sizes, sizes) <= _SPLINTER)
    )
    subjects = list(map(_subjects, texts))
    for one, other in np.argwhere(is_close).tolist():
        is_close[one, other] = not subjects[one].isdisjoint(subjects[other])
    return likeness * (is_close | (likeness >= _SAME_ISSUE))


def _subjects(texts: Sequence[str]) -> set[str]:
    """Return the characters and Latin words that most of some clauses have."""
    uses = Counter(term for text in texts for term in set(_TERM.findall(text)))
    return {term for term, count in uses.items() if 2 * count > len(texts)} - _NOT_SUBJECTS
