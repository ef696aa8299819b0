"""What a group of opinions might be called, and what tells a true name from a near one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rjieba

from baobian.analysis.issues.codebook import Kind
from baobian.analysis.issues.judging import Features
from baobian.analysis.issues.vectors import Opinions, PhraseVectors, unit
from baobian.text.quoting import is_printable, without_link

STANDARD_NAMES = Path(__file__).parents[1] / "data" / "names.npz"

_NEAREST, _OWN, _OWN_LENGTHS = 60, 6, range(3, 10)
_MEMBERS = 200  # that a name is checked against
_RARE, UNKNOWN_RATE = 0.05, 0.7  # shares of the members
_PADDING = re.compile(
    "^[也都还就又是说]+|太|很|挺|超级|非常|特别|有点|比较|真的|实在|根本|总是|老是|(?<!不)[了啊呀的]+$"
)
_CHATTY = "cmpqruxy"  # jieba's tags for conjunctions, numbers, pronouns, particles and the like


class StandardNames(NamedTuple):
    """Names of issues in many industries, and the words in them."""

    names: np.ndarray
    kinds: np.ndarray
    uses: np.ndarray  # in how many industries
    embeddings: np.ndarray
    words: np.ndarray
    rates: np.ndarray  # how often the clauses under a name have the word too: 送餐 often, 疑似 not


@cache
def builtin_names() -> StandardNames:
    with np.load(STANDARD_NAMES) as arrays:
        return StandardNames(**arrays)


def candidates(
    groups: Sequence[Opinions], kind: Kind, standard: StandardNames, embed: PhraseVectors
) -> Iterator[tuple[list[str], Features]]:
    """Yield for each group the nearest standard names and its own phrases, with their features."""
    phrases = list(map(_own_phrases, groups))
    embed([text for each in phrases for text in each])
    rates = dict(zip(standard.words.tolist(), standard.rates.tolist(), strict=True))
    said = "\n".join(text for group in groups for text in group.texts)
    is_kind = standard.kinds == kind
    names, uses = standard.names[is_kind], standard.uses[is_kind]
    vectors = unit(standard.embeddings[is_kind])
    for group, shared in zip(groups, phrases, strict=True):
        centroid = unit(group.vectors.mean(axis=0))
        nearest = np.argsort(-vectors @ centroid)[:_NEAREST]
        own = [phrase for phrase in shared if phrase not in names[nearest]]
        offered = [*names[nearest].tolist(), *own]
        features = {
            "cosine": np.vstack([vectors[nearest], *embed(own)]) @ centroid,
            "uses": np.append(np.log(uses[nearest]), np.zeros(len(own))),
            "own": np.arange(len(offered)) >= len(nearest),
        }
        yield offered, features | _grounding(offered, group.texts[:_MEMBERS], said, rates)


def _grounding(names: list[str], texts: list[str], said: str, rates: dict[str, float]) -> dict:
    """Measure how far each name's words fall short of being the members' words.

    A word that is not `said` in any group is likely another industry's: 送餐, of air conditioners.
    """

    @cache
    def share(word: str) -> float:
        return sum(word in text for text in texts) / len(texts)

    def shortfall(word: str) -> float:
        return max(rates.get(word, UNKNOWN_RATE) - 2 * share(word), 0)

    @cache
    def foreign(word: str) -> float:
        return 0 if word in said else rates.get(word, UNKNOWN_RATE)

    names = [name.lower() for name in names]
    words = list(map(rjieba.cut, names))
    return {
        "shortfall": np.sqrt([max(map(shortfall, each)) for each in words]),
        "foreign": np.sqrt([max(map(foreign, each)) for each in words]),
        "characters unsaid": np.array([sum(share(x) < _RARE for x in name) for name in names]),
    }


def _own_phrases(group: Opinions) -> list[str]:
    """Return what members say most, less degrees and particles, where it reads as a name."""
    counts = Counter(_PADDING.sub("", without_link(text)) for text in group.texts)
    short = (x for x, _ in counts.most_common() if len(x) in _OWN_LENGTHS and is_printable(x))
    phrases = (x for x in short if not any(tag[0] in _CHATTY for _, tag in rjieba.tag(x)))
    return list(islice(phrases, _OWN))
