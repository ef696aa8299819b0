"""Drafting the issues that a codebook lacks, from the opinions that match none of its entries.

It stops when a round adds nothing, so a run with the drafted codebook adds nothing either.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import SIDES, Codebook, Entry, Kind
from baobian.analysis.issues.grouping import Grouper
from baobian.analysis.issues.naming import Namer
from baobian.analysis.issues.prototypes import Prototypes
from baobian.analysis.issues.vectors import Opinions, PhraseVectors, unit
from baobian.analysis.statistics.bursts import bursting

_SAMPLE = 4000  # opinions that are compared in pairs
# Unless it bursts, an issue needs this many comments, and a share of those on its side that grows
# with each issue drafted before it, up to the greatest share. That ends the list at 20 to 50.
_FEWEST, _SHARES, _GREATEST_SHARE = 3, {"problem": 0.0003, "strength": 0.001}, 0.02
_SAME_ISSUE = 0.7  # the cosine at which a group is only the fringe of an entry
_SAME_NAME = 0.72  # a cosine
_HIGH_RATING, _NO_LOWER = 4.5, 0.2  # in stars
_MEMBER = 0.55  # the cosine to a group's centroid, at which an opinion is taken to be in it

Search = Callable[[Opinions, float], Iterator[Opinions]]


@dataclass(frozen=True)
class Drafter:
    """Drafts from one export.

    Attributes:
        keys: A fingerprint of each comment, so that the order of the rows changes nothing.
        dates, stars: Those of each comment that counts, or else NaT and NaN.
    """

    assigner: Assigner
    grouper: Grouper
    namer: Namer
    keys: np.ndarray
    dates: np.ndarray
    stars: np.ndarray

    def extend(self, codebook: Codebook) -> Codebook:
        for kind in SIDES:
            side = self.assigner.side(kind)
            side = side[np.lexsort([side.table["start"], self.keys[side.table["row"]]])]
            draft = partial(self._round, kind, side)
            while entries := draft(codebook, self._large) or draft(codebook, self._bursting):
                codebook = codebook.add(entries)
        return codebook

    def _round(self, kind: Kind, side: Opinions, codebook: Codebook, find: Search) -> list[Entry]:
        free = side[~side.table.index.isin(self.assigner.match(codebook, kind)["clause"])]
        known = [entry for entry in codebook.entries if entry.issue and entry.kind == kind]
        before, comments = sum(x.origin != "own" for x in known), side.table["row"].nunique()

        def fewest(rank: int) -> float:
            share = min(_SHARES[kind] * max(before + rank, 10), _GREATEST_SHARE)
            return max(_FEWEST, 2 + share * comments)

        if not (groups := list(find(free, fewest(0)))):
            return []
        centroids = list(Prototypes(known, self.assigner.embed).centroids) if known else []
        groups = _distinct(groups, centroids)
        named = filter(None, self.namer.name(groups, kind, self.assigner.embed))
        joined = join_namesakes([*known, *named], self.assigner.embed, len(known))
        drafts = [replace(entry, kind=kind, is_new=True) for entry in joined]

        pairs = self.assigner.match(codebook.add(drafts), kind)
        pairs = pairs[pairs["clause"].isin(free.table.index)]
        rows = free.table["row"][pairs["clause"]].to_numpy()
        held = [rows[pairs["entry"] == len(codebook.entries) + at] for at in range(len(drafts))]
        sizes = np.array([len(set(each)) for each in held])
        order = np.argsort(-sizes, kind="stable")
        needed = [fewest(rank) for rank in np.argsort(order).tolist()]
        is_kept = (sizes >= needed) | bursting(self.dates, held)
        complaining = side.table["row"][side.table["kind"] == "complaint"].to_numpy()
        is_kept &= ~np.array([self._is_belied(each, complaining) for each in held], bool)
        return [drafts[at] for at in order if is_kept[at]]

    def _is_belied(self, rows: np.ndarray, complaining: np.ndarray) -> bool:
        """Whether supposed complainers rate as highly as those who have no complaint."""
        theirs, others = self.stars[np.intersect1d(rows, complaining)], self.stars.copy()
        others[complaining] = np.nan
        theirs, others = theirs[~np.isnan(theirs)], others[~np.isnan(others)]
        if len(theirs) < max(_FEWEST, len(set(rows)) / 2) or not len(others):
            return False
        return bool(theirs.mean() >= max(_HIGH_RATING, others.mean() - _NO_LOWER))

    def _large(self, free: Opinions, fewest: float) -> Iterator[Opinions]:
        sample = free[:_SAMPLE]
        for group in self._split(sample):
            if group.table["row"].nunique() * len(free) >= fewest * len(sample):
                yield group

    def _bursting(self, free: Opinions, fewest: float) -> Iterator[Opinions]:
        """Yield the problems, of any size, that burst in some stretch of time."""
        free = free[(free.table["kind"] != "praise").to_numpy()]
        dates = self.dates[free.table["row"]]
        in_time = np.argsort(dates, kind="stable")[: (~np.isnat(dates)).sum()]
        for first in range(0, len(in_time), _SAMPLE):
            groups = self._split(free[np.sort(in_time[first : first + _SAMPLE])])
            rows = free.table["row"].to_numpy()
            centroids = np.reshape(list(map(_centroid, groups)), (-1, free.vectors.shape[1]))
            near = [rows[cosines >= _MEMBER] for cosines in centroids @ free.vectors.T]
            yield from (groups[at] for at in np.flatnonzero(bursting(self.dates, near)))

    def _split(self, opinions: Opinions) -> list[Opinions]:
        if len(opinions) < _FEWEST:
            return []
        labels = self.grouper.group(opinions)
        groups = [opinions[labels == label] for label in range(labels.max() + 1)]
        groups = [group for group in groups if group.table["row"].nunique() >= _FEWEST]
        return sorted(groups, key=len, reverse=True)


def join_namesakes(entries: list[Entry], embed: PhraseVectors, known: int = 0) -> list[Entry]:
    """Return the entries after the `known` ones, each joined to any before it whose name means
    the same. One that joins a known entry is dropped, since those never change."""
    vectors = embed([entry.issue or "" for entry in entries])
    kept = dict(enumerate(entries[:known]))
    for at, entry in enumerate(entries[known:], known):
        twin = max(kept, key=lambda other: vectors[other] @ vectors[at], default=None)
        if twin is None or vectors[twin] @ vectors[at] < _SAME_NAME:
            kept[at] = entry
        else:
            kept[twin] = replace(kept[twin], examples=kept[twin].examples + entry.examples)
    return list(kept.values())[known:]


def _centroid(group: Opinions) -> np.ndarray:
    return unit(group.vectors.mean(axis=0))


def _distinct(groups: list[Opinions], known: list[np.ndarray]) -> list[Opinions]:
    """Drop a group that is all but an entry of the codebook, or a group before it."""
    centroids, kept = list(known), []
    for group in groups:
        centroid = _centroid(group)
        if not centroids or np.max(np.array(centroids) @ centroid) < _SAME_ISSUE:
            centroids.append(centroid)
            kept.append(group)
    return kept
