"""Everything that is measured about one system on one set of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baobian._utils import notebook
from baobian.errors import InputError
from baobian.evaluation import cautions, metrics
from baobian.evaluation.calibration import calibration
from baobian.evaluation.intervals import proportion
from baobian.evaluation.outcomes import Outcomes
from baobian.evaluation.ranking import Ranking
from baobian.evaluation.record import Record
from baobian.evaluation.sample import class_index

_PAIRS_LISTED = 15
_RANKING_SCORES = ("average_precision", "roc_auc")


class Evaluation(Record):
    """What `evaluate` returns. The keys, listed in docs/evaluation.md, are also attributes.

    >>> from baobian.evaluation import evaluate_predictions
    >>> result = evaluate_predictions(["差评", "好评", "好评"], ["差评", "差评", "好评"])
    >>> result.accuracy == result["accuracy"], result.per_class["差评"]["recall"]
    (True, 0.5)
    """

    def __init__(self, fields: dict[str, Any], outcomes: Outcomes) -> None:
        super().__init__(fields)
        self._outcomes = outcomes

    def __repr__(self) -> str:
        return (
            f"Evaluation(rows={self.rows}, accuracy={self.accuracy:.4f}, "
            f"macro_f1={self.macro_f1:.4f}, warnings={[each['code'] for each in self.warnings]})"
        )

    def _repr_html_(self) -> str:
        return notebook.render("evaluation", result=self)

    def at_threshold(self, threshold: float, label: Any = None) -> dict[str, Any]:
        """Count what naming `label` (by default `focus`) from `threshold` up would give."""
        ranking = self.ranking(label)
        tp, fp = map(int, ranking.flagged(threshold))
        fn, tn = len(ranking.own) - tp, len(ranking.others) - fp
        shares = {"precision": tp / max(tp + fp, 1), "recall": tp / max(tp + fn, 1)}
        right = self.right_at(threshold, label)
        accuracy = None if right is None else float(right / self.rows)
        return {**shares, "accuracy": accuracy, "tp": tp, "fp": fp, "fn": fn, "tn": tn}

    def right_at(self, thresholds: ArrayLike, label: Any = None) -> Any:
        """Count the rows of any class that are right at each threshold of `label`.

        A row under it gets the likeliest other class. Without their scores, this is None.
        """
        index = class_index(self.focus if label is None else label, self.labels)
        found, _ = self.ranking(label).flagged(thresholds)
        if (otherwise := self._outcomes.right_otherwise(index)) is None:
            return None
        lost, _ = Ranking(self._outcomes.scores[index], otherwise).flagged(thresholds)
        return found + otherwise.sum() - lost

    def ranking(self, label: Any = None) -> Ranking:
        """Return the scores given to `label` (by default `focus`), for drawing curves."""
        index = class_index(self.focus if label is None else label, self.labels)
        if index not in self._outcomes.scores:
            raise InputError.of("class_not_scored", label=self.labels[index])
        return Ranking(self._outcomes.scores[index], self._outcomes.truth == index)


def summarise(outcomes: Outcomes, focus: int, beta: float = 1.0) -> dict[str, Any]:
    """Return every score, as plain data. `focus` is the class that matters most."""
    confusion, confidence = outcomes.confusion, outcomes.confidence
    classes = metrics.per_class(confusion, beta)
    for index, scores in enumerate(classes):
        scores |= dict.fromkeys(_RANKING_SCORES)
        if index in outcomes.scores:
            ranked = Ranking(outcomes.scores[index], outcomes.truth == index).summary()
            scores |= ranked | {"intervals": scores["intervals"] | ranked["intervals"]}

    intervals = metrics.overall_intervals(confusion)
    ranked_classes = [classes[focus]] if len(classes) == 2 else classes
    if len(classes) == 2:
        own = classes[focus]["intervals"]
        intervals |= {name: own[name] for name in _RANKING_SCORES if name in own}
    return {
        "rows": len(outcomes),
        **metrics.overall(confusion, beta),
        **{name: _mean([scores[name] for scores in ranked_classes]) for name in _RANKING_SCORES},
        "intervals": intervals,
        "beta": beta,
        "focus": outcomes.labels[focus],
        "labels": outcomes.labels,
        "confusion": confusion.tolist(),
        "per_class": dict(zip(outcomes.labels, classes, strict=True)),
        "most_confused": _most_confused(outcomes),
        "calibration": None if confidence is None else calibration(confidence, outcomes.right),
        "by_status": None
        if outcomes.status is None
        else by_group(outcomes, outcomes.status, focus),
        "warnings": list(cautions.about_scores(outcomes)),
    }


def by_group(outcomes: Outcomes, groups: Sequence[str] | np.ndarray, focus: int) -> dict[str, Any]:
    """Score each group of rows: its accuracy, and how the focus class fares in it."""
    names, group_of = np.unique(np.asarray(groups, dtype=object), return_inverse=True)
    belongs, flagged = outcomes.truth == focus, outcomes.predicted == focus
    counted = (np.ones_like(belongs), outcomes.right, belongs, flagged, belongs & flagged)
    totals = np.column_stack([np.bincount(group_of, rows) for rows in counted]).astype(int)
    return {
        str(name): {
            "rows": rows,
            "accuracy": right / rows,
            "interval": proportion(right, rows),
            "support": support,
            "precision": found / named if named else None,
            "recall": found / support if support else None,
        }
        for name, (rows, right, support, named, found) in zip(names, totals.tolist(), strict=True)
    }


def _mean(scores: list[float | None]) -> float | None:
    defined = [score for score in scores if score is not None]
    return sum(defined) / len(defined) if defined else None


def _most_confused(outcomes: Outcomes) -> list[dict[str, Any]]:
    mistakes = outcomes.confusion - np.diag(outcomes.confusion.diagonal())
    truth, predicted = mistakes.nonzero()
    order = np.argsort(-mistakes[truth, predicted], kind="stable")[:_PAIRS_LISTED]
    return [
        {
            "label": outcomes.labels[row],
            "predicted": outcomes.labels[column],
            "rows": int(mistakes[row, column]),
            "share": float(mistakes[row, column] / outcomes.support[row]),
        }
        for row, column in zip(truth[order], predicted[order], strict=True)
    ]
