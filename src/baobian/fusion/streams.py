"""The two streams that the fusion reads: character n-grams, and cue words in their grammar."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from baobian._utils.compiled import kernel
from baobian.text.grammar import Grammar, Parse
from baobian.text.ngrams import learn_ngrams
from baobian.text.normalising import Characters, Normaliser, is_punctuation
from baobian.text.tokens import Tokens


class Streams(NamedTuple):
    characters: Characters
    parse: Parse
    ngrams: Tokens
    known: np.ndarray  # whether each comment has a character or word that the model knows

    @property
    def tokens(self) -> tuple[Tokens, Tokens]:
        return self.ngrams, self.parse.cues


class StreamTokeniser:
    def __init__(self, ngram_range: Sequence[int], *, use_lexicon: bool) -> None:
        self.shortest, self.longest = ngram_range
        self.normaliser = Normaliser()
        self.grammar = Grammar(self.normaliser, use_lexicon=use_lexicon)

    @property
    def sizes(self) -> tuple[int, int]:
        """The number of distinct tokens in each stream."""
        return len(self.vocabulary), self.grammar.n_tokens

    def learn(self, texts: Sequence[str], min_count: int, max_ngrams: int) -> Streams:
        characters = self.normaliser.encode(texts)
        parse = self.grammar.parse(characters)
        self.vocabulary = learn_ngrams(parse.points, self.longest, min_count, max_ngrams)
        return self._streams(characters, parse)

    def split(self, texts: Sequence[str]) -> Streams:
        characters = self.normaliser.encode(texts)
        return self._streams(characters, self.grammar.parse(characters))

    def _streams(self, characters: Characters, parse: Parse) -> Streams:
        ids = self.vocabulary.ngrams(parse.points, self.longest)
        ngrams = Tokens(
            np.ascontiguousarray(ids[:, self.shortest - 1 :]), parse.clause_bounds, *parse.cues[2:]
        )
        known = parse.opinion_words > 0
        _mark_known(ids, characters.points, characters.bounds, known)
        return Streams(characters, parse, ngrams, known)


@kernel
def _mark_known(ids: np.ndarray, points: np.ndarray, bounds: np.ndarray, known: np.ndarray) -> None:
    for row in range(len(known)):
        for at in range(bounds[row], bounds[row + 1]):
            if known[row]:
                break
            known[row] = ids[at, 0] > 0 and not is_punctuation(points[at])
