"""NB-SVM scores of the text: Bayes scales each token, then a linear SVM weighs it.

After Wang and Manning (2012), "Baselines and Bigrams". The SVM has a squared hinge loss and is
solved by dual coordinate descent (Hsieh et al. 2008), for both views at once and with the scales
applied on the fly, so that no class or fold needs its own copy of the data.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from baobian._utils.compiled import allocating_kernel, kernel, prefetch
from baobian._utils.progress import Advance, task
from baobian.base.algorithm import CommentBatch
from baobian.fusion.scorer import FLOOR, MAX_REPEATS, N_READINGS, SUBLINEAR, LinearScorer, Reading
from baobian.fusion.sources import Attribution, CrossFitting, Feature, Target
from baobian.fusion.streams import Streams, StreamTokeniser
from baobian.text.tokens import Tokens

PRESENCE_POWER, FREQUENCY_POWER, BASE_SCALE = 0.75, 0.3, 0.1
_TOLERANCE, _MAX_EPOCHS = 0.02, 30
_VIEWS = Reading.PRESENCE, Reading.FREQUENCY
_CLAUSES = Reading.LOWEST, Reading.HIGHEST, Reading.FIRST, Reading.LAST


@dataclass(eq=False)
class NBSVMSource:
    """The readings of the character n-grams, then those of the cue words."""

    features: ClassVar = [
        Feature("wording", _VIEWS),
        Feature("cues", (N_READINGS + _VIEWS[0], N_READINGS + _VIEWS[1]), needs_two_classes=True),
        *(Feature(at.name.lower(), (at, at), needs_two_classes=True) for at in _CLAUSES),
    ]

    tokeniser: StreamTokeniser
    alpha: float
    penalty: float
    prior_weight: float
    scorers: list[LinearScorer]

    @property
    def prior(self) -> np.ndarray:
        return self.prior_weight * np.isin(np.arange(2 * N_READINGS), _VIEWS)

    def fit(self, comments: CommentBatch, streams: Streams, training: CrossFitting) -> np.ndarray:
        _, weights, folds, random = training
        bags = list(map(Bags.of, streams.tokens, self.tokeniser.sizes))
        targets = np.concatenate([_one_against_rest(classes) for classes in training.tasks])
        with task("Training", (len(folds) + 1) * len(bags) * len(targets)) as advance:

            def learn(rows: np.ndarray) -> list[LinearScorer]:
                settings = self.alpha, self.penalty, random, advance
                return [learn_scorer(bag, rows, targets, weights, *settings) for bag in bags]

            held_out = [_readings(learn(seen), streams, held) for seen, held in folds]
            self.scorers = learn(np.arange(len(weights)))
        return np.concatenate(held_out)

    def score(self, comments: CommentBatch, streams: Streams) -> tuple[np.ndarray, np.ndarray]:
        return _readings(self.scorers, streams), streams.known

    def attribute(
        self, comment: CommentBatch, streams: Streams, target: Target, weights: np.ndarray
    ) -> Attribution:
        """Spread each token's attribution evenly over the normalised characters that it covers."""
        parts = zip(self.scorers, streams.tokens, np.split(target.sign * weights, 2), strict=True)
        ngrams, cues = (
            each.attributions(tokens, target.output, own) for each, tokens, own in parts
        )
        characters = np.zeros(len(streams.characters.points))
        for length, ending_here in enumerate(ngrams.T, start=self.tokeniser.shortest):
            for back in range(min(length, len(characters))):
                characters[: len(characters) - back] += ending_here[back:] / length
        for (begin, end), cue in zip(streams.parse.spans, cues.sum(axis=1), strict=True):
            characters[begin:end] += cue / (end - begin)
        return Attribution(characters)


def _one_against_rest(classes: np.ndarray) -> np.ndarray:
    targets = classes == np.arange(classes.max() + 1)[:, None]
    return targets[1:] if len(targets) == 2 else targets


def _readings(
    scorers: list[LinearScorer], streams: Streams, rows: np.ndarray | None = None
) -> np.ndarray:
    pairs = zip(scorers, streams.tokens, strict=True)
    return np.concatenate([scorer.score(tokens, rows) for scorer, tokens in pairs], axis=2)


class Bags(NamedTuple):
    """The distinct tokens of each comment, as a sparse matrix of counts."""

    bounds: np.ndarray
    tokens: np.ndarray
    counts: np.ndarray
    n_tokens: int

    @classmethod
    def of(cls, tokens: Tokens, n_tokens: int) -> "Bags":
        places = tokens.bounds * tokens.ids.shape[1]
        bounds, seen = np.zeros(len(places), np.int64), np.zeros(n_tokens, np.uint8)
        room = np.count_nonzero(tokens.ids) + 1
        distinct, counts = np.empty(room, np.uint32), np.empty(room, np.uint8)
        _bag(tokens.ids.ravel(), places, seen, bounds, distinct, counts)
        return cls(bounds, distinct[: bounds[-1]], counts[: bounds[-1]], n_tokens)

    def presence(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return, for each token, the weight of those of `rows` that hold it."""
        totals = np.zeros(self.n_tokens)
        _presence(self.bounds, self.tokens, rows, weights, totals)
        return totals


def learn_scorer(
    bags: Bags,
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    alpha: float,
    penalty: float,
    random: np.random.Generator,
    advance: Advance,
) -> LinearScorer:
    """Learn each output against the rest, from `rows`. `targets` is (outputs, comments) of bool."""
    everywhere = bags.presence(rows, weights)
    seen = everywhere > 0
    idf = 1 + np.log((1 + weights[rows].sum()) / (1 + everywhere))
    idf /= np.average(idf, weights=everywhere) if seen.any() else 1
    table = np.zeros((len(targets), bags.n_tokens, 4), np.float32)
    biases = np.zeros((len(targets), 2), np.float32)
    for output, target in enumerate(targets):
        inside = bags.presence(rows[target[rows]], weights)
        ratio = np.abs(
            _log_share(inside, seen, alpha) - _log_share(everywhere - inside, seen, alpha)
        )
        table[output, :, 1] = seen * (ratio**PRESENCE_POWER + BASE_SCALE) ** 2
        table[output, :, 3] = seen * ((ratio**FREQUENCY_POWER + BASE_SCALE) * idf) ** 2
        signs = np.where(target, 1, -1).astype(np.float32)
        biases[output] = _descend(*bags[:3], rows, signs, penalty * weights, table[output], random)
        advance(1)
    return LinearScorer(table, biases)


def _log_share(counts: np.ndarray, seen: np.ndarray, alpha: float) -> np.ndarray:
    """The Laplace-smoothed log-likelihood of each token in one class."""
    counts = np.maximum(counts, 0)
    return np.log((counts + alpha) / (counts.sum() + alpha * max(seen.sum(), 1)), dtype=np.float32)


@kernel
def _bag(
    ids: np.ndarray,
    places: np.ndarray,
    seen: np.ndarray,
    bounds: np.ndarray,
    tokens: np.ndarray,
    counts: np.ndarray,
) -> None:
    seen[0] = 1
    size = 0
    for row in range(len(places) - 1):
        for token in ids[places[row] : places[row + 1]]:
            tokens[size] = token
            size += seen[token] == 0
            seen[token] += seen[token] < MAX_REPEATS - 1
        for at in range(bounds[row], size):
            counts[at], seen[tokens[at]] = seen[tokens[at]], 0
        bounds[row + 1] = size


@kernel
def _presence(
    bounds: np.ndarray,
    tokens: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    for row in rows:
        for token in tokens[bounds[row] : bounds[row + 1]]:
            totals[token] += weights[row]


@allocating_kernel
def _descend(
    bounds: np.ndarray,
    tokens: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    signs: np.ndarray,
    penalties: np.ndarray,
    cells: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Fill in the weights of `cells` (tokens, 4), whose squared scales are set."""
    duals = np.zeros((len(signs), 2))
    biases, steps = np.zeros(2), np.zeros(2)
    active = rows.copy()
    for epoch in range(_MAX_EPOCHS):
        for at in range(len(active)):
            other = int(random.random() * (at + 1))
            active[at], active[other] = active[other], active[at]
        movement, moved, kept = 0.0, 0, 0
        for row in active:
            bag, repeats = tokens[bounds[row] : bounds[row + 1]], counts[bounds[row] :]
            presence = presence_squares = frequency = frequency_squares = np.float32(0)
            for token in bag:
                prefetch(cells, 4 * np.int64(token))
            for at, token in enumerate(bag):
                value = SUBLINEAR[repeats[at]]
                presence += cells[token, 0]
                presence_squares += cells[token, 1]
                frequency += cells[token, 2] * value
                frequency_squares += cells[token, 3] * (value * value)
            slack = np.inf
            for view, (total, squares) in enumerate(
                ((presence, presence_squares), (frequency, frequency_squares))
            ):
                length, softness = np.sqrt(FLOOR + squares), 0.5 / penalties[row]
                margin = signs[row] * (total / length + biases[view])
                gradient = margin - 1 + softness * duals[row, view]
                step = max(-gradient / (squares / length**2 + 1 + softness), -duals[row, view])
                duals[row, view] += step
                biases[view] += step * signs[row]
                steps[view] = step * signs[row] / length
                slack = min(slack, gradient if duals[row, view] == 0 else 0)
                if step:
                    movement += abs(gradient)
                    moved += 1
            if steps[0] or steps[1]:
                presence_step, frequency_step = np.float32(steps[0]), np.float32(steps[1])
                for at, token in enumerate(bag):
                    cells[token, 0] += presence_step * cells[token, 1]
                    cells[token, 2] += frequency_step * cells[token, 3] * SUBLINEAR[repeats[at]]
            # A row far outside the margin after the first passes will not come back into it.
            active[kept] = row
            kept += epoch < 1 or slack < 0.3
        active = active[:kept]
        if movement <= _TOLERANCE * moved:
            break
    return biases
