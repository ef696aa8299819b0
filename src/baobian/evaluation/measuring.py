"""`evaluate`: measuring a model, or another system's output, against labels."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from baobian._estimators.estimator import TableClassifier
from baobian._utils.frames import as_pandas
from baobian._utils.memo import embedding_once
from baobian.classifier import CommentClassifier, CommentTagger, arguments
from baobian.errors import InputError
from baobian.evaluation import cautions, external_predictions, table_models
from baobian.evaluation.goal import read_beta
from baobian.evaluation.outcomes import Outcomes
from baobian.evaluation.result import Evaluation, by_group, summarise
from baobian.evaluation.sample import LabelledRows, choose_focus, column
from baobian.evaluation.tag_result import TagEvaluation, summarise_tags
from baobian.evaluation.tag_trial import TaggedRows, answer
from baobian.evaluation.trial import Part, Trial, classes_of, is_fitted

_MISTAKES_LISTED = 20


@embedding_once()
def evaluate(
    model: CommentClassifier | CommentTagger | TableClassifier,
    texts: Any,
    labels: Any,
    *,
    cv: int | None = None,
    by: Any = None,
    focus: Any = None,
    beta: float = 1.0,
    label_map: Mapping[Any, Any] | None = None,
    row_ids: Any = None,
    random_state: int = 0,
) -> Evaluation | TagEvaluation:
    """Score the model's best guess on every row that has a comment and a label.

    A tagger's labels are as for its `fit`, and a row with none counts. It has no `focus`.

    Args:
        model: A fitted model of comments or of tables, or a pipeline that ends in the latter.
            With `cv`, only its arguments are used.
        texts: The comments, or a data frame or table that the model reads.
        labels: The true labels. 好评 and 差评 are matched to positive and negative.
        cv: Cross-validate with this many folds, keeping copies of a comment in one fold.
        by: Each row's group, such as its shop, for results per group.
        focus: The class that matters most. By default, complaints.
        beta: How many times as much recall counts as precision in `f_beta`.
        label_map: Labels to rename first, such as `{1: "positive", 0: "negative"}`.
        row_ids: What to call each row in `mistakes`, in place of its position.
        random_state: The seed of the folds.

    >>> import baobian
    >>> result = evaluate(baobian.load(), ["送得太慢了", "很好吃，还会再点"], ["差评", "好评"])
    >>> result.accuracy, result.labels
    (1.0, ['negative', 'positive'])
    """
    beta = read_beta(beta)
    if table_models.is_table_model(model):
        labels = as_pandas(labels)
        labels = list(labels) if isinstance(labels, Iterator) else labels
        outcomes, kept, warnings = table_models.answer(
            model, texts, labels, cv, label_map, random_state
        )
        groups, _ = _groups_and_ids(by, row_ids, kept, len(labels))
        focus = choose_focus(focus, outcomes.labels, outcomes.truth)
        fields = _fields(outcomes, focus, beta, groups, warnings)
        fields |= {"folds": cv, "seen_in_training": None, "tuning": None, "mistakes": []}
        return Evaluation(fields, outcomes)

    tuning = model.card_.get("tuning") if is_fitted(model) and cv is None else None
    classes = classes_of(model) if cv is None else None
    if isinstance(model, CommentTagger):
        if focus is not None:
            raise InputError.of("not_for_tagger", option="focus")
        tagged = TaggedRows.of(texts, labels, model.text, classes, label_map)
        places = _groups_and_ids(by, row_ids, tagged.kept, tagged.n_given)
        fields = summarise_tags(tagged, answer(model, tagged, cv, random_state), beta, *places)
        thresholds = None if cv else model.thresholds_
        return TagEvaluation(fields | {"folds": cv, "thresholds": thresholds, "tuning": tuning})

    sample = LabelledRows.of(texts, labels, model.text, classes, label_map)
    groups, ids = _groups_and_ids(by, row_ids, sample.kept, sample.n_given)
    if focus is None and tuning:
        focus = tuning["focus"]
    focus = choose_focus(focus, sample.labels, sample.truth)

    trial, mistakes = Trial(sample), []
    for part in trial.run(model, cv, random_state):
        mistakes += _explained_mistakes(trial, part, ids)
    mistakes.sort(key=lambda mistake: -mistake["confidence"])
    outcomes, warnings = trial.outcomes(), trial.cautions()
    if tuning:
        warnings += cautions.about_prevalence(outcomes, tuning["goal"].get("prevalence", {}))
    fields = _fields(outcomes, focus, beta, groups, warnings)
    fields |= {"folds": cv, "seen_in_training": int(trial.seen.sum()), "tuning": tuning}
    return Evaluation(fields | {"mistakes": mistakes[:_MISTAKES_LISTED]}, outcomes)


def evaluate_predictions(
    predicted: Any,
    labels: Any,
    *,
    scores: Any = None,
    score_for: Any = None,
    texts: Any = None,
    by: Any = None,
    focus: Any = None,
    beta: float = 1.0,
    label_map: Mapping[Any, Any] | None = None,
    row_ids: Any = None,
) -> Evaluation:
    """Score another system's output. A labelled row that it left blank counts as a mistake.

    Args:
        predicted: The label that the system gave each row.
        labels: The true labels.
        scores: Its confidence in each prediction, or its score for the class `score_for`.
            Without `score_for`, the values tell which, and the choice is logged.
        texts: The comments, to quote among the mistakes.

    The other arguments are those of `evaluate`.

    >>> evaluate_predictions(["好评", "差评", None], ["positive", "negative", "negative"]).accuracy
    0.6666666666666666
    """
    beta, labels = read_beta(beta), column(labels, "labels")
    outcomes, kept, warnings = external_predictions.read(
        predicted, labels, scores, score_for, label_map
    )
    groups, ids = _groups_and_ids(by, row_ids, kept, len(labels))
    focus = choose_focus(focus, outcomes.labels, outcomes.truth)
    fields = _fields(outcomes, focus, beta, groups, warnings)
    fields |= {"folds": None, "seen_in_training": None, "tuning": None, "mistakes": []}
    if texts is not None:
        comments = arguments.texts_of(column(texts, "comments", len(labels)))
        comments = [comments[row] for row in kept]
        for row in _most_confident_mistakes(outcomes, np.arange(len(kept)), comments):
            fields["mistakes"].append(_mistake(outcomes, row, ids[row], comments[row]))
    return Evaluation(fields, outcomes)


def _groups_and_ids(
    by: Any, row_ids: Any, kept: np.ndarray, n_given: int
) -> tuple[list[str] | None, list[Any]]:
    ids = column(range(n_given) if row_ids is None else row_ids, "row ids", n_given)
    names = None if by is None else arguments.texts_of(column(by, "groups", n_given))
    return names and [names[row].strip() for row in kept], [ids[row] for row in kept]


def _fields(
    outcomes: Outcomes,
    focus: int,
    beta: float,
    groups: list[str] | None,
    warnings: list[cautions.Caution],
) -> dict[str, Any]:
    fields = summarise(outcomes, focus, beta)
    return fields | {
        "by": None if groups is None else by_group(outcomes, groups, focus),
        "warnings": warnings + fields["warnings"],
    }


def _explained_mistakes(trial: Trial, part: Part, ids: list[Any]) -> list[dict[str, Any]]:
    outcomes, sample = trial.outcomes(), trial.sample
    rows = _most_confident_mistakes(outcomes, part.rows, sample.texts)
    if not rows:
        return []
    explanations = part.model.explain(sample.comments_for(part.model, np.array(rows)))
    return [
        _mistake(outcomes, row, ids[row], explanation.text)
        | {"phrases": [asdict(phrase) for phrase in explanation.phrases]}
        for row, explanation in zip(rows, explanations, strict=True)
    ]


def _most_confident_mistakes(outcomes: Outcomes, rows: np.ndarray, texts: list[str]) -> list[int]:
    """Return some of `rows`, naming a repeated comment once."""
    wrong = rows[~outcomes.right[rows]]
    if outcomes.confidence is not None:
        wrong = wrong[np.argsort(-outcomes.confidence[wrong], kind="stable")]
    first_rows: dict[str, int] = {}
    for row in wrong.tolist():
        first_rows.setdefault(texts[row], row)
        if len(first_rows) == _MISTAKES_LISTED:
            break
    return list(first_rows.values())


def _mistake(outcomes: Outcomes, row: int, row_id: Any, text: str) -> dict[str, Any]:
    return {
        "row": row_id,
        "text": text,
        "label": outcomes.labels[outcomes.truth[row]],
        "predicted": outcomes.labels[outcomes.predicted[row]],
        "confidence": None if outcomes.confidence is None else float(outcomes.confidence[row]),
        "phrases": [],
    }
