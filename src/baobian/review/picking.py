"""Uncertainty sampling of rows to label, and cross-validation of labels to check."""

from typing import Any, NamedTuple

import numpy as np

from baobian._utils.folds import split
from baobian._utils.frames import as_pandas
from baobian._utils.progress import track
from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier, single_label
from baobian.classifier.arguments import code_labels, is_frame, texts_of
from baobian.errors import InputError
from baobian.tables.parsing.labels import find_class
from baobian.text import Normaliser, fingerprints

_POOL_PER_PICK, _LEAST_POOL = 10, 3000
_LEFT_AFTER_A_PICK = 0.3  # of an n-gram's worth, once a picked comment has it
_READ_AT_MOST = 200  # characters of each candidate
_FOLDS = 5
_SUSPECT_ODDS = 4.0


class Suspects(NamedTuple):
    """Rows whose label is probably wrong, the likeliest first."""

    rows: np.ndarray
    suggested: np.ndarray
    confidence: np.ndarray


def pick_rows(
    model: CommentClassifier,
    X: Any,
    count: int = 100,
    *,
    random: bool = False,
    random_state: int = 0,
) -> np.ndarray:
    """Return the positions of up to `count` comments to label, never empty ones or filler.

    They are uncertain, typical of the other uncertain ones, and unlike each other.

    Args:
        model: A fitted model.
        X: The comments, or a data frame that the model reads.
        count: At least 1.
        random: Draw a fair sample instead. Only that is fit to evaluate on or to audit a rate.
        random_state: The seed of the draw, and of ties.
    """
    if count < 1:
        raise InputError(f"The number of rows to pick must be at least 1, not {count}.")
    X = as_pandas(X)
    X = X if is_frame(X) or isinstance(X, JoinedComments) else texts_of(X)
    texts, decisions = texts_of(X, model.text), single_label(model).decide(X)
    generator = np.random.default_rng(random_state)
    rows = generator.permutation(
        np.flatnonzero(decisions.answered | (decisions.status == "unknown"))
    )
    if random or len(rows) == 0:
        return rows[:count]
    _, firsts = np.unique(fingerprints([texts[row] for row in rows]), return_index=True)
    rows = rows[np.sort(firsts)]
    uncertainty = 1 - decisions.probabilities.max(axis=1)
    pool = rows[np.argsort(-uncertainty[rows], kind="stable")][
        : max(_POOL_PER_PICK * count, _LEAST_POOL)
    ]
    return pool[_cover([texts[row][:_READ_AT_MOST] for row in pool], uncertainty[pool], count)]


def _cover(texts: list[str], uncertainty: np.ndarray, count: int) -> list[int]:
    """Greedily pick the text whose n-grams hold the most uncertainty that no pick covers yet."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    padded = [f" {text} " for text in Normaliser().normalise(texts)]
    bags = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), binary=True).fit_transform(padded)
    worth = np.sqrt(bags.T @ uncertainty)
    picks: list[int] = []
    for _ in range(min(count, len(texts))):
        gains = np.sqrt(uncertainty) * (bags @ worth)
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        worth[bags[picks[-1]].indices] *= _LEFT_AFTER_A_PICK
    return picks


def suspect_labels(
    texts: Any, labels: Any, *, start_from: CommentClassifier | None = None, random_state: int = 0
) -> Suspects:
    """Check each label with a model that learned from the other rows, and not from its copies.

    Args:
        texts: The comments, as a list or a single column.
        labels: A label for each.
        start_from: A fitted model that has not seen these rows, which helps where they are few.
        random_state: The seed of the folds.
    """
    texts = np.array(texts_of(texts), dtype=object)
    names, classes = code_labels(labels, len(texts))
    probabilities = np.zeros((len(texts), len(names)))
    folds = list(split(classes, fingerprints(texts.tolist()), _FOLDS, random_state))
    for seen, held in track(folds, "Checking labels"):
        if len(set(classes[seen])) > 1 or len(names) == 1:
            model = CommentClassifier(start_from=start_from, random_state=random_state)
            model.fit(texts[seen], names[classes[seen]])
            own = dict(
                zip(model.classes_.tolist(), model.predict_proba(texts[held]).T, strict=True)
            )
            for column, name in enumerate(names.tolist()):  # `start_from` may bring other classes
                probabilities[held, column] = own.get(find_class(name, own), 0)
    given = probabilities[np.arange(len(texts)), classes]
    odds = np.divide(probabilities.max(axis=1), given, out=np.zeros(len(texts)), where=given > 0)
    rows = np.argsort(-odds, kind="stable")[: np.count_nonzero(odds >= _SUSPECT_ODDS)]
    best = probabilities[rows].argmax(axis=1)
    return Suspects(rows, names[best], probabilities[rows, best])
