"""Everything that is measured about a tagger on one set of rows."""

from typing import Any

import numpy as np

from baobian._utils import notebook
from baobian.evaluation import cautions, metrics
from baobian.evaluation.calibration import calibration
from baobian.evaluation.intervals import around, proportion
from baobian.evaluation.ranking import Ranking
from baobian.evaluation.record import Record
from baobian.evaluation.tag_trial import TaggedRows, TagOutcomes

_MISTAKES_LISTED = 20
_SCORES = ("precision", "recall", "f1", "f_beta")


class TagEvaluation(Record):
    """What `evaluate` returns for a tagger. The keys, in docs/tagging.md, are also attributes."""

    def __repr__(self) -> str:
        return (
            f"TagEvaluation(rows={self.rows}, micro_f1={self.micro_f1:.4f}, "
            f"macro_f1={self.macro_f1:.4f}, warnings={[each['code'] for each in self.warnings]})"
        )

    def _repr_html_(self) -> str:
        return notebook.render("tagging", result=self)


def summarise_tags(
    sample: TaggedRows, outcomes: TagOutcomes, beta: float, groups: list[str] | None, ids: list[Any]
) -> dict[str, Any]:
    """Return every score, as plain data."""
    truth, given, probabilities = sample.truth, outcomes.given, outcomes.probabilities
    per_label = []
    for true, ours, own in zip(truth.T, given.T, probabilities.T, strict=True):
        scores, ranked = _yes_or_no(true, ours, beta), Ranking(own, true).summary()
        per_label.append(scores | ranked | {"intervals": scores["intervals"] | ranked["intervals"]})
    occurring = [each for each in per_label if each["support"] + each["fp"]]
    micro = _yes_or_no(truth.ravel(), given.ravel(), beta)
    return {
        **_overall(truth, given),
        **{f"micro_{name}": micro[name] for name in _SCORES},
        **{
            f"macro_{name}": sum(each[name] for each in occurring) / max(len(occurring), 1)
            for name in _SCORES
        },
        "hamming_loss": float(np.mean(truth != given)),
        "beta": beta,
        "labels": sample.labels,
        "per_class": dict(zip(sample.labels, per_label, strict=True)),
        "calibration": calibration(probabilities.ravel(), truth.ravel()),
        "by": None if groups is None else _by_group(truth, given, groups),
        "seen_in_training": int(outcomes.seen.sum()),
        "mistakes": _most_confident_mistakes(sample, outcomes, ids),
        "warnings": [*outcomes.warnings, *_cautions(sample, given)],
    }


def _yes_or_no(truth: np.ndarray, given: np.ndarray, beta: float) -> dict[str, Any]:
    return metrics.per_class(np.bincount(2 * truth + given, minlength=4).reshape(2, 2), beta)[1]


def _overall(truth: np.ndarray, given: np.ndarray) -> dict[str, Any]:
    """A row's labels go right or wrong together, so micro F1 varies as a ratio of sums by row."""
    hits, sizes = 2 * (truth & given).sum(axis=1), truth.sum(axis=1) + given.sum(axis=1)
    total, exact = max(int(sizes.sum()), 1), int((truth == given).all(axis=1).sum())
    f1 = float(hits.sum() / total)
    variance = float(((hits - f1 * sizes) ** 2).sum() / total**2)
    return {
        "rows": len(truth),
        "micro_f1": f1,
        "exact_match": exact / len(truth),
        "intervals": {
            "micro_f1": around(f1, variance, int(np.count_nonzero(sizes))),
            "exact_match": proportion(exact, len(truth)),
        },
    }


def _by_group(truth: np.ndarray, given: np.ndarray, groups: list[str]) -> dict[str, Any]:
    members: dict[str, list[int]] = {}
    for row, group in enumerate(groups):
        members.setdefault(group, []).append(row)
    return {name: _overall(truth[rows], given[rows]) for name, rows in sorted(members.items())}


def _most_confident_mistakes(
    sample: TaggedRows, outcomes: TagOutcomes, ids: list[Any]
) -> list[dict[str, Any]]:
    """`confidence` is the probability that was put on the row's worst wrong yes or no."""
    truth, given = sample.truth, outcomes.given
    wrong = np.flatnonzero((truth != given).any(axis=1))
    confidence = (np.abs(outcomes.probabilities - truth) * (truth != given)).max(axis=1)
    first_rows: dict[str, int] = {}
    for row in wrong[np.argsort(-confidence[wrong], kind="stable")].tolist():
        first_rows.setdefault(sample.texts[row], row)
    return [
        {
            "row": ids[row],
            "text": text,
            "label": sample.named(truth[row]),
            "predicted": sample.named(given[row]),
            "confidence": float(confidence[row]),
        }
        for text, row in list(first_rows.items())[:_MISTAKES_LISTED]
    ]


def _cautions(sample: TaggedRows, given: np.ndarray) -> list[cautions.Caution]:
    labels, support, fewest = sample.labels, sample.truth.sum(axis=0), cautions.FEWEST_TO_JUDGE
    occurs = support > 0
    return [
        *cautions.about_classes("never_predicted", labels, occurs & ~given.any(axis=0)),
        *cautions.about_classes("small_class", labels, occurs & (support < fewest), fewest=fewest),
        *cautions.about_classes("absent_class", labels, ~occurs),
    ]
