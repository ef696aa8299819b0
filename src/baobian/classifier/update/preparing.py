"""What an update does around the learning: it matches the classes, and keeps the card true."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from baobian.base.decision import OperatingPoint
from baobian.classifier.update.sample_bias import Sampling
from baobian.errors import InputError
from baobian.tables.parsing.labels import find_class, polarity

logger = logging.getLogger(__name__)

_CAUTIONS = {
    Sampling.MISTAKES: "the model gets far more of them wrong than it expects to",
    Sampling.CONFIRMATIONS: "the model gets far fewer of them wrong than it expects to",
    Sampling.CLASS_MIX: "their mix of classes is not the model's",
}
_STALE_FORECAST = {
    "code": "updated",
    "message": "The model was updated after this forecast. Tune it again to renew it.",
}


def spell_as(classes: list[Any], labels: list[Any]) -> list[Any]:
    """Return each label as `classes` spell it, or as a new class of the same type.

    >>> spell_as(["negative", "positive"], ["差评", "咨询"])
    ['negative', '咨询']
    """
    found = [find_class(label, classes) for label in labels]
    new = [label for label, match in zip(labels, found, strict=True) if match is None]
    # Praise and complaints, as ratings give, are another task and not two more classes.
    is_sentiment = len(labels) > 1 and all(map(polarity, labels))
    if len(new) == len(labels) and (is_sentiment or len(labels) >= len(classes)):
        raise InputError.of("other_labels", labels=labels[:10], classes=classes[:10])
    return [
        _new_class(label, classes) if match is None else match
        for label, match in zip(labels, found, strict=True)
    ]


def respelled(classes: list[Any], labels: list[Any]) -> list[Any] | None:
    """Return `classes` as `labels` spell them, or None unless most labels are among them.

    >>> respelled(["negative", "positive"], ["好评", "差评"])
    ['差评', '好评']
    """
    found = [(find_class(label, classes), label) for label in labels]
    matches = [(match, label) for match, label in found if match is not None]
    names = dict(matches)
    if len(names) < len(matches) or 2 * len(matches) <= len(labels):
        return None
    spelled = [names.get(name, name) for name in classes]
    return spelled if len({isinstance(name, str) for name in spelled}) == 1 else classes


def is_blend(card: Mapping[str, Any]) -> bool:
    """Whether a model is a blend of corpora, as the built-in ones are, and so fits none closely."""
    return "corpora" in card


def before_updates(card: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the card of the training itself, where an updated model's is of its last round."""
    return card["started_from"] if "updates" in card else card


def added_classes(card: Mapping[str, Any], classes: list[Any]) -> list[Any]:
    """Return the classes that a model gained after its first training, but for sentiments."""
    first = card
    while "started_from" in first:
        first = first["started_from"]
    known = first["class_counts"]
    return [name for name in classes if not polarity(name) and find_class(name, known) is None]


def usual_counts(card: Mapping[str, Any], classes: list[Any]) -> np.ndarray:
    """Return a model's class counts, or zeros for a blend, whose mix of classes is nobody's."""
    counts = {} if is_blend(card) else card["class_counts"]
    return np.array([counts.get(str(name), 0) for name in classes], float)


def report(sampling: Sampling, added: list[Any], unseen: np.ndarray) -> None:
    if unseen.mean() < 0.5:
        logger.warning(
            "The model was trained on %d of these %d comments. Those are only put right where it "
            "has them wrong.",
            np.sum(~unseen),
            len(unseen),
        )
    if added:
        kind = "classes" if len(added) > 1 else "class"
        logger.warning("Adding the new %s %s.", kind, ", ".join(map(repr, added)))
    if sampling in _CAUTIONS:
        logger.warning(
            "These rows are not a fair sample: %s. It learns them, but not how common each class "
            "is or how far to trust itself.",
            _CAUTIONS[sampling],
        )


def history(
    card: Mapping[str, Any], sampling: Sampling, names: Mapping[Any, Any], point: OperatingPoint
) -> dict[str, Any]:
    """Return what an update keeps of the earlier `card`, whose classes are now called `names`."""
    kept = {
        "algorithm": card["algorithm"],
        "started_from": dict(before_updates(card)),
        "updates": card.get("updates", 0) + 1,
        "sampling": sampling.value,
    }
    if "tuning" in card:
        tuning = kept["tuning"] = _rekeyed(card["tuning"], names)
        tuning["focus"] = names[tuning["focus"]]
        others = [each for each in tuning["warnings"] if each != _STALE_FORECAST]
        tuning["warnings"] = [*others, _STALE_FORECAST]
        if "costs" in tuning["goal"] and point.costs:
            tuning["goal"]["costs"] = list(map(list, point.costs))
    return kept


def _rekeyed(value: Any, names: Mapping[Any, Any]) -> Any:
    if not isinstance(value, dict):
        return value
    return {names.get(key, key): _rekeyed(item, names) for key, item in value.items()}


def _new_class(label: Any, classes: list[Any]) -> Any:
    if isinstance(classes[0], str):
        return str(label)
    try:
        return type(classes[0])(label) if isinstance(label, str) else label
    except ValueError as error:
        raise InputError.of("class_not_a_number", label=label, classes=classes[:10]) from error
