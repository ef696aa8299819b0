"""A second reading of clauses by the built-in comment model, which errs unlike the network."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from baobian.classifier import CommentClassifier, load


def agreement(clauses: Sequence[str], kind: str) -> np.ndarray:
    """Return the probability that each clause, read alone, has the polarity of its kind.

    A request has none to dispute, so it gets 1.

    >>> (agreement(["送得太慢了", "送得很快"], "complaint") > 0.5).tolist()
    [True, False]
    """
    label = {"complaint": "negative", "praise": "positive"}.get(kind)
    if label is None or not clauses:
        return np.ones(len(clauses))
    model = _builtin()
    return model.predict_proba(clauses)[:, model.classes_.tolist().index(label)]


@cache
def _builtin() -> CommentClassifier:
    return load()
