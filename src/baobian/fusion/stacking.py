"""Stacking (Wolpert 1992): a small C4.5 tree with logistic leaves, fitted to held-out scores.

Constant leaves would ruin the ranking of comments, and free ones would overfit. So one model is
fitted to all rows, and each leaf's own is shrunk towards it: a leaf differs only as far as its
rows prove that it should. Each model also learns what share of labels are mere noise, so that
wrong labels flatten its confidence instead of bending its weights.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from baobian._utils.compiled import kernel
from baobian._utils.folds import split
from baobian.fusion.sources import Attributes, Fold
from baobian.trees.tree import Tree

# Precisions of the Gaussian priors on (score weights, context weights, log-odds of noise).
_ROOT_SHRINKAGE, _LEAF_SHRINKAGE = (8.0, 4.0, 1.0), (50.0, 50.0, 50.0)
_USUAL_NOISE = -5.0
_LEAF_SHARE = 0.03
_EACH_CLASS = np.array([-1.0, 1.0])

_FOLDS = 5
_ENOUGH_ROWS = 150_000  # more would only cost time
_ENOUGH_SCORES = 3_000_000  # rows times outputs
_FEWEST_TEXTS = 3


def stacking_folds(
    fingerprints: np.ndarray, classes: np.ndarray, n_outputs: int, random: np.random.Generator
) -> list[Fold]:
    """Copies of a comment stay in one fold, or the held-out scores would look too good.

    A class with hardly any texts is learned from in every fold. Held out, it would score against
    itself, and the tree would learn to read the scores backwards.
    """
    _, firsts = np.unique(_labelled(fingerprints, classes), return_index=True)
    scarce = np.flatnonzero(np.bincount(classes[firsts])[classes] < _FEWEST_TEXTS)
    n_folds = min(_FOLDS, len(np.unique(fingerprints)))
    groups = fingerprints if n_folds > 1 else np.arange(len(classes))
    room = min(_ENOUGH_ROWS, _ENOUGH_SCORES // n_outputs)
    folds = []
    for seen, held in split(classes, groups, max(n_folds, 2), int(random.integers(2**32))):
        if room > 0:
            folds.append((np.union1d(seen, scarce), np.sort(random.permutation(held)[:room])))
            room -= len(held)
    return folds


def duplicate_weights(fingerprints: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return a weight for each row: a comment pasted a hundred times is one test, not a hundred."""
    pairs = _labelled(fingerprints, classes)
    _, inverse, copies = np.unique(pairs, return_inverse=True, return_counts=True)
    return 1 / copies[inverse]


def _labelled(fingerprints: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return fingerprints + classes.astype(np.uint64)


@dataclass(eq=False)
class LogisticTree:
    tree: Tree
    score_weights: np.ndarray  # (nodes, facts, scores)
    context_weights: np.ndarray  # (nodes, facts, outputs)
    noise: np.ndarray  # (nodes, 1)

    @classmethod
    def fit(
        cls,
        attributes: Attributes,
        classes: np.ndarray,
        weights: np.ndarray,
        prior: np.ndarray,
        max_leaves: int,
    ) -> Self:
        """`prior` holds the weights that the scores keep when there are few rows to go by."""
        tree = _grow(attributes, classes, weights, max_leaves)
        leaves = tree.apply(attributes.columns)
        return cls(tree, *fit_leaves(attributes, classes, weights, prior, leaves, len(tree)))

    def predict_proba(self, attributes: Attributes) -> np.ndarray:
        leaves = self.tree.apply(attributes.columns)
        models = self.score_weights, self.context_weights, self.noise
        return predict_leaves(attributes.scores, attributes.context, leaves, *models)

    def takes(self, n_outputs: int, n_scores: int, n_facts: int) -> bool:
        """Whether the kernel, which checks no index, can be given attributes of this shape."""
        shapes = self.score_weights.shape, self.context_weights.shape, self.noise.shape
        nodes = len(self.tree)
        return shapes == ((nodes, n_facts, n_scores), (nodes, n_facts, n_outputs), (nodes, 1))


def fit_leaves(
    attributes: Attributes,
    classes: np.ndarray,
    weights: np.ndarray,
    prior: np.ndarray,
    leaves: np.ndarray,
    n_nodes: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each node's score weights, context weights and noise. Node 0 is the root."""
    n_facts, n_outputs = attributes.context.shape[1], attributes.scores.shape[1]
    sizes = [n_facts * len(prior), n_facts * n_outputs, 1]
    # Many outputs each have few rows to fit their context weights to.
    caution = np.repeat([1, np.sqrt(n_outputs), 1], sizes)
    start = np.concatenate([prior, np.zeros(sum(sizes) - len(prior) - 1), [_USUAL_NOISE]])
    shrinkage = np.repeat(_ROOT_SHRINKAGE, sizes) * caution
    root = _fit_logistic(attributes, classes, weights, start, shrinkage)

    models = np.tile(root, (n_nodes, 1))
    shrinkage = np.repeat(_LEAF_SHRINKAGE, sizes) * caution
    for leaf in np.setdiff1d(leaves, [0]):
        rows = np.flatnonzero(leaves == leaf)
        part = attributes.take(rows), classes[rows], weights[rows]
        models[leaf] = _fit_logistic(*part, root, shrinkage)
    scores, context, noise = np.split(models, np.cumsum(sizes[:2]), axis=1)
    scores, context = (
        part.reshape(n_nodes, n_facts, -1).astype(np.float32) for part in (scores, context)
    )
    return scores, context, _sigmoid(noise)


def predict_leaves(
    scores: np.ndarray,
    context: np.ndarray,
    leaves: np.ndarray,
    score_weights: np.ndarray,
    context_weights: np.ndarray,
    noise: np.ndarray,
) -> np.ndarray:
    """Return (rows, classes) probabilities, each row's by the model of its leaf."""
    result = np.zeros((len(scores), max(scores.shape[1], 2)))
    _predict_leaves(scores, context, leaves, score_weights, context_weights, noise, result)
    return result


@kernel
def _predict_leaves(
    scores: np.ndarray,
    context: np.ndarray,
    leaves: np.ndarray,
    score_weights: np.ndarray,
    context_weights: np.ndarray,
    noise: np.ndarray,
    result: np.ndarray,
) -> None:
    n_outputs, n_scores, n_classes = scores.shape[1], scores.shape[2], result.shape[1]
    for row, leaf in enumerate(leaves):
        highest = 0.0 if n_outputs == 1 else -np.inf
        for output in range(n_outputs):
            logit = 0.0
            for fact in range(context.shape[1]):
                part = context_weights[leaf, fact, output]
                for at in range(n_scores):
                    part += scores[row, output, at] * score_weights[leaf, fact, at]
                logit += context[row, fact] * part
            result[row, n_classes - n_outputs + output] = logit
            highest = max(highest, logit)
        total = 0.0
        for at in range(n_classes):
            result[row, at] = np.exp(result[row, at] - highest)
            total += result[row, at]
        for at in range(n_classes):
            result[row, at] = (
                result[row, at] / total * (1 - noise[leaf, 0]) + noise[leaf, 0] / n_classes
            )


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-logits, 700)))


def _probabilities(logits: np.ndarray) -> np.ndarray:
    """Turn (comments, outputs) log-odds into (comments, classes) probabilities."""
    if logits.shape[1] == 1:
        return _sigmoid(logits * _EACH_CLASS)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=1, keepdims=True)


def _grow(attributes: Attributes, classes: np.ndarray, weights: np.ndarray, leaves: int) -> Tree:
    from baobian._estimators.columns import Schema
    from baobian._estimators.estimator import Dataset
    from baobian.trees import C45Classifier

    cells = attributes.columns
    labels = np.arange(max(attributes.scores.shape[1], 2))
    # Pruning would undo splits that change only the confidence, which the leaves can use.
    grower = C45Classifier(
        min_leaf_weight=max(2.0, _LEAF_SHARE * weights.sum() / np.sqrt(len(labels) - 1)),
        prune=False,
        collapse=False,
        max_leaves=leaves,
    )
    return grower.fit_coded(Dataset(cells, classes, weights, Schema.of(cells), labels)).tree_


def _fit_logistic(
    attributes: Attributes,
    classes: np.ndarray,
    weights: np.ndarray,
    prior: np.ndarray,
    shrinkage: np.ndarray,
) -> np.ndarray:
    """Return the most probable model under a Gaussian prior centred on `prior`."""
    from scipy.optimize import minimize

    n_rows, n_outputs, n_scores = attributes.scores.shape
    scores, context, _ = attributes
    n_weights = context.shape[1] * n_scores
    truth = np.arange(n_rows), classes

    def objective(model: np.ndarray) -> tuple[float, np.ndarray]:
        own_weights = context @ model[:n_weights].reshape(-1, n_scores).astype(np.float32)
        logits = np.einsum("cos,cs->co", scores, own_weights)
        errors = _probabilities(logits + context @ model[n_weights:-1].reshape(-1, n_outputs))
        noise = _sigmoid(model[-1])
        meant = (1 - noise) * errors[truth]
        likelihoods = meant + noise / errors.shape[1] + 1e-300
        trusted = weights * meant / likelihoods  # each row counts as far as its label is believed
        errors[truth] -= 1
        errors = errors[:, -n_outputs:] * trusted[:, None]
        slopes = [
            (context.T @ np.einsum("co,cos->cs", errors.astype(np.float32), scores)).ravel(),
            (context.T @ errors).ravel(),
            [trusted.sum() - (1 - noise) * weights.sum()],
        ]
        drift = model - prior
        loss = shrinkage @ drift**2 / 2 - weights @ np.log(likelihoods)
        return loss, np.concatenate(slopes) + shrinkage * drift

    options = {"maxiter": 150, "maxcor": 30, "ftol": 1e-6}
    return minimize(objective, prior, jac=True, method="L-BFGS-B", options=options).x
