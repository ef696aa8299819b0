"""The settings that say which terms stand for a text."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from baobian._estimators.estimator import check_choice, check_count
from baobian._utils.decoding import read_text
from baobian.errors import InputError
from baobian.text.ngrams import check_ngram_range
from baobian.text.stop_words import STOP_WORDS
from baobian.text.terms import Terms, Weighting
from baobian.text.tokeniser import Tokeniser

WordList: TypeAlias = Collection[str] | str | os.PathLike[str] | Literal[False] | None


@dataclass(frozen=True)
class Features:
    """A word list is the words themselves, or the path of a file with one on each line."""

    tokens: Literal["words", "characters"] = "words"
    ngram_range: Sequence[int] | None = None  # single words, or one and two characters
    stop_words: WordList = STOP_WORDS
    user_words: WordList = None
    weighting: Weighting = "counts"
    max_terms: int | None = None

    def __post_init__(self) -> None:
        check_choice("tokens", self.tokens, ("words", "characters"))
        check_choice("weighting", self.weighting, ("counts", "presence", "tfidf"))
        if self.ngram_range is not None:
            check_ngram_range(self.ngram_range)
        if self.max_terms is not None:
            check_count("max_terms", self.max_terms)

    def terms(self) -> Terms:
        """Return the unfitted terms. Files are read now, and their words go into the model."""
        stop_words = _words(self.stop_words, "stop_words")
        user_words = _words(self.user_words, "user_words")
        by_words = self.tokens == "words"
        if not by_words and (user_words or (stop_words and self.stop_words is not STOP_WORDS)):
            raise InputError.of("word_lists_need_words")
        ngram_range = self.ngram_range or (1, 1 if by_words else 2)
        tokeniser = Tokeniser(self.tokens, ngram_range, stop_words, user_words)
        return Terms(tokeniser, self.weighting, self.max_terms)


def _words(source: WordList, setting: str) -> list[str]:
    if source is None or source is False:
        return []
    if isinstance(source, str | os.PathLike):
        # jieba's dictionaries follow each word with a frequency and a tag.
        return [line.split()[0] for line in _lines(Path(source), setting) if line.strip()]
    if not isinstance(source, Collection) or not all(isinstance(word, str) for word in source):
        raise InputError.of("not_a_word_list", name=setting, value=f"{source!r:.60}")
    return list(source)


def _lines(path: Path, setting: str) -> list[str]:
    try:
        return read_text(path).splitlines()
    except OSError as error:
        raise InputError.of(
            "unreadable_word_list", name=setting, path=str(path), cause=error.strerror
        ) from error
