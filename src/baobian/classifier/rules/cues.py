"""What a rule may ask of a comment: whether it contains a phrase, or what a side column holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from baobian.base.algorithm import CommentBatch
from baobian.explanation import Language
from baobian.text.markup import LINK
from baobian.text.normalising import Normaliser
from baobian.text.trie import Trie
from baobian.trees.conditions import Condition

_BATCH = 2048  # comments

_WORDS = {
    "contains": {"en": "contains {}", "zh": "含有“{}”"},
    "link": {"en": "contains a link", "zh": "含有链接"},
    "equals": {"en": "{} = {}", "zh": "“{}”为“{}”"},
    "missing": {"en": "{} is missing", "zh": "“{}”缺失"},
    "after": {"en": "{0} is after {1}", "zh": "“{0}”晚于 {1}"},
    "until": {"en": "{0} is on or before {2}", "zh": "“{0}”不晚于 {2}"},
    "between": {"en": "{0} is after {1}, up to {2}", "zh": "“{0}”晚于 {1}、不晚于 {2}"},
}


@dataclass(frozen=True)
class Cue:
    """One column of the table that rules are grown on. All but numbers and dates are 0 or 1."""

    kind: Literal["contains", "equals", "missing", "number", "date"]
    subject: str  # a normalised phrase, or the name of a side column
    value: str | None = None  # what it equals

    @property
    def is_yes_or_no(self) -> bool:
        return self.kind not in ("number", "date")

    def describe(self, condition: Condition, lang: Language) -> str:
        """Word a condition on this cue. Of one that is yes or no, rules only ask for yes."""
        if self.kind == "number":
            return condition.describe(f"“{self.subject}”" if lang == "zh" else self.subject)
        if self == Cue("contains", LINK):
            return _WORDS["link"][lang]
        if self.kind != "date":
            return _WORDS[self.kind][lang].format(self.subject, self.value)
        low, high = condition.low, condition.high
        form = "until" if low == -inf else "after" if high == inf else "between"
        days = (np.datetime64(int(day), "D") if abs(day) < inf else None for day in (low, high))
        return _WORDS[form][lang].format(self.subject, *days)


def read_cues(
    cues: Sequence[Cue], comments: CommentBatch, normaliser: Normaliser
) -> list[np.ndarray]:
    """Return a column for each cue, with NaN where a number or date is missing."""
    phrases = [cue.subject for cue in cues if cue.kind == "contains"]
    found = np.zeros((len(phrases), len(comments)), bool)
    rows, numbers = find_phrases(phrases, comments.texts, normaliser)
    found[numbers, rows] = True
    columns = dict(zip(phrases, found, strict=True))
    return [columns[c.subject] if c.kind == "contains" else _side(c, comments) for c in cues]


def find_phrases(
    phrases: Sequence[str], texts: list[str], normaliser: Normaliser
) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the phrase of each occurrence, even inside a word, as a search finds it.

    >>> rows, phrases = find_phrases(["好吃", "慢"], ["太慢了", "还行", "不好喫"], Normaliser())
    >>> rows.tolist(), phrases.tolist()
    ([0, 2], [1, 0])
    """
    found = [np.empty((2, 0), np.int64)]
    if phrases:
        trie, ends = Trie.of(phrases)
        numbers = np.full(len(trie), -1, np.int32)
        numbers[ends] = np.arange(len(phrases))
        longest = max(map(len, phrases))
        for start in range(0, len(texts), _BATCH):
            characters = normaliser.encode(texts[start : start + _BATCH])
            nodes = trie.ngrams(characters.points, longest).ravel()
            hits = np.flatnonzero(nodes > 0)
            hits = hits[numbers[nodes[hits]] >= 0]
            owners = np.repeat(np.arange(len(characters.lengths)), np.diff(characters.bounds))
            found.append(np.stack([start + owners[hits // longest], numbers[nodes[hits]]]))
    rows, phrase_numbers = np.concatenate(found, axis=1)
    return rows, phrase_numbers


def _side(cue: Cue, comments: CommentBatch) -> np.ndarray:
    assert comments.side is not None
    column = comments.side[cue.subject]
    if cue.kind == "missing":
        return column.isna().to_numpy()
    if cue.kind == "equals":
        return column.to_numpy() == cue.value
    # A rule names a day, so the hour must not decide it.
    return np.floor(column.to_numpy()) if cue.kind == "date" else column.to_numpy()
