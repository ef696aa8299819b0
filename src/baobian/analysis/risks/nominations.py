"""The words that may tell of a risk, and the text around each. None is a risk by itself."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from baobian.analysis.issues.topic_file import TopicFile
from baobian.text.clauses import Clauses
from baobian.text.normalising import code_points
from baobian.text.trie import Trie

WORDS = Path(__file__).parents[1] / "data" / "risk_words.txt"
REACH = 40  # characters of context on each side
BREAK = ","  # stands between clauses


def nominate(clauses: Clauses) -> pd.DataFrame:
    """Return a line for each use of a word in `data/risk_words.txt`.

    It has the `row` and `clause`, the `word` with its `reason` and `family` of like words, the
    comment's text `before` and `after` it, and the comment's `previous` and `next` family, if any.

    >>> found = nominate(Clauses.of(["紧挨着火车站", "才用两天，突然冒烟了！"]))
    >>> found[["row", "family", "before", "word", "after"]].to_numpy().tolist()
    [[1, 'safety fire', '才用两天,突然', '冒烟', '了']]
    """
    trie, is_word, families = _words()
    text = BREAK.join(clauses.texts)
    bounds = np.cumsum(np.fromiter(map(len, ["", *clauses.texts]), np.int64) + 1) - 1
    matches = trie.longest_matches(code_points(text), is_word)
    begins, ends, nodes = matches[families[matches[:, 2]] != "ignored"].T
    found = np.searchsorted(bounds, begins, "right") - 1
    rows = clauses.rows[found]
    firsts = np.maximum(begins - REACH, bounds[np.searchsorted(clauses.rows, rows)])
    lasts = np.minimum(ends + REACH, bounds[np.searchsorted(clauses.rows, rows, "right")] - 1)

    def between(starts: np.ndarray, stops: np.ndarray) -> list[str]:
        return [text[at:to] for at, to in zip(starts.tolist(), stops.tolist(), strict=True)]

    family = pd.Series(families[nodes], dtype=object)
    return pd.DataFrame(
        {
            "row": rows,
            "clause": found,
            "word": between(begins, ends),
            "reason": family.str.split().str[0],
            "family": family,
            "before": between(firsts, begins),
            "after": between(ends, lasts),
            "previous": family.groupby(rows).shift(1, fill_value=""),
            "next": family.groupby(rows).shift(-1, fill_value=""),
        }
    )


@cache
def _words() -> tuple[Trie, np.ndarray, np.ndarray]:
    """Return the trie, and for each of its nodes whether a word ends there and of which family."""
    entries = TopicFile.parse(WORDS.read_text("utf-8")).entries
    topics = {entry.phrase: entry.topic for entry in entries}
    trie, ends = Trie.of(topics)
    families = np.full(len(trie), "", object)
    families[ends] = list(topics.values())
    return trie, (families != "").astype(np.int8), families
