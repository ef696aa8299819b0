"""Each comment's stance: complaint, mixed, praise or neutral."""

import numpy as np
import pandas as pd

from baobian.analysis.opinions.classes import STANCES
from baobian.analysis.opinions.verdicts import Verdicts

_NO_VERDICT = 0.4  # the probability of that, from which a comment is neutral
_CLAUSE_MODEL_WEIGHT = 0.6


def complaint_probability(verdicts: Verdicts, chances: np.ndarray) -> np.ndarray:
    """Return the probability that each comment is a complaint.

    `chances` are the clause model's for `STANCES`. A user's model decides alone, but the built-in
    one shares that with the clause model, which can tell a mixed comment from a complaint.
    """
    weights = _CLAUSE_MODEL_WEIGHT * verdicts.is_builtin * chances.any(axis=1)
    return weights * chances[:, STANCES.index("complaint")] + (1 - weights) * verdicts.probability


def decide_stances(verdicts: Verdicts, chances: np.ndarray, opinions: pd.DataFrame) -> np.ndarray:
    """Return a stance for each row that counts, and None for the others."""
    has_complaint = np.zeros(len(chances), bool)
    has_complaint[opinions["row"][opinions["kind"] == "complaint"]] = True
    has_no_verdict = (chances[:, STANCES.index("neutral")] >= _NO_VERDICT) & ~verdicts.by_hand
    blended = complaint_probability(verdicts, chances) >= 0.5
    complains = np.where(verdicts.is_builtin & ~verdicts.by_hand, blended, verdicts.complains)
    cases = [~verdicts.counted, complains, has_complaint, has_no_verdict | verdicts.is_neutral]
    names = np.array([None, "complaint", "mixed", "neutral", "praise"], object)
    return names[np.select(cases, range(len(cases)), len(cases))]
