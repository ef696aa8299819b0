"""One round of an update: add any classes, learn what generalises, then fix what is still wrong."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from baobian.base.algorithm import Algorithm, CommentBatch
from baobian.base.decision import OperatingPoint
from baobian.classifier.update.corrected import Corrected, softmax
from baobian.classifier.update.frequencies import document_frequencies
from baobian.classifier.update.hashing import HashedWeights, buckets_of, design
from baobian.classifier.update.sample_bias import Sampling, sampling_of
from baobian.classifier.update.solvers import offset_regression, passive_aggressive
from baobian.text.normalising import is_punctuation

# Prior variances. Those of an n-gram are halved where it is in such a share of the earlier rows.
_LOOSE_NGRAM, _TIGHT_NGRAM, _NEW_CLASS_NGRAM = 4.0, 0.7, 30.0
_HALVED_AT, _FIXING_HALVED_AT = 0.02, 0.00025
_INTERCEPT, _SCALE, _FREE = 0.3, 0.02, 100.0
# The fair rows that a model needs before its calibration, and its n-grams, are half settled.
_CALIBRATED_BY, _SETTLED_BY = 50, 1000
_CHANCE_SHIFTS = 2  # a squared shift counts from this many times its variance, as in AIC
_PSEUDO_ROWS, _OLD_ROWS_PER_NEW = 2003, 10  # the first is a prime


@dataclass(frozen=True)
class NewRows:
    """Labelled rows, with `unseen` marking those that the model was never trained on."""

    comments: CommentBatch
    classes: np.ndarray
    weights: np.ndarray
    unseen: np.ndarray


def learn(
    model: Corrected,
    new: NewRows,
    added: np.ndarray,
    point: OperatingPoint,
    stand_in: Callable[[], Algorithm],
    random_state: int,
) -> tuple[Corrected, Sampling]:
    """Return `model` with `new` merged into its correction, and how the rows seem picked.

    Args:
        model: It has a number for every class already.
        new: The rows to learn.
        added: Whether each class is new.
        point: How the model decides, which says what counts as a mistake.
        stand_in: As for `document_frequencies`.
        random_state: The seed of the pseudo-rows that a new class is told from.
    """
    step = _Round(model, new, stand_in)
    old = np.flatnonzero(~added)
    # A model is too often right on rows that it has seen, so they are no evidence about the rest.
    rows = np.flatnonzero(new.unseen & ~added[new.classes])
    sampling = sampling_of(
        softmax(step.logits[np.ix_(rows, old)]),
        np.searchsorted(old, new.classes[rows]),
        model.class_counts[old],
    )
    is_fair = sampling == Sampling.FAIR
    if len(rows):
        # A tuned threshold stands on the calibration that it was tuned for.
        step.generalise(rows, old, recalibrate=is_fair and point == OperatingPoint())
    if added.any():
        step.add_classes(added, np.random.default_rng(random_state))
    step.fix_mistakes(point, novel_only=is_fair)
    counted = new.classes[new.unseen & is_fair]
    counts = model.class_counts + np.bincount(counted, minlength=len(added))
    return replace(step.merged(), class_counts=counts), sampling


class _Round:
    """The change so far: `logits` are `scale` times the model's, plus intercepts and weights."""

    def __init__(self, model: Corrected, new: NewRows, stand_in: Callable[[], Algorithm]) -> None:
        self.model, self.new = model, new
        self.characters = model.normaliser.encode(new.comments.texts)
        self.buckets, self.features = design(self.characters)
        self.presence = np.bincount(self.features.indices, minlength=len(self.buckets))
        shares = document_frequencies(model, new.comments.texts, stand_in)
        self.shares = shares[self.buckets]
        self._commonness = 1 + self.shares / _HALVED_AT
        self._recurs = (self.presence > 1) | (self.shares > 0)  # the others cannot generalise
        self.before = model.logits(new.comments, self.characters).probabilities
        n_classes = self.before.shape[1]
        self.targets = np.eye(n_classes)[new.classes] * new.weights[:, None]
        self.scale, self.intercepts = 1.0, np.zeros(n_classes)
        self.weights = np.zeros((len(self.buckets), n_classes), np.float32)

    @property
    def logits(self) -> np.ndarray:
        return self.scale * self.before + self.intercepts + self.features @ self.weights

    def generalise(self, rows: np.ndarray, old: np.ndarray, recalibrate: bool) -> None:
        """Fit n-gram weights to what the model gets wrong among the `old` classes.

        Picking rows by their label only shifts the intercepts (Prentice and Pyke 1979), and picking
        mistakes only lowers the predicted class. So unless the sample is fair, such terms are
        fitted freely and then thrown away, and the n-grams learn what they leave unexplained.
        """
        offsets, targets = self.before[np.ix_(rows, old)], self.targets[np.ix_(rows, old)]
        predicted = np.eye(len(old))[offsets.argmax(axis=1)]
        known = self.model.class_counts.sum()
        uncertainty = _CALIBRATED_BY / (_CALIBRATED_BY + known)
        intercept, scale, picked = (
            (uncertainty * _INTERCEPT, uncertainty * _SCALE, 0) if recalibrate else (_FREE,) * 3
        )
        shared = np.array([np.sqrt(scale) * offsets, np.sqrt(picked) * predicted])
        settled = known / (_SETTLED_BY + known) if recalibrate else 1
        # Common n-grams move least, or together they would be an intercept that nothing proves.
        precisions = self._commonness * ((1 - settled) / _LOOSE_NGRAM + settled / _TIGHT_NGRAM)
        proven = _proven_share(offsets, targets) if recalibrate else 1
        variances = np.append(self._recurs / precisions, proven * intercept)
        features = _with_ones(self.features[rows])
        weights, terms = offset_regression(features, variances, offsets, targets, shared)
        self.weights[:, old] = weights[:-1]
        if recalibrate:
            self.scale, self.intercepts[old] = 1 + np.sqrt(scale) * terms[0], weights[-1]

    def add_classes(self, added: np.ndarray, random: np.random.Generator) -> None:
        """Tell each new class from the old ones, taken together as class 0.

        The rows may all be of new classes, so pseudo-rows make up the weight of the old ones.
        """
        variances = self._recurs * _NEW_CLASS_NGRAM / self._commonness
        pseudo_rows = self._pseudo_rows(self.shares * self._recurs, random)
        old, new = self.targets[:, ~added].sum(axis=1), self.targets[:, added]
        lacking = max(_OLD_ROWS_PER_NEW * new.sum(axis=0).max() - old.sum(), 0)
        targets = np.zeros((len(old) + _PSEUDO_ROWS, 1 + new.shape[1]))
        targets[: len(old)] = np.column_stack([old, new])
        targets[len(old) :, 0] = lacking / _PSEUDO_ROWS
        features = _with_ones(sparse.vstack([self.features, pseudo_rows]))
        flat, no_terms = np.zeros(targets.shape), np.empty((0, *targets.shape))
        weights, _ = offset_regression(
            features, np.append(variances, _FREE), flat, targets, no_terms
        )
        log_odds = weights[:, 1:] - weights[:, :1]
        level = logsumexp(self.logits[:, ~added], axis=1).mean()
        self.weights[:, added], self.intercepts[added] = log_odds[:-1], log_odds[-1] + level

    def fix_mistakes(self, point: OperatingPoint, novel_only: bool) -> None:
        """Put right the rows that are still wrong, through n-grams that few other comments have.

        What a fair sample says of other comments has been learned, and the rest is mostly noise.
        So it moves only long n-grams that no earlier row had, which reach little but copies.
        """
        marks = self.characters.fingerprints()
        _, rows, copies = np.unique(marks, return_index=True, return_inverse=True)
        votes = np.zeros((len(rows), self.targets.shape[1]))
        later_wins_ties = np.linspace(1, 1 + 1e-9, len(marks))[:, None]
        np.add.at(votes, copies, self.targets * later_wins_ties)
        longest = np.isin(self.buckets, buckets_of(self.characters)[:, -1])
        self.weights += passive_aggressive(
            self.features,
            (longest & (self.shares == 0) if novel_only else 1)
            / (1 + self.shares / _FIXING_HALVED_AT),
            self.logits,
            votes.argmax(axis=1)[copies],
            lambda logits: point.decide(softmax(logits))[0],
        )

    def merged(self) -> Corrected:
        model, points = self.model, np.unique(self.characters.points).tolist()
        scaled = HashedWeights(model.weights.buckets, self.scale * model.weights.values)
        letters = [point for point in points if not is_punctuation(point)]
        return replace(
            model,
            scale=self.scale * model.scale,
            intercepts=self.scale * model.intercepts + self.intercepts,
            weights=scaled.plus(self.buckets, self.weights),
            letters=np.union1d(model.letters, np.array(letters, np.int64)),
            rows=model.rows + len(self.new.classes),
            presence=model.presence.plus(self.buckets, self.presence[:, None]),
        )

    def _pseudo_rows(self, shares: np.ndarray, random: np.random.Generator) -> sparse.csr_array:
        """Return rows that hold each n-gram, at its usual value, as often as `shares` say."""
        counts = random.binomial(_PSEUDO_ROWS, shares)
        columns = np.repeat(np.arange(len(shares)), counts)
        # Strides through a prime number of rows never put an n-gram in one row twice.
        starts, strides = random.integers(1, _PSEUDO_ROWS, (2, len(shares)))[:, columns]
        rows = (starts + strides * np.arange(len(columns))) % _PSEUDO_ROWS
        values = (self.features.sum(axis=0) / self.presence)[columns]
        return sparse.csr_array((values, (rows, columns)), (_PSEUDO_ROWS, len(shares)))


def _proven_share(offsets: np.ndarray, targets: np.ndarray) -> float:
    """Return how much of a shift in the mix of classes is beyond chance (James-Stein shrinkage).

    >>> _proven_share(np.zeros((50, 2)), np.eye(2)[[0] * 29 + [1] * 21])
    0.0
    >>> _proven_share(np.zeros((50, 2)), np.eye(2)[[0] * 35 + [1] * 15])
    0.75
    """
    residuals = targets - targets.sum(axis=1, keepdims=True) * softmax(offsets)
    shift, chance = np.sum(residuals.sum(axis=0) ** 2), _CHANCE_SHIFTS * np.sum(residuals**2)
    return float(1 - chance / shift) if shift > chance else 0.0


def _with_ones(features: sparse.csr_array) -> sparse.csr_array:
    return sparse.hstack([features, np.ones((features.shape[0], 1))], format="csr")
