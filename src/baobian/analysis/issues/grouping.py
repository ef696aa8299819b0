"""Grouping opinions that make the same point (key point analysis; Bar-Haim et al. 2021)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from baobian.analysis.opinions.reading import ClauseReading
from baobian.text.normalising import code_points

SAME_POINT = 0.52  # the mean likeness at which opinions, or groups of them, make one point
_WORDING_WEIGHT = 0.35  # of shared characters, which know a new domain's nouns, against the gist
_BUCKETS = 16_381
_SAMPLE = 5000  # opinions that are compared in pairs; the others only with each group
_FEWEST, _MOST_GROUPS = 3, 800
_BATCH = 4096
# Most requests have these words, which would make one group of wishes for different things.
ASKING = re.compile("希望(?:能够?|可以)?|建议|能不能|可不可以|能否|要是|就更?好了")


@dataclass(frozen=True)
class Embeddings:
    """Clauses as vectors in two parts: a gist, and the TF-IDF of characters and their pairs."""

    gists: np.ndarray
    wording: sparse.csr_array
    idf: np.ndarray

    @classmethod
    def of(
        cls, texts: Sequence[str], gists: np.ndarray, idf: np.ndarray | None = None
    ) -> "Embeddings":
        """Embed normalised clauses, by their own IDF unless one is given."""
        texts = [ASKING.sub("", text) for text in texts]
        points = code_points("".join(texts)).astype(np.int64)
        rows = np.repeat(np.arange(len(texts)), list(map(len, texts)))
        is_pair = rows[:-1] == rows[1:]
        pairs = (points[:-1] * 65_599 + points[1:])[is_pair]
        places = np.append(rows, rows[1:][is_pair]), np.append(points, pairs) % _BUCKETS
        ones = np.ones(len(places[0]), np.float32)
        wording = sparse.csr_array((ones, places), (len(texts), _BUCKETS))
        if idf is None:  # smoothed, so that in a small file a common word still counts
            idf = np.log((len(texts) + 100) / (np.bincount(wording.indices, None, _BUCKETS) + 5))
        wording.data = idf[wording.indices].astype(np.float32)
        norms = np.sqrt(wording.power(2).sum(axis=1))
        wording.data /= np.repeat(norms, np.diff(wording.indptr))
        return cls(gists, wording, idf)

    def embed(self, reading: ClauseReading) -> "Embeddings":
        """Embed other clauses so that they can be compared with these."""
        return Embeddings.of(reading.clauses.texts, reading.gists, self.idf)

    def __len__(self) -> int:
        return len(self.gists)

    def __getitem__(self, rows: np.ndarray | slice) -> "Embeddings":
        return Embeddings(self.gists[rows], self.wording[rows], self.idf)

    def likeness(self, other: "Embeddings") -> np.ndarray:
        """Return the cosines of all pairs; to a centroid, that is the mean over its members."""
        table = self.gists.astype(np.float32) @ other.gists.astype(np.float32).T
        table *= 1 - _WORDING_WEIGHT
        table += (self.wording @ (_WORDING_WEIGHT * other.wording.T)).toarray()
        return table

    def centroids(self, groups: np.ndarray) -> "Embeddings":
        """Return the mean of each group, numbered from 0. A clause in none has -1."""
        members = np.flatnonzero(groups >= 0)
        sizes = np.bincount(groups[members])
        shares = (1 / sizes[groups[members]]).astype(np.float32)
        means = sparse.csr_array((shares, (groups[members], members)), (len(sizes), len(self)))
        return Embeddings(means @ self.gists.astype(np.float32), means @ self.wording, self.idf)

    def cohesion(self, sizes: np.ndarray) -> np.ndarray:
        """Return how much wording two members share on average, given centroids and their sizes."""
        return (self.wording.power(2).sum(axis=1) * sizes - 1) / np.maximum(sizes - 1, 1)

    def nearest(self, others: "Embeddings") -> tuple[np.ndarray, np.ndarray]:
        """Return which of `others` makes each clause's point, or -1, and how alike they are."""
        best, likeness = np.zeros(len(self), int), np.zeros(len(self))
        for first in range(0, len(self) if len(others) else 0, _BATCH):
            part = slice(first, first + _BATCH)
            table = self[part].likeness(others)
            best[part], likeness[part] = table.argmax(axis=1), table.max(axis=1)
        return np.where(likeness >= SAME_POINT, best, -1), likeness


def cluster(opinions: Embeddings) -> tuple[np.ndarray, np.ndarray]:
    """Return each opinion's group, or -1, and how typical of it the opinion is.

    Average-link clustering finds the groups in a sample, and every opinion then joins the nearest.
    """
    if len(opinions) < _FEWEST:
        return np.full(len(opinions), -1), np.zeros(len(opinions))
    sample = opinions[np.sort(np.random.default_rng(0).permutation(len(opinions))[:_SAMPLE])]
    distances = np.maximum(1 - squareform(sample.likeness(sample), checks=False), 0)
    clusters = fcluster(linkage(distances, "average"), 1 - SAME_POINT, "distance")
    sizes = np.bincount(clusters)
    largest = np.argsort(-sizes, kind="stable")[: min((sizes >= _FEWEST).sum(), _MOST_GROUPS)]
    ranks = np.full(len(sizes), -1)
    ranks[largest] = range(len(largest))
    return opinions.nearest(sample.centroids(ranks[clusters]))
