"""BERT's tokens for normalised text: a character each, but pieces of Latin words and numbers."""

import re
from collections.abc import Iterator, Sequence

_WORD = re.compile(r"[a-z0-9]{1,24}|\S| $")
_CONTINUED = "##"


class WordPiece:
    """Greedy longest-match tokenising (Wu et al. 2016).

    >>> WordPiece(["[UNK]", "[CLS]", "[SEP]", "卡", "ios", "##13"]).encode("ios13卡顿")
    [(4, 3), (5, 5), (3, 6), (0, 7)]
    """

    def __init__(self, tokens: Sequence[str]) -> None:
        self._ids = {token: at for at, token in enumerate(tokens)}
        self.unknown, self.first, self.last = (self._ids[f"[{x}]"] for x in ("UNK", "CLS", "SEP"))
        self._ids[" "] = self._ids.get(",", self.unknown)  # where it ends a clause

    def encode(self, clause: str) -> list[tuple[int, int]]:
        """Return each token's id, and where it ends in the clause."""
        tokens = []
        for word in _WORD.finditer(clause):
            if (known := self._ids.get(word[0])) is not None:
                tokens.append((known, word.end()))
            else:
                tokens += self._pieces(clause, *word.span())
        return tokens

    def _pieces(self, clause: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
        prefix = ""
        while start < stop:
            ends = range(stop, start, -1)
            end = next((end for end in ends if prefix + clause[start:end] in self._ids), stop)
            yield self._ids.get(prefix + clause[start:end], self.unknown), end
            start, prefix = end, _CONTINUED
