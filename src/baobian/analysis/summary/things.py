"""The things and names that comments with a problem speak of: 摄像头, 华新搅拌站."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from baobian.analysis.ingest.export import Export
from baobian.analysis.statistics.bursts import rise
from baobian.text.masking.people import could_be_name
from baobian.text.masking.spans import fold
from baobian.text.quoting import is_printable
from baobian.text.words import Segmenter

_LONGEST = 4  # nouns in a row
_FEWEST, _SMALLEST_SHARE, _MOST = 5, 0.1, 4  # of an issue's comments, and things for one issue
_UNLIKELY = 0.001
_LEAD_IN = 16  # characters before a clause, where Chinese leaves its subject
_NEARLY_ALL = 0.8
_WORD = re.compile("[\u4e00-\u9fff]{2,}|[a-z]{2,12}[0-9]{0,2}")
# Nouns that any problem can be told with, and degrees that jieba takes for names.
_EMPTY = re.compile(
    "东西|问题|时候|时间|小时|情况|事情|感觉|结果|地方|原因|办法|意思|垃圾|[差好]评|体验|用户|玩家|顾客|"
    "客户|消费者|大家|人家|个人|建议|有点|.星|领导|太.|很."
)


class Things:
    """An index of nouns and runs of nouns, folded as a search is.

    Nothing that is masked in any comment is in it, nor anything that may be a person's name.

    Attributes:
        raising: Whether each row complains of something or makes a request.
        rows: Those among them that name each thing.
    """

    def __init__(self, export: Export, problems: pd.DataFrame) -> None:
        self.raising = np.bincount(problems["row"], minlength=len(export.masked)) > 0
        self._texts = {
            row: fold(export.masked[row]) for row in np.flatnonzero(self.raising).tolist()
        }
        segmenter, rows = Segmenter(), defaultdict(list)
        for row, text in self._texts.items():
            for word in dict.fromkeys(_nouns(segmenter.tag(text))):
                rows[word].append(row)
        private = " ".join(set(map(_hidden, export.blanked, export.masked)))
        self.rows = {
            word: np.array(rows[word])
            for word in sorted(rows)
            if len(rows[word]) >= _FEWEST and word not in private and is_printable(word)
        }
        self._known = defaultdict(list)
        for word, holders in self.rows.items():
            for row in holders.tolist():
                self._known[row].append(word)

    def naming(self, word: str, among: np.ndarray) -> np.ndarray:
        """Mark the rows `among` some that have a problem and this word, as a search would."""
        marks = among & self.raising
        marks[marks] = [word in self._texts[row] for row in np.flatnonzero(marks).tolist()]
        return marks

    def in_full(self, word: str, among: np.ndarray) -> str:
        """Return the longest name that nearly all of these rows give a thing."""
        enough = _NEARLY_ALL * among[self.rows[word]].sum()
        longer = (x for x, rows in self.rows.items() if word in x and among[rows].sum() >= enough)
        return max(longer, key=len)

    def of_issue(self, name: str, members: pd.DataFrame) -> dict[str, int]:
        """Count the things that set an issue's comments apart, and that its name does not give."""
        inside = np.bincount(members["row"], minlength=len(self.raising)) > 0
        near = {
            (row, word)
            for row, start, end in members[["row", "start", "end"]].to_numpy().tolist()
            for word in self._known[row]
            if word in self._texts[row][max(start - _LEAD_IN, 0) : end]
        }
        counts = Counter(word for _, word in sorted(near))
        telling = []
        for word, count in counts.most_common():
            if count < max(_FEWEST, _SMALLEST_SHARE * inside.sum()):
                break
            marks = np.bincount(self.rows[word], minlength=len(inside)) > 0
            excess, chance = rise(marks, inside, self.raising & ~inside)
            if chance < _UNLIKELY and excess >= count / 2:
                telling.append(self.in_full(word, inside))
        return self.count(telling, inside, [name])

    def count(self, words: Iterable[str], among: np.ndarray, told: list[str]) -> dict[str, int]:
        """Count the first few words, but for those that a name in `told` or each other repeat."""
        counts: dict[str, int] = {}
        for word in words:
            names = [*map(fold, told), *counts]
            if len(counts) < _MOST and not any(word in x or x in word for x in names):
                counts[word] = int(self.naming(word, among).sum())
        return dict(sorted(counts.items(), key=lambda pair: -pair[1]))


def _nouns(tagged: list[tuple[str, str]]) -> Iterator[str]:
    for is_noun, run in groupby(tagged, _is_noun):
        words = [word for word, _ in run] if is_noun else []
        for first in range(len(words)):
            for last in range(first, min(first + _LONGEST, len(words))):
                yield "".join(words[first : last + 1])


def _is_noun(tagged: tuple[str, str]) -> bool:
    word, tag = tagged
    if not (tag[0] == "n" or tag == "eng") or (tag == "nr" and could_be_name(word)):
        return False
    return bool(_WORD.fullmatch(word)) and not _EMPTY.fullmatch(word)


def _hidden(text: str, masked: str) -> str:
    spans = (found.span() for found in re.finditer(r"\*+", masked))
    return " ".join(fold(text[start:end]) for start, end in spans)
