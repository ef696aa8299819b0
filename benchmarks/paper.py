"""The experiment of Jia Xiaofan and He Lili, on six sentiment corpora and six tables.

Precision and recall are means over the two classes. Intervals are 95%, from resampling each
corpus's test rows, alike for all methods. Run as `python -m benchmarks.paper DATA`.
"""

import functools
from collections.abc import Collection, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split

from baobian.base.algorithm import CommentBatch
from baobian.bayes import MultinomialBayesClassifier
from baobian.classifier import catalog
from baobian.text.words import Segmenter
from benchmarks import missing_values
from benchmarks.common import show
from benchmarks.paper_chart import draw
from builtin.sources import SENTIMENT, arguments, corpus

METRICS = ("accuracy", "precision", "recall")
CLAIMED = (0.5, 0.5, 0.2)  # the paper's 准确率 may be either of the first two
BASELINES = ("Bayes on TF-IDF", "Bayes on counts", "Bayes, tuned smoothing")
RIVALS = ("c45", "imputed-c45", "fusion")
ALPHAS = (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0)
RESAMPLES = 2000


class Trial:
    """One corpus, segmented once for all the methods."""

    def __init__(self, data: Path, name: str, held_out: bool) -> None:
        train, test = corpus(data, name, "train"), corpus(data, name, "test")
        if held_out:
            train, test = train_test_split(train, test_size=1 / 3, random_state=0)
        self.train, self.test = CommentBatch(train.text.tolist()), CommentBatch(test.text.tolist())
        self.classes, self.truth = (
            (rows.label == "positive").to_numpy(np.int64) for rows in (train, test)
        )
        self.weights = np.ones(len(train))
        self.segmenter = SimpleNamespace(split=functools.cache(Segmenter().split))

    def predictions(self, algorithm: str) -> Iterator[tuple[str, np.ndarray]]:
        """Yield the name of each variant of an algorithm, with its classes for the test rows."""
        if algorithm == "nb":
            variants = {"weighting": "tfidf"}, {"weighting": "counts"}, self._tuned_bayes()
            for name, settings in zip(BASELINES, variants, strict=True):
                yield name, self._predict(self._fit("nb", settings))
        elif algorithm == "imputed-c45":
            for absent in ("zero", "missing"):
                model = self._fit(algorithm, {"absent": absent})
                for model.vote in (False, True):  # the vote has no part in training
                    yield f"absent={absent} vote={model.vote}".lower(), self._predict(model)
        else:
            yield algorithm, self._predict(self._fit(algorithm, {}))

    def _tuned_bayes(self) -> dict[str, Any]:
        """Choose the smoothing, and the weighting with it, on five folds of the training rows."""
        candidates = []
        for weighting in ("tfidf", "counts"):
            terms = self._build("nb", {"weighting": weighting}).terms
            folds = StratifiedKFold(shuffle=True, random_state=0)
            search = GridSearchCV(MultinomialBayesClassifier(), {"alpha": ALPHAS}, cv=folds)
            search.fit(terms.fit(self.train.texts, self.classes, self.weights), self.classes)
            candidates.append((search.best_score_, {"weighting": weighting, **search.best_params_}))
        return max(candidates, key=lambda candidate: candidate[0])[1]

    def _build(self, algorithm: str, settings: dict[str, Any]) -> Any:
        model: Any = catalog.build(algorithm, settings)
        if algorithm != "fusion":
            model.terms.tokeniser.segmenter = self.segmenter
        return model

    def _fit(self, algorithm: str, settings: dict[str, Any]) -> Any:
        return self._build(algorithm, settings).fit(self.train, self.classes, self.weights)

    def _predict(self, model: Any) -> np.ndarray:
        return model.score(self.test).probabilities.argmax(axis=1)


def text_experiment(
    data: Path, corpora: Collection[str], rivals: Collection[str], held_out: bool
) -> dict[str, np.ndarray]:
    """Return each method's (corpora, 1 + resamples, metrics), the rows as they are coming first."""
    scores: dict[str, list[np.ndarray]] = {}
    random = np.random.default_rng(0)
    for name in corpora:
        trial = Trial(data, name, held_out)
        n_rows = len(trial.truth)
        resampled = random.multinomial(n_rows, np.full(n_rows, 1 / n_rows), RESAMPLES)
        copies = np.vstack([np.ones(n_rows), resampled])
        for algorithm in ("nb", *rivals):
            for method, predicted in trial.predictions(algorithm):
                confusions = copies @ np.eye(4)[2 * trial.truth + predicted]
                scores.setdefault(method, []).append(_metrics(confusions.reshape(-1, 2, 2)))
    return {method: np.array(parts) for method, parts in scores.items()}


def _metrics(confusions: np.ndarray) -> np.ndarray:
    hits = confusions.diagonal(axis1=1, axis2=2)
    accuracy = hits.sum(axis=1) / confusions.sum(axis=(1, 2))
    precision, recall = (
        np.mean(hits / np.maximum(confusions.sum(axis), 1), axis=1) for axis in (1, 2)
    )
    return 100 * np.column_stack([accuracy, precision, recall])


def _intervals(samples: np.ndarray) -> np.ndarray:
    """Return the estimate, the low end and the high end, as (3, metrics)."""
    return np.vstack([samples[0], np.percentile(samples[1:], [2.5, 97.5], axis=0)])


def _show_intervals(title: str, samples: dict[str, np.ndarray], style: str) -> None:
    cell = f"{{:{style}}} ({{:{style}}} to {{:{style}}})".format
    cells = {name: [cell(*ends) for ends in _intervals(rows).T] for name, rows in samples.items()}
    show(pd.DataFrame(cells, index=METRICS).T.rename_axis(title))


def report_text(scores: dict[str, np.ndarray], corpora: Collection[str]) -> dict[str, np.ndarray]:
    """Print the tables, and return each method's gains over the paper's baseline."""
    accuracies = {method: samples[:, 0, 0] for method, samples in scores.items()}
    show(pd.DataFrame(accuracies, index=list(corpora)).T.rename_axis("accuracy"), decimals=1)
    means = {method: samples.mean(axis=0) for method, samples in scores.items()}
    _show_intervals("mean of the corpora", means, ".1f")
    gains = {method: mean - means[BASELINES[0]] for method, mean in means.items()}
    del gains[BASELINES[0]]
    _show_intervals(f"over {BASELINES[0]}", gains, "+.1f")
    best = np.max([means[method] for method in BASELINES], axis=0)
    margins = {method: mean - best for method, mean in means.items() if method not in BASELINES}
    _show_intervals("over the best Bayes", margins, "+.1f")
    print("The paper claims {:+} accuracy or {:+} precision, and {:+} recall.\n".format(*CLAIMED))
    return {method: _intervals(samples) for method, samples in gains.items()}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--corpus", nargs="+", choices=SENTIMENT, default=SENTIMENT)
    parser.add_argument("--algorithm", nargs="+", choices=RIVALS, default=RIVALS)
    parser.add_argument(
        "--held-out", action="store_true", help="test on a third of the training rows"
    )
    parser.add_argument("--text-only", action="store_true", help="skip the tables and the chart")
    parser.add_argument("--chart", type=Path, default=Path("docs", "paper.svg"))
    options = parser.parse_args()
    scores = text_experiment(options.data, options.corpus, options.algorithm, options.held_out)
    gains = report_text(scores, options.corpus)
    if not options.text_only:
        tables = missing_values.experiment(options.data)
        for figure in ("accuracy", "nodes"):
            means = tables.pivot_table(figure, "handling", "percent", sort=False)
            show(means.rename(columns="{}%".format).rename_axis(figure), decimals=1)
        draw(gains, dict(zip(METRICS, CLAIMED, strict=True)), tables, options.chart)


if __name__ == "__main__":
    main()
