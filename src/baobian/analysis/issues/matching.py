"""Finding a topic file's phrases in clauses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from baobian.analysis.issues.topic_file import Entry, Sign
from baobian.text.clauses import Clauses

LONGEST_GAP = 5  # characters that a `*` may stand for
# A scope whose words are in this share of the comments is what the whole file is about.
_FILE_WIDE_SHARE = 0.3
_FILE_WIDE_COMMENTS = 3


def match(entries: Sequence[Entry], clauses: Clauses) -> tuple[list[tuple[int, Entry]], set[str]]:
    """Return the entries found in each clause, and the topics that are switched off.

    A phrase that lies inside a longer one is left out.
    """
    if not entries:
        return [], set()
    scopes = list(dict.fromkeys(entry.scope for entry in entries if entry.scope))
    active, file_wide = _active_scopes(scopes, list(map("".join, clauses.by_comment())))
    off = {entry.topic for entry in entries if not entry.phrase and entry.scope in {(), *file_wide}}
    entries = [entry for entry in entries if entry.phrase and entry.topic not in off]
    finders: dict[tuple[bool, ...], _Finder] = {}
    found = []
    for clause, comment in enumerate(np.unique(clauses.rows, return_inverse=True)[1].tolist()):
        key = active[comment]
        if key not in finders:
            allowed = {(), *compress(scopes, key)}
            finders[key] = _Finder(entry for entry in entries if entry.scope in allowed)
        found += [(clause, entry) for entry in finders[key].find(clauses.texts[clause])]
    return [pair for pair in found if pair[1].sign is not Sign.IGNORED], off


def _active_scopes(
    scopes: Sequence[tuple[str, ...]], comments: Sequence[str]
) -> tuple[list[tuple[bool, ...]], list[tuple[str, ...]]]:
    """Return which scopes apply to each comment, and those that the whole file is about."""
    cued = np.zeros((len(comments), len(scopes)), bool)
    for column, scope in enumerate(scopes):
        search = re.compile("|".join(map(re.escape, scope))).search
        cued[:, column] = [search(comment) is not None for comment in comments]
    file_wide = cued.sum(axis=0) >= max(_FILE_WIDE_COMMENTS, _FILE_WIDE_SHARE * len(comments))
    # Among game reviews, one that mentions 手机 is still about the game.
    if file_wide.any():
        return [tuple(file_wide.tolist())] * len(comments), list(compress(scopes, file_wide))
    return list(map(tuple, cued.tolist())), []


class _Finder:
    """Tries only the phrases that begin with the character at hand, the longest first."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        latest = {entry.phrase: entry for entry in entries}
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for phrase in sorted(latest, key=lambda phrase: -len(phrase.replace("*", ""))):
            self._entries[phrase[0]].append(latest[phrase])
        self._patterns: dict[str, re.Pattern[str]] = {}

    def find(self, text: str) -> Iterator[Entry]:
        covered = 0
        for start, character in enumerate(text):
            if character in self._entries:
                pattern = self._patterns.get(character) or self._compile(character)
                found = pattern.match(text, start)
                if found and found.lastindex and found.end() > covered:
                    covered = found.end()
                    yield self._entries[character][found.lastindex - 1]

    def _compile(self, character: str) -> re.Pattern[str]:
        self._patterns[character] = _any_of(tuple(e.phrase for e in self._entries[character]))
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
