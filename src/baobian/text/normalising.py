"""Normalising a batch of comments at once, as one array of code points."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from baobian._utils.compiled import kernel, subroutine
from baobian.text.folding import FOLDED_PLANES, character_folds
from baobian.text.markup import blank_out

START, END = 2, 3  # the marks around each comment, which are dropped from the text itself
_SPACE, _ZERO = ord(" "), ord("0")
_LONGEST_RUN = 3
_BATCH = 4096


class Characters(NamedTuple):
    """Normalised comments laid end to end, each between a START and an END mark."""

    points: np.ndarray  # int32 code points
    bounds: np.ndarray  # comment i is points[bounds[i] : bounds[i + 1]]
    origins: np.ndarray  # where each point stood in its raw comment

    @property
    def lengths(self) -> np.ndarray:
        return self.bounds[1:] - self.bounds[:-1] - 2

    def fingerprints(self) -> np.ndarray:
        hashes = np.empty(len(self.bounds) - 1, np.uint64)
        _hash(self.points, self.bounds, hashes)
        return hashes


class Normaliser:
    """Folds width, case and script, shortens runs, and reduces links, @names and markup.

    Emoji and emoticons stay, as evidence. A saved model keeps its normaliser's table, so it does
    not depend on the version of Unicode, or of baobian, that loads it.

    >>> Normaliser().normalise(["@小王 這個ＡＰＰ太卡了！！！！！<br>[微笑]"])
    ['@ 这个app太卡了!!! [微笑]']
    """

    def __init__(self) -> None:
        self.__setstate__({"folds": character_folds()})

    def __getstate__(self) -> dict[str, np.ndarray]:
        return {"folds": self.folds}

    def __setstate__(self, state: dict[str, np.ndarray]) -> None:
        self.folds = state["folds"]
        self._table = np.arange(FOLDED_PLANES, dtype=np.int32)
        self._table[self.folds[:, 0]] = self.folds[:, 1]

    def encode(self, texts: Sequence[str]) -> Characters:
        """Return the normalised characters of `texts`, end to end."""
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        points = code_points("".join(texts))
        marked = np.empty((len(texts), 2), np.int64)
        for row, begin in marked[: _find_markup(points, lengths, marked)].tolist():
            points[begin : begin + len(texts[row])] = code_points(blank_out(texts[row]))
        folded = np.empty(len(points) + 2 * len(texts), np.int32)
        bounds, origins = np.zeros(len(texts) + 1, np.int64), np.empty_like(folded)
        size = _fold(points, lengths, self._table, folded, bounds, origins)
        return Characters(folded[:size], bounds, origins[:size])

    def normalise(self, texts: Sequence[str]) -> list[str]:
        """Return each of `texts` normalised."""
        return [text for batch in self._batches(texts) for text in _decode(batch)]

    def trace(self, text: str) -> tuple[str, np.ndarray]:
        """Return the normalised text, and the offset in `text` of each of its characters."""
        characters = self.encode([text])
        return _decode(characters)[0], characters.origins[1:-1]

    def fingerprints(self, texts: Sequence[str]) -> np.ndarray:
        """Return 64-bit hashes, equal for texts that normalise alike but for punctuation."""
        hashes = [batch.fingerprints() for batch in self._batches(texts)]
        return np.concatenate(hashes) if hashes else np.empty(0, np.uint64)

    def _batches(self, texts: Sequence[str]) -> Iterator[Characters]:
        texts = list(texts)
        return (self.encode(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH))


_standard = cache(Normaliser)


def normalise(text: str) -> str:
    """Normalise one text, as a new `Normaliser` would."""
    return _decode(_standard().encode([text]))[0]


def fingerprints(texts: Sequence[str]) -> np.ndarray:
    """Return 64-bit hashes, equal for texts that differ in punctuation, case, width or script."""
    return _standard().fingerprints(texts)


def code_points(text: str) -> np.ndarray:
    return np.array([text]).view(np.int32)[: len(text)]


def _decode(characters: Characters) -> list[str]:
    joined = characters.points.tobytes().decode("utf-32-le")
    return joined.replace(chr(START), "").split(chr(END))[:-1]


@kernel
def _find_markup(points: np.ndarray, lengths: np.ndarray, marked: np.ndarray) -> int:
    """List and count the comments that may hold markup, as (row, begin). Only they need a regex."""
    begin = count = 0
    for row, length in enumerate(lengths):
        comment = points[begin : begin + length]
        signs = slashes = ws = 0
        for at in range(length):  # no branch and no state, so that it vectorises
            point = comment[at]
            signs += (point == 0x40) | (point == 0xFF20) | (point == 0x3C) | (point == 0x26)  # @<&
            slashes += point == 0x2F
            ws += (point | 0x20) == 0x77
        marked[count, 0], marked[count, 1] = row, begin
        count += (signs > 0) | (slashes >= 2) | (ws >= 3)
        begin += length
    return count


@kernel
def _fold(
    points: np.ndarray,
    lengths: np.ndarray,
    table: np.ndarray,
    folded: np.ndarray,
    bounds: np.ndarray,
    origins: np.ndarray,
) -> int:
    """Fill in the three arrays of `Characters`, and return the number of characters."""
    begin = size = 0
    for row, length in enumerate(lengths):
        folded[size], origins[size] = START, 0
        size += 1
        previous, run = _SPACE, 1
        for at in range(length):
            point = points[np.uint64(begin + at)]
            if point < FOLDED_PLANES:
                point = table[np.uint32(point)]
            if point == 0:
                continue
            if point != previous:
                previous, run = point, 1
            elif point == _SPACE or (run >= _LONGEST_RUN and point != _ZERO):
                continue  # a run of zeros is a number, not emphasis
            else:
                run += 1
            folded[np.uint64(size)], origins[np.uint64(size)] = point, at
            size += 1
        size -= folded[size - 1] == _SPACE
        folded[size], origins[size] = END, length
        size += 1
        begin += length
        bounds[row + 1] = size
    return size


@subroutine
def is_punctuation(point: int) -> bool:
    """Whether a normalised code point is a mark, a space or ASCII, general or CJK punctuation."""
    if point < 0x80:
        return not (0x30 <= point <= 0x39 or 0x61 <= point <= 0x7A)
    return point == 0xB7 or 0x2010 <= point <= 0x203B or 0x3001 <= point <= 0x301F


@kernel
def _hash(points: np.ndarray, bounds: np.ndarray, hashes: np.ndarray) -> None:
    """FNV-1a over code points. Saved models hold its values, so it must never change."""
    for row in range(len(hashes)):
        hashes[row] = np.uint64(0xCBF29CE484222325)
        for point in points[bounds[row] : bounds[row + 1]]:
            if not is_punctuation(point):
                hashes[row] = (hashes[row] ^ np.uint64(point)) * np.uint64(0x100000001B3)
