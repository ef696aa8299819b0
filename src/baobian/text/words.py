"""Chinese word segmentation, by jieba's dictionary and hidden Markov model."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import rjieba

from baobian.text.stop_words import STOP_WORDS

# jieba would cut an emoticon such as [微笑] in three, and cannot take half of a surrogate pair.
_UNCUT = re.compile(r"(\[[^\W\d]{1,8}\]|[\ud800-\udfff])")
_LETTER_OR_EMOJI = re.compile(r"[^\W_]|[\u2600-\u27bf\u2b50\U0001f300-\U0001faff]")


class Segmenter:
    """Cuts normalised text into words. Threads may share one, and it can be pickled.

    `user_words` join the dictionary of this segmenter alone. Like the text, they and the
    `stop_words` are expected in normalised form.

    >>> Segmenter().split("这个麻辣香锅不好吃,但是送货很快👍")
    ['麻辣', '香锅', '不', '好吃', '但是', '送货', '很快', '👍']
    >>> Segmenter(user_words=["麻辣香锅"]).split("麻辣香锅不好吃")
    ['麻辣香锅', '不', '好吃']
    """

    def __init__(
        self, user_words: Iterable[str] = (), stop_words: Iterable[str] = STOP_WORDS
    ) -> None:
        # A word's frequency depends on those added before it, so the order is fixed.
        self.user_words = tuple(sorted(set(user_words), key=lambda word: (len(word), word)))
        self.stop_words = frozenset(stop_words)

    def split(self, text: str) -> list[str]:
        """Return the words and emoji, without stop words, spaces and punctuation."""
        return [word for word in self._cut(text) if self._keeps(word)]

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """Return what `split` does, each word with its start and end in `text`."""
        spans, end = [], 0
        for word in self._cut(text):
            start, end = end, end + len(word)
            if self._keeps(word):
                spans.append((word, start, end))
        return spans

    def tag(self, text: str) -> list[tuple[str, str]]:
        """Return every piece of `text` with its part of speech, which is "x" for non-words."""
        tagged: list[tuple[str, str]] = []
        for piece, uncut in _pieces(text):
            tagged += [(piece, "x")] if uncut else self._jieba.tag(piece)
        return tagged

    def _cut(self, text: str) -> list[str]:
        words: list[str] = []
        for piece, uncut in _pieces(text):
            words += [piece] if uncut else self._jieba.cut(piece)
        return words

    def _keeps(self, word: str) -> bool:
        return word not in self.stop_words and _LETTER_OR_EMOJI.search(word) is not None

    @functools.cached_property
    def _jieba(self) -> Any:
        return dictionary(self.user_words)

    def __getstate__(self) -> dict[str, Any]:
        return {"user_words": self.user_words, "stop_words": sorted(self.stop_words)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.user_words = tuple(state["user_words"])
        self.stop_words = frozenset(state["stop_words"])


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    for position, piece in enumerate(_UNCUT.split(text)):
        yield piece, position % 2 == 1


@functools.lru_cache(maxsize=4)
def dictionary(user_words: tuple[str, ...]) -> Any:
    """Load jieba's 25 MB dictionary, which is never changed once it has been handed out.

    rjieba's ready-made one is avoided, because any other code in the process may add to it.
    """
    jieba = rjieba.Jieba()
    for word in user_words:
        jieba.add_word(word, None, "n")  # None: just frequent enough to be kept whole
    return jieba
