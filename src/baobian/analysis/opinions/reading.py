"""What each clause says: its kind, its topic and its gist, from the built-in network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from baobian.analysis.opinions.network import STANCES, Outputs, builtin_network
from baobian.analysis.opinions.topics import TOPICS
from baobian.text.clauses import Clauses

OPINION_KINDS = ("complaint", "praise", "request", "question")
# The probability that each kind needs, chosen on the examples kept out of the network's training.
_NEEDED = np.array([0.33, 0.45, 0.18, 0.2])
_POLARITY_WEIGHT = 0.9  # of the output that learned from people's labels, against the model labels'
_LIKELY_TOPIC = 0.7
SPECIFIC = 0.5  # below this, an opinion is a bare verdict


@dataclass(frozen=True)
class ClauseReading:
    """Every clause of some comments, with the network's reading of it.

    Attributes:
        table: A row for each clause: `row`, `start`, `end`; its `kind`, or None, and the
            `confidence` in that; how `specific` it is, from 0 for a bare verdict to 1; its `topic`.
        gists: Unit vectors, close for clauses that make the same point.
        stances: (comments, `STANCES`) probabilities, 0 for a comment with no clause.

    >>> ClauseReading.of(["味道不错，就是送得太慢，希望多放点辣"]).table["kind"].tolist()
    ['praise', 'complaint', 'request']
    """

    clauses: Clauses
    table: pd.DataFrame
    gists: np.ndarray
    stances: np.ndarray

    @classmethod
    def of(cls, comments: Sequence[str]) -> "ClauseReading":
        network = builtin_network()
        clauses = Clauses.of(comments, network.pauses)
        # A blank comment is scored too, so that there is always a batch to take shapes from.
        batches = map(_reduce, network.score([*clauses.by_comment(), ["。"]]))
        kinds, confidence, specific, topics, gists, read = (
            np.concatenate(part)[:-1] for part in zip(*batches, strict=True)
        )
        stances = np.zeros((len(comments), len(STANCES)))
        stances[np.unique(clauses.rows)] = read
        table = pd.DataFrame(
            {
                "row": clauses.rows,
                "start": clauses.spans[:, 0],
                "end": clauses.spans[:, 1],
                "kind": _named(kinds, OPINION_KINDS),
                "confidence": confidence,
                "specific": specific,
                "topic": _named(topics, list(TOPICS)),
            }
        )
        return cls(clauses, table, gists, stances)


def _reduce(scores: Outputs) -> tuple[np.ndarray, ...]:
    _, complaint, bare_complaint, praise, bare_praise, request, question = scores.kinds.T
    chances = np.column_stack([complaint + bare_complaint, praise + bare_praise, request, question])
    # People marked no requests or questions, so their labels have a say only in the rest.
    marked = scores.polarities[:, 1:] * (1 - request - question)[:, None]
    chances[:, :2] += _POLARITY_WEIGHT * (marked - chances[:, :2])
    best = (chances / _NEEDED).argmax(axis=1)
    confidence = chances[np.arange(len(best)), best]
    kinds = np.where(confidence >= _NEEDED[best], best, -1)
    named = complaint + praise + request
    specific = named / (named + bare_complaint + bare_praise + 1e-9)
    likely = (scores.topics[:, : len(TOPICS)].max(axis=1) >= _LIKELY_TOPIC) & (specific >= SPECIFIC)
    topics = np.where(likely, scores.topics.argmax(axis=1), -1)
    return kinds, confidence, specific, topics, scores.gists.astype(np.float16), scores.stances


def _named(codes: np.ndarray, names: Sequence[str]) -> pd.Series:
    return pd.Series(np.array([*names, None], object)[codes], dtype=object)
