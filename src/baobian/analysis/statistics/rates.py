"""The share of complaints, and how far the model's errors may have moved it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from baobian.evaluation.intervals import proportion

_DRAWS = 20_000
_ENDS = (0.025, 0.975)
# Rows are grouped by the model's probability of a complaint: clearly not, in doubt, clearly so.
_STRATA = (0.3, 0.85)
# Each group's prior is worth one row, like Jeffreys's, but leans the way the model does.
_PRIOR_MEANS = np.array([0.35, 0.5, 0.65])
# The shifts in log odds down and up, and the least probability of being wrong. The built-in model's
# were chosen on the training files of the domains that benchmarks/rates.py leaves out: it errs
# mostly by finding complaints. An unknown model may lean either way, and be overconfident.
_LEANS = {"unseen_domains": (2.2, 0.35, 0.01), "assumed": (1.2, 1.2, 0.04)}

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


def unaudited_rate(flagged: np.ndarray, probability: np.ndarray, is_measured: bool) -> Rate:
    """Give the counted share, uncorrected, and a range for the true one.

    In a new domain a model leans one way, by an unknown amount. Each end is the mean probability
    with all the log odds shifted that far, which moves doubtful comments much and sure ones little.
    Wilson's sampling error is added in quadrature.

    Args:
        flagged: whether each comment was counted as a complaint.
        probability: the model's probability that it is one.
        is_measured: whether the model is the one whose lean was measured on unseen domains.
    """
    method: Method = "unseen_domains" if is_measured else "assumed"
    down, up, doubt = _LEANS[method]
    log_odds = logit(np.clip(probability, doubt, 1 - doubt))
    raw = float(flagged.mean())
    fewest, most = min(expit(log_odds - down).mean(), raw), max(expit(log_odds + up).mean(), raw)
    sample_low, sample_high = proportion(int(flagged.sum()), len(flagged))
    low = max(raw - math.hypot(raw - fewest, raw - sample_low), 0.0)
    high = min(raw + math.hypot(most - raw, sample_high - raw), 1.0)
    return Rate(raw, raw, low, high, method)
