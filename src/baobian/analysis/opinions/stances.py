"""Each comment's stance: complaint, mixed, praise or neutral."""

import numpy as np
import pandas as pd

from baobian.analysis.opinions.network import STANCES
from baobian.analysis.opinions.verdicts import Verdicts

_NO_VERDICT = 0.25  # the probability of that, from which a comment is neutral
_COMPLAINS = 0.6  # over a half, since both models take many mixed comments for complaints


def decide_stances(verdicts: Verdicts, chances: np.ndarray, opinions: pd.DataFrame) -> np.ndarray:
    """Return a stance for each row that counts, and None for the others.

    `chances` are the network's for `STANCES`. A user's model or label alone says whether a comment
    complains, but the built-in model shares that with the network, which knows four labels.
    """
    has_complaint = np.zeros(len(chances), bool)
    has_complaint[opinions["row"][opinions["kind"] == "complaint"]] = True
    has_no_verdict = (chances[:, STANCES.index("neutral")] >= _NO_VERDICT) & ~verdicts.by_hand
    complains = verdicts.complains
    if verdicts.is_builtin:
        blended = (verdicts.probability + chances[:, STANCES.index("complaint")]) / 2 >= _COMPLAINS
        blended &= has_complaint | ~has_no_verdict
        complains = np.where(verdicts.by_hand | ~chances.any(axis=1), complains, blended)
    cases = [~verdicts.counted, complains, has_complaint, has_no_verdict | verdicts.is_neutral]
    names = np.array([None, "complaint", "mixed", "neutral", "praise"], object)
    return names[np.select(cases, range(len(cases)), len(cases))]
