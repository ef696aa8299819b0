"""From raw comments to their terms: words or characters, alone or in runs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from baobian.text.normalising import Normaliser
from baobian.text.stop_words import STOP_WORDS
from baobian.text.words import Segmenter

_BATCH = 4096


class Tokeniser:
    """Normalises and cuts comments. It learns nothing, so any worker can run a copy.

    >>> list(Tokeniser().split(["這個不好吃！"]))
    [['不', '好吃']]
    >>> Tokeniser("characters", (2, 2)).spans("<b>太慢了")
    [('太慢', 3, 5), ('慢了', 4, 6)]
    """

    def __init__(
        self,
        tokens: Literal["words", "characters"] = "words",
        ngram_range: Sequence[int] = (1, 1),
        stop_words: Iterable[str] = STOP_WORDS,
        user_words: Iterable[str] = (),
    ) -> None:
        self.ngram_range = (int(ngram_range[0]), int(ngram_range[1]))
        self.normaliser = Normaliser()
        self.segmenter = None
        if tokens == "words":
            self.segmenter = Segmenter(
                self.normaliser.normalise(list(user_words)),
                self.normaliser.normalise(list(stop_words)),
            )

    def split(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """Yield the words or characters of each text."""
        for at in range(0, len(texts), _BATCH):
            for text in self.normaliser.normalise(texts[at : at + _BATCH]):
                yield self.segmenter.split(text) if self.segmenter else list(text.replace(" ", ""))

    def ngrams(self, tokens: list[str]) -> list[str]:
        if self.ngram_range == (1, 1):
            return tokens
        join = (" " if self.segmenter else "").join
        return [join(tokens[start:end]) for start, end in self._windows(len(tokens))]

    def tokens_of(self, term: str) -> list[str]:
        return term.split(" ") if self.segmenter else list(term)

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """Return the terms of `text`, each with its start and end in the text as it was typed."""
        normalised, origins = self.normaliser.trace(text)
        if self.segmenter:
            tokens = self.segmenter.spans(normalised)
        else:
            tokens = [(token, at, at + 1) for at, token in enumerate(normalised) if token != " "]
        terms = self.ngrams([token for token, _, _ in tokens])
        return [
            (term, int(origins[tokens[start][1]]), int(origins[tokens[end - 1][2] - 1]) + 1)
            for term, (start, end) in zip(terms, self._windows(len(tokens)), strict=True)
        ]

    def _windows(self, n_tokens: int) -> Iterator[tuple[int, int]]:
        shortest, longest = self.ngram_range
        for length in range(shortest, longest + 1):
            yield from enumerate(range(length, n_tokens + 1))
