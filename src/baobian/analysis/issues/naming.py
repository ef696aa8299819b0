"""From a group of opinions to an entry of a codebook: examples, and a name that is true of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from baobian.analysis.issues.codebook import Entry, Kind
from baobian.analysis.issues.judging import Features, probability
from baobian.analysis.issues.name_candidates import StandardNames, builtin_names, candidates
from baobian.analysis.issues.vectors import Opinions, PhraseVectors, unit
from baobian.analysis.opinions.topics import majority
from baobian.text.quoting import is_printable, without_link

_EXAMPLES, _EXAMPLE_CANDIDATES, _EXAMPLE_LENGTHS = 10, 20, range(2, 31)
_LIKELY_NAME = 0.45  # below it, the likeliest name was more often judged wrong than right
_SYNONYMS, _LONGEST_SYNONYM = 3, 14


class Namer(Protocol):
    def name(
        self, groups: Sequence[Opinions], kind: Kind, embed: PhraseVectors
    ) -> list[Entry | None]:
        """Return an entry for each group, or None for one that no name is true of."""


@dataclass(frozen=True)
class CandidateNamer:
    """Chooses, of the standard names and the members' own phrases, the likeliest to be right."""

    standard: StandardNames = field(default_factory=builtin_names)

    def name(
        self, groups: Sequence[Opinions], kind: Kind, embed: PhraseVectors
    ) -> list[Entry | None]:
        wordings = list(map(_wordings, groups))
        embed([text for each in wordings for text in each])  # all at once is much quicker
        offers = candidates(groups, kind, self.standard, embed)
        return [
            _entry(group, texts, embed, names, features)
            for group, texts, (names, features) in zip(groups, wordings, offers, strict=True)
        ]


def _entry(
    group: Opinions,
    wordings: list[str],
    embed: PhraseVectors,
    names: list[str],
    features: Features,
) -> Entry | None:
    chances = probability("naming", features)
    if not wordings or chances.max(initial=0) < _LIKELY_NAME:
        return None
    order, vectors, centroid = np.argsort(-chances), embed(wordings), group.vectors.mean(axis=0)
    is_synonym = (chances >= _LIKELY_NAME) & (features["characters unsaid"] == 0)
    typical = [wordings[at] for at in np.argsort(-vectors @ centroid)]
    said = [names[order[0]]]
    for text in *(names[at] for at in order if is_synonym[at]), *filter(is_printable, typical):
        if len(text) <= _LONGEST_SYNONYM and all(len(set(text) - set(x)) > 1 for x in said):
            said.append(text)
    description = f"包括{'、'.join(said[1 : _SYNONYMS + 1])}等说法" if said[1:] else ""
    topic = majority(group.table["topic"].tolist())
    examples = tuple(wordings[at] for at in _herd(vectors, centroid, _EXAMPLES))
    return Entry(said[0], topic, description, examples, origin="drafted")


def _wordings(group: Opinions) -> list[str]:
    """Return different clauses that, between them, stand for the group."""
    firsts = {text: at for at, text in reversed(list(enumerate(map(without_link, group.texts))))}
    texts = [text for text in firsts if len(text) in _EXAMPLE_LENGTHS and "*" not in text]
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
