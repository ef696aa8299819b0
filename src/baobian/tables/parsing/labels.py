"""Labels as people type them, and matching a file's labels to a model's."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from baobian.errors import InputError

log = logging.getLogger(__name__)

POSITIVE, NEUTRAL, NEGATIVE = "positive", "neutral", "negative"

_POLARITIES = {
    word: meaning
    for meaning, words in {
        POSITIVE: "positive pos good 好评 好評 正面 正向 积极 積極 褒义 褒義 褒 正 好 满意 滿意",
        NEUTRAL: "neutral neu 中评 中評 中性 中立 中 一般",
        NEGATIVE: "negative neg bad 差评 差評 负面 負面 负向 負向 消极 消極 贬义 貶義 贬 貶 "
        "负 負 差 不满意 不滿意",
    }.items()
    for word in words.split()
}
_MISSING = {"", "nan", "<na>", "null", "n/a", "#n/a"}
_INVISIBLE = re.compile("[\0\u200b-\u200f\u2060\ufeff]")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:\.0*)?")
_FULL_STOP = re.compile(r"(?<=\w)[.。]$")
_TOLERATED_SHARE = 0.05


def label_key(label: object) -> str:
    """Return what all the spellings of a label have in common, or "" for a missing one."""
    key = unicodedata.normalize("NFKC", _tidy(label)).casefold()
    key = _FULL_STOP.sub("", key)
    if number := _WHOLE_NUMBER.fullmatch(key):
        return number[1]
    return "" if key in _MISSING else key


def polarity(label: object) -> str | None:
    """Return "positive", "neutral" or "negative" if the label certainly means that.

    >>> polarity("差评"), polarity(" POS"), polarity(1)
    ('negative', 'positive', None)
    """
    return _POLARITIES.get(label_key(label))


def clean_labels(cells: Iterable[object]) -> list[str | None]:
    """Give each label its most common spelling, and None to the missing ones.

    >>> clean_labels(["Spam", " spam", "ｓｐａｍ", "spam", 1.0, "1", ""])
    ['spam', 'spam', 'spam', 'spam', '1', '1', None]
    """
    texts = ["" if cell is None else str(cell) for cell in cells]
    counts = Counter(texts)
    keys = {text: label_key(text) for text in counts}
    spellings: dict[str, str | None] = {"": None}
    for text in sorted(counts, key=lambda text: (-counts[text], _tidy(text) != keys[text], text)):
        key = keys[text]
        spellings.setdefault(key, key if _WHOLE_NUMBER.fullmatch(key) else _tidy(text))
    return [spellings[keys[text]] for text in texts]


def find_class(label: object, classes: Iterable[Any]) -> Any | None:
    """Return the one class that a label certainly means, or None.

    >>> find_class("差评", ["negative", "positive"])
    'negative'
    """
    classes = list(classes)
    for meaning in (str, label_key, polarity):
        if wanted := meaning(label):
            matches = [candidate for candidate in classes if meaning(candidate) == wanted]
            if len(matches) == 1:
                return matches[0]
    return None


def has_three_classes(labels: Iterable[object]) -> bool:
    """Return whether some of the labels mean positive, some neutral and some negative."""
    return {POSITIVE, NEUTRAL, NEGATIVE} <= set(map(polarity, set(labels)))


def renames_middle(renamed: Iterable[object]) -> bool:
    """Return whether the labels to rename include the one that middle ratings get."""
    return NEUTRAL in map(label_key, renamed)


def match_labels(
    labels: Sequence[str | None],
    classes: Iterable[Any] | None = None,
    mapping: Mapping[str, str] | None = None,
) -> list[Any | None]:
    """Rename cleaned labels by `mapping`, then spell them as a model with `classes` does.

    None marks a row to leave out: unlabelled, mapped to nothing, or neutral when the model has
    no such class. A few rows of a class the model lacks keep their label and count against it.

    >>> match_labels(["好评", "中评", "0"], ["negative", "positive"], {"0": "negative"})
    ['positive', None, 'negative']
    """
    counts = Counter(label for label in labels if label is not None)
    renames = {label_key(old): _tidy(new) or None for old, new in (mapping or {}).items()}
    for unused in sorted(renames.keys() - set(map(label_key, counts))):
        if label_key(renames[unused]) != unused:
            log.warning("The label %r is to be renamed, but no row has it.", unused)
    names = {label: renames.get(label_key(label), label) for label in counts}
    if classes is not None:
        names = _in_classes(names, counts, list(classes))
    elif not mapping and all(map(polarity, counts)):
        # Two people who write 正面 and 好评 in one column mean one class.
        usual = {polarity(label): label for label, _ in reversed(counts.most_common())}
        names = {label: usual[polarity(label)] for label in counts}
    return [None if label is None else names[label] for label in labels]


def _in_classes(
    names: dict[str, str | None], counts: Counter[str], classes: list[Any]
) -> dict[str, Any | None]:
    is_sentiment = all(map(polarity, classes))
    matched, unknown = dict(names), []
    for label, name in names.items():
        if name is None:
            continue
        if (found := find_class(name, classes)) is not None:
            matched[label] = found
        elif is_sentiment and polarity(name) == NEUTRAL:
            matched[label] = None
        else:
            unknown.append(label)
    mistyped = any(names[label] != label for label in unknown)
    if mistyped or sum(counts[label] for label in unknown) > _TOLERATED_SHARE * counts.total():
        raise InputError.of(
            "unmatched_labels",
            classes=_some(classes),
            labels=_some(sorted(str(names[label]) for label in unknown)),
            example=f"{min(unknown)}={classes[0]}",
        )
    if unknown:
        log.warning(
            "The model has no label %s, so it will get those rows wrong.",
            _some(unknown),
        )
    return matched


def _tidy(label: object) -> str:
    return "" if label is None else " ".join(_INVISIBLE.sub("", str(label)).split())


def _some(labels: Sequence[Any]) -> str:
    return ", ".join(map(str, labels[:10])) + (", …" if len(labels) > 10 else "")
