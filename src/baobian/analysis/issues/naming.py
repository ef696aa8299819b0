"""From a group of opinions to an entry of a codebook: examples, and a name that is true of it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import rjieba

from baobian.analysis.issues.codebook import Entry, Kind
from baobian.analysis.issues.vectors import Opinions, PhraseVectors, unit
from baobian.analysis.opinions.topics import majority
from baobian.text.quoting import is_printable, without_link

STANDARD_NAMES = Path(__file__).parents[1] / "data" / "names.npz"

_EXAMPLES, _EXAMPLE_CANDIDATES, _DESCRIBED_BY = 10, 20, 3
_EXAMPLE_LENGTHS, _NAME_LENGTHS = range(2, 31), range(2, 10)
_NAME_CANDIDATES = 30
_TRUE_OF = 0.4  # the cosine from which a name is true of an opinion
_MASKED = re.compile(r"\*\*")


class Namer(Protocol):
    def name(
        self, groups: Sequence[Opinions], kind: Kind, embed: PhraseVectors
    ) -> list[Entry | None]:
        """Return an entry for each group, or None for one that no name is true of."""


class StandardNames(NamedTuple):
    """Names that readers gave to issues in many industries, and the vector of each."""

    names: np.ndarray
    kinds: np.ndarray
    uses: np.ndarray  # how many comments had each
    embeddings: np.ndarray


@cache
def builtin_names() -> StandardNames:
    with np.load(STANDARD_NAMES) as arrays:
        return StandardNames(**arrays)


@dataclass(frozen=True)
class CandidateNamer:
    """Chooses among the nearest standard names and the members' own short phrases."""

    standard: StandardNames = field(default_factory=builtin_names)

    def name(
        self, groups: Sequence[Opinions], kind: Kind, embed: PhraseVectors
    ) -> list[Entry | None]:
        wordings = list(map(_wordings, groups))
        embed([text for each in wordings for text in each])  # all at once is much quicker
        standard = StandardNames(*(x[self.standard.kinds == kind] for x in self.standard))
        standard = standard._replace(embeddings=unit(standard.embeddings))
        pairs = zip(groups, wordings, strict=True)
        return [_entry(group, x, embed(x), standard) if x else None for group, x in pairs]


def _entry(
    group: Opinions, wordings: list[str], vectors: np.ndarray, standard: StandardNames
) -> Entry | None:
    centroid = group.vectors.mean(axis=0)
    if not (name := _best_name(group, wordings, vectors, standard)):
        return None
    examples = [wordings[at] for at in _herd(vectors, centroid, _EXAMPLES)]
    typical = [wordings[at] for at in np.argsort(-vectors @ centroid + _long(wordings))]
    said = [text for text in typical if text != name and is_printable(text)][:_DESCRIBED_BY]
    topic = majority(group.table["topic"].tolist())
    return Entry(name, topic, "、".join(said), tuple(examples), origin="drafted")


def _long(texts: list[str]) -> np.ndarray:
    return np.array([0.01 * max(len(text) - 8, 0) for text in texts])


def _wordings(group: Opinions) -> list[str]:
    """Return different clauses that, between them, stand for the group."""
    firsts = {text: at for at, text in reversed(list(enumerate(map(without_link, group.texts))))}
    texts = [text for text in firsts if len(text) in _EXAMPLE_LENGTHS and not _MASKED.search(text)]
    vectors = group.vectors[[firsts[text] for text in texts]]
    return [texts[at] for at in _herd(vectors, group.vectors.mean(axis=0), _EXAMPLE_CANDIDATES)]


def _herd(vectors: np.ndarray, centroid: np.ndarray, most: int) -> list[int]:
    """Pick vectors one by one so that their mean points at the centroid (Welling 2009)."""
    chosen: list[int] = []
    for _ in range(min(most, len(vectors))):
        fit = unit(vectors + vectors[chosen].sum(axis=0)) @ centroid
        fit[chosen] = -np.inf
        chosen.append(int(fit.argmax()))
    return chosen


def _best_name(
    group: Opinions, wordings: list[str], vectors: np.ndarray, standard: StandardNames
) -> str | None:
    centroid = unit(group.vectors.mean(axis=0))
    nearest = np.argsort(-standard.embeddings @ centroid)[:_NAME_CANDIDATES]
    own = [at for at, x in enumerate(wordings) if len(x) in _NAME_LENGTHS and is_printable(x)]
    names = [*standard.names[nearest].tolist(), *(wordings[at] for at in own)]
    candidates = np.vstack([standard.embeddings[nearest], vectors[own]])
    priors = np.append(0.06 + 0.012 * np.log(standard.uses[nearest]), np.zeros(len(own)))
    is_standard = np.arange(len(names)) < len(nearest)
    shares = Counter(x for text in group.texts for x in set(text))
    grounding = np.array([np.mean([shares[x] for x in name]) for name in names]) / len(group)
    support = np.array([_support(name, group.texts) for name in names])
    is_true = (np.mean(group.vectors @ candidates.T >= _TRUE_OF, axis=0) > 0.5) & (
        support >= np.where(is_standard, 0.1, 0.5)
    )
    scores = candidates @ centroid + priors + 0.25 * np.sqrt(grounding) + 0.1 * np.sqrt(support)
    return names[np.where(is_true, scores, -np.inf).argmax()] if is_true.any() else None


def _support(name: str, texts: list[str]) -> float:
    """Return the share of the texts that mention the least mentioned thing in a name."""
    things = [word for word, tag in rjieba.tag(name) if tag[0] == "n" or tag == "eng"]
    return min((float(np.mean([x in text for text in texts])) for x in things), default=1.0)
