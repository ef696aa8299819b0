"""Making rows that were gathered in one mix of classes speak for another."""

import numpy as np

from baobian.errors import InputError

_MOST_STEPS, _TOLERANCE, _LARGEST_WEIGHT = 1000, 1e-4, 1e9


def row_weights(truth: np.ndarray, prevalence: dict[int, float]) -> np.ndarray:
    """Weigh the rows so that the named classes have their shares, and the others the rest.

    >>> row_weights(np.array([0, 1]), {0: 0.25}).tolist()
    [0.5, 1.5]
    """
    weights, others = np.ones(len(truth)), ~np.isin(truth, list(prevalence))
    rest = 1 - sum(prevalence.values())
    if (rest < 1e-9) if others.any() else (abs(rest) > 1e-9):
        raise InputError.of("prevalences_do_not_add_up", total=1 - rest)
    for index, share in prevalence.items():
        weights[truth == index] = share / max((truth == index).mean(), 1e-12)
    weights[others] = rest / max(others.mean(), 1e-12)
    return weights


def class_weights(
    probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray, named: list[int]
) -> tuple[float, ...]:
    """Scale each named class's probability until, over the weighted rows, it averages its share.

    For a calibrated model this is the ratio of the new prior to the old. Finding it from the rows
    also serves a model that was trained with weights, or on another kind of comment.
    """
    n_classes = probabilities.shape[1]
    # The classes with no prevalence of their own form one last group, and move together.
    group_of = np.full(n_classes, len(named))
    group_of[named] = np.arange(len(named))
    wanted = np.bincount(group_of[truth], weights, minlength=group_of.max() + 1)
    grouped = probabilities @ np.eye(len(wanted))[group_of]
    scales = np.ones(len(wanted))
    for _ in range(_MOST_STEPS):
        reached = scales * ((weights / (grouped @ scales)) @ grouped)
        step = (wanted + 1e-9) / (reached + 1e-9)
        scales = (scales * step).clip(1 / _LARGEST_WEIGHT, _LARGEST_WEIGHT)
        if np.abs(step - 1).max() < _TOLERANCE:
            break
    return tuple(scales[group_of].tolist())
