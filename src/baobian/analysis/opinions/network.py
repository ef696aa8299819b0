"""The built-in clause model: a small convolutional network over characters, run in NumPy.

It is distilled from a fine-tuned BERT (see `builtin/opinions`). Convolutions read each comment,
their outputs are pooled by clause, and each clause is then judged beside its neighbours and its
comment as a whole.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from baobian._utils.softmax import softmax
from baobian.text.normalising import code_points

WEIGHTS = Path(__file__).parents[1] / "data" / "network.npz"

# A bare verdict, such as 差评 or 不错, names nothing that could be fixed or advertised.
KINDS = ("none", "complaint", "bare complaint", "praise", "bare praise", "request", "question")
# What the labellers of the public corpora would mark, which is less than `KINDS` covers.
POLARITIES = ("none", "negative", "positive")
STANCES = ("complaint", "mixed", "praise", "neutral")
DILATIONS = (1, 2)
GAP = sum(DILATIONS) + 1  # blanks between comments, so that none can affect another

_BATCH_CHARACTERS = 4096


class Outputs(NamedTuple):
    """Probabilities, with a line for each clause; `stances` has one for each comment."""

    kinds: np.ndarray
    polarities: np.ndarray
    topics: np.ndarray
    gists: np.ndarray  # not probabilities: unit vectors, close for clauses that make one point
    stances: np.ndarray


class Layout(NamedTuple):
    """Comments laid end to end."""

    points: np.ndarray  # code points, 0 in the gaps
    inside: np.ndarray  # the places that are not in a gap
    lengths: np.ndarray  # of each clause
    sizes: np.ndarray  # how many clauses each comment has

    @classmethod
    def of(cls, comments: Sequence[Sequence[str]]) -> "Layout":
        gap = "\0" * GAP
        joined = gap + gap.join(map("".join, comments)) + gap
        points = code_points(joined)
        lengths = np.array([len(clause) for clauses in comments for clause in clauses])
        return cls(points, np.flatnonzero(points), lengths, np.array(list(map(len, comments))))

    @property
    def bigrams(self) -> np.ndarray:
        return np.roll(self.points, 1).astype(np.int64) << 21 | self.points


def look_up(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return each key's place in the sorted `known`, counted from 1, or 0 if it is not there."""
    places = np.searchsorted(known, keys, "right")
    return np.where(known[places - 1] == keys, places, 0)


class Network:
    """Takes comments as lists of normalised clauses, each with its closing mark; none is empty."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._characters, self._bigrams = arrays["known_characters"], arrays["known_bigrams"]
        self._weights = {
            name: arrays[name] * arrays[f"{name}.scale"].astype(np.float32)
            for name in arrays
            if f"{name}.scale" in arrays
        }

    def score(self, comments: Sequence[Sequence[str]]) -> Iterator[Outputs]:
        """Yield the scores of successive batches, which the caller may reduce as they come."""
        return map(self._score, _batches(comments))

    def pauses(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Return, for each character of unpunctuated texts, how likely a clause is to end there."""
        found: list[np.ndarray] = []
        for layout in _batches([[text] for text in texts]):
            logits = self._dense("pause", self._convolve(layout))[:, 0]
            found += np.split(1 / (1 + np.exp(-logits)), np.cumsum(layout.lengths)[:-1])
        return found

    def _score(self, layout: Layout) -> Outputs:
        clauses = _relu(self._dense("clause", _pool(self._convolve(layout), layout.lengths)))
        comments = _relu(self._dense("comment", _pool(clauses, layout.sizes)))
        ends = np.cumsum(layout.sizes)
        before, after = np.roll(clauses, 1, axis=0), np.roll(clauses, -1, axis=0)
        before[ends - layout.sizes] = after[ends - 1] = 0
        context = np.hstack([clauses, before, after, comments.repeat(layout.sizes, axis=0)])
        hidden = _relu(self._dense("context", context))
        gists = self._dense("gists", hidden)
        return Outputs(
            kinds=softmax(self._dense("kinds", hidden)),
            polarities=softmax(self._dense("polarities", hidden)),
            topics=softmax(self._dense("topics", hidden)),
            gists=gists / np.linalg.norm(gists, axis=1, keepdims=True),
            stances=softmax(self._dense("stances", comments)),
        )

    def _convolve(self, layout: Layout) -> np.ndarray:
        characters = self._weights["characters.weight"][look_up(self._characters, layout.points)]
        bigrams = self._weights["bigrams.weight"][look_up(self._bigrams, layout.bigrams)]
        hidden = np.hstack([characters, bigrams])
        for layer, step in enumerate(DILATIONS):
            window = np.hstack([hidden[: -2 * step], hidden[step:-step], hidden[2 * step :]])
            hidden[step:-step] += _relu(self._dense(f"convolutions.{layer}", window))
        return hidden[layout.inside]

    def _dense(self, layer: str, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self._weights[f"{layer}.weight"].T
        outputs += self._weights[f"{layer}.bias"]
        return outputs


@cache
def builtin_network() -> Network:
    with np.load(WEIGHTS) as arrays:
        return Network(arrays)


def _batches(comments: Sequence[Sequence[str]]) -> Iterator[Layout]:
    first = characters = 0
    for at, clauses in enumerate(comments, start=1):
        characters += GAP + sum(map(len, clauses))
        if characters >= _BATCH_CHARACTERS or at == len(comments):
            yield Layout.of(comments[first:at])
            first, characters = at, 0


def _pool(vectors: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the maximum and the mean of each run of `lengths` vectors, side by side."""
    starts = np.cumsum(lengths) - lengths
    means = np.add.reduceat(vectors, starts) / lengths[:, None].astype(np.float32)
    return np.hstack([np.maximum.reduceat(vectors, starts), means])


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)
