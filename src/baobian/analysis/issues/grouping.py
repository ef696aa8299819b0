"""Grouping opinions that make the same point (key point analysis; Bar-Haim et al. 2021)."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from baobian.analysis.issues.judging import Features, probability
from baobian.analysis.issues.vectors import Opinions, idf, means, terms, tf_idf


class Grouper(Protocol):
    def group(self, opinions: Opinions) -> np.ndarray:
        """Return each opinion's group, numbered from 0, or -1 if it is in none."""


@dataclass(frozen=True)
class MergingGrouper:
    """Finds small pure groups, then merges those that a reader would call one issue.

    Attributes:
        min_similarity: The mean similarity within a small group.
        wording_weight: The share of that similarity which comes from shared characters.
        min_probability: The mean probability of being one issue, at which groups merge.
    """

    min_similarity: float = 0.35
    wording_weight: float = 0.2
    min_probability: float = 0.2

    def group(self, opinions: Opinions) -> np.ndarray:
        small, features = self.small_groups(opinions)
        merged = _average_link(probability("merging", features), self.min_probability)
        return np.append(merged, -1)[small]

    def small_groups(self, opinions: Opinions) -> tuple[np.ndarray, Features]:
        """Return each opinion's group of two or more, and what is known of each pair of groups."""
        marks = terms(opinions.texts)
        wording = tf_idf(marks, idf(marks, smoothing=5))
        similarity = (1 - self.wording_weight) * opinions.vectors @ opinions.vectors.T
        for rows in np.array_split(np.arange(len(opinions)), 8):  # in parts, to save memory
            similarity[rows] += (self.wording_weight * wording[rows] @ wording.T).toarray()
        groups = _average_link(similarity, self.min_similarity)
        is_kept = np.bincount(groups) > 1
        groups = np.where(is_kept, is_kept.cumsum() - 1, -1)[groups]
        return groups, _pair_features(groups, opinions.vectors, wording)


def _pair_features(groups: np.ndarray, vectors: np.ndarray, wording: sparse.csr_array) -> Features:
    averaging, sizes = means(groups), np.log(np.bincount(groups[groups >= 0]))
    centroids, words = averaging @ vectors, averaging @ wording
    similarity = centroids @ centroids.T
    cosine = _cosines(similarity)
    # Two wordings of one issue are near to the same other groups.
    neighbours = np.maximum(cosine - 0.3, 0) * sizes
    return {
        "mean similarity": similarity,
        "cosine": cosine,
        "wording": np.sqrt(_cosines((words @ words.T).toarray())),
        "neighbours": _cosines(neighbours @ neighbours.T),
        "smaller size": np.minimum.outer(sizes, sizes),
        "larger size": np.maximum.outer(sizes, sizes),
    }


def _cosines(products: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(products.diagonal())
    return products / np.outer(lengths, lengths)


def _average_link(similarity: np.ndarray, least: float) -> np.ndarray:
    if len(similarity) < 2:
        return np.zeros(len(similarity), int)
    distances = np.maximum(1 - squareform(similarity, checks=False), 0).astype(float)
    return fcluster(linkage(distances, "average"), 1 - least, "distance") - 1
