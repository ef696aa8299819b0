"""The logistic models that merge, name and assign. `builtin/issues.py` fits them."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.special import expit

WEIGHTS = Path(__file__).parents[1] / "data" / "issue_weights.json"

Features = Mapping[str, np.ndarray]


def probability(model: str, features: Features) -> np.ndarray:
    weights = json.loads(WEIGHTS.read_text("utf-8"))[model]
    return expit(sum(weights[name] * x for name, x in features.items()) + weights["intercept"])
