"""Where a person's time is best spent: rows to label, and labels to check."""

from typing import Any, NamedTuple

import numpy as np

from baobian._utils.folds import split
from baobian._utils.progress import track
from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.classifier.arguments import code_labels, is_frame, texts_of
from baobian.errors import InputError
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

    They are uncertain, typical of the other uncertain ones, and unlike each other, the most
    useful first. Only `random` ones are a fair sample, fit to evaluate on or to audit a rate.
    """
    if count < 1:
        raise InputError(f"The number of rows to pick must be at least 1, not {count}.")
    X = X if is_frame(X) or isinstance(X, JoinedComments) else texts_of(X)
    texts, decisions = texts_of(X, model.text), model.decide(X)
    generator = np.random.default_rng(random_state)
    rows = generator.permutation(
        np.flatnonzero(decisions.answered | (decisions.status == "unknown"))
    )
    if random or len(rows) == 0:
        return rows[:count]
    _, firsts = np.unique(fingerprints([texts[row] for row in rows]), return_index=True)
    rows = rows[np.sort(firsts)]
    doubt = 1 - decisions.probabilities.max(axis=1)
    pool = rows[np.argsort(-doubt[rows], kind="stable")][: max(_POOL_PER_PICK * count, _LEAST_POOL)]
    return pool[_cover([texts[row][:_READ_AT_MOST] for row in pool], doubt[pool], count)]


def _cover(texts: list[str], doubt: np.ndarray, count: int) -> list[int]:
    """Greedily pick the doubtful text whose n-grams hold the most doubt that is still unsettled."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    padded = [f" {text} " for text in Normaliser().normalise(texts)]
    bags = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), binary=True).fit_transform(padded)
    worth = np.sqrt(bags.T @ doubt)
    picks: list[int] = []
    for _ in range(min(count, len(texts))):
        gains = np.sqrt(doubt) * (bags @ worth)
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        worth[bags[picks[-1]].indices] *= _LEFT_AFTER_A_PICK
    return picks


def suspect_labels(
    texts: Any, labels: Any, *, start_from: CommentClassifier | None = None, random_state: int = 0
) -> Suspects:
    """Judge each label with a model that learned from the other rows, and not from its copies."""
    texts = np.array(texts_of(texts), dtype=object)
    names, classes = code_labels(labels, len(texts))
    probabilities = np.zeros((len(texts), len(names)))
    folds = list(split(classes, fingerprints(texts.tolist()), _FOLDS, random_state))
    for seen, held in track(folds, "Checking labels"):
        if len(set(classes[seen])) > 1 or len(names) == 1:
            judge = CommentClassifier(start_from=start_from, random_state=random_state)
            judge.fit(texts[seen], names[classes[seen]])
            columns = np.searchsorted(names, judge.classes_)
            probabilities[np.ix_(held, columns)] = judge.predict_proba(texts[held])
    given = probabilities[np.arange(len(texts)), classes]
    odds = np.divide(probabilities.max(axis=1), given, out=np.zeros(len(texts)), where=given > 0)
    rows = np.argsort(-odds, kind="stable")[: np.count_nonzero(odds >= _SUSPECT_ODDS)]
    best = probabilities[rows].argmax(axis=1)
    return Suspects(rows, names[best], probabilities[rows, best])
