"""Comparing comments with a model's profile. docs/drift.md describes the four checks.

A check fails only on a difference that is both beyond chance and large enough to matter, so
neither a small file nor a huge one alarms for nothing.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from baobian.classifier.common import CommentModel
from baobian.classifier.drift.new_phrases import NewPhrase, keyness, new_phrases
from baobian.classifier.drift.profile import Bigrams, TrainingProfile
from baobian.classifier.update.preparing import before_updates, is_blend
from baobian.errors import InputError
from baobian.text.placeholders import is_placeholder

FEWEST_ROWS = 50
_ENOUGH_ROWS = 5000
_STANDARD_ERRORS = 3.0
# What is too little to matter.
_WORDING_EFFECT, _MIX_EFFECT = 0.15, 0.25  # Cohen's h
_NEW_PHRASE_SHARE, _NEW_PHRASE_ROWS = 0.03, 10
_CONFIDENCE_DROP = 0.05


@dataclass(frozen=True)
class DriftCheck:
    """A figure of the comments, beside what held-out training rows lead one to expect."""

    found: float
    expected: float
    drifted: bool


@dataclass(frozen=True)
class Drift:
    """How comments differ from those that a model was trained on.

    Attributes:
        rows: How many different comments were compared: all, or a sample of a large file.
        checks: `wording` is the share of comments in unfamiliar wording, `phrases` the share that
            hold a new phrase, and `confidence` the mean probability of the likeliest class.
        classes: For each label, the share of comments for which it is the likeliest. This and
            `confidence` are left out where the algorithm holds out no rows in training.
        new_phrases: The most telling first.
    """

    rows: int
    checks: dict[str, DriftCheck]
    classes: dict[Any, DriftCheck]
    new_phrases: list[NewPhrase]

    @property
    def reasons(self) -> list[str]:
        """The checks that failed, among "wording", "phrases", "confidence" and "classes"."""
        failed = [name for name, check in self.checks.items() if check.drifted]
        return failed + ["classes"] * any(check.drifted for check in self.classes.values())

    @property
    def drifted(self) -> bool:
        """Whether any check failed."""
        return bool(self.reasons)

    def __repr__(self) -> str:
        return f"Drift(rows={self.rows}, drifted={self.drifted}, reasons={self.reasons})"

    def to_dict(self) -> dict[str, Any]:
        """Return everything as plain values, as `baobian drift --json` prints it."""
        return {"drifted": self.drifted, "reasons": self.reasons, **asdict(self)}


def drift(model: CommentModel[Any], texts: Any) -> Drift:
    """Say whether comments are unlike those that a model was trained on. No labels are needed.

    Args:
        model: A fitted model.
        texts: Comments, as for `CommentClassifier.fit`. Empty ones, filler and copies are left
            out, and at least 50 must remain.

    Raises:
        InputError: The comments are too few, or the model is too old to have a profile.
    """
    comments, profile = model._comments(texts), model.profile_
    if profile is None:
        raise InputError.of("no_profile")
    comments = comments.take(_comparable(comments.texts, profile))
    if len(comments) < FEWEST_ROWS:
        raise InputError.of("too_few_for_drift", rows=len(comments), fewest=FEWEST_ROWS)
    bigrams = Bigrams.of(comments.texts, profile.normaliser)
    blended = is_blend(before_updates(model.card_))
    checks, classes = _check_wording(bigrams, profile, blended), {}
    if profile.held_out_rows:
        probabilities = model._score(comments).probabilities  # as in training: before any tuning
        checks["confidence"] = _check_confidence(probabilities.max(axis=1), profile)
        if not blended:  # whose mix of classes is nobody's
            classes = _check_mix(model.classes_[probabilities.argmax(axis=1)].tolist(), profile)
    return Drift(len(comments), checks, classes, new_phrases(comments.texts, bigrams, profile))


def wording_drift(model: CommentModel[Any], texts: Sequence[str]) -> dict[str, DriftCheck]:
    """Return the failed checks among the two that need no scoring, if they can be made at all."""
    if (profile := model.profile_) is None:
        return {}
    texts = [texts[row] for row in _comparable(texts, profile)]
    if len(texts) < FEWEST_ROWS:
        return {}
    blended = is_blend(before_updates(model.card_))
    checks = _check_wording(Bigrams.of(texts, profile.normaliser), profile, blended)
    return {name: check for name, check in checks.items() if check.drifted}


def _comparable(texts: Sequence[str], profile: TrainingProfile) -> np.ndarray:
    has_text = np.array([bool(text.strip()) for text in texts], dtype=bool)
    rows = np.flatnonzero(has_text & ~is_placeholder(texts))
    return rows[profile.distinct([texts[row] for row in rows.tolist()], _ENOUGH_ROWS)]


def _check_wording(
    bigrams: Bigrams, profile: TrainingProfile, blended: bool
) -> dict[str, DriftCheck]:
    surprisal = profile.surprisal(bigrams, profile.counts_of(bigrams.codes))
    unfamiliar = float(np.mean(surprisal > profile.usual_surprisal))
    least = max(_WORDING_EFFECT, _chance(bigrams.n_rows, profile.rows))
    is_unusual = _cohens_h(unfamiliar, profile.unfamiliar) > least
    checks = {"wording": DriftCheck(unfamiliar, profile.unfamiliar, is_unusual)}
    if not blended:  # any one domain has phrases that are rare in a blend of many
        new = float(np.mean(bigrams.per_row(keyness(bigrams, profile)) > 0))
        enough = max(_NEW_PHRASE_SHARE, _NEW_PHRASE_ROWS / bigrams.n_rows)
        checks["phrases"] = DriftCheck(new, 0.0, new > enough)
    return checks


def _check_confidence(confidence: np.ndarray, profile: TrainingProfile) -> DriftCheck:
    mean, chance = float(confidence.mean()), _chance(len(confidence), profile.held_out_rows)
    least = max(_CONFIDENCE_DROP, chance * float(confidence.std()))
    return DriftCheck(mean, profile.confidence, profile.confidence - mean > least)


def _check_mix(likeliest: list[Any], profile: TrainingProfile) -> dict[Any, DriftCheck]:
    """A class that an update added has no usual share, so its comments are left out."""
    counts = {label: likeliest.count(label) for label in profile.mix}
    if not (total := sum(counts.values())):
        return {}
    least = _MIX_EFFECT + _chance(total, profile.held_out_rows)
    shares = {label: (counts[label] / total, usual) for label, usual in profile.mix.items()}
    return {
        label: DriftCheck(*pair, abs(_cohens_h(*pair)) > least) for label, pair in shares.items()
    }


def _cohens_h(share: float, other: float) -> float:
    """The difference of two shares, on a scale where one row has a variance of 1 at any share."""
    return float(2 * (np.arcsin(share**0.5) - np.arcsin(other**0.5)))


def _chance(rows: int, other_rows: int) -> float:
    """How far the means of two samples of unit variance may differ by chance."""
    return _STANDARD_ERRORS * (1 / rows + 1 / other_rows) ** 0.5
