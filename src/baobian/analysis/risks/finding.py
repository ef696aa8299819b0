"""What a person must see today, whatever the comment's stance.

Words nominate a clause, and a logistic model of its context decides whether this happened, to
this customer, with this product.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from baobian.analysis.risks.nominations import nominate
from baobian.analysis.risks.risk_features import features
from baobian.text.clauses import Clauses

WEIGHTS = Path(__file__).parents[1] / "data" / "risk_weights.npy"

_GRAVITY = {
    "safety": 1.0,
    "health": 0.9,
    "contamination": 0.8,
    "regulator": 0.75,
    "legal": 0.75,
    "privacy": 0.7,
    "abuse": 0.7,
    "charges": 0.6,
}
REASONS = tuple(_GRAVITY)  # gravest first
# These are so common where they occur at all that they would bury the rest.
_MILD_FAMILIES, _MILDNESS = ("contamination rotten", "health itch", "health hair"), 0.6
# Missing an injury is worse than a false entry.
_LIKELY, _LIKELY_FOR_SAFETY = 0.4, 0.25
_BATCH = 2048


def find_risks(clauses: Clauses) -> pd.DataFrame:
    """Return the gravest risk of each comment that tells of one, the most severe first.

    The columns are `row`, `clause` (a position in `clauses`), `reason` (one of `REASONS`) and
    `severity`: from 0 to 1, the probability of the risk times the gravity of its kind.

    >>> risks = find_risks(Clauses.of(["用了没有过敏", "很滋润，没想到过敏了", "性能炸裂"]))
    >>> risks[["row", "clause", "reason"]].to_dict("records")
    [{'row': 1, 'clause': 2, 'reason': 'health'}]
    """
    found = nominate(clauses)
    chances = np.empty(len(found))
    for at in range(0, len(found), _BATCH):
        chances[at : at + _BATCH] = expit(features(found[at : at + _BATCH]) @ _weights())
    return gravest(found, chances)


def gravest(found: pd.DataFrame, chances: np.ndarray) -> pd.DataFrame:
    """Return what `find_risks` does, given the nominations and the probability of each."""
    mildness = np.where(found.family.isin(_MILD_FAMILIES), _MILDNESS, 1)
    risks = found[["row", "clause", "reason"]].assign(
        severity=chances * found.reason.map(_GRAVITY) * mildness
    )
    risks = risks[chances >= np.where(found.reason == "safety", _LIKELY_FOR_SAFETY, _LIKELY)]
    risks = risks.sort_values("severity", ascending=False, kind="stable")
    return risks.drop_duplicates("row", ignore_index=True)


@cache
def _weights() -> np.ndarray:
    return np.load(WEIGHTS).astype(np.float32)
