"""The built-in clause model: from the encoder's outputs for tokens to predictions for clauses."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from baobian._utils import progress
from baobian.analysis.opinions.classes import OUTPUTS, REASONS, STANCES, WINDOW
from baobian.analysis.opinions.encoder import Encoder, window_bounds
from baobian.analysis.opinions.predictions import OPINION_KINDS, SPECIFIC, Predictions
from baobian.analysis.opinions.spooling import SpooledRows
from baobian.analysis.opinions.topics import TOPICS
from baobian.text import normalise
from baobian.text.clauses import Clauses

# The probability that each of `OPINION_KINDS` needs, chosen on builtin/labels/development.
_NEEDED = np.array([0.35, 0.45, 0.27, 0.4])
_LIKELY_TOPIC = 0.8  # below it, the likeliest topic is there more often wrong than right
_LIKELY_PAUSE = 0.6
# In characters. A longer comment is read in parts, so that memory does not depend on it.
_BATCH, _LONGEST = 40_000, 5_000
_COLUMNS = {
    name: slice(end - size, end)
    for (name, size), end in zip(OUTPUTS.items(), accumulate(OUTPUTS.values()), strict=True)
}


class BertClauseModel:
    """A `ClauseModel` over an `Encoder`.

    >>> read = builtin_clause_model().read(["味道不错，就是送得太慢，希望多放点辣"])
    >>> read.clauses["kind"].tolist()
    ['praise', 'complaint', 'request']
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def read(self, comments: Sequence[str]) -> Predictions:
        embeddings = SpooledRows(OUTPUTS["embeddings"])
        tables, stances = [], np.zeros((len(comments), len(STANCES)))
        tokens = np.zeros((len(comments), 1))
        with progress.long_task("Reading comments", total=sum(map(len, comments))) as advance:
            for places in _batches(comments):
                parts = [comments[row][start : start + _LONGEST] for row, start in places.tolist()]
                clauses, scores, sizes = self._score(Clauses.of(parts))
                rows, offsets = places[clauses.rows].T
                starts, ends = clauses.spans.T + offsets
                located = {"row": rows, "start": starts, "end": ends, "text": clauses.texts}
                tables.append(pd.DataFrame(located | _decide(scores)))
                embeddings.append(_quantised(scores[:, _COLUMNS["embeddings"]]))
                np.add.at(stances, rows, scores[:, _COLUMNS["stances"]] * sizes[:, None])
                np.add.at(tokens, rows, sizes[:, None])
                advance(sum(map(len, parts)))
        stances = softmax(stances / np.maximum(tokens, 1), axis=1) * (tokens > 0)
        return Predictions(pd.concat(tables, ignore_index=True), embeddings, stances)

    def embed(self, phrases: Sequence[str]) -> np.ndarray:
        wordpiece = self._encoder.wordpiece
        lines = (wordpiece.encode(normalise(phrase).strip())[:WINDOW] for phrase in phrases)
        windows = [tuple(token for token, _ in line) or (wordpiece.unknown,) for line in lines]
        sizes = np.array(list(map(len, windows)), int)
        return _quantised(_means(self._encoder.encode(windows), sizes)[:, _COLUMNS["embeddings"]])

    def _score(self, clauses: Clauses) -> tuple[Clauses, np.ndarray, np.ndarray]:
        """Return the clauses, cut again where they run on, with their mean outputs and sizes."""
        windows: list[tuple[int, ...]] = []
        lengths: list[int] = []
        ends: list[int] = []
        for comment in clauses.by_comment():
            tokens = list(map(self._encoder.wordpiece.encode, comment))
            ids = tuple(token for clause in tokens for token, _ in clause)
            windows += [ids[at:to] for at, to in window_bounds(list(accumulate(map(len, tokens))))]
            lengths += map(len, tokens)
            ends += (end for clause in tokens for _, end in clause)
        outputs = self._encoder.encode(windows)
        # Each token's last character. A closing mark stands with the character before it.
        starts, stops = (np.repeat(x, lengths) for x in (clauses.bounds[:-1], clauses.bounds[1:]))
        places = np.minimum(starts + np.array(ends, np.intp), stops) - 1
        pauses = expit(outputs[:, _COLUMNS["pauses"].start]) >= _LIKELY_PAUSE
        clauses = clauses.cut_run_ons(places[pauses])
        sizes = np.diff(np.searchsorted(places, clauses.bounds))
        return clauses, _means(outputs, sizes), sizes


@cache
def builtin_clause_model() -> BertClauseModel:
    return BertClauseModel(Encoder())


def _batches(comments: Sequence[str]) -> Iterator[np.ndarray]:
    """Yield the row and start of some parts of comments at a time, and at least one batch."""
    places: list[tuple[int, int]] = []
    size = 0
    for row, comment in enumerate(comments):
        for start in range(0, len(comment), _LONGEST):
            if size >= _BATCH:
                yield np.array(places)
                places, size = [], 0
            places.append((row, start))
            size += min(len(comment) - start, _LONGEST)
    yield np.array(places, int).reshape(-1, 2)


def _decide(scores: np.ndarray) -> dict[str, np.ndarray | pd.Series]:
    classes = softmax(scores[:, _COLUMNS["classes"]], axis=1)
    named, bare, question = classes[:, 1:-1:2], classes[:, 2:-1:2], classes[:, -1]
    kinds = np.column_stack([named + bare, question])
    best = (kinds / _NEEDED).argmax(axis=1)
    confidence = kinds[np.arange(len(best)), best]
    specific = named.sum(axis=1) / ((named + bare).sum(axis=1) + 1e-9)
    topics = softmax(scores[:, _COLUMNS["topics"]], axis=1)[:, : len(TOPICS)]
    has_topic = (topics.max(axis=1) >= _LIKELY_TOPIC) & (specific >= SPECIFIC)
    risks = expit(scores[:, _COLUMNS["risks"]])
    is_main = risks >= np.minimum(risks.max(axis=1), 0.5)[:, None]  # the first is the gravest
    return {
        "kind": _named(np.where(confidence >= _NEEDED[best], best, -1), OPINION_KINDS),
        "confidence": confidence,
        "specific": specific,
        "topic": _named(np.where(has_topic, topics.argmax(axis=1), -1), list(TOPICS)),
        "risk": _named(is_main.argmax(axis=1), REASONS),
        "risk_probability": risks.max(axis=1),
    }


def _named(codes: np.ndarray, names: Sequence[str]) -> pd.Series:
    return pd.Series(np.array([*names, None], object)[codes], dtype=object)


def _means(vectors: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.add.reduceat(vectors, np.cumsum(sizes) - sizes) / sizes[:, None].astype(np.float32)


def _quantised(vectors: np.ndarray) -> np.ndarray:
    """Only their directions matter, and a large export has millions of them."""
    return np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
