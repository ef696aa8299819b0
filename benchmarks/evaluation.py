"""The figures in docs/evaluation.md: interval coverage, tuned models, and the cost of a report."""

import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

import baobian
from baobian.evaluation import metrics
from baobian.evaluation.ranking import Ranking
from baobian.report.evaluation import evaluation_page
from benchmarks.common import character_svm, show
from builtin.sources import arguments, corpus

REPORT_ROWS = 100_000
HELD_BACK = 0.2

_LONG_TAIL = 1 / np.arange(1, 119)
# The rows in a sample, the classes' shares, and how far the true class stands out.
POPULATIONS = {
    "2 equal classes, 200 rows": (200, np.array([0.5, 0.5]), 1.8),
    "2 classes at 1:9, 1,000 rows": (1000, np.array([0.1, 0.9]), 1.8),
    "6 classes, 1,000 rows": (1000, np.array([0.1, 0.05, 0.1, 0.2, 0.25, 0.3]), 2.0),
    "118 equal classes, 2,000 rows": (2000, np.full(118, 1 / 118), 3.0),
    "118 long-tailed classes, 2,000 rows": (2000, _LONG_TAIL / _LONG_TAIL.sum(), 3.0),
}


def simulate(
    random: np.random.Generator, rows: int, shares: np.ndarray, separation: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return true classes, and the probabilities that a calibrated model gives them."""
    truth = random.choice(len(shares), rows, p=shares)
    evidence = random.normal(size=(rows, len(shares)))
    evidence[np.arange(rows), truth] += separation
    odds = np.exp(separation * evidence) * shares
    return truth, odds / odds.sum(axis=1, keepdims=True)


def coverage(rows: int, shares: np.ndarray, separation: float, samples: int) -> dict[str, float]:
    """Return how often, in per cent, each interval holds the population's own score."""
    random, size = np.random.default_rng(0), len(shares)

    def draw(batches: int) -> tuple[np.ndarray, Ranking]:
        confusion, scores, belongs = np.zeros((size, size), dtype=int), [], []
        for _ in range(batches):
            truth, probabilities = simulate(random, rows, shares, separation)
            np.add.at(confusion, (truth, probabilities.argmax(axis=1)), 1)
            scores.append(probabilities[:, 0].copy())
            belongs.append(truth == 0)
        return confusion, Ranking(np.concatenate(scores), np.concatenate(belongs))

    confusion, ranking = draw(batches=1000)
    true = metrics.overall(confusion, 1) | metrics.per_class(confusion, 1)[0] | ranking.summary()
    covered = defaultdict(list)
    for _ in range(samples):
        confusion, ranking = draw(batches=1)
        intervals = metrics.overall_intervals(confusion)
        intervals |= metrics.per_class(confusion, 1)[0]["intervals"]
        for name, (low, high) in (intervals | ranking.summary()["intervals"]).items():
            covered[name].append(low <= true[name] <= high)
    return {name: 100 * float(np.mean(hits)) for name, hits in covered.items()}


def tuned(data: Path, name: str) -> dict[str, float]:
    """Train on most of the training rows, tune on the rest, and measure on the test rows."""
    rows, test = corpus(data, name, "train"), corpus(data, name, "test")
    held = rows.sample(frac=HELD_BACK, random_state=0)
    rest = rows.drop(held.index)
    model = baobian.CommentClassifier().fit(rest.text, rest.label)
    for_recall = baobian.tune(model, held.text, held.label, min_recall={"negative": 0.97})
    for_cost = baobian.tune(model, held.text, held.label, costs={"negative": 10})
    before, recalling, saving = (
        baobian.evaluate(each, test.text, test.label).per_class["negative"]
        for each in (model, for_recall, for_cost)
    )
    cost_before, cost_after = (
        (10 * each["fn"] + each["fp"]) / len(test) for each in (before, saving)
    )
    forecast = for_recall.card_["tuning"]["expected"]["per_class"]["negative"]
    return {
        "Recall, untuned": before["recall"],
        "Recall, forecast": forecast["recall"],
        "Recall, tuned for 0.97": recalling["recall"],
        "Cost per row, untuned": cost_before,
        "Cost per row, forecast": for_cost.card_["tuning"]["expected"]["cost"],
        "Cost per row, tuned": cost_after,
        "Share of cost saved": 1 - cost_after / cost_before,
    }


def routing(data: Path, n_classes: int) -> dict[str, float]:
    """Measure how often the right one of the commonest intents of `tickets` is in the top three."""
    rows, test = corpus(data, "tickets", "train"), corpus(data, "tickets", "test")
    intents = rows.label.value_counts().index[:n_classes]
    rows, test = rows[rows.label.isin(intents)], test[test.label.isin(intents)]
    model = baobian.CommentClassifier().fit(rows.text, rows.label)
    hits = model.classify(test.text, top=3).filter(like="predicted").eq(test.label, axis=0)
    return {"Right first": hits.predicted.mean(), "In the top three": hits.any(axis=1).mean()}


def report(data: Path, name: str) -> dict[str, float]:
    """Time scoring, measuring and rendering against the peer's predicting alone."""
    train = corpus(data, name, "train")
    rows = corpus(data, name, "test").sample(REPORT_ROWS, replace=True, random_state=0)
    texts, labels = rows.text.tolist(), rows.label.tolist()
    model = baobian.CommentClassifier().fit(train.text, train.label)
    peer = character_svm().fit(train.text, train.label)
    evaluation_page(baobian.evaluate(model, texts[:500], labels[:500]))  # loads the kernels

    started = time.process_time()
    peer.predict(texts)
    between = time.process_time()
    page = evaluation_page(baobian.evaluate(model, texts, labels))
    ours, theirs = time.process_time() - between, between - started
    megabytes = len(page.encode()) / 1e6
    return {"MB": megabytes, "Report, s": ours, "SVM predicting, s": theirs, "Ratio": ours / theirs}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["coverage", "tuning", "routing", "report"])
    parser.add_argument("--samples", type=int, default=1000, help="samples from each population")
    options = parser.parse_args()
    if options.only in (None, "coverage"):
        found = {name: coverage(*each, options.samples) for name, each in POPULATIONS.items()}
        show(pd.DataFrame(found), decimals=1)
    if options.only in (None, "tuning"):
        show(pd.DataFrame({name: tuned(options.data, name) for name in ("shopping", "herbal")}), 3)
    if options.only in (None, "routing"):
        show(pd.DataFrame({f"{n} intents": routing(options.data, n) for n in (30, 118)}), 3)
    if options.only in (None, "report"):
        show(pd.DataFrame({name: report(options.data, name) for name in ("shopping", "tickets")}).T)


if __name__ == "__main__":
    main()
