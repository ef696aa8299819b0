"""What is learned over an encoder's vectors: a small perceptron, and linear discriminant analysis.

The perceptron is the better with many rows. LDA goes by each class's mean, which few rows suffice
for and wrong labels hardly move. Both are returned as layers, of shape (inputs and then the bias,
outputs). `tasks` is (tasks, rows) of classes, and outputs are as for any `ScoreSource`.
"""

from typing import Any

import numpy as np

_HIDDEN_UNITS, _EPOCHS, _LEARNING_RATE, _WEIGHT_DECAY, _INPUT_NOISE = 512, 4, 2e-3, 0.1, 0.2
_FEWEST_BATCHES, _LARGEST_BATCH = 16, 128  # an epoch

_SHRINKAGE = 0.1  # added to each variance, as a share of their mean
_TEMPERATURE = 3.0  # LDA is overconfident, and the stacker shrinks all weights alike


def affine(layer: Any, inputs: Any) -> Any:
    """Apply a layer, to arrays or to tensors."""
    return inputs @ layer[:-1] + layer[-1]


def fit_perceptron(
    vectors: np.ndarray,
    tasks: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return a hidden layer of rectified units, which all tasks share, and the output layer."""
    import torch

    centre, scale = vectors.mean(axis=0), np.sqrt(_mean_variance(vectors))
    inputs, targets = (vectors - centre) / scale, torch.tensor(tasks.T)
    shares = torch.tensor(weights / weights.mean(), dtype=torch.float32)
    start = random.normal(0, (3 * len(centre)) ** -0.5, (len(centre) + 1, _HIDDEN_UNITS))
    hidden = torch.tensor(start, dtype=torch.float32, requires_grad=True)
    output = torch.zeros(_HIDDEN_UNITS + 1, n_classes * len(tasks), requires_grad=True)

    n_batches = min(max(_FEWEST_BATCHES, len(inputs) // _LARGEST_BATCH), len(inputs))
    optimiser = torch.optim.AdamW(
        [hidden, output], _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _EPOCHS * n_batches)
    with torch.enable_grad():
        for _ in range(_EPOCHS):
            for rows in np.array_split(random.permutation(len(inputs)), n_batches):
                noise = _INPUT_NOISE * random.standard_normal(inputs[rows].shape, np.float32)
                units = affine(hidden, torch.from_numpy(inputs[rows] + noise)).relu()
                logits = affine(output, units).reshape(len(rows), len(tasks), n_classes)
                losses = torch.nn.functional.cross_entropy(
                    logits.mT, targets[rows], reduction="none"
                )
                optimiser.zero_grad()
                (losses.mean(dim=1) * shares[rows]).mean().backward()
                optimiser.step()
                schedule.step()
    first, second = hidden.detach().numpy(), output.detach().numpy()
    first[:-1] /= scale
    return _uncentred(first, centre), _outputs(second.reshape(-1, len(tasks), n_classes))


def fit_lda(
    vectors: np.ndarray, tasks: np.ndarray, n_classes: int, weights: np.ndarray
) -> np.ndarray:
    """Return one layer. It shrinks the covariance more while there are few rows to estimate it."""
    n_rows, n_dimensions = vectors.shape
    shrinkage = _SHRINKAGE * _mean_variance(vectors) * (1 + 10 * n_dimensions / n_rows)
    centre, shares = vectors.mean(axis=0), (weights / weights.sum()).astype(np.float32)[:, None]
    centred, layers = vectors - centre, []
    for classes in tasks:
        means = np.zeros((n_classes, n_dimensions), np.float32)  # the centre, for a missing class
        np.add.at(
            means, classes, centred * shares / np.bincount(classes, shares[:, 0])[classes, None]
        )
        within = centred - means[classes]
        covariance = within.T @ (within * shares) + shrinkage * np.eye(n_dimensions)
        slopes = np.linalg.solve(covariance, means.T)
        layers.append(np.vstack([slopes, -(means.T * slopes).sum(axis=0) / 2]))
    return _uncentred(_outputs(np.stack(layers, axis=1) / _TEMPERATURE), centre)


def _mean_variance(vectors: np.ndarray) -> np.float32:
    return vectors.var(axis=0).mean() + np.float32(1e-9)


def _uncentred(layer: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return np.vstack([layer[:-1], affine(layer, -centre)])


def _outputs(layer: np.ndarray) -> np.ndarray:
    """Turn (inputs, tasks, classes) into log-odds: of the second class, or against the mean."""
    odds = np.diff(layer) if layer.shape[2] == 2 else layer - layer.mean(axis=2, keepdims=True)
    return odds.reshape(len(layer), -1).astype(np.float32)
