"""The share of complaints, and how far the model's errors may have moved it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from baobian.evaluation.intervals import proportion

_DRAWS = 20_000
_ENDS = (0.025, 0.975)
# Rows are grouped by the model's probability of a complaint: clearly not, in doubt, clearly so.
_STRATA = (0.3, 0.85)
# Each group's prior is worth one row, like Jeffreys's, but leans the way the model does.
_PRIOR_MEANS = np.array([0.35, 0.5, 0.65])
# The built-in model's mean probability of being wrong on an unseen domain, by its own account.
# Chosen on the training files of the domains that benchmarks/rates.py leaves out.
_USUAL_DOUBT = 0.11
_ASSUMED_ERROR = 0.15  # on each class, for a model whose card has no unseen domains

Method = Literal["audit", "unseen_domains", "assumed"]


@dataclass(frozen=True)
class Rate:
    raw: float  # the share that is counted as complaints
    estimate: float
    low: float
    high: float
    method: Method
    audited: int = 0


def audited_rate(flagged: np.ndarray, probability: np.ndarray, truth: np.ndarray) -> Rate:
    """Estimate the rate from a random sample: `truth` is 1 or 0 on it, and NaN elsewhere.

    This is stratified prediction-powered inference. The model sorts the rows into groups that
    are nearly pure, the sample tells each group's rate, and only the unlabelled rows are
    uncertain (a beta-binomial for each group). A poor model widens the interval but cannot bias it.
    """
    labelled = ~np.isnan(truth)
    strata = np.digitize(probability, _STRATA)
    seen, unseen, hits = (
        np.bincount(strata[rows], minlength=len(_PRIOR_MEANS))
        for rows in (labelled, ~labelled, truth == 1)
    )
    random = np.random.default_rng(0)
    shares = random.beta(hits + _PRIOR_MEANS, seen - hits + 1 - _PRIOR_MEANS, (_DRAWS, len(seen)))
    rates = (hits.sum() + random.binomial(unseen, shares).sum(axis=1)) / len(truth)
    observed = np.where(seen > 0, hits / np.maximum(seen, 1), _PRIOR_MEANS)
    estimate = float(hits.sum() + unseen @ observed) / len(truth)
    low, high = np.quantile(rates, _ENDS).tolist()
    raw = float(flagged.mean())
    return Rate(raw, estimate, min(low, estimate), max(high, estimate), "audit", int(seen.sum()))


def unaudited_rate(
    flagged: np.ndarray,
    probability: np.ndarray,
    domains: Mapping[str, Mapping[str, float]] | None,
) -> Rate:
    """Give the counted share, uncorrected, and a range for the true one.

    The model is taken to err as it does on the average unseen domain, scaled by how doubtful it is
    of this file. At the low end all its errors are false alarms, and at the high end all are
    misses (Rogan and Gladen 1978). Wilson's sampling error is added in quadrature.

    Args:
        flagged: whether each comment was counted as a complaint.
        probability: the model's probability that it is one.
        domains: the recall of "negative" and of "positive" on each domain that the model had not
            seen, or None if that was never measured.
    """
    doubt = np.minimum(probability, 1 - probability).mean() / _USUAL_DOUBT
    if domains:
        recalls = [(domain["negative"], domain["positive"]) for domain in domains.values()]
        errors = (1 - np.mean(recalls, axis=0)) * doubt
    else:
        # An unknown model may be overconfident, so its doubt only ever widens the range.
        errors = np.full(2, _ASSUMED_ERROR * max(doubt, 1))
    sensitivity, specificity = 1 - np.minimum(errors, 0.5)  # never worse than a coin

    raw = float(flagged.mean())
    fewest, most = 1 - (1 - raw) / specificity, raw / sensitivity
    sample_low, sample_high = proportion(int(flagged.sum()), len(flagged))
    low = max(raw - math.hypot(raw - fewest, raw - sample_low), 0.0)
    high = min(raw + math.hypot(most - raw, sample_high - raw), 1.0)
    return Rate(raw, raw, low, high, "unseen_domains" if domains else "assumed")
