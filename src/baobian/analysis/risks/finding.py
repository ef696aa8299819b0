"""The gravest risk that each comment tells of, whatever its stance."""

import numpy as np
import pandas as pd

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
_LIKELY = 0.35  # the highest that finds 85% of the risks in builtin/labels/development
_SURE = 0.7


def find_risks(clauses: pd.DataFrame) -> pd.DataFrame:
    """Return `risk`, `severity`, `risk_start` and `risk_end` by row, for the comments with one.

    `clauses` are those of `Predictions`. Each is judged by itself, so that a long and happy comment
    cannot dilute it. `severity` is the probability times the gravity of the reason.
    """
    likely = clauses[clauses["risk_probability"] >= _LIKELY]
    risks = likely.assign(severity=likely["risk_probability"] * likely["risk"].map(_GRAVITY))
    risks = most_urgent_first(risks).drop_duplicates("row").set_index("row")
    spans = risks[["start", "end"]].astype("Int64").add_prefix("risk_")
    return risks[["risk", "severity"]].astype({"severity": float}).join(spans)


def most_urgent_first(risks: pd.DataFrame) -> pd.DataFrame:
    return risks.iloc[(-urgency(risks)).argsort(kind="stable")]


def urgency(risks: pd.DataFrame) -> np.ndarray:
    """Score a frame with `risk` and `severity`. A sure danger to life comes before all else."""
    is_danger = (risks["risk"] == "safety") & (risks["severity"] >= _SURE)
    return (risks["severity"] + is_danger).to_numpy(float)
