"""`compare`: ranking models on the same rows, and saying which differences are real."""

import logging
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from baobian._utils import notebook, progress
from baobian._utils.memo import embedding_once
from baobian.classifier import CommentClassifier, single_label
from baobian.errors import InputError
from baobian.evaluation import cautions, significance
from baobian.evaluation.outcomes import Outcomes
from baobian.evaluation.record import Record
from baobian.evaluation.result import Evaluation, summarise
from baobian.evaluation.sample import LabelledRows, choose_focus
from baobian.evaluation.trial import Trial, classes_of, is_fitted, train
from baobian.tables.parsing.labels import NEUTRAL, polarity

logger = logging.getLogger(__name__)

METRICS = ("accuracy", "balanced_accuracy", "macro_f1")

_SCORES = (*METRICS, "macro_precision", "macro_recall", "mcc", "average_precision", "roc_auc")
_SIGNIFICANCE = 0.05
_WARM_UP_ROWS = 200

Candidate = CommentClassifier | str


class Comparison(Record):
    """What `compare` returns. The keys, listed in docs/evaluation.md, are also attributes.

    `evaluations` holds each model's scores in full, by name.
    """

    def __init__(self, fields: dict[str, Any], evaluations: dict[str, Evaluation]) -> None:
        super().__init__(fields)
        self.evaluations = evaluations

    def __repr__(self) -> str:
        return f"Comparison({self.conclusion!r})"

    def _repr_html_(self) -> str:
        return notebook.render("comparison", result=self)


@embedding_once()
def compare(
    models: Mapping[str, Candidate] | Iterable[Candidate],
    texts: Any,
    labels: Any,
    *,
    test: tuple[Any, Any] | None = None,
    cv: int = 5,
    metric: str = "accuracy",
    focus: Any = None,
    label_map: Mapping[Any, Any] | None = None,
    random_state: int = 0,
) -> Comparison:
    """Rank models on the same rows, and test each against the best.

    Args:
        models: Algorithm names or models, in a list or by name. A fitted model is scored as it
            stands, and the others are trained here.
        texts: The comments, or a data frame that the models read.
        labels: Their true labels.
        test: Texts and labels to score on, after training on all of `texts`.
        cv: Without `test`, the number of folds, which are the same for every model.
        metric: What to rank and test by: accuracy, balanced_accuracy or macro_f1.
        focus: The class whose precision and recall are shown. By default, complaints.
        label_map: Labels to rename first.
        random_state: The seed of the folds, the tests and the algorithms given by name.

    >>> comments = [f"{dish}{word}" for dish in "饭菜汤面" for word in ("很好吃", "太难吃")]
    >>> compare(["nb", "logistic"], comments, ["好评", "差评"] * 4, cv=2).clear_winner
    False
    """
    if metric not in METRICS:
        raise InputError.of("no_metric", metric=metric, metrics=list(METRICS))
    named = _by_name(models, random_state)
    text = next((model.text for model in named.values() if model.text), None)
    training = sample = LabelledRows.of(texts, labels, text, _shared_classes(named), label_map)
    if test is not None:
        sample = LabelledRows.of(test[0], test[1], text, training.labels, label_map)
    if len(named) > 1 and all(map(is_fitted, named.values())):
        sample = _unseen(sample, named.values())
    focus = choose_focus(focus, sample.labels, sample.truth)
    for model in named.values():
        _warm_up(model, training)

    outcomes, evaluations, entries = {}, {}, []
    for name, model in progress.track(named.items(), "Comparing"):
        trial = Trial(sample)
        expense = _run(trial, model, None if test is None else training, cv, random_state)
        outcomes[name] = trial.outcomes()
        fields = summarise(outcomes[name], focus)
        fields["warnings"] = trial.cautions() + fields["warnings"]
        evaluations[name] = Evaluation(fields, outcomes[name])
        entries.append(_entry(name, evaluations[name]) | expense)
    entries.sort(key=lambda entry: -entry[metric])
    _test_against_the_best(entries, outcomes, metric, random_state)

    tied = [entry["name"] for entry in entries if entry["verdict"] == "no clear difference"]
    cross_validated = test is None and not all(map(is_fitted, named.values()))
    summary = {
        "rows": len(sample),
        "folds": cv if cross_validated else None,
        "metric": metric,
        "focus": sample.labels[focus],
        "majority_baseline": evaluations[entries[0]["name"]].majority_baseline,
        "best": entries[0]["name"],
        "clear_winner": len(entries) > 1 and not tied,
        "conclusion": _conclusion(entries, tied, metric),
        "results": entries,
        "warnings": _pooled_warnings(evaluations),
    }
    return Comparison(summary, evaluations)


def _by_name(models: Any, random_state: int) -> dict[str, CommentClassifier]:
    if isinstance(models, str | CommentClassifier) or not models:
        raise InputError(
            f"Give a list of models to compare, like ['fusion', 'nb'], not {models!r}."
        )
    if not isinstance(models, Mapping):
        listed, models = models, {}
        for number, model in enumerate(listed, start=1):
            name = getattr(model, "algorithm", str(model))
            models[f"{name} ({number})" if name in models else name] = model
    return {
        name: CommentClassifier(model, random_state=random_state)
        if isinstance(model, str)
        else single_label(model)
        for name, model in models.items()
    }


def _shared_classes(models: dict[str, CommentClassifier]) -> list[Any] | None:
    """Return the classes of the fitted models, which the labels must then be spelled as."""
    fitted = {name: classes_of(model) for name, model in models.items() if is_fitted(model)}
    widest = max(fitted.values(), key=len, default=None)
    for name, classes in fitted.items():
        if widest and set(widest).isdisjoint(classes):
            raise InputError.of(
                "models_differ_in_labels",
                model=name,
                labels=list(classes[:5]),
                others=list(widest[:5]),
            )
    shared = list(dict.fromkeys(label for each in fitted.values() for label in each))
    has_two_sides = (NEUTRAL not in map(polarity, each) for each in fitted.values())
    if all(map(polarity, shared)) and any(has_two_sides):  # it would fail every neutral row
        return [label for label in shared if polarity(label) != NEUTRAL]
    return shared or None


def _unseen(sample: LabelledRows, models: Iterable[CommentClassifier]) -> LabelledRows:
    """Leave out the rows that would flatter a model trained on them, if any others remain."""
    rows = np.arange(len(sample))
    seen = np.any([model.has_seen(sample.comments_for(model, rows)) for model in models], axis=0)
    if seen.all() or not cautions.about_training(seen, sample.texts):
        return sample
    logger.warning("Left out %d of %d rows: a model was trained on them.", seen.sum(), len(seen))
    return sample.take(rows[~seen])


def _warm_up(model: CommentClassifier, sample: LabelledRows) -> None:
    """Run on a few rows, so that a wrong setting fails at once and no timing includes imports."""
    by_class = np.argsort(sample.truth, kind="stable")
    _, starts, counts = np.unique(sample.truth[by_class], return_index=True, return_counts=True)
    commonest = np.argsort(-counts)[:3]
    rows = np.concatenate(
        [by_class[starts[index] :][: min(counts[index], _WARM_UP_ROWS)] for index in commonest]
    )
    fitted = model if is_fitted(model) else train(model, sample, rows)[0]
    fitted.decide(sample.comments_for(model, rows))


def _run(
    trial: Trial,
    model: CommentClassifier,
    training: LabelledRows | None,
    cv: int,
    random_state: int,
) -> dict[str, Any]:
    """Fill in `trial`, and return what the model took in time and space."""
    if training is not None and not is_fitted(model):
        fitted, seconds = train(model, training, np.arange(len(training)))
        parts = iter([trial.score(fitted, np.arange(len(trial.sample)), seconds)])
    else:
        parts = trial.run(model, None if is_fitted(model) else cv, random_state)
    train_seconds, predict_seconds = [], 0.0
    for part in parts:
        train_seconds += [] if part.train_seconds is None else [part.train_seconds]
        predict_seconds += part.predict_seconds
    with tempfile.TemporaryDirectory() as folder:
        part.model.save(path := Path(folder) / "model.baobian")
        return {
            "train_seconds": fmean(train_seconds) if train_seconds else None,
            "predict_seconds": predict_seconds,
            "model_bytes": path.stat().st_size,
        }


def _entry(name: str, result: Evaluation) -> dict[str, Any]:
    focus = result.per_class[result.focus]
    return {
        "name": name,
        **{score: result[score] for score in _SCORES},
        "precision": focus["precision"],
        "recall": focus["recall"],
        "intervals": result.intervals,
    }


def _pooled_warnings(evaluations: dict[str, Evaluation]) -> list[dict[str, Any]]:
    """Give each warning once, with the models that it is about."""
    pooled: dict[str, dict[str, Any]] = {}
    for name, result in evaluations.items():
        for caution in result.warnings:
            pooled.setdefault(caution["message"], caution | {"models": []})["models"].append(name)
    return list(pooled.values())


def _test_against_the_best(
    entries: list[dict[str, Any]], outcomes: dict[str, Outcomes], metric: str, random_state: int
) -> None:
    best, *others = entries
    best |= {"difference": 0.0, "p_value": None, "verdict": "best"}
    p_values = [
        significance.paired_test(
            outcomes[best["name"]], outcomes[each["name"]], metric, random_state
        )
        for each in others
    ]
    for entry, p_value in zip(others, significance.corrected(p_values), strict=True):
        verdict = "worse" if p_value < _SIGNIFICANCE else "no clear difference"
        entry |= {
            "difference": entry[metric] - best[metric],
            "p_value": p_value,
            "verdict": verdict,
        }


def _conclusion(entries: list[dict[str, Any]], tied: list[str], metric: str) -> str:
    best, measure = entries[0]["name"], metric.replace("_", " ").replace("f1", "F1")
    if len(entries) == 1:
        return f"There is nothing to compare {best} with."
    if tied:
        return (
            f"{best} has the highest {measure}, but there is no clear difference between it and "
            f"{', '.join(tied)}."
        )
    return f"{best} has the highest {measure}, by more than chance explains."
