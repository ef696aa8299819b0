"""What the risk model sees of a nomination, as hashed features (Weinberger et al. 2009).

Most features come both alone and crossed with the word's reason or family, so that a rare word
borrows from common ones. Their scales, chosen by cross-validation, set how freely each is learned.
"""

import zlib
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from baobian.analysis.risks.nominations import BREAK, REACH
from baobian.classifier.model import CommentClassifier, load
from baobian.tables.parsing.labels import NEGATIVE
from baobian.text.grammar import Grammar
from baobian.text.normalising import END, START, Characters, Normaliser, code_points

_BITS = 18
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_CONSTRUCTION, _TONE, _ADJACENT, _NEAR, _FAR = 1.5, 0.7, 0.25, 0.35, 1.6  # scales
_NEAR_REACH, _NEAR_DECAY = 14, 8.0  # characters
_SUREST = 6.0  # log-odds
# The grammar negates only the words of its lexicon, so one of them stands in for each of ours.
_STAND_IN = "过敏"

# Keys with a row for each nomination, and their values.
_Block = tuple[np.ndarray, np.ndarray | float]


def features(found: pd.DataFrame) -> sparse.csr_array:
    """Return a row for each line of `nominate`. A row may name a column twice."""
    blocks = [np.broadcast_arrays(*block) for block in _blocks(found)]
    hashes = [_mix(keys, salt) >> np.uint64(64 - _BITS) for salt, (keys, _) in enumerate(blocks)]
    columns = np.hstack(hashes, dtype=np.int32, casting="unsafe")
    values = np.hstack([values for _, values in blocks], dtype=np.float32)
    bounds = np.arange(len(found) + 1, dtype=np.int32) * columns.shape[1]
    return sparse.csr_array((values.ravel(), columns.ravel(), bounds), (len(found), 1 << _BITS))


def _blocks(found: pd.DataFrame) -> Iterator[_Block]:
    word, family, reason = (_keys(found[name].tolist()) for name in ("word", "family", "reason"))
    anything = np.zeros_like(word)
    groups = np.hstack([anything, reason, family])
    yield np.hstack([groups, word]), 1.0
    for other in found.previous.tolist(), found.next.tolist():
        yield _mix(_keys(other), np.hstack([anything, family])), _keys(other) != 0

    befores, words, afters = found.before.tolist(), found.word.tolist(), found.after.tolist()
    yield _mix(groups[:, :2], _construction(befores, afters)), _CONSTRUCTION
    for reach in REACH, _NEAR_REACH:
        parts = zip(befores, words, afters, strict=True)
        yield groups, _TONE * _tone([a[-reach:] + b + c[:reach] for a, b, c in parts])

    before, after = _points(text[::-1] for text in befores), _points(afters)  # both run outwards
    fading = _NEAR * np.exp(-np.arange(_NEAR_REACH) / _NEAR_DECAY)
    for side in before, after:
        adjacent = np.hstack([_mix(anything, *np.hsplit(side[:, :n], n)) for n in (1, 2, 3)])
        for group in anything, family, word:
            yield _mix(adjacent, group), _ADJACENT
        grams, present = _grams(side[:, : _NEAR_REACH + 1])
        for group in anything, reason, family:
            yield _mix(grams, group), present * np.tile(fading, 2)

    grams, present = _grams(np.hstack([before[:, ::-1], anything, after]))
    size = present.sum(axis=1, keepdims=True) + 16
    yield anything, np.log(size) / 4 - 1
    for group in anything, reason:
        yield _mix(grams, group), present * _FAR / np.sqrt(size)


def _construction(befores: list[str], afters: list[str]) -> np.ndarray:
    """Return what the grammar leaves in each word's place: a mask if it is negated or expected."""
    heads = [chr(START) + text.rpartition(BREAK)[2] for text in befores]
    tails = [_STAND_IN + text.partition(BREAK)[0] + chr(END) for text in afters]
    parts = [part for pair in zip(heads, tails, strict=True) for part in pair]
    bounds = np.cumsum([0, *map(len, parts)])
    points = code_points("".join(parts))
    parse = _grammar().parse(Characters(points, bounds[::2].copy(), np.arange(len(points))))
    return parse.points[bounds[1::2], None].astype(np.uint64)


def _tone(texts: list[str]) -> np.ndarray:
    """Return the built-in model's log-odds of a complaint, scaled to lie within 1 of 0."""
    model = _sentiment()
    chances = model.predict_proba(texts)[:, model.classes_ == NEGATIVE]
    return np.clip(logit(chances), -_SUREST, _SUREST) / _SUREST


@cache
def _grammar() -> Grammar:
    return Grammar(Normaliser())


@cache
def _sentiment() -> CommentClassifier:
    return load()


def _points(texts: Iterable[str]) -> np.ndarray:
    padded = "".join(text.ljust(REACH, "\0") for text in texts)
    return code_points(padded).astype(np.uint64).reshape(-1, REACH)


def _grams(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the keys of the 1-grams and 2-grams, and which of them are not padding."""
    firsts = points[:, :-1]
    return np.hstack([firsts, _mix(firsts, points[:, 1:])]), np.tile(firsts != 0, 2)


def _keys(names: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(name.encode()) for name in names], np.uint64)[:, None]


def _mix(keys: np.ndarray, *others: np.ndarray | int) -> np.ndarray:
    for other in others:
        keys = (keys * _GOLDEN + other) * _GOLDEN
    return keys
