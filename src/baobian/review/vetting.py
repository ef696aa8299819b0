"""Why an updated model should not be kept: it is worse, mistaught, or has not learned a class."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.classifier.update.sample_bias import FEWEST_ROWS
from baobian.errors import InputError
from baobian.review.comparing import FEWEST_OF_CLASS, BeforeAndAfter
from baobian.tables.parsing.labels import find_class

_LEAST_RECALL = 0.4
_FIRM_LEAD, _FEWEST_ACCEPTED = 0.75, 3  # that lead is odds of 7 to 1


def check_update(
    old: CommentClassifier,
    X: JoinedComments,
    labels: Sequence[Any],
    trial: BeforeAndAfter | None,
    recalls: Mapping[Any, np.ndarray],
) -> None:
    """Refuse an update of `old` with these rows, unless it seems sound.

    Args:
        old: The model before the update.
        X, labels: The update's rows.
        trial: Both models' answers for other rows, if there are any.
        recalls: As `added_recalls` gives them.
    """
    before, after = trial.accuracies if trial else (1.0, 0.0)
    if trial and trial.is_clearly_worse:
        raise InputError.of("worse_update", before=before, after=after)
    if after < before:  # or nothing shows that it is not
        check_labels(old, X, labels)
    for label, found in recalls.items():
        if found.mean() < _LEAST_RECALL:
            raise InputError.of(
                "class_not_learned", label=label, found=found.sum(), rows=len(found)
            )


def check_labels(model: CommentClassifier, X: JoinedComments, labels: Sequence[Any]) -> None:
    """Refuse labels that look swapped: the model takes most rows of one for one other class."""
    classes, probabilities = model.classes_.tolist(), model.predict_proba(X)
    places = {label: find_class(label, classes) for label in set(labels)}
    given = np.array([-1 if places[x] is None else classes.index(places[x]) for x in labels])
    best = probabilities.argmax(axis=1)
    rivals = {}
    for index in range(len(classes)):
        votes = np.bincount(best[given == index], minlength=len(classes))
        if votes.argmax() != index and 2 * votes.max() > votes.sum() >= FEWEST_OF_CLASS:
            rivals[index] = int(votes.argmax())
    for index, rival in rivals.items():
        rows = np.flatnonzero(
            np.isin(given, [index, rival] if rivals.get(rival) == index else index)
        )
        own = probabilities[rows, given[rows]]
        other = probabilities[rows, index + rival - given[rows]]
        leads = (other - own) / (other + own + 1e-9)
        leads[(leads < 0) & (best[rows] != given[rows])] = 0  # a third class wins
        is_enough = rival in rivals or len(rows) >= FEWEST_ROWS
        if is_enough and _is_inverted(leads):
            size = np.sum(given == index)
            raise InputError.of(
                "swapped_labels", label=classes[index], rival=classes[rival], rows=size
            )


def _is_inverted(leads: np.ndarray) -> bool:
    """Tell swapped labels from corrections, by the rival's lead over each label, from -1 to 1.

    A model's mistakes lie near the boundary. So it mildly opposes corrections, whereas it firmly
    opposes swapped labels, and the few that it accepts are the doubtful ones.
    """
    opposed, accepted = leads[leads > 0], -leads[leads < 0]
    is_lopsided = _FEWEST_ACCEPTED <= len(accepted) <= len(opposed) / 2
    return bool(np.median(leads) > _FIRM_LEAD or (is_lopsided and accepted.mean() < opposed.mean()))
