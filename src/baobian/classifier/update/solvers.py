"""Two ways to move logits that already exist: ridge regression, and the least that fixes a row."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax

_MOST_WEIGHTS = 2_000_000
_MARGIN, _STEP, _MOST_STEPS = 1.0, 0.5, 40


def offset_regression(
    features: Any,
    variances: np.ndarray,
    offsets: np.ndarray,
    targets: np.ndarray,
    shared: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a multinomial logistic model on top of `offsets`, with a normal prior on each weight.

    Args:
        features: A sparse matrix. If it is very wide, only its commonest columns get weights.
        variances: The prior's, for each of its columns.
        offsets: (rows, classes) logits.
        targets: (rows, classes), the weight of each row under its class and 0 elsewhere.
        shared: (terms, rows, classes) logits, each with one coefficient of prior variance 1.

    Returns:
        The (columns, classes) weights, and the coefficients of `shared`.
    """
    n_terms, n_classes = len(shared), targets.shape[1]
    used = np.bincount(features.indices, minlength=len(variances)) * (variances > 0)
    kept = np.argsort(-used, kind="stable")[
        : min(np.count_nonzero(used), _MOST_WEIGHTS // n_classes)
    ]
    deviations = np.sqrt(variances[kept])
    scaled = features[:, kept] @ sparse.diags_array(deviations)
    row_weights = targets.sum(axis=1, keepdims=True)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        moves = np.tensordot(flat[:n_terms], shared, 1)
        logs = log_softmax(offsets + moves + scaled @ flat[n_terms:].reshape(-1, n_classes), axis=1)
        residuals = row_weights * np.exp(logs) - targets
        gradient = np.append(np.tensordot(shared, residuals), scaled.T @ residuals)
        return flat @ flat / 2 - np.sum(targets * logs), flat + gradient

    start = np.zeros(n_terms + len(kept) * n_classes)
    options = {"maxiter": 60, "maxcor": 4, "ftol": 1e-5}
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    weights = np.zeros((len(variances), n_classes), np.float32)
    weights[kept] = best[n_terms:].reshape(-1, n_classes) * deviations[:, None]
    return weights, best[:n_terms]


def passive_aggressive(
    features: Any,
    variances: np.ndarray,
    offsets: np.ndarray,
    classes: np.ndarray,
    decide: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Return small weights under which `decide(logits)` gives each row its class.

    After Crammer et al. (2006), with a variance for each feature (Dredze et al. 2008). Rows that
    are right cause no change, and the others are pushed a margin past the boundary. The steps are
    short, because `decide` may hide thresholds or costs.
    """
    one_hot = np.eye(offsets.shape[1], dtype=np.float32)
    margins = _MARGIN * one_hot[classes] * (decide(offsets) != classes)[:, None]
    directions = features @ sparse.diags_array(variances.astype(np.float32))
    logits, duals = offsets - margins, np.zeros(offsets.shape, np.float32)
    for _ in range(_MOST_STEPS):
        decided = decide(logits)
        if not len(wrong := np.flatnonzero(decided != classes)):
            break
        pushes = directions[wrong].T
        overlap = features[wrong] @ pushes.sum(axis=1)  # rows that are alike share one step
        overlap[overlap == 0] = np.inf  # a row with no feature that may move
        steps = _STEP * (one_hot[classes[wrong]] - one_hot[decided[wrong]]) / overlap[:, None]
        duals[wrong] += steps
        logits += features @ (pushes @ steps)
    return directions.T @ duals
