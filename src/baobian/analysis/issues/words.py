"""A codebook's `words`, which decide a match outright: their syntax, and finding them in clauses.

    快递 物流 -送*(慢|晚) +准时 ~快递盒
    [酒店 房间]
    ?味道

docs/codebook.md describes it.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from baobian.errors import InputError
from baobian.text import normalise

MOST_GAPS = 3
MOST_SPELLINGS = 1000  # of one phrase, once its (a|b) choices are multiplied out
LONGEST_GAP = 5  # characters that a `*` may stand for
PUNCTUATION = str.maketrans("：，；（）｜＊＋－～／＃【】？", ":,;()|*+-~/#[]?")

_BETWEEN_PHRASES = re.compile(r"[\s,、;]+")
_CHOICE = re.compile(r"\(([^()]*)\)")
_DENIAL = re.compile("(?:[不没无未]|担心|以为).{0,4}$")
# A scope whose words are in this share of the comments is what the whole file is about.
_FILE_WIDE_SHARE, _FILE_WIDE_COMMENTS = 0.3, 3

Scope = tuple[str, ...]  # comments that use one of these words; or all, if there are none


class Sign(Enum):
    """What a phrase says by itself."""

    SUBJECT = ""
    COMPLAINT = "-"
    PRAISE = "+"
    HINT = "?"
    IGNORED = "~"


@dataclass(frozen=True)
class Keyword:
    text: str  # normalised; `*` stands for a few characters, and none for the whole entry
    sign: Sign
    entry: int  # its position in the codebook
    scope: Scope = ()


class Hit(NamedTuple):
    clause: int
    phrase: Keyword
    is_denied: bool  # as in 没有异味


def parse_words(
    words: str, entry: int = 0, file: str | None = "codebook", **place: int
) -> list[Keyword]:
    """Return each spelling of each phrase. An error names the `file`, and the `row` or `line`.

    >>> [phrase.text for phrase in parse_words("会员卡、-(办|续)不了")]
    ['会员卡', '办不了', '续不了']
    """
    phrases, scope = [], Scope()
    for text in map(str.strip, words.translate(PUNCTUATION).splitlines()):
        if is_scope(text):
            scope = tuple(filter(None, map(normalise, _BETWEEN_PHRASES.split(text[1:-1]))))
            continue
        for word in filter(None, _BETWEEN_PHRASES.split(text)):
            sign = Sign(word[0]) if word[0] in "-+?~" else Sign.SUBJECT
            spellings = _spellings(word, sign, file, place)
            phrases += [Keyword(each, sign, entry, scope) for each in spellings]
    return phrases


def is_scope(line: str) -> bool:
    return line.startswith("[") and line.endswith("]")


def find_words(phrases: Sequence[Keyword], clauses: pd.DataFrame) -> tuple[list[Hit], set[int]]:
    """Return the phrases found in clauses (`row`, `text`), and the entries that are switched off.

    A phrase that lies inside a longer one is left out. Of two that are the same, the later holds.
    """
    if not phrases:
        return [], set()
    scopes = list(dict.fromkeys(phrase.scope for phrase in phrases if phrase.scope))
    active, file_wide = _active_scopes(scopes, clauses.groupby("row")["text"].agg(",".join))
    off = {x.entry for x in phrases if not x.text and x.scope in {(), *file_wide}}
    finders: dict[tuple[bool, ...], _Finder] = {}
    hits = []
    comments = pd.factorize(clauses["row"], sort=True)[0].tolist()
    for clause, (comment, text) in enumerate(zip(comments, clauses["text"].tolist(), strict=True)):
        if (key := active[comment]) not in finders:
            allowed = {(), *itertools.compress(scopes, key)}
            finders[key] = _Finder(x for x in phrases if x.text and x.scope in allowed)
        for start, phrase in finders[key].find(text):
            if phrase.sign is not Sign.IGNORED:
                hits.append(
                    Hit(clause, phrase, bool(_DENIAL.search(text, max(start - 6, 0), start)))
                )
    return hits, off


def _spellings(word: str, sign: Sign, file: str | None, place: dict[str, int]) -> list[str]:
    if word == Sign.IGNORED.value:
        return [""]
    parts = _CHOICE.split(normalise(word.removeprefix(sign.value)))
    choices = [part.split("|") for part in parts]
    if set("(|)") & set("".join(parts[::2])):
        raise InputError.of("unpaired_brackets", word=word, file=file, **place)
    if word.count("*") > MOST_GAPS or math.prod(map(len, choices)) > MOST_SPELLINGS:
        raise InputError.of(
            "phrase_too_wide",
            word=word,
            stars=MOST_GAPS,
            spellings=MOST_SPELLINGS,
            file=file,
            **place,
        )
    return list(filter(None, ("".join(each).strip("*") for each in itertools.product(*choices))))


def _active_scopes(
    scopes: Sequence[Scope], comments: pd.Series
) -> tuple[list[tuple[bool, ...]], list[Scope]]:
    """Return which scopes apply to each comment, and those that the whole file is about."""
    cued = np.zeros((len(comments), len(scopes)), bool)
    for column, scope in enumerate(scopes):
        search = re.compile("|".join(map(re.escape, scope))).search
        cued[:, column] = [search(comment) is not None for comment in comments]
    file_wide = cued.sum(axis=0) >= max(_FILE_WIDE_COMMENTS, _FILE_WIDE_SHARE * len(comments))
    # Among game reviews, one that mentions 手机 is still about the game.
    if file_wide.any():
        everywhere = [tuple(file_wide.tolist())] * len(comments)
        return everywhere, list(itertools.compress(scopes, file_wide))
    return list(map(tuple, cued.tolist())), []


class _Finder:
    """Tries only the phrases that begin with the character at hand, the longest first."""

    def __init__(self, phrases: Iterable[Keyword]) -> None:
        latest = {phrase.text: phrase for phrase in phrases}
        self._phrases: dict[str, list[Keyword]] = defaultdict(list)
        for text in sorted(latest, key=lambda text: -len(text.replace("*", ""))):
            self._phrases[text[0]].append(latest[text])
        self._patterns: dict[str, re.Pattern[str]] = {}

    def find(self, text: str) -> Iterator[tuple[int, Keyword]]:
        covered = 0
        for start, character in enumerate(text):
            if character in self._phrases:
                pattern = self._patterns.get(character) or self._compile(character)
                found = pattern.match(text, start)
                if found and found.lastindex and found.end() > covered:
                    covered = found.end()
                    yield start, self._phrases[character][found.lastindex - 1]

    def _compile(self, character: str) -> re.Pattern[str]:
        self._patterns[character] = _any_of(tuple(x.text for x in self._phrases[character]))
        return self._patterns[character]


@lru_cache(maxsize=8192)  # each mix of scopes has a finder, and they share most of their patterns
def _any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    # The empty group after each phrase tells which of them matched.
    return re.compile("|".join(f"{_pattern(phrase)}()" for phrase in phrases))


def _pattern(phrase: str) -> str:
    # A gap never spans a denial: 送*慢 is not in 送得不慢.
    pattern = f"[^不没]{{0,{LONGEST_GAP}}}?".join(map(re.escape, phrase.split("*")))
    if phrase.isascii() and phrase.isalnum():  # no "ui" in "build", nor 12315 in a longer number
        kind = "0-9" if phrase.isdigit() else "a-z"
        return f"(?<![{kind}]){pattern}(?![{kind}])"
    return pattern
